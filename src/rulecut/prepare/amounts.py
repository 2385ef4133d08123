"""Numbers whose extremes would decide the clusters: skewed amounts, and mistyped values."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rulecut.core.phrases import counted
from rulecut.data.columns import Column, quantity_text
from rulecut.data.copies import Transform
from rulecut.prepare.plan import Plan, named, verb
from rulecut.tree.questions import moment_text

_FEWEST_ROWS = 10
_ROWS_FOR_A_SHAPE = 30
_QUANTILES = 200
_LEAST_GAIN = 0.15  # In nats a row. A log-normal column with a skewness of 1.5 gains that much.
_SOME_GAIN, _CLEAR_GAIN = 0.05, 0.2
_SKEWED, _PEAKED = 1, 5  # Skewness and kurtosis.
_ONE_NORMAL = -0.5  # What `_mixture_fit` gives for a normal column.
_TAIL = 0.03
_FEW = 5
_WIDE_GAP = 3
_LEAST_PULL = 0.05


class _Shape(NamedTuple):
    """What a logarithm gains in log-likelihood a row (Box and Cox)."""

    mixture: float
    """For several normal groups. Plain groups of unequal size look skewed, but lose here."""
    single: float
    offset: float


def log_skewed(plan: Plan) -> None:
    """Compare amounts by their ratios where that fits them clearly better than differences."""
    shapes, clear = {}, False
    for column in plan.open("numeric"):
        values = np.sort(plan.sampled(column))
        values = values[np.isfinite(values)]
        is_clock = column.notation.get("time") == "clock"
        if column.derived or is_clock or len(values) < _ROWS_FOR_A_SHAPE:
            continue
        low, high = _edges(values, values)
        values = values[(values >= low) & (values <= high)]
        if np.count_nonzero(np.diff(values)) < 4:
            continue
        long_tail = _has_long_tail(_quantiles(values))
        # A heap of zeros favours any logarithm, so by itself it is no evidence.
        raw = _quantiles(values if long_tail else values[values != 0])
        shape = max(_shape(raw, offset) for offset in _offsets(values))
        sure = shape.single > _LEAST_GAIN and shape.mixture > (0 if long_tail else _CLEAR_GAIN)
        if sure or shape.mixture > _SOME_GAIN:
            shapes[column.name], clear = shape, clear or sure
    # Amounts come together: beside one that is clearly skewed, a smaller gain is enough.
    names = list(shapes) if clear else []
    for name in names:
        least, offset = np.nanmin(plan.values(plan.columns[name])), shapes[name].offset
        if least <= 0 and not offset:
            offset = _offsets(np.append(plan.sampled(plan.columns[name]), 0))[0]
        plan.transforms[name] = Transform(low=None if offset else float(least), offset=offset)
    if names:
        plan.decide(
            "logarithm",
            names,
            f"{named(names)} {verb(names, 'is', 'are')} compared by ratios (on a logarithmic "
            "scale), so that 10 is as far from 20 as 100 is from 200.",
            "Most values are small and a few are very large, and those few would otherwise "
            "decide the segments.",
        )


def _offsets(values: np.ndarray) -> list[float]:
    """Sizes below which the logarithm might turn straight, to pass through zero."""
    values = values[np.isfinite(values)]
    if values.min() > 0:
        return [0.0]
    sizes = np.abs(values[values != 0])
    small, *larger = np.quantile(sizes, [0.05, 0.25, 0.5]).tolist()
    return [max(small / 2, float(sizes.min())), *(larger if values.min() < 0 else ())]


def _shape(raw: np.ndarray, offset: float) -> _Shape:
    logged, size = Transform(offset=offset)(raw), np.abs(raw).max()
    if logged[0] == logged[-1]:
        return _Shape(-np.inf, -np.inf, offset)
    slope = -np.log((np.abs(raw) + offset) / size).mean()
    single = np.log((raw / size).std() / logged.std()) + slope
    if single < _SOME_GAIN:
        return _Shape(-np.inf, single, offset)
    return _Shape(single + _mixture_fit(logged) - _mixture_fit(raw / size), single, offset)


def _has_long_tail(values: np.ndarray) -> bool:
    """Away from zero, on one side or on both."""
    values = values / (np.abs(values).max() or 1)
    z = (values - values.mean()) / (values.std() or 1)
    return bool(np.mean(z**3) * np.sign(values.mean()) > _SKEWED or np.mean(z**4) > _PEAKED)


def is_lumpy(plan: Plan, column: Column) -> bool:
    """Whether a number seems to hold groups of its own."""
    if column.kind != "numeric" or not column.in_inertia:
        return False
    values = plan.transforms.get(column.name, Transform())(plan.sampled(column))
    values = _quantiles(np.sort(values[np.isfinite(values)]))
    if len(np.unique(values)) < _FEWEST_ROWS:
        return False
    return _mixture_fit(values / np.abs(values).max()) > _ONE_NORMAL + _LEAST_GAIN


def _quantiles(ordered: np.ndarray) -> np.ndarray:
    count = min(_QUANTILES, len(ordered))
    return ordered[((np.arange(count) + 0.5) / count * len(ordered)).astype(int)]


def _mixture_fit(values: np.ndarray, groups: int = 4) -> float:
    """The log-likelihood a row of sorted values, standardised, in groups of equal variance."""
    z = (values - values.mean()) / values.std()
    by_rank = z[((np.arange(groups) + 0.5) / groups * len(z)).astype(int)]
    means = np.array([by_rank, np.linspace(z[0], z[-1], groups)])[..., None]
    shares, variance = np.full_like(means, 1 / groups), np.full((2, 1, 1), 0.1)
    for _ in range(25):
        density = shares * np.exp(-((z - means) ** 2) / (2 * variance)) / variance**0.5 + 1e-300
        total = density.sum(axis=1, keepdims=True)
        member = density / total
        shares = member.mean(axis=2, keepdims=True)
        means = (member * z).mean(axis=2, keepdims=True) / shares
        variance = (member * (z - means) ** 2).sum(axis=(1, 2), keepdims=True) / len(z) + 1e-4
    return float(np.log(total).mean(axis=2).max())


class _Strays(NamedTuple):
    rows: np.ndarray
    farthest: float
    low: float | None
    high: float | None


def cap_strays(plan: Plan) -> None:
    """Count a few values that lie far from all others as the nearest of those."""
    found = {
        column.name: strays
        for column in plan.open("numeric", "date")
        if not column.derived and (strays := _strays(plan, column))
    }
    times = np.bincount(np.concatenate([np.empty(0, int), *(s.rows for s in found.values())]))
    for name, (rows, farthest, low, high) in found.items():
        if len(rows) > _FEW and np.mean(times[rows] > 1) > 0.5:
            continue  # Rows that stand out in several columns are a small group.
        column, transform = plan.columns[name], plan.transforms.get(name, Transform())
        low_end = transform.low if low is None else low
        plan.transforms[name] = replace(transform, low=low_end, high=high)
        caps = [
            f"values {side} {_text(column, end)} count as {_text(column, end)}"
            for side, end in (("below", low), ("above", high))
            if end is not None
        ]
        plan.decide(
            "cap",
            [name],
            f"In {name!r}, {' and '.join(caps)} when rows are compared.",
            f"{counted(len(rows), 'value')} ({verb(rows, '', 'as far out as ')}"
            f"{_text(column, farthest)}) {verb(rows, 'lies', 'lie')} far from all the others, and "
            "would hide the differences between them.",
        )


def _text(column: Column, value: float) -> str:
    return moment_text(value) if column.kind == "date" else quantity_text(column, value)


def _strays(plan: Plan, column: Column) -> _Strays | None:
    transform = plan.transforms.get(column.name, Transform())
    sample = np.sort(plan.sampled(column))
    sample = sample[np.isfinite(sample)]
    if len(sample) < _FEWEST_ROWS:
        return None
    values, (first, last) = plan.values(column), _core(sample)
    ends = np.array([np.nanmin(values), first, last, np.nanmax(values)])
    below, width, above = np.diff(transform(ends))
    if not 0 < width < max(below, above) < np.inf:
        return None
    tails = np.sort(np.append(values[(values < first) | (values > last)], [first, last]))
    embedded, usual = transform(tails), transform(sample)
    start, stop = _edges(embedded, usual, len(values))
    inner = tails[(embedded >= start) & (embedded <= stop)]
    excess = np.abs(embedded - np.clip(embedded, start, stop))
    if excess.max() == 0:
        return None
    spread = np.var(np.clip(usual, start, stop) / width) * len(values)
    if np.sum(np.minimum(excess / width, 1e9) ** 2) < _LEAST_PULL * spread:
        return None
    return _Strays(
        np.flatnonzero((values < inner[0]) | (values > inner[-1])),
        float(tails[excess.argmax()]),
        float(inner[0]) if inner[0] > tails[0] else None,
        float(inner[-1]) if inner[-1] < tails[-1] else None,
    )


def _core(sample: np.ndarray) -> tuple[float, float]:
    tail = max(1, min(_FEW, len(sample) // 20), int(_TAIL * len(sample)))
    return sample[tail], sample[-1 - tail]


def _edges(values: np.ndarray, sample: np.ndarray, rows: int = 0) -> tuple[float, float]:
    """The last values, outward from the sample's core, before a gap wider than that core.

    Where the rows or their distinct values are few, or the strays many, it must be far wider.
    """
    first, last = _core(sample)
    if first == last:
        return values[0], values[-1]
    coarse = len(sample) < 50 or np.count_nonzero(np.diff(sample)) < 10
    few = max(_FEW, 0.005 * (rows or len(sample)))

    def edge(outward: np.ndarray) -> float:
        beyond = np.arange(len(outward) - 1, 0, -1)
        bar = np.where(coarse | (beyond > few), _WIDE_GAP, 1) * (last - first)
        gaps = np.flatnonzero(np.abs(np.diff(outward)) > bar)
        return outward[gaps[0] if len(gaps) else -1]

    return edge(values[values <= first][::-1]), edge(values[values >= last])
