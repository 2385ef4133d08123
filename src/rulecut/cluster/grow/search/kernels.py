"""Compiled steps of the search, on rows whose askable columns are small integer codes.

A question is a column and a mask over its codes, the last of which means missing. A flat tree has
one line of ``links`` per node (column, yes child, no child; column -1 at a leaf), root first.
"""

from typing import NamedTuple

import numpy as np

from rulecut.cluster.grow import gain_kernels, grouping_kernels
from rulecut.cluster.grow.gain_kernels import COUNT, HEAD, WEIGHT, best_cut, split_gain
from rulecut.cluster.grow.grouping_kernels import best_grouping
from rulecut.core.compute import simd
from rulecut.core.compute.compiler import compiler, helper, inlined, int64
from rulecut.core.compute.simd import LANES, add_lanes, lane_sum

kernel = compiler(simd.__file__, gain_kernels.__file__, grouping_kernels.__file__)


class Coded(NamedTuple):
    heads: np.ndarray
    """Each row's summary, up to its levels."""
    levels: np.ndarray
    """The places of each row's levels in a summary."""
    metric: np.ndarray
    codes: np.ndarray
    widths: np.ndarray
    nominal: np.ndarray
    least: float
    vote: float
    """Where the points are class labels: what a row of its leaf's majority adds to the value."""


@inlined
def add_row(data: Coded, row: int, sign: float, sums: np.ndarray, line: int) -> None:
    lanes, at = data.heads.shape[1], line * sums.shape[1]
    for j in range(0, lanes, LANES):
        add_lanes(sums, at + j, data.heads, row * lanes + j, sign)
    weight = sign * data.heads[row, WEIGHT]
    for j in range(data.levels.shape[1]):
        sums[np.uint64(line), data.levels[row, j]] += weight


squared_norm = lane_sum(lambda metric, summary: metric * summary * summary)


@inlined
def majority(summary: np.ndarray) -> int:
    best = HEAD
    for j in range(HEAD, len(summary)):
        best = j if summary[j] > summary[best] else best
    return best


@helper
def value_of(data: Coded, summary: np.ndarray) -> float:
    """‖sum‖² / weight. Over a partition, these add up to its between-inertia plus a constant."""
    if summary[WEIGHT] <= 0:
        return 0.0
    votes = data.vote * summary[majority(summary)] if data.vote else 0.0
    return squared_norm((data.metric, summary)) / summary[WEIGHT] + votes


@kernel
def best_splits(
    data: Coded,
    rows: np.ndarray,
    exact_levels: int | None,
    sums: np.ndarray,
    block: np.ndarray,
    gains: np.ndarray,
    masks: np.ndarray,
) -> None:
    """The best question on each column, with its gain.

    ``sums`` is scratch with a line per code and two more, which starts as zeros.
    """
    width, last = len(data.metric), len(sums) - 1
    total = sums[last]
    for at in range(len(rows)):
        add_row(data, rows[at], 1.0, sums, last)
    for column in range(len(data.widths)):
        size = data.widths[column]
        for at in range(len(rows)):
            code = int64(data.codes[np.uint64(rows[at]), np.uint64(column)])
            add_row(data, rows[at], 1.0, sums, code)
        found, yes = sums[:size], masks[column, :size]
        if data.nominal[column]:
            gain = best_grouping(found, total, data.metric, data.least, exact_levels, block, yes)
        else:
            gain = best_cut(found, total, data.metric, data.least, sums[last - 1], yes)
        gains[column] = gain
        for code in range(size):
            for j in range(width if sums[code, COUNT] > 0 else 0):
                sums[code, j] = 0.0
    for j in range(width):
        total[j] = 0.0


@kernel
def look_ahead(
    data: Coded,
    rows: np.ndarray,
    columns: np.ndarray,
    asked: np.ndarray,
    sides: np.ndarray,
    parts: np.ndarray,
    exact_levels: int | None,
    sums: np.ndarray,
    block: np.ndarray,
    gains: np.ndarray,
    masks: np.ndarray,
    out: np.ndarray,
) -> None:
    """For each question: its gain, and the best gain of one more split on either side.

    A question that leaves a side too small gains -inf. ``sides`` is scratch for two lists of
    rows, ``parts`` for three summaries, and the arguments after them for `best_splits`.
    """
    for q in range(len(columns)):
        for j in range(len(data.metric)):
            parts[0, j] = parts[1, j] = 0.0
        yes = 0
        for at in range(len(rows)):
            side = int64(not asked[q, data.codes[rows[at], columns[q]]])
            sides[side, at - yes if side else yes] = rows[at]
            yes += 1 - side
            add_row(data, rows[at], 1.0, parts, side)
        if parts[0, COUNT] < data.least or parts[1, COUNT] < data.least:
            out[q, 0] = -np.inf
            continue
        for j in range(len(data.metric)):
            parts[2, j] = parts[0, j] + parts[1, j]
        out[q, 0] = split_gain(parts[0], parts[1], 0.0, parts[2], data.metric, data.least)
        for side in range(2):
            own = sides[side, : len(rows) - yes if side else yes]
            best_splits(data, own, exact_levels, sums, block, gains, masks)
            for j in range(len(gains)):
                out[q, 1 + side] = max(out[q, 1 + side], gains[j])


@inlined
def descend(data: Coded, links: np.ndarray, masks: np.ndarray, node: int, row: int) -> int:
    at, codes = np.uint64(node), data.codes[np.uint64(row)]
    while links[at, 0] >= 0:
        at = np.uint64(links[at, np.uint64(2 - masks[at, codes[np.uint64(links[at, 0])]])])
    return int64(at)


@kernel
def route(
    data: Coded, links: np.ndarray, masks: np.ndarray, leaves: np.ndarray, sums: np.ndarray
) -> float:
    """Find each row's leaf and each leaf's summary, and return the tree's value."""
    for row in range(len(leaves)):
        leaves[row] = descend(data, links, masks, int64(0), row)
    for row in range(len(leaves)):
        add_row(data, row, 1.0, sums, int64(leaves[row]))
    value = 0.0
    for node in range(len(links)):
        value += value_of(data, sums[node])
    return value


@kernel
def mark_codes(codes: np.ndarray, leaves: np.ndarray, out: np.ndarray) -> None:
    """``out[leaf, column, code]`` becomes true where the leaf has such a row."""
    for row in range(len(leaves)):
        for column in range(codes.shape[1]):
            out[leaves[row], column, codes[row, column]] = True
