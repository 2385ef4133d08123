"""Each segment, column and outcome then and now, and whether its change raises the alarm.

A change must be both beyond chance and large enough to matter. The chances of a false alarm add up
to 5%, and each is shared among the segments or columns that it covers.
"""

from collections.abc import Sequence
from functools import reduce
from operator import add

import numpy as np
import pandas as pd

from rulecut.assess.drift.columns import Change, strongest
from rulecut.assess.drift.counts import ColumnCounts, Counting, Counts
from rulecut.assess.drift.shares import chances, odds_change
from rulecut.core.phrases import ABSENT, listing, percent
from rulecut.data.columns import Column, quantity_text
from rulecut.tree.questions import moment_text

_ODDS = 1.4
_SEGMENTS_CHANCE = 0.025
_CHANCE = {True: 0.015, False: 0.005}
_SHIFT = {True: 0.05, False: 0.1}
"""For columns that the rules ask about, and for the others."""
_OUTCOME_FIELDS = ["column", "title", "segment", "then", "now", "shift", "p_value", "drifted"]


def segment_table(
    counting: Counting, then: Counts, now: Counts, names: Sequence[str]
) -> pd.DataFrame:
    k = len(then.sizes)
    chance = chances(then.sizes, now.sizes)
    return pd.DataFrame(
        {
            "name": list(names),
            "rule": counting.tree.rules(sizes=False),
            "rows_then": then.sizes,
            "rows_now": now.sizes,
            "share_then": then.sizes / then.rows,
            "share_now": now.sizes / now.rows,
            "p_value": chance,
            "drifted": (chance < _segments_bar(then))
            & (odds_change(then.sizes, now.sizes) >= _ODDS),
        },
        pd.RangeIndex(k, name="segment"),
    )


def scope_drifted(then: Counts, now: Counts) -> bool:
    """New rows that all lie in the scope were most likely chosen so."""
    before, after = (np.array([counts.outside, counts.rows]) for counts in (then, now))
    beyond_chance = chances(before, after)[0] < _segments_bar(then)
    return bool(now.outside and beyond_chance and odds_change(before, after)[0] >= _ODDS)


def column_table(counting: Counting, then: Counts, now: Counts, least: int) -> pd.DataFrame:
    """It quotes no level, and no mean, of fewer than ``least`` rows."""
    present = [column for column in counting.columns if column.name in now.columns]
    asked, rows = len(counting.asked), []
    for column in present:
        change = Change(column, then.columns[column.name], now.columns[column.name])
        before, after, tests = change.then.cells, change.now.cells, change.tests()
        in_rules = column.name in counting.asked
        bar = _CHANCE[in_rules] / (asked if in_rules else len(present) - asked)
        unseen = [level for level, count in change.now.unseen if count >= least]
        rows.append(
            {
                "column": column.name,
                "title": column.title,
                "in_rules": in_rules,
                **_texts(change, change.level(least) if column.is_categorical else None, least),
                "shift": strongest(tests).shift,
                "factor": change.factor if change.now.known >= least else None,
                "spread": change.crosses,
                "missing_then": before[-2] / before.sum(),
                "missing_now": after[-2] / after.sum(),
                "unseen_rows": int(after[-1]),
                "unseen_share": after[-1] / after.sum(),
                "unseen_levels": listing(unseen, 5),
                "p_value": strongest(tests).chance,
                "drifted": any(t.shift >= _SHIFT[in_rules] and t.chance < bar for t in tests),
            }
        )
    frame = pd.DataFrame(rows, columns=None if rows else ["column", "in_rules", "shift", "drifted"])
    return frame.sort_values(["drifted", "in_rules", "shift"], ascending=False, ignore_index=True)


def outcome_table(counting: Counting, then: Counts, now: Counts, least: int) -> pd.DataFrame:
    """For each describing column that has values now: all rows as segment -1, then each segment."""
    known = [c for c in counting.outcomes if any(n.known for n in now.outcomes.get(c.name, ()))]
    rows = []
    for column in known:
        sides = ([reduce(add, own := c.outcomes[column.name]), *own] for c in (then, now))
        changes = [Change(column, *pair) for pair in zip(*sides, strict=True)]
        level = changes[0].level(least) if column.is_categorical else None
        bar = _CHANCE[False] / len(known) / len(changes)
        for segment, change in enumerate(changes, -1):
            tests = change.outcome_tests()
            large = (t for t in tests if t.shift >= _SHIFT[False] or t.odds >= _ODDS)
            shift, chance, _ = strongest(tests) if tests else (np.nan, np.nan, None)
            texts = _texts(change, level, least).values()
            drifted = any(test.chance < bar for test in large)
            rows.append((column.name, column.title, segment, *texts, shift, chance, drifted))
    return pd.DataFrame(rows, columns=_OUTCOME_FIELDS).astype({"drifted": bool})


def _segments_bar(then: Counts) -> float:
    k = len(then.sizes)
    return _SEGMENTS_CHANCE / ((k if k > 2 else 1) + bool(then.outside))


def _texts(change: Change, level: int | None, least: int) -> dict[str, str]:
    sides = {"then": change.then, "now": change.now}
    return {when: _text(change.column, counts, level, least) for when, counts in sides.items()}


def _text(column: Column, counts: ColumnCounts, level: int | None, least: int) -> str:
    """The share of a level among the known values, or their mean."""
    if counts.known < least:
        return "too few values" if counts.known else "no values"
    if column.is_categorical:
        if level is None:
            return ABSENT
        share = percent(counts.cells[level] / counts.known)
        title = column.level_title(column.levels[level])
        return f"{share} {title}" if title[:1].isalpha() else f"{share} “{title}”"
    mean = counts.total / counts.known
    if column.flag and 0 <= mean <= 1:
        return f"{percent(mean)} yes"
    if column.kind == "date":
        return f"mean {moment_text(mean)[:10]}"
    if column.notation.time:
        return f"mean {quantity_text(column, round(mean) if mean > 60 else round(mean, 2))}"
    rounded = float(f"{mean:.4g}")
    return f"mean {mean:,.0f}" if 1e3 <= abs(rounded) < 1e15 else f"mean {rounded:g}"
