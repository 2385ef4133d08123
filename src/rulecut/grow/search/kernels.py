"""Compiled steps of the search, on rows whose askable columns are small integer codes.

A question is a column and a mask over its codes, the last of which means missing. A flat tree has
one line of ``links`` per node (column, yes child, no child; column -1 at a leaf), root first.
"""

from typing import NamedTuple

import numpy as np

from rulecut import simd
from rulecut.compiled import compiler, lean_compiler
from rulecut.grow import gain_kernels
from rulecut.grow.gain_kernels import COUNT, HEAD, SQUARES, WEIGHT, best_cut, best_grouping
from rulecut.simd import LANES, add_lanes

kernel = compiler(simd.__file__, gain_kernels.__file__)
lean = lean_compiler(simd.__file__)
inlined = lean_compiler(simd.__file__, forceinline=True)
summing = lean_compiler(forceinline=True, fastmath={"reassoc", "contract"})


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
    exact_levels: int


@inlined
def _add_row(data: Coded, row: int, sign: float, sums: np.ndarray, line: int) -> None:
    lanes, at = data.heads.shape[1], line * sums.shape[1]
    for j in range(0, lanes, LANES):
        add_lanes(sums, at + j, data.heads, row * lanes + j, sign)
    weight = sign * data.heads[row, WEIGHT]
    for j in range(data.levels.shape[1]):
        sums[np.uint64(line), data.levels[row, j]] += weight


@summing
def _value(summary: np.ndarray, metric: np.ndarray) -> float:
    """‖sum‖² / weight. Over a partition, these add up to its between-inertia plus a constant."""
    norm = 0.0
    for j in range(len(metric)):
        norm += metric[j] * summary[j] * summary[j]
    return norm / summary[WEIGHT] if summary[WEIGHT] > 0 else 0.0


@kernel
def best_splits(data: Coded, rows: np.ndarray, gains: np.ndarray, masks: np.ndarray) -> None:
    """The best question on each column, with its gain."""
    width = len(data.metric)
    sums, spare = np.zeros((masks.shape[1], width)), np.zeros((2, width))
    total = spare[0]
    for row in rows:
        _add_row(data, row, 1.0, spare, 0)
    for column in range(len(data.widths)):
        size = data.widths[column]
        for row in rows:
            _add_row(data, row, 1.0, sums, np.int64(data.codes[np.uint64(row), np.uint64(column)]))
        found, yes = sums[:size], masks[column, :size]
        if data.nominal[column]:
            gains[column] = best_grouping(
                found, total, data.metric, data.least, data.exact_levels, yes
            )
        else:
            gains[column] = best_cut(found, total, data.metric, data.least, spare[1], yes)
        for code in range(size):
            for j in range(width if sums[code, COUNT] > 0 else 0):
                sums[code, j] = 0.0


@kernel
def look_ahead(
    data: Coded, rows: np.ndarray, columns: np.ndarray, masks: np.ndarray, out: np.ndarray
) -> None:
    """For each question: its gain, and the best gain of one more split on either side.

    A question that leaves a side too small gains -inf.
    """
    sums, sides = np.zeros((3, len(data.metric))), np.zeros((2, len(rows)), np.int64)
    gains, found = (
        np.zeros(len(data.widths)),
        np.zeros((len(data.widths), masks.shape[1]), np.bool_),
    )
    sizes = np.zeros(2, np.int64)
    for row in rows:
        _add_row(data, row, 1.0, sums, 2)
    for q in range(len(columns)):
        sizes[0] = sizes[1] = 0
        for j in range(len(data.metric)):
            sums[0, j] = sums[1, j] = 0.0
        for row in rows:
            side = 0 if masks[q, data.codes[row, columns[q]]] else 1
            sides[side, sizes[side]] = row
            sizes[side] += 1
            _add_row(data, row, 1.0, sums, side)
        if min(sums[0, COUNT], sums[1, COUNT]) < data.least:
            out[q, 0] = -np.inf
            continue
        out[q, 0] = gain_kernels.split_gain(sums[0], sums[1], 0.0, sums[2], data.metric, data.least)
        for side in range(2):
            best_splits(data, sides[side, : sizes[side]], gains, found)
            for gain in gains:
                out[q, 1 + side] = max(out[q, 1 + side], gain)


@inlined
def _descend(data: Coded, links: np.ndarray, masks: np.ndarray, node: int, row: int) -> int:
    at, codes = np.uint64(node), data.codes[np.uint64(row)]
    while links[at, 0] >= 0:
        at = np.uint64(links[at, np.uint64(2 - masks[at, codes[np.uint64(links[at, 0])]])])
    return np.int64(at)


@lean
def route(
    data: Coded, links: np.ndarray, masks: np.ndarray, leaves: np.ndarray, sums: np.ndarray
) -> float:
    """Find each row's leaf and each leaf's summary, and return the tree's value."""
    for row in range(len(leaves)):
        leaves[row] = _descend(data, links, masks, 0, row)
    for row in range(len(leaves)):
        _add_row(data, row, 1.0, sums, np.int64(leaves[row]))
    value = 0.0
    for node in range(len(links)):
        value += _value(sums[node], data.metric)
    return value


@lean
def _tabulate(summary: np.ndarray, metric: np.ndarray, out: np.ndarray) -> None:
    """Terms whose product with a row's summary is its weighted squared distance to the mean."""
    for j in range(HEAD, len(metric)):
        out[j] = -2 * metric[j] * summary[j] / summary[WEIGHT]
    out[WEIGHT], out[SQUARES] = _value(summary, metric) / summary[WEIGHT], 1.0


@summing
def _cost(data: Coded, row: int, terms: np.ndarray) -> float:
    head, levels, cost, extra = data.heads[np.uint64(row)], data.levels[np.uint64(row)], 0.0, 0.0
    for j in range(len(head)):
        cost += head[j] * terms[j]
    for j in range(len(levels)):
        extra += terms[levels[j]]
    return cost + head[WEIGHT] * extra


@lean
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
    daring: bool,
) -> float:
    """Choose each question again with its subtrees fixed, top down, and return the gain.

    With the means fixed, each row has a cost on either side, and the best question is a scan of
    their differences. ``daring`` also credits a row with how it alone would move the two means
    (after Hartigan). A question is kept only if the true value rises and no leaf gets too small.
    """
    n, width, columns = len(leaves), len(data.metric), len(data.widths)
    terms, trial = np.zeros((len(links), width)), np.zeros((len(links), width))
    order, spare = np.arange(n), np.zeros(n, np.int64)
    other, extra = np.zeros(n, np.int32), np.zeros(n)
    spans = np.zeros((len(links), 2), np.int64)
    costs, found = (
        np.zeros((columns, masks.shape[1])),
        np.zeros((columns, masks.shape[1]), np.bool_),
    )
    spans[0, 1], gained, stale = n, 0.0, True
    for node in range(len(links)):
        column = links[node, 0]
        if column < 0:
            continue
        for leaf in range(len(links) if stale else 0):
            if links[leaf, 0] < 0:
                _tabulate(sums[leaf], data.metric, terms[leaf])
        rows, stale = order[spans[node, 0] : spans[node, 1]], False
        first, stop = (column, column + 1) if same_column else (0, columns)
        for at in range(len(rows)):
            side = 1 + masks[node, data.codes[rows[at], column]]
            other[at] = _descend(data, links, masks, np.int64(links[node, side]), rows[at])
        now, scale = 0.0, 0.0
        for at in range(len(rows)):
            row = rows[at]
            stay, leave = _cost(data, row, terms[leaves[row]]), _cost(data, row, terms[other[at]])
            if daring:
                weight = data.heads[row, WEIGHT]
                stay /= max(1 - weight / sums[leaves[row], WEIGHT], 1e-9)
                leave /= 1 + weight / sums[other[at], WEIGHT]
            is_yes = masks[node, data.codes[row, column]]
            extra[at] = (stay - leave) * (2 * is_yes - 1)
            now += extra[at] * is_yes
            scale += stay
        best, choice = now - 1e-10 * abs(scale), -1
        for j in range(first, stop):
            line = costs[j, : data.widths[j]]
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
                    _add_row(data, row, -1.0, trial, np.int64(leaves[row]))
                    _add_row(data, row, 1.0, trial, np.int64(other[at]))
                    spare[moving] = at
                    moving += 1
            gain = 0.0
            for leaf in range(len(links)):
                if links[leaf, 0] < 0:
                    gain += _value(trial[leaf], data.metric) - _value(sums[leaf], data.metric)
                    if trial[leaf, COUNT] < data.least - 1e-6 or trial[leaf, WEIGHT] <= 0:
                        gain = -np.inf
            if gain > 1e-10 * abs(scale):
                gained, stale, column = gained + gain, True, choice
                links[node, 0] = choice
                for code in range(masks.shape[1]):
                    masks[node, code] = found[choice, code]
                for at in spare[:moving]:
                    leaves[rows[at]] = other[at]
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


@lean
def _mistakes(yes: np.ndarray, total: np.ndarray, sides: np.ndarray) -> float:
    """Send each cluster where most of it goes, but not all one way, and count what is cut off."""
    lost, kept, cheapest, turn = 0.0, 0, np.inf, 0
    for c in range(len(total)):
        sides[c] = 2 * yes[c] > total[c]
        kept += sides[c]
        lost += min(yes[c], total[c] - yes[c])
        if abs(2 * yes[c] - total[c]) < cheapest:
            cheapest, turn = abs(2 * yes[c] - total[c]), c
    if kept == 0 or kept == len(total):
        sides[turn] = not sides[turn]
        lost += cheapest
    return lost


@kernel
def separate(
    data: Coded,
    rows: np.ndarray,
    labels: np.ndarray,
    lost: np.ndarray,
    masks: np.ndarray,
    sides: np.ndarray,
) -> None:
    """Per column, the question that cuts least weight off from its cluster (after IMM).

    ``sides`` tells which of the clusters answer yes.
    """
    k = sides.shape[1]
    table, total, yes = np.zeros((masks.shape[1], k)), np.zeros(k), np.zeros(k)
    side, mask, pull = (
        np.zeros(k, np.bool_),
        np.zeros(masks.shape[1], np.bool_),
        np.zeros(masks.shape[1]),
    )
    for at in range(len(rows)):
        total[labels[at]] += data.heads[rows[at], WEIGHT]
    for column in range(len(data.widths)):
        last = data.widths[column] - 1
        for code in range(last + 1):
            pull[code] = 0.0
            for c in range(k):
                table[code, c] = 0.0
        for at in range(len(rows)):
            code = data.codes[rows[at], column]
            table[code, labels[at]] += data.heads[rows[at], WEIGHT]
            pull[code] = 1.0
        lost[column], cut, missing = np.inf, -1, 0
        for start in range(k if data.nominal[column] else 1 + int(pull[last])):
            for c in range(k):
                side[c], yes[c] = c == start, start * table[last, c]
            # A grouping starts from one cluster's levels; then sides and levels take turns.
            for step in range(2 if data.nominal[column] else last):
                if data.nominal[column]:
                    for c in range(k):
                        yes[c] = 0.0
                    for code in range(last + 1):
                        balance = 0.0
                        for c in range(k):
                            balance += table[code, c] if side[c] else -table[code, c]
                        mask[code] = balance > 0
                        for c in range(k if mask[code] else 0):
                            yes[c] += table[code, c]
                elif pull[step]:
                    for c in range(k):
                        yes[c] += table[step, c]
                else:
                    continue
                mistakes = _mistakes(yes, total, side)
                if mistakes < lost[column]:
                    lost[column], cut, missing = mistakes, step, start
                    for c in range(k):
                        sides[column, c] = side[c]
                    for code in range(last + 1 if data.nominal[column] else 0):
                        masks[column, code] = mask[code]
        for code in range(0 if data.nominal[column] else last + 1):
            masks[column, code] = code <= cut if code < last else missing == 1


@lean
def mark_codes(codes: np.ndarray, leaves: np.ndarray, out: np.ndarray) -> None:
    """``out[leaf, column, code]`` becomes true where the leaf has such a row."""
    for row in range(len(leaves)):
        for column in range(codes.shape[1]):
            out[leaves[row], column, codes[row, column]] = True
