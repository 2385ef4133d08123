"""The cuts of a binned column: at the bins' edges, and inside the bins that bounds leave open."""

import numpy as np

from rulecut.cluster.grow import gain_kernels, row_kernels
from rulecut.cluster.grow.gain_kernels import (
    COUNT,
    HEAD,
    SQUARES,
    TIE,
    WEIGHT,
    offset_norm,
    split_gain,
)
from rulecut.cluster.grow.row_kernels import Source, add_row
from rulecut.core.compute import simd
from rulecut.core.compute.compiler import compiler, helper, inlined

kernel = compiler(simd.__file__, gain_kernels.__file__, row_kernels.__file__)

GAIN, EDGE, MISSING_SIDE = 0, 1, 2
"""The places in a column's best cut. Values up to EDGE answer yes."""
SLACK = 1 + 1e-7
"""Bounds are widened by far more than their rounding error."""


@inlined
def _consider(
    below: np.ndarray,
    missing: np.ndarray,
    total: np.ndarray,
    metric: np.ndarray,
    least: float,
    edge: float,
    best: np.ndarray,
) -> None:
    """Keep the cut after ``edge`` if it is the best, or the lowest of equals."""
    for side in range(2 if missing[COUNT] > 0 else 1):
        gain = split_gain(below, missing, float(side), total, metric, least)
        if gain > best[GAIN] * (1 + TIE) or (gain > best[GAIN] * (1 - TIE) and edge < best[EDGE]):
            best[GAIN], best[EDGE], best[MISSING_SIDE] = gain, edge, side


@kernel
def cuts_at_edges(
    bins: np.ndarray,
    extent: np.ndarray,
    metric: np.ndarray,
    least: float,
    below: np.ndarray,
    best: np.ndarray,
) -> None:
    """Try the cuts between one column's bins. ``below[b]`` becomes the sum of the bins before b."""
    last = len(bins) - 1
    for b in range(last + 1):
        for i in range(len(metric)):
            below[b + 1, i] = below[b, i] + bins[b, i]
    for b in range(last - 1, -1, -1):
        if bins[b, COUNT] > 0:
            _consider(below[b + 1], bins[last], below[-1], metric, least, extent[b, 1], best)


@helper
def _scatter(
    part: np.ndarray,
    extra: np.ndarray,
    times: float,
    sign: float,
    total: np.ndarray,
    metric: np.ndarray,
) -> float:
    """Inertia around the node's mean of ``part + times * extra`` or, for sign -1, of the rest."""
    keep = (1 - sign) / 2
    weight = keep * total[WEIGHT] + sign * (part[WEIGHT] + times * extra[WEIGHT])
    inertia = keep * total[SQUARES] + sign * (part[SQUARES] + times * extra[SQUARES])
    for i in range(HEAD, len(metric)):
        mean = total[i] / total[WEIGHT]
        summed = keep * total[i] + sign * (part[i] + times * extra[i])
        inertia += metric[i] * mean * (weight * mean - 2 * summed)
    return max(inertia, 0.0) + 1e-10 * total[SQUARES]


@inlined
def reach(summary: np.ndarray, total: np.ndarray, metric: np.ndarray) -> float:
    """How far the centred sum below a cut in a bin can lie from the segment between its edges'."""
    return np.sqrt(summary[WEIGHT] * _scatter(summary, summary, 0.0, 1.0, total, metric)) / 2


@inlined
def gain_bound(
    bins: np.ndarray, below: np.ndarray, b: int, metric: np.ndarray, least: float, floor: float
) -> float:
    """The most that a cut inside bin b can gain, or 0 if that is less than ``floor``.

    One bound follows from `reach`. By Cauchy–Schwarz, the squared norm of the centred sum is also
    at most either side's weight times that side's inertia around the node's mean.
    """
    missing, total = bins[-1], below[-1]
    whole, mass, slack = total[WEIGHT], bins[b, WEIGHT], reach(bins[b], total, metric)
    most, bar = 0.0, floor / (whole * SLACK)
    for side in range(2 if missing[COUNT] > 0 else 1):
        times = float(side)
        count = below[b, COUNT] + times * missing[COUNT]
        if count + bins[b, COUNT] <= least or total[COUNT] - count <= least:
            continue
        before = below[b, WEIGHT] + times * missing[WEIGHT]
        after = max(whole - before - mass - 1e-12 * whole, 0.0)
        edge = max(
            offset_norm(below[b], missing, times, total, metric),
            offset_norm(below[b + 1], missing, times, total, metric),
        )
        bound = (np.sqrt(edge) + slack) ** 2 / min(before * (after + mass), (before + mass) * after)
        if bound >= bar:
            bound = min(
                bound,
                _scatter(below[b + 1], missing, times, 1.0, total, metric) / after,
                _scatter(below[b], missing, times, -1.0, total, metric) / before,
            )
            if bound >= bar:
                most = max(most, bound * whole * SLACK)
    return most


@kernel
def promising_bins(
    bins: np.ndarray,
    extent: np.ndarray,
    below: np.ndarray,
    metric: np.ndarray,
    least: float,
    floor: float,
    out: np.ndarray,
) -> None:
    """Give ``out`` the row count of each bin inside which a cut might gain ``floor``."""
    for b in range(len(bins) - 1):
        if extent[b, 0] < extent[b, 1] and gain_bound(bins, below, b, metric, least, floor) > 0:
            out[b] = bins[b, COUNT]


@kernel
def cuts_inside_bins(
    source: Source,
    rows: np.ndarray,
    values: np.ndarray,
    counts: np.ndarray,
    missing: np.ndarray,
    below: np.ndarray,
    least: float,
    z: np.ndarray,
    best: np.ndarray,
) -> None:
    """Try every cut inside the bins with ``counts``, whose rows are given in order of value."""
    first, total = 0, below[-1]
    for b in range(len(counts)):
        summary = below[b]
        for at in range(first, first + counts[b] - 1):
            add_row(source, rows, at, z, summary)
            summary[COUNT] += 1
            if values[at] < values[at + 1]:
                _consider(summary, missing, total, source.metric, least, values[at], best)
        first += counts[b]
