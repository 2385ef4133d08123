"""Values that lie far from all others, and would hide the differences between those."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rulecut.data.columns import Column
from rulecut.prepare import notices
from rulecut.prepare.draft import FEWEST_ROWS, Draft, is_answer_scale

_FEW = 5


class _Outliers(NamedTuple):
    rows: np.ndarray
    values: np.ndarray
    low: float
    high: float
    """The ends of the other values."""


def treat_outliers(draft: Draft) -> None:
    """Too few to be a group, they count as the nearest usual value. Otherwise they are kept."""
    found = {
        column.name: outliers
        for column in draft.open("numeric", "date")
        if not column.derived and (outliers := _outliers(draft, column))
    }
    times = np.bincount(np.concatenate([np.empty(0, int), *(o.rows for o in found.values())]))
    for name, (rows, values, low, high) in found.items():
        column = draft.columns[name]
        transform, total = draft.transform(column), np.count_nonzero(draft.weights)
        if len(rows) > 2 and np.mean(times[rows] > 1) > 0.5:
            continue  # Rows that stand out in several columns are a small group.
        slips = column.kind == "date" or _are_shifted(values, low, high)
        if len(rows) <= (max(_FEW, total / 200) if slips else max(2, total / 1000)):
            low_end = low if values.min() < low else transform.low
            high_end = high if values.max() > high else None
            draft.transforms[name] = replace(transform, low=low_end, high=high_end)
            draft.decide(notices.capped(name, len(rows)))
            continue
        by_ratios = column.kind == "numeric" and transform.offset is None and values.min() > low > 0
        if by_ratios:
            draft.transforms[name] = replace(transform, low=low, offset=0.0)
        draft.decide(notices.far_values(name, len(rows), by_ratios))


def _are_shifted(values: np.ndarray, low: float, high: float) -> bool:
    """Whether each is a usual value but for its sign or its decimal point."""
    shifted = np.abs(values)[:, None] * 10.0 ** np.arange(-12, 4)
    return bool(((shifted >= 0.9 * low) & (shifted <= 1.1 * high)).any(axis=1).all())


def _outliers(draft: Draft, column: Column) -> _Outliers | None:
    transform = draft.transform(column)
    sample = np.sort(draft.sampled(column))
    sample = sample[np.isfinite(sample)]
    if len(sample) < FEWEST_ROWS / 3 or is_answer_scale(sample):
        return None
    values, (first, last) = draft.values(column), _core(sample)
    ends = np.array([np.nanmin(values), first, last, np.nanmax(values)])
    below, width, above = np.diff(transform(ends))
    if not 0 < width < max(below, above) < np.inf:
        return None
    tails = np.sort(np.append(values[(values < first) | (values > last)], [first, last]))
    embedded, usual = transform(tails), transform(sample)
    start, stop = usual_range(embedded, usual, len(values))
    inner = tails[(embedded >= start) & (embedded <= stop)]
    excess = np.abs(embedded - np.clip(embedded, start, stop))
    spread = np.var(np.clip(usual, start, stop) / width) * len(values)
    if np.sum(np.minimum(excess / width, 1e9) ** 2) <= spread / 20:
        return None  # They add too little to the variance to matter.
    rows = np.flatnonzero((values < inner[0]) | (values > inner[-1]))
    return _Outliers(rows, values[rows], float(inner[0]), float(inner[-1]))


def _core(sample: np.ndarray) -> tuple[float, float]:
    """The ends of a sorted sample without 3% on either side, or a few rows of a small one."""
    tail = max(1, min(_FEW, len(sample) // 20), int(0.03 * len(sample)))
    return sample[tail], sample[-1 - tail]


def usual_range(values: np.ndarray, sample: np.ndarray, rows: int = 0) -> tuple[float, float]:
    """The last values, outward from the sample's core, before a gap wider than that core.

    Where the rows or their distinct values are few, or the outliers many, it must be far wider.
    """
    first, last = _core(sample)
    if first == last:
        return values[0], values[-1]
    coarse = len(sample) < 50 or np.count_nonzero(np.diff(sample)) < 10
    few = max(_FEW, (rows or len(sample)) / 200)

    def edge(outward: np.ndarray) -> float:
        beyond = np.arange(len(outward) - 1, 0, -1)
        bar = np.where(coarse | (beyond > few), 3, 1) * (last - first)
        gaps = np.flatnonzero(np.abs(np.diff(outward)) > bar)
        return outward[gaps[0] if len(gaps) else -1]

    return edge(values[values <= first][::-1]), edge(values[values >= last])
