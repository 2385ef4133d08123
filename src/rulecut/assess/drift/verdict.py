"""From the counts of then and now to one plain verdict."""

from dataclasses import dataclass, field
from html import escape

import numpy as np
import pandas as pd

from rulecut.assess.drift.columns import column_shift
from rulecut.assess.drift.counts import Counting, Counts
from rulecut.assess.drift.moves import Moves
from rulecut.assess.drift.shares import chances, odds_change, share_text
from rulecut.core.errors import RulecutError
from rulecut.core.phrases import counted, joined, listing

# A change raises the alarm if it is both beyond chance and large enough to matter. The chances of a
# false alarm add up to 4.5%, and each is shared among the segments or columns that it covers.
_SEGMENTS_CHANCE, _SEGMENT_ODDS = 0.025, 1.4
_CHANCE = {True: 0.015, False: 0.005}
_SHIFT = {True: 0.05, False: 0.1}
"""For columns that the rules ask about, and for the others."""
_FEW_ROWS = 200
_MOST_NAMED = 3


@dataclass(frozen=True, repr=False, eq=False)
class Drift:
    """Whether segments still fit new rows. `Segments.drift` makes one.

    Attributes
    ----------
    drifted : bool
        Whether a segment's share or a column has changed beyond chance, and by enough to matter.
    summary : str
        The verdict and its causes, in everyday words.
    segments : DataFrame
        Each segment's ``name`` and ``rule``, its rows and its share then and now, and whether it
        ``drifted``.
    columns : DataFrame
        Each column's ``shift`` from 0 to 1, its missing values then and now, its unseen levels,
        and whether it ``drifted``.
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
    summary: str
    segments: pd.DataFrame
    columns: pd.DataFrame
    explained_then: float
    explained_now: float
    moves: Moves | None = None
    notices: list[str] = field(default_factory=list)

    def __repr__(self) -> str:
        return self.summary

    def _repr_html_(self) -> str:
        tables = (
            frame.to_html(float_format="{:.3g}".format) for frame in (self.segments, self.columns)
        )
        body = f"<p>{escape(self.summary)}</p>{''.join(tables)}"
        return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'


def judge(counting: Counting, then: Counts, now: Counts, moves: Moves | None = None) -> Drift:
    if not now.sizes.sum():
        raise RulecutError("The new table has no rows.")
    segments, columns = _segments(counting, then, now), _columns(counting, then, now)
    causes = [*_about_columns(columns), *_about_segments(segments)]
    rows = counted(int(now.sizes.sum()), "new row")
    sentences = [
        f"The segments have drifted: the {rows} differ from those that they were made on."
        if causes
        else f"The segments still fit: in the {rows}, no change is both clear and large.",
        *causes,
    ]
    sentences += _about_surprises(columns[~columns["drifted"]])
    explained = then.explained_inertia, now.explained_inertia
    if not np.isnan(explained[1]):
        sentences.append(
            f"The segments explain {explained[1]:.1f}% of the differences between the new rows, "
            f"against {explained[0]:.1f}% then."
        )
    if not causes and now.sizes.sum() < _FEW_ROWS:
        sentences.append("With so few rows, only a large change would show.")
    notices = []
    if absent := [column.name for column in counting.columns if column.name not in now.columns]:
        notices.append(
            f"The new table lacks {listing(absent)}, so they were not compared, and what the "
            "segments explain could not be measured."
        )
    sentences += [str(moves)] if moves else []
    return Drift(bool(causes), " ".join(sentences), segments, columns, *explained, moves, notices)


def _segments(counting: Counting, then: Counts, now: Counts) -> pd.DataFrame:
    k = len(then.sizes)
    chance = chances(then.sizes, now.sizes)
    beyond_chance = chance < _SEGMENTS_CHANCE / (k if k > 2 else 1)
    return pd.DataFrame(
        {
            "name": counting.tree.titles,
            "rule": counting.tree.rules(sizes=False),
            "rows_then": then.sizes,
            "rows_now": now.sizes,
            "share_then": then.sizes / then.sizes.sum(),
            "share_now": now.sizes / now.sizes.sum(),
            "p_value": chance,
            "drifted": beyond_chance & (odds_change(then.sizes, now.sizes) >= _SEGMENT_ODDS),
        },
        pd.RangeIndex(k, name="segment"),
    )


def _columns(counting: Counting, then: Counts, now: Counts) -> pd.DataFrame:
    asked = {column.name for column in counting.tree.columns}
    present = [column for column in counting.columns if column.name in now.columns]
    rows = []
    for column in present:
        in_rules = column.name in asked
        bar = _CHANCE[in_rules] / (len(asked) if in_rules else len(present) - len(asked))
        row, tests = column_shift(column, then.columns[column.name], now.columns[column.name])
        drifted = any(shift >= _SHIFT[in_rules] and chance < bar for shift, chance in tests)
        rows.append({"column": column.name, "in_rules": in_rules, **row, "drifted": drifted})
    frame = pd.DataFrame(rows)
    return frame.sort_values(["drifted", "shift"], ascending=False, ignore_index=True)


def _about_segments(segments: pd.DataFrame) -> list[str]:
    changes = [
        f"{row.name} went from {share_text(row.share_then)} to {share_text(row.share_now)}"
        for row in segments[segments["drifted"]].sort_values("p_value").itertuples()
    ]
    return [f"As a share of the rows, {_first_few(changes, 'segment')}."] if changes else []


def _about_columns(columns: pd.DataFrame) -> list[str]:
    changes = []
    for row in columns[columns["drifted"]].itertuples():
        if abs(row.missing_now - row.missing_then) >= row.shift / 2:
            gaps = share_text(row.missing_now), share_text(row.missing_then)
            changes.append(f"{row.column} is missing in {gaps[0]} of the rows (then {gaps[1]})")
        elif row.unseen_rows and row.unseen_share >= row.shift / 2:
            changes.append(f"{row.column} has the new levels {row.unseen_levels}")
        else:
            changes.append(f"{row.column} went from {row.then} to {row.now}")
    return [f"Among the columns, {_first_few(changes, 'column')}."] if changes else []


def _about_surprises(steady: pd.DataFrame) -> list[str]:
    """What training never saw, in too few rows to raise the alarm."""
    unseen = steady["column"][steady["unseen_rows"] > 0]
    gaps = steady["column"][(steady["missing_then"] == 0) & (steady["missing_now"] > 0)]
    found = {"levels that were never seen": unseen, "gaps where there were none": gaps}
    return [f"A few rows have {what}, in {listing(n)}." for what, n in found.items() if len(n)]


def _first_few(changes: list[str], noun: str) -> str:
    rest = len(changes) - _MOST_NAMED
    return joined(
        changes[:_MOST_NAMED] + [f"{counted(rest, f'other {noun}')} changed"] * (rest > 0)
    )
