"""The gain of a split from sums alone, and the best cut of a column from its levels' sums.

A *summary* of some rows is one vector: their count, their weight, their weighted sum of squared
norms, and then the weighted sum of each coordinate. ``metric`` is 0 on the first three places.
"""

from typing import Any

import numpy as np

from rulecut.core.compute import simd
from rulecut.core.compute.compiler import compiler, inlined

COUNT, WEIGHT, SQUARES, HEAD = 0, 1, 2, 3
TIE = 1e-11
"""Gains this close, relatively, are equal. Rounding, and so row order, moves them far less."""

kernel = compiler(simd.__file__)


@simd.lane_sum
def _offset_norm(metric: Any, part: Any, extra: Any, times: Any, total: Any, share: Any) -> Any:
    offset = part + times * extra - share * total
    return metric * offset * offset


@inlined
def offset_norm(
    part: np.ndarray, extra: np.ndarray, times: float, total: np.ndarray, metric: np.ndarray
) -> float:
    """The squared norm of the centred sum of ``part + times * extra``."""
    share = (part[WEIGHT] + times * extra[WEIGHT]) / total[WEIGHT]
    return _offset_norm((metric, part, extra, times, total, share))


@inlined
def between(norm: float, count: float, weight: float, total: np.ndarray, least: float) -> float:
    """B = μ₁μ₂/(μ₁+μ₂)·‖g₁−g₂‖² from one side's `offset_norm`; 0 if a side is too small."""
    rest = total[WEIGHT] - weight
    if count < least or total[COUNT] - count < least or rest <= 0 or weight <= 0:
        return 0.0
    return norm * total[WEIGHT] / (weight * rest)


@inlined
def split_gain(
    part: np.ndarray,
    extra: np.ndarray,
    times: float,
    total: np.ndarray,
    metric: np.ndarray,
    least: float,
) -> float:
    count, weight = part[COUNT] + times * extra[COUNT], part[WEIGHT] + times * extra[WEIGHT]
    return between(offset_norm(part, extra, times, total, metric), count, weight, total, least)


@kernel
def best_cut(
    sums: np.ndarray,
    total: np.ndarray,
    metric: np.ndarray,
    least: float,
    scratch: np.ndarray,
    yes: np.ndarray,
) -> float:
    """The best cut in the order of ``sums``, whose last is missing. Marks one side in ``yes``."""
    last = len(sums) - 1
    missing = sums[last]
    best, best_at, best_side = 0.0, -1, 0
    for i in range(len(metric)):
        scratch[i] = 0.0
    for at in range(last):
        if sums[at, COUNT] > 0:
            for i in range(len(metric)):
                scratch[i] += sums[at, i]
            for side in range(2 if missing[COUNT] > 0 else 1):
                gain = split_gain(scratch, missing, float(side), total, metric, least)
                if gain > best * (1 + TIE):
                    best, best_at, best_side = gain, at, side
    for at in range(last):
        yes[at] = at <= best_at
    yes[last] = best_side == 1
    return best
