"""From the counts of then and now to one plain verdict, its causes, and what to do."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from rulecut.assess.drift import notices, tables
from rulecut.assess.drift.counts import Counting, Counts
from rulecut.assess.drift.moves import Moves
from rulecut.assess.words import FEWEST_QUOTED
from rulecut.core.errors import RulecutError
from rulecut.core.notices import Notice, notify
from rulecut.core.phrases import ABSENT

_FEW_ROWS = 200
_MOST_NAMED = 3
_RESCALED = 2.0
"""The least factor that is worded as one. A pound is 2.2 times a kilogram's number."""
_ADVICE = {
    notices.rescaled.__name__: notices.check_units,
    notices.gaps_changed.__name__: notices.check_gaps,
    notices.new_levels.__name__: notices.check_levels,
}


@dataclass(frozen=True, repr=False, eq=False)
class Drift:
    """Whether segments still fit new rows. `Segments.drift` makes one.

    Attributes
    ----------
    drifted : bool
        Whether a segment's share, a column or an outcome has changed beyond chance, and by enough
        to matter.
    summary : str
        The verdict and its causes, in everyday words.
    advice : list of str
        What to do, if they have drifted.
    segments : DataFrame
        Each segment's ``name`` and ``rule``, its rows and its share then and now, and whether it
        ``drifted``.
    columns : DataFrame
        Each column's ``shift`` from 0 to 1, its missing values then and now, its unseen levels,
        and whether it ``drifted``.
    outcomes : DataFrame
        The target and each describing column ``then`` and ``now``, in each ``segment`` and, as
        segment -1, in all of them.
    explained_then, explained_now : float
        The explained inertia of the training rows and of the new rows, in percent.
    moves : Moves or None
        Where both tables have ids: ``table`` counts the rows from each segment to each, and
        ``moved``, ``transfer``, ``common``, ``joined`` and ``left`` are numbers of rows.

    Examples
    --------
    >>> from rulecut import segment
    >>> table = pd.DataFrame({"height": [1.2, 1.3, 1.7, 1.8] * 50})
    >>> found = segment(table, k=2)
    >>> found.drift(table).drifted, found.drift(table * 100).drifted
    (False, True)
    """

    drifted: bool
    findings: list[Notice]
    """The sentences of the summary. The first is the verdict."""
    advice: list[Notice]
    segments: pd.DataFrame
    columns: pd.DataFrame
    outcomes: pd.DataFrame
    explained_then: float
    explained_now: float
    moves: Moves | None = None
    notices: list[str] = field(default_factory=list)
    shared: "Drift | None" = None
    """The same, without any level or mean of fewer than five rows."""

    @property
    def summary(self) -> str:
        return " ".join(self.findings)

    def __repr__(self) -> str:
        return " ".join([self.summary, *self.advice])

    def _repr_html_(self) -> str:
        frames = (f for f in (self.segments, self.columns, self.outcomes) if len(f))
        body = "".join(frame.to_html(float_format="{:.3g}".format) for frame in frames)
        return f'<div class="tex2jax_ignore mathjax_ignore"><p>{escape(repr(self))}</p>{body}</div>'


def judge(
    counting: Counting, then: Counts, now: Counts, moves: Moves | None, names: Sequence[str]
) -> Drift:
    if not now.rows:
        raise RulecutError(
            f"The segments are about none of the {now.outside:,} new rows, but about those where "
            f"{counting.tree.scope}. Check that those columns are recorded as they were."
        )
    if absent := [column.title for column in counting.columns if column.name not in now.columns]:
        notify(notices.not_compared(absent))
    whole, shared = (_judged(counting, then, now, moves, names, n) for n in (1, FEWEST_QUOTED))
    return replace(whole, shared=shared)


def _judged(
    counting: Counting,
    then: Counts,
    now: Counts,
    moves: Moves | None,
    names: Sequence[str],
    least: int,
) -> Drift:
    segments = tables.segment_table(counting, then, now, names)
    columns = tables.column_table(counting, then, now, least)
    outcomes = tables.outcome_table(counting, then, now, least)
    of_columns = [_cause(row) for row in columns[columns["drifted"]].itertuples()]
    of_segments = [
        notices.segment_resized(row.name, row.share_then, row.share_now)
        for row in segments[segments["drifted"]].sort_values("p_value").itertuples()
    ]
    of_outcomes = _outcome_causes(outcomes, names)
    changed = [cause.columns[0] for cause in of_outcomes]
    unfit = bool(of_columns or of_segments) or tables.scope_drifted(then, now)

    findings = [notices.still_fit(now.rows)]
    if unfit or changed:
        rows = now.rows, then.rows
        findings = [
            notices.drifted(*rows) if unfit else notices.outcomes_drifted(changed, now.rows)
        ]
    findings += _first_few(of_columns, "column") + _first_few(of_segments, "segment")
    findings += _first_few(of_outcomes, "describing column")
    if now.outside:
        shares = (counts.outside / (counts.outside + counts.rows) for counts in (then, now))
        findings.append(notices.outside_scope(now.outside, *shares))
    if moves:
        findings.append(moves.notice)
    findings += _surprises(columns)
    explained = then.explained_inertia, now.explained_inertia
    if not (of_columns or np.isnan(explained[1])):  # A column that has shifted distorts it.
        findings.append(notices.explained(*explained))
    if not (unfit or changed) and now.rows < _FEW_ROWS:
        findings.append(notices.few_rows())

    advice = [
        advise(own)
        for code, advise in _ADVICE.items()
        if (own := [cause.columns[0] for cause in of_columns if cause.code == code])
    ]
    asked = {column.title for column in counting.columns if column.name in counting.asked}
    if suspect := [name for said in advice for name in said.columns if name in asked]:
        advice.append(notices.hold_labels(suspect))
    advice += [notices.check_outcomes(changed)] if changed else []
    advice += [notices.segment_again()] if unfit else []
    drifted = unfit or bool(changed)
    return Drift(drifted, findings, advice, segments, columns, outcomes, *explained, moves)


def _cause(row: Any) -> Notice:
    if abs(row.missing_now - row.missing_then) >= row.shift / 2:
        return notices.gaps_changed(row.title, row.missing_then, row.missing_now)
    if row.unseen_rows and row.unseen_share >= row.shift / 2:
        return notices.new_levels(row.title, row.unseen_share, row.unseen_levels)
    if row.factor and max(row.factor, 1 / row.factor) >= _RESCALED:
        return notices.rescaled(row.title, row.then, row.now, row.factor)
    if row.then == ABSENT:
        return notices.rare_levels_shifted(row.title)
    said = notices.spread_differently if row.spread or row.then == row.now else notices.shifted
    return said(row.title, row.then, row.now)


def _outcome_causes(outcomes: pd.DataFrame, names: Sequence[str]) -> list[Notice]:
    """For each outcome that changed: over all segments if it did there, or else where most."""
    changed = outcomes.assign(within=outcomes["segment"] >= 0)[outcomes["drifted"]]
    rows: Any = changed.sort_values(["within", "p_value"]).drop_duplicates("column").itertuples()
    return [
        notices.outcome_changed(r.title, r.then, r.now, names[r.segment] if r.within else None)
        for r in rows
    ]


def _surprises(columns: pd.DataFrame) -> list[Notice]:
    """What training never saw, in too few rows to raise the alarm."""
    steady: list[Any] = [row for row in columns.itertuples() if not row.drifted]
    unseen = [row.title for row in steady if row.unseen_rows]
    gaps = [row.title for row in steady if row.missing_now and not row.missing_then]
    found = [(notices.few_unseen_levels, unseen), (notices.few_new_gaps, gaps)]
    return [said(names) for said, names in found if names]


def _first_few(causes: list[Notice], noun: str) -> list[Notice]:
    rest = len(causes) - _MOST_NAMED
    return causes[:_MOST_NAMED] + [notices.others_changed(rest, noun)] * (rest > 0)
