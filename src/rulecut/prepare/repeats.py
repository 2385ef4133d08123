"""What several columns say in the same rows, counted once."""

from collections import defaultdict
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from rulecut.data.columns import Column
from rulecut.data.copies import Transform
from rulecut.prepare import notices
from rulecut.prepare.draft import FEWEST_ROWS, Draft
from rulecut.prepare.relations import Relations

_SAME_LEVEL, _SAME_NUMBER = 0.98, 0.999
"""The least correlation between two that say the same."""


def set_aside_repeated_numbers(draft: Draft) -> None:
    """Of numbers that are one measure in different units, keep the one with the shortest name."""
    columns = [column for column in draft.columns.values() if column.kind in ("numeric", "date")]
    columns = [c for c in columns if c.in_inertia and len(np.unique(draft.sampled(c))) > 3]
    if len(columns) < 2 or len(draft.sample) < FEWEST_ROWS:
        return
    columns.sort(key=lambda c: (c.name not in draft.wanted | draft.as_is, len(c.name)))
    z = np.array([_standardised(draft.sampled(column)) for column in columns])
    same = np.abs(z @ z.T) >= _SAME_NUMBER
    for i, column in enumerate(columns):
        later = [columns[j].name for j in np.flatnonzero(same[i]) if j > i]
        if later and draft.columns[column.name].in_inertia:
            draft.set_aside(later, partial(notices.repeated, kept=column.name))


def _standardised(values: np.ndarray) -> np.ndarray:
    """Ranks, so that a logarithm of a column repeats it too."""
    ranks = pd.Series(values).rank()
    ranks = (ranks - ranks.mean()).fillna(0).to_numpy()
    return ranks / (np.linalg.norm(ranks) or 1)


def count_levels_once(draft: Draft, relations: Relations) -> None:
    """Where levels of several columns mark the same rows, only the plainest counts."""
    places = [
        (draft.columns[name], code)
        for name, size in zip(relations.names, np.diff(relations.starts), strict=True)
        for code in range(size)
    ]
    totals, rows = relations.totals, relations.rows
    used = relations.levels[relations.owner]
    coded = np.array([column.is_categorical for column, _ in places], bool)
    own = np.array([not column.derived and column.kind != "ordinal" for column, _ in places], bool)
    own &= np.array([column.in_inertia for column, _ in places], bool)
    fit = own & (coded | (used == 2)) & (np.minimum(totals, rows - totals) >= FEWEST_ROWS / 3)
    spread = np.sqrt(totals * (rows - totals))
    same = rows * relations.counts - np.outer(totals, totals) >= _SAME_LEVEL * np.outer(
        spread, spread
    )
    same &= np.outer(fit, fit) & (relations.owner[:, None] != relations.owner)

    def plainness(i: int) -> tuple[int, ...]:
        column, code = places[i]
        is_gap = column.is_categorical and code == len(column.levels)
        lengths = sum(len(str(level)) for level in column.levels)
        return column.name not in draft.as_is, is_gap, used[i], not coded[i], lengths, i

    repeats: dict[str, dict[int, int]] = defaultdict(dict)
    for i in sorted(np.flatnonzero(same.any(axis=1)).tolist(), key=plainness):
        column, code = places[i]
        plainest = min([i, *np.flatnonzero(same[i]).tolist()], key=plainness)
        if plainest != i and column.name not in draft.as_is:
            repeats[column.name][code] = plainest

    told: dict[int, list[str]] = defaultdict(list)
    whole: dict[str, list[str]] = defaultdict(list)
    for name, lost in repeats.items():
        start = relations.starts[relations.names.index(name)]
        left = np.where(relations.owner == relations.owner[start], totals, 0)[start:]
        left[list(lost)] = 0
        if np.count_nonzero(left) > 1:
            draft.transforms[name] = _without(draft, draft.columns[name], list(lost), left)
            for code, plainest in lost.items():
                told[plainest].append(name)
                _link(draft, draft.columns[name], code, *places[plainest])
        else:
            whole[places[min(lost.values())][0].name].append(name)
    for name, names in whole.items():
        draft.set_aside(names, partial(notices.repeated, kept=name))
    for plainest, names in told.items():
        code = next(code for code, kept in repeats[names[0]].items() if kept == plainest)
        names.sort(key=relations.names.index)
        kept, its_code = places[plainest]
        first = _value(draft.columns[names[0]], code)
        draft.decide(notices.repeated_level(names, kept.name, _value(kept, its_code), first))


def _link(draft: Draft, column: Column, code: int, plainest: Column, its_code: int) -> None:
    """Where two levels mark exactly the same rows, a tree asks about the plainest."""
    named_levels = code < len(column.levels) and its_code < len(plainest.levels)
    if named_levels and draft.columns[plainest.name].in_rules:
        rows = draft.values(column) == code
        if np.array_equal(rows, draft.values(plainest) == its_code):
            link = code, plainest.name, its_code
            draft.revise(replace(column, same_as=(*column.same_as, link)))
            draft.wanted.add(plainest.name)


def _value(column: Column, code: int) -> str:
    if not column.is_categorical:
        return f"at its {('lower', 'higher')[code > 0]} value"
    return repr(column.levels[code]) if code < len(column.levels) else "empty"


def _without(draft: Draft, column: Column, codes: list[int], counts: np.ndarray) -> Transform:
    """These levels count as the commonest of the others."""
    merged = np.array(draft.transform(column).merged or range(len(column.levels) + 1))
    merged[codes] = counts.argmax()
    return Transform(merged=tuple(merged.tolist()))
