"""Choosing each question of a flat tree again, with its subtrees fixed."""

import numpy as np

from rulecut.cluster.grow import gain_kernels
from rulecut.cluster.grow.gain_kernels import COUNT, HEAD, SQUARES, WEIGHT
from rulecut.cluster.grow.search import kernels
from rulecut.cluster.grow.search.kernels import (
    Coded,
    add_row,
    descend,
    majority,
    squared_norm,
    value_of,
)
from rulecut.core.compute import simd
from rulecut.core.compute.compiler import compiler, helper, inlined, int64
from rulecut.core.compute.simd import LANES, lane_sum, prefetch

kernel = compiler(simd.__file__, gain_kernels.__file__, kernels.__file__)

_AHEAD = 16
_dot = lane_sum(lambda a, b: a * b)


def refining_scratch(data: Coded, masks: np.ndarray) -> tuple[np.ndarray, ...]:
    """The last arguments of `refine`."""
    (rows, columns), (nodes, codes) = data.codes.shape, masks.shape
    return (
        np.zeros((2, nodes, len(data.metric))),
        np.empty((3, rows), np.int64),
        np.empty(rows),
        np.zeros((nodes, 2), np.int64),
        np.empty(codes),
        np.zeros((columns, codes), bool),
    )


@helper
def _tabulate(data: Coded, summary: np.ndarray, out: np.ndarray) -> None:
    """Terms whose product with a row's summary is its weighted squared distance to the mean."""
    metric, weight = data.metric, summary[WEIGHT]
    for j in range(HEAD, len(metric)):
        out[j] = -2 * metric[j] * summary[j] / weight
    out[WEIGHT], out[SQUARES] = squared_norm((metric, summary)) / weight / weight + data.vote, 1.0
    if data.vote:
        out[majority(summary)] -= data.vote


@inlined
def _cost(data: Coded, row: int, terms: np.ndarray) -> float:
    head, levels, extra = data.heads[np.uint64(row)], data.levels[np.uint64(row)], 0.0
    for j in range(len(levels)):
        extra += terms[levels[j]]
    return _dot((head, terms)) + head[WEIGHT] * extra


@helper
def _cheapest_mask(costs: np.ndarray, nominal: bool, yes: np.ndarray) -> float:
    """The question on one column that minimises the summed ``costs`` of the codes answering yes."""
    last = len(costs) - 1
    best, running, cut = 0.0, 0.0, -1
    if nominal:
        for code in range(last):
            yes[code] = costs[code] < 0
            best += min(costs[code], 0.0)
    else:
        for code in range(last):
            running += costs[code]
            if running < best:
                best, cut = running, code
        for code in range(last):
            yes[code] = code <= cut
    yes[last] = costs[last] < 0
    return best + min(costs[last], 0.0)


@kernel
def refine(
    data: Coded,
    links: np.ndarray,
    masks: np.ndarray,
    leaves: np.ndarray,
    sums: np.ndarray,
    same_column: bool,
    hartigan: bool,
    tables: np.ndarray,
    lists: np.ndarray,
    extra: np.ndarray,
    spans: np.ndarray,
    costs: np.ndarray,
    found: np.ndarray,
) -> float:
    """Choose each question again with its subtrees fixed, top down, and return the gain.

    With the means fixed, each row has a cost on either side, and the best question is a scan of
    their differences. ``hartigan`` also credits a row with how it alone would move the two means
    (after Hartigan). A question is kept only if the true value rises and no leaf gets too small.
    """
    n, width, columns = len(leaves), len(data.metric), len(data.widths)
    terms, trial, order, spare, other = tables[0], tables[1], lists[0], lists[1], lists[2]
    for row in range(n):
        order[row] = row
    spans[0, 1], gained, stale = n, 0.0, True
    for node in range(len(links)):
        column = links[node, 0]
        if column < 0:
            continue
        for leaf in range(len(links) if stale else 0):
            if links[leaf, 0] < 0:
                _tabulate(data, sums[leaf], terms[leaf])
        rows, stale = order[spans[node, 0] : spans[node, 1]], False
        first, stop = (column, column + 1) if same_column else (0, columns)
        for at in range(len(rows)):
            prefetch(data.codes, rows[at + _AHEAD if at + _AHEAD < len(rows) else at] * columns)
            side = 1 + masks[node, data.codes[rows[at], column]]
            other[at] = descend(data, links, masks, int64(links[node, side]), rows[at])
        now, scale = 0.0, 0.0
        for at in range(len(rows)):
            row, ahead = rows[at], rows[at + _AHEAD if at + _AHEAD < len(rows) else at]
            prefetch(data.codes, ahead * columns + column)
            for j in range(0, data.heads.shape[1], LANES):
                prefetch(data.heads, ahead * data.heads.shape[1] + j)
            stay, leave = _cost(data, row, terms[leaves[row]]), _cost(data, row, terms[other[at]])
            if hartigan:
                weight = data.heads[row, WEIGHT]
                stay /= max(1 - weight / sums[leaves[row], WEIGHT], 1e-9)
                leave /= 1 + weight / sums[other[at], WEIGHT]
            is_yes = masks[node, data.codes[row, column]]
            extra[at] = (stay - leave) * (2 * is_yes - 1)
            now += extra[at] * is_yes
            scale += stay
        best, choice = now - 1e-10 * abs(scale), -1
        for j in range(first, stop):
            line = costs[: data.widths[j]]
            for code in range(len(line)):
                line[code] = 0.0
            for at in range(len(rows)):
                line[data.codes[np.uint64(rows[at]), np.uint64(j)]] += extra[at]
            cost = _cheapest_mask(line, data.nominal[j], found[j])
            if cost < best:
                best, choice = cost, j

        if choice >= 0:
            for leaf in range(len(links)):
                for j in range(width):
                    trial[leaf, j] = sums[leaf, j]
            moving = 0
            for at in range(len(rows)):
                row = rows[at]
                if found[choice, data.codes[row, choice]] != masks[node, data.codes[row, column]]:
                    add_row(data, row, -1.0, trial, int64(leaves[row]))
                    add_row(data, row, 1.0, trial, other[at])
                    spare[moving] = at
                    moving += 1
            gain = 0.0
            for leaf in range(len(links)):
                if links[leaf, 0] < 0:
                    gain += value_of(data, trial[leaf]) - value_of(data, sums[leaf])
                    if trial[leaf, COUNT] < data.least - 1e-6 or trial[leaf, WEIGHT] <= 0:
                        gain = -np.inf
            if gain > 1e-10 * abs(scale):
                gained, stale, column = gained + gain, True, choice
                links[node, 0] = choice
                for code in range(masks.shape[1]):
                    masks[node, code] = found[choice, code]
                for i in range(moving):
                    leaves[rows[spare[i]]] = other[spare[i]]
                for leaf in range(len(links)):
                    for j in range(width):
                        sums[leaf, j] = trial[leaf, j]

        yes = no = 0
        for at in range(len(rows)):
            row = rows[at]
            is_yes = masks[node, data.codes[row, column]]
            rows[yes] = spare[no] = row
            yes += is_yes
            no += 1 - is_yes
        for at in range(no):
            rows[yes + at] = spare[at]
        spans[links[node, 1], 0], spans[links[node, 2], 1] = spans[node, 0], spans[node, 1]
        spans[links[node, 1], 1] = spans[links[node, 2], 0] = spans[node, 0] + yes
    return gained
