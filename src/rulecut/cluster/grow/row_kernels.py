"""Passes over a node's rows, which turn them into the summaries of `gain_kernels`.

Numbers are centred on the node, so that outliers and offsets elsewhere cost no precision.
"""

from typing import NamedTuple

import numpy as np

from rulecut.cluster.grow import gain_kernels
from rulecut.cluster.grow.gain_kernels import COUNT, HEAD, SQUARES, WEIGHT
from rulecut.core.compute import simd
from rulecut.core.compute.compiler import compiler, helper, inlined, int64
from rulecut.core.compute.simd import LANES, add_lanes, prefetch, standardise_lanes

kernel = compiler(simd.__file__, gain_kernels.__file__)

_AHEAD = 12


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
        p, row = source.numbers.shape[1], int64(rows[at])
        if p:
            for j in range(0, min(p, 64), LANES):
                prefetch(source.numbers, row * p + j)
            prefetch(source.numbers, row * p + p - 1)
        if source.codes.shape[1]:
            prefetch(source.codes, row * source.codes.shape[1])
        prefetch(source.weights, row)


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
def add_row(source: Source, rows: np.ndarray, at: int, z: np.ndarray, summary: np.ndarray) -> float:
    """Add ``rows[at]`` to a summary, but for its count and squares. Gives its weight, and ``z``."""
    _fetch(source, rows, at + _AHEAD)
    row = np.uint64(rows[at])
    weight, start = source.weights[row], int64(row) * source.numbers.shape[1] - HEAD
    for j in range(0, len(source.recipe) * LANES, LANES):
        standardise_lanes(z, j, source.numbers, start + j, source.recipe, 3 * j)
        add_lanes(summary, j, z, j, weight)
    _scatter_add(source.places, source.codes[row], weight, summary)
    return weight


@helper
def fill_block(source: Source, rows: np.ndarray, first: int, block: np.ndarray) -> int:
    """Write the summaries of the next rows, without their levels. The last line is scratch."""
    size, lanes = min(len(block) - 1, len(rows) - first), block.shape[1]
    norms = block[-1]
    for i in range(size):
        start = int64(rows[first + i]) * source.numbers.shape[1] - HEAD
        for j in range(0, lanes, LANES):
            standardise_lanes(block, i * lanes + j, source.numbers, start + j, source.recipe, 3 * j)
    for i in range(size):
        row = np.uint64(rows[first + i])
        for j in range(LANES):
            norms[j] = 0.0
        for j in range(0, lanes, LANES):
            for lane in range(LANES):
                norms[lane] += block[i, np.uint64(j + lane)] ** 2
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


@kernel
def moments(source: Source, rows: np.ndarray, out: np.ndarray) -> None:
    """The summary of the rows and each numeric coordinate's sum of squares, then scratch."""
    summary, squares, z = out[0], out[1], out[2]
    for at in range(len(rows)):
        weight = add_row(source, rows, at, z, summary)
        for j in range(len(source.recipe) * LANES):
            squares[j] += weight * z[j] * z[j]


@kernel
def level_summaries(
    source: Source, rows: np.ndarray, columns: np.ndarray, block: np.ndarray, out: np.ndarray
) -> None:
    """Sum the rows by each level of ``columns``.

    Co-occurrence is symmetric, so only that with later columns is counted.
    """
    codes, places, lanes, width = source.codes, source.places, block.shape[1], out.shape[1]
    for first in range(0, len(rows), len(block) - 1):
        size = fill_block(source, rows, first, block)
        for turn in range(len(columns)):
            a = columns[turn]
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


@inlined
def add_block(
    source: Source,
    rows: np.ndarray,
    block: np.ndarray,
    values: np.ndarray,
    cells: np.ndarray,
    out: np.ndarray,
    extent: np.ndarray,
) -> None:
    """Add the rows of a block to the bins ``cells`` of one column, where they have ``values``."""
    lanes, width, cell = block.shape[1], out.shape[1], cells[0]
    for i in range(len(rows)):
        cell, value, at = cells[i + 1], values[i], np.uint64(cell)
        low, high = extent[at, 0], extent[at, 1]
        extent[at, 0] = value if value < low else low
        extent[at, 1] = value if value > high else high
        for j in range(0, lanes, LANES):
            add_lanes(out, int64(at) * width + j, block, i * lanes + j, 1.0)
    for i in range(len(rows) if source.codes.shape[1] else 0):
        _scatter_add(source.places, source.codes[rows[i]], block[i, WEIGHT], out[cells[i]])


@kernel
def histograms(
    source: Source,
    rows: np.ndarray,
    columns: np.ndarray,
    grid: np.ndarray,
    block: np.ndarray,
    values: np.ndarray,
    cells: np.ndarray,
    out: np.ndarray,
    extent: np.ndarray,
) -> None:
    """Sum the rows by bin of each numeric column, and note each bin's least and greatest value.

    ``values`` and ``cells`` are scratch, as long as ``block``.
    """
    bins = out.shape[1] - 1
    for first in range(0, len(rows), len(block) - 1):
        size = fill_block(source, rows, first, block)
        for c in range(len(columns)):
            column, start, stretch = np.uint64(columns[c]), grid[c, 0], grid[c, 1]
            for i in range(size):  # Apart from the sums, so that no load waits for an address.
                values[i] = source.numbers[np.uint64(rows[first + i]), column]
            for i in range(size):
                cells[i] = _bin(values[i], start, stretch, bins)
            for i in range(c, size, len(columns)):  # The next block loads while this one is summed.
                _fetch(source, rows, first + size + i)
            add_block(source, rows[first : first + size], block, values, cells, out[c], extent[c])


@kernel
def collect(
    numbers: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    grid: np.ndarray,
    cursors: np.ndarray,
    values: np.ndarray,
    picked: np.ndarray,
) -> None:
    """Copy each bin's rows and values to where its cursor points, unless that is -1."""
    bins, p = cursors.shape[1] - 1, numbers.shape[1]
    for at in range(len(rows)):
        if at + 2 * _AHEAD < len(rows):
            ahead = int64(rows[at + 2 * _AHEAD]) * p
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


@kernel
def column_values(numbers: np.ndarray, column: int, rows: np.ndarray, out: np.ndarray) -> None:
    for at in range(len(rows)):
        if at + 4 * _AHEAD < len(rows):
            prefetch(numbers, int64(rows[at + 4 * _AHEAD]) * numbers.shape[1] + column)
        out[at] = numbers[np.uint64(rows[at]), np.uint64(column)]


@kernel
def gap_at(values: np.ndarray, edge: float) -> tuple[float, float]:
    """The greatest value up to ``edge``, and the least above it."""
    low, high = -np.inf, np.inf
    for at in range(len(values)):
        value = values[at]
        if (value > low) & (value <= edge):  # One test, which is seldom true.
            low = value
        if (value < high) & (value > edge):
            high = value
    return low, high


@kernel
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
