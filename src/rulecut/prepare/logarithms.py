"""Skewed amounts, whose few large values would decide the clusters."""

from typing import NamedTuple

import numpy as np

from rulecut.data.columns import Column
from rulecut.data.copies import Transform
from rulecut.prepare import notices
from rulecut.prepare.draft import FEWEST_ROWS, Draft, is_answer_scale
from rulecut.prepare.outliers import usual_range

_SOME_GAIN, _CLEAR_GAIN = 0.05, 0.15
"""In nats a row. A log-normal column with a skewness of 1.5 gains 0.15."""


class _Shape(NamedTuple):
    """What a logarithm gains in log-likelihood a row (Box and Cox)."""

    mixture: float
    """For several normal groups. Plain groups of unequal size look skewed, but lose here."""
    single: float
    offset: float


def log_skewed(draft: Draft) -> None:
    """Compare amounts by their ratios where that fits them clearly better than differences."""
    shapes, clear = {}, False
    for column in draft.open("numeric"):
        values = np.sort(draft.sampled(column))
        values = values[np.isfinite(values)]
        if column.derived or column.notation.time == "clock" or len(values) < FEWEST_ROWS:
            continue
        low, high = usual_range(values, values)
        values = values[(values >= low) & (values <= high)]
        if np.count_nonzero(np.diff(values)) < 4 or is_answer_scale(values):
            continue
        long_tail = _has_long_tail(_quantiles(values))
        # A heap of zeros favours any logarithm, so by itself it is no evidence.
        raw = _quantiles(values if long_tail else values[values != 0])
        shape = max(_shape(raw, offset) for offset in _offsets(values))
        sure = shape.single > _CLEAR_GAIN and shape.mixture > (
            0 if long_tail else _CLEAR_GAIN + _SOME_GAIN
        )
        if sure or shape.mixture > _SOME_GAIN:
            shapes[column.name], clear = shape, clear or sure
    # Amounts come together: beside one that is clearly skewed, a smaller gain is enough.
    names = list(shapes) if clear else []
    for name in names:
        least, offset = np.nanmin(draft.values(draft.columns[name])), shapes[name].offset
        if least <= 0 and not offset:
            offset = _offsets(np.append(draft.sampled(draft.columns[name]), 0))[0]
        draft.transforms[name] = Transform(low=None if offset else float(least), offset=offset)
    if names:
        draft.decide(notices.logged(names))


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
    """Away from zero by its skewness, or on both sides by its kurtosis."""
    values = values / (np.abs(values).max() or 1)
    z = (values - values.mean()) / (values.std() or 1)
    return bool(np.mean(z**3) * np.sign(values.mean()) > 1 or np.mean(z**4) > 5)


def is_lumpy(draft: Draft, column: Column, *, beyond_doubt: bool = False) -> bool:
    """Whether a number seems to hold groups of its own. A heap on one value leaves a doubt."""
    if column.kind != "numeric" or not column.in_inertia:
        return False
    values = draft.transform(column)(draft.sampled(column))
    values = _quantiles(np.sort(values[np.isfinite(values)]))
    counts = np.unique(values, return_counts=True)[1]
    if len(counts) <= 11 or (beyond_doubt and counts.max() > len(values) / 5):
        return False
    one_normal, gain = -0.5, _CLEAR_GAIN * (4 if beyond_doubt else 1)
    return _mixture_fit(values / np.abs(values).max()) > one_normal + gain


def _quantiles(ordered: np.ndarray, most: int = 200) -> np.ndarray:
    count = min(most, len(ordered))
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
