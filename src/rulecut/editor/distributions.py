"""A column's values as bars: small beside its name, or large with the places at which to cut it."""

import math
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from rulecut.cluster.editing.questions import place_text
from rulecut.data.columns import Column
from rulecut.data.derived import column_values
from rulecut.pipeline.run import Run
from rulecut.present.wording import separated
from rulecut.tree.questions import Question

_BARS = 48
_DAY = 86_400_000_000


class Bar(NamedTuple):
    at: str
    """Its level, or the threshold that lies just after it, as an edit takes them."""
    title: str
    rows: int
    yes: bool = False


class Distribution(NamedTuple):
    bars: list[Bar]
    missing: int
    ends: list[str]
    """The lowest value and the highest, if any is known."""
    axis: list[str]
    """The same, but for an end whose bar gathers a long tail and so is not to scale."""

    @property
    def highest(self) -> int:
        return max([1, *(bar.rows for bar in self.bars)])


def at_question(run: Run, number: int) -> Distribution:
    """Of the rows that reach that question of the tree shown."""
    tree, split = run.shown, run.shown.splits[number]
    rows = run["space"].data.table.weights > 0
    for condition in replace(tree.unmerged(), splits=tree.splits[:number]).paths()[split.cluster]:
        rows &= condition.holds(column_values(condition.column, run.frame))
    return distribution(split.question, column_values(split.question.column, run.frame)[rows])


def distribution(question: Question, values: np.ndarray, bars: int = _BARS) -> Distribution:
    column = question.column
    if column.is_categorical:
        counts = np.bincount(values, minlength=len(column.levels) + 1).tolist()
        found = [
            Bar(str(level), column.level_title(level), counts[code], code in question.codes)
            for code, level in enumerate(column.levels)
        ]
        titles = [bar.title for bar in found[:1] + found[-1:]]
        return Distribution(found, sum(counts[len(found) :]), titles, titles)
    known = np.sort(values[~np.isnan(values)])
    cuts = _cuts(column, known, bars)
    far = 2 * max(np.diff(cuts), default=math.inf)
    if math.isfinite(now := question.threshold):  # It takes the place of the cut that it is like.
        cuts[(place := max(0, int(np.searchsorted(cuts, now, "right")) - 1)) : place + 1] = [now]
    ends = np.searchsorted(known, cuts, "left" if column.kind == "date" else "right")
    counts = np.diff([0, *ends, len(known)]).tolist()
    places = [place_text(Question(column, cut)) for cut in cuts] + [""]
    sides = [cut <= now for cut in (*cuts, math.inf)]
    found = list(map(Bar, places, places, counts, sides))
    extremes = [_rounded(column, float(end)) for end in (*known[:1], *known[-1:])]
    axis, dated = list(extremes), column.kind == "date"
    if cuts and cuts[0] - known[0] > far and known[0] < known[max(0, ends[0] - 1)]:
        axis[0] = f"{'before' if dated else 'up to'} {_rounded(column, float(cuts[0]))}"
    if cuts and known[-1] - cuts[-1] > far and known[min(ends[-1], len(known) - 1)] < known[-1]:
        axis[1] = f"{'from' if dated else 'over'} {_rounded(column, float(cuts[-1]))}"
    return Distribution(found, len(values) - len(known), extremes, axis)


def _rounded(column: Column, value: float) -> str:
    short = value if column.kind == "date" or value.is_integer() else float(f"{value:.6g}")
    return separated(place_text(Question(column, short)), column.name)


def _cuts(column: Column, ordered: np.ndarray, most: int) -> list[float]:
    """Round and evenly spaced, across all but the extreme values. Few values each get their own."""
    distinct = ordered[np.flatnonzero(np.diff(ordered, prepend=-np.inf))]
    if len(distinct) <= most // 2:
        return (distinct[1:] if column.kind == "date" else distinct[:-1]).tolist()
    low, high = np.quantile(ordered, [0.005, 0.995], method="nearest")
    low, high = (low, high) if low < high else (ordered[0], ordered[-1])
    unit = _DAY if column.kind == "date" else 60 if column.notation.time else 1
    unit = unit if high - low > unit * most / 4 else 1
    rough = max((high - low) / most, np.diff(distinct).min() * 0.999) / unit
    rough = max(rough, 1) if unit > 1 else rough
    steps = (Decimal(n).scaleb(math.floor(math.log10(rough))) for n in (1, 2, 5, 10))
    step = next(step for step in steps if step >= rough) * unit
    first, last = (math.ceil(Decimal(float(end)) / step) for end in (low, high))
    return [float(n * step) for n in range(first, last)]
