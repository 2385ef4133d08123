"""Passes over a node's rows, which turn them into the summaries of `gain_kernels`.

Numbers are centred on the node, so that outliers and offsets elsewhere cost no precision.
"""

from typing import NamedTuple

import numpy as np

from rulecut import simd
from rulecut.compiled import compiler, lean_compiler
from rulecut.grow import gain_kernels
from rulecut.grow.gain_kernels import COUNT, HEAD, SQUARES, TIE, WEIGHT, offset_norm, split_gain
from rulecut.simd import LANES, add_lanes, add_squares, prefetch, standardise_lanes

lean = lean_compiler(simd.__file__, gain_kernels.__file__)
allocating = compiler(simd.__file__)
inlined = lean_compiler(simd.__file__, gain_kernels.__file__, forceinline=True)

GAIN, LOW, HIGH, MISSING_SIDE = 0, 1, 2, 3
"""The places in a column's best cut, which lies between the values LOW and HIGH."""
_AHEAD = 12
_SLACK = 1 + 1e-7
"""Bounds are widened by far more than their rounding error."""


class Source(NamedTuple):
    """A table, and how its rows become coordinates in one node."""

    numbers: np.ndarray
    codes: np.ndarray
    weights: np.ndarray
    recipe: np.ndarray
    """For `standardise_lanes`. A row's coordinates follow the head (0, 1, 0) of its summary."""
    places: np.ndarray
    """Where each categorical column's levels start in a summary."""
    metric: np.ndarray


@inlined
def _fetch(source: Source, rows: np.ndarray, at: int) -> None:
    if at < len(rows):
        p, row = source.numbers.shape[1], np.int64(rows[at])
        if p:
            for j in range(0, min(p, 64), LANES):
                prefetch(source.numbers, row * p + j)
            prefetch(source.numbers, row * p + p - 1)
        if source.codes.shape[1]:
            prefetch(source.codes, row * source.codes.shape[1])
        prefetch(source.weights, row)


@inlined
def _coordinates(source: Source, row: int, out: np.ndarray, at: int) -> None:
    start = np.int64(row) * source.numbers.shape[1] - HEAD
    for j in range(0, len(source.recipe) * LANES, LANES):
        standardise_lanes(out, at + j, source.numbers, start + j, source.recipe, 3 * j)


@inlined
def _scatter_add(places: np.ndarray, codes: np.ndarray, weight: float, out: np.ndarray) -> None:
    """Four addresses at a time: some processors hold back every load until these are known."""
    whole = len(codes) & -4
    for j in range(0, whole, 4):
        a, b = np.uint64(places[j] + codes[j]), np.uint64(places[j + 1] + codes[j + 1])
        c, d = np.uint64(places[j + 2] + codes[j + 2]), np.uint64(places[j + 3] + codes[j + 3])
        out[a], out[b], out[c], out[d] = (
            out[a] + weight, out[b] + weight, out[c] + weight, out[d] + weight
        )  # fmt: skip
    for j in range(whole, len(codes)):
        out[np.uint64(places[j] + codes[j])] += weight


@inlined
def _add_levels(source: Source, row: int, weight: float, summary: np.ndarray) -> None:
    _scatter_add(source.places, source.codes[row], weight, summary)


@lean
def _fill_block(source: Source, rows: np.ndarray, first: int, block: np.ndarray) -> int:
    """Write the summaries of the next rows, without their levels. The last line is scratch."""
    size, lanes = min(len(block) - 1, len(rows) - first), block.shape[1]
    norms = block[-1]
    for i in range(size):
        _coordinates(source, rows[first + i], block, i * lanes)
    for i in range(size):
        row = np.uint64(rows[first + i])
        for j in range(LANES):
            norms[j] = 0.0
        for j in range(0, lanes, LANES):
            add_squares(norms, 0, block, i * lanes + j, 1.0)
        norm = ((norms[0] + norms[2]) + (norms[3] + norms[4])) + ((norms[5] + norms[6]) + norms[7])
        for j in range(LANES + WEIGHT, lanes, LANES):  # This lane also took the head's 1.
            norm += block[i, j] ** 2
        for j in range(source.codes.shape[1] if source.numbers.shape[1] else 0):
            norm += source.metric[np.uint64(source.places[j] + source.codes[row, j])]
        block[i, SQUARES], weight = norm, source.weights[row]
        if weight != 1:
            for j in range(lanes):
                block[i, j] *= weight
        block[i, COUNT] = 1.0
    return size


@lean
def moments(source: Source, rows: np.ndarray, out: np.ndarray) -> None:
    """The summary of the rows and each numeric coordinate's sum of squares, then scratch."""
    summary, squares, z = out[0], out[1], out[2]
    for at in range(len(rows)):
        _fetch(source, rows, at + _AHEAD)
        row = np.uint64(rows[at])
        weight = source.weights[row]
        _coordinates(source, row, z, 0)
        for j in range(0, len(source.recipe) * LANES, LANES):
            add_lanes(summary, j, z, j, weight)
            add_squares(squares, j, z, j, weight)
        _add_levels(source, row, weight, summary)


@lean
def level_summaries(
    source: Source, rows: np.ndarray, columns: np.ndarray, block: np.ndarray, out: np.ndarray
) -> None:
    """Sum the rows by each level of ``columns``.

    Co-occurrence is symmetric, so only that with later columns is counted.
    """
    codes, places, lanes, width = source.codes, source.places, block.shape[1], out.shape[1]
    for first in range(0, len(rows), len(block) - 1):
        size = _fill_block(source, rows, first, block)
        for turn, a in enumerate(columns):
            for i in range(turn, size, len(columns)):
                _fetch(source, rows, first + size + i)
            later = places[a + 1 : -1]
            for i in range(size):
                row, weight = rows[first + i], block[i, WEIGHT]
                level = places[a] - lanes + codes[row, a]
                for j in range(0, lanes, LANES):
                    add_lanes(out, level * width + j, block, i * lanes + j, 1.0)
                _scatter_add(later, codes[row, a + 1 :], weight, out[level])


@inlined
def _bin(value: float, start: float, stretch: float, bins: int) -> int:
    """Never decreasing in ``value``, which is all that exactness needs. Missing is ``bins``."""
    place = (value - start) * stretch
    place = place if place > 0 else 0.0
    place = place if place < bins - 1 else bins - 1.0
    return int(place) if value == value else bins


@allocating
def histograms(
    source: Source,
    rows: np.ndarray,
    columns: np.ndarray,
    grid: np.ndarray,
    block: np.ndarray,
    out: np.ndarray,
    extent: np.ndarray,
) -> None:
    """Sum the rows by bin of each numeric column, and note each bin's least and greatest value."""
    lanes, bins, width = block.shape[1], out.shape[1] - 1, out.shape[2]
    values, cells, flat = np.empty(len(block)), np.zeros(len(block), np.int64), extent.reshape(-1)
    for first in range(0, len(rows), len(block) - 1):
        size = _fill_block(source, rows, first, block)
        for c in range(len(columns)):
            column, start, stretch = np.uint64(columns[c]), grid[c, 0], grid[c, 1]
            for i in range(size):  # Apart from the sums, so that no load waits for an address.
                values[i] = source.numbers[np.uint64(rows[first + i]), column]
            for i in range(size):
                cells[i] = c * (bins + 1) + _bin(values[i], start, stretch, bins)
            for i in range(c, size, len(columns)):  # The next block loads while this one is summed.
                _fetch(source, rows, first + size + i)
            cell = cells[0]
            for i in range(size):
                cell, value, at = cells[i + 1], values[i], np.uint64(cell)
                low, high = flat[at + at], flat[at + at + np.uint64(1)]
                flat[at + at] = value if value < low else low
                flat[at + at + np.uint64(1)] = value if value > high else high
                for j in range(0, lanes, LANES):
                    add_lanes(out, np.int64(at) * width + j, block, i * lanes + j, 1.0)
            for i in range(size if source.codes.shape[1] else 0):
                summary = out[c, cells[i] - c * (bins + 1)]
                _add_levels(source, rows[first + i], block[i, WEIGHT], summary)


@inlined
def _consider(
    below: np.ndarray,
    missing: np.ndarray,
    total: np.ndarray,
    metric: np.ndarray,
    least: float,
    low: float,
    high: float,
    best: np.ndarray,
) -> None:
    """Keep the cut between ``low`` and ``high`` if it is the best, or the lowest of equals."""
    for side in range(2 if missing[COUNT] > 0 else 1):
        gain = split_gain(below, missing, float(side), total, metric, least)
        if gain > best[GAIN] * (1 + TIE) or (gain > best[GAIN] * (1 - TIE) and low < best[LOW]):
            best[GAIN], best[LOW], best[HIGH], best[MISSING_SIDE] = gain, low, high, side


@lean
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
    high = np.inf
    for b in range(last - 1, -1, -1):
        if bins[b, COUNT] > 0:
            _consider(below[b + 1], bins[last], below[-1], metric, least, extent[b, 1], high, best)
            high = extent[b, 0]


@lean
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


@lean
def promising_bins(
    bins: np.ndarray,
    extent: np.ndarray,
    below: np.ndarray,
    metric: np.ndarray,
    least: float,
    floor: float,
    out: np.ndarray,
) -> None:
    """Give ``out`` the row count of each bin inside which a cut might gain ``floor``.

    The centred sum below such a cut lies within √(weight × inertia of the bin)/2 of the segment
    between those at the bin's edges. By Cauchy–Schwarz, its squared norm is also at most either
    side's weight times that side's inertia around the node's mean.
    """
    last, total = len(bins) - 1, below[-1]
    missing, whole = bins[last], total[WEIGHT]
    for b in range(last):
        if not extent[b, 0] < extent[b, 1]:
            continue
        mass = bins[b, WEIGHT]
        reach = np.sqrt(mass * _scatter(bins[b], missing, 0.0, 1.0, total, metric)) / 2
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
            balance = min(before * (after + mass), (before + mass) * after)
            bar = floor / (whole * _SLACK)
            if (
                (np.sqrt(edge) + reach) ** 2 >= bar * balance
                and _scatter(below[b + 1], missing, times, 1.0, total, metric) >= bar * after
                and _scatter(below[b], missing, times, -1.0, total, metric) >= bar * before
            ):
                out[b] = bins[b, COUNT]


@lean
def collect(
    numbers: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    grid: np.ndarray,
    cursors: np.ndarray,
    values: np.ndarray,
    picked: np.ndarray,
) -> None:
    """Copy the rows of chosen bins, and their values, to where ``cursors`` point; -1 skips a bin."""
    bins, p = cursors.shape[1] - 1, numbers.shape[1]
    for at in range(len(rows)):
        if at + 2 * _AHEAD < len(rows):
            ahead = np.int64(rows[at + 2 * _AHEAD]) * p
            prefetch(numbers, ahead + columns[0])
            prefetch(numbers, ahead + columns[-1])
        row = rows[at]
        for c in range(len(columns)):
            value = numbers[row, columns[c]]
            place = _bin(value, grid[c, 0], grid[c, 1], bins)
            cursor = cursors[c, place]
            if cursor >= 0:
                values[cursor], picked[cursor] = value, row
                cursors[c, place] = cursor + 1


@lean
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
            _fetch(source, rows, at + _AHEAD)
            row = rows[at]
            weight = source.weights[row]
            _coordinates(source, row, z, 0)
            for j in range(0, len(z), LANES):
                add_lanes(summary, j, z, j, weight)
            _add_levels(source, row, weight, summary)
            summary[COUNT] += 1
            if values[at] < values[at + 1]:
                low, high = values[at], values[at + 1]
                _consider(summary, missing, total, source.metric, least, low, high, best)
        first += counts[b]


@lean
def partition(rows: np.ndarray, yes: np.ndarray, out: np.ndarray) -> None:
    """The rows that answer yes, then the others, each in their order."""
    first = 0
    second = 0
    for at in range(len(rows)):
        second += yes[at]
    for at in range(len(rows)):
        out[first if yes[at] else second] = rows[at]
        first += yes[at]
        second += not yes[at]
