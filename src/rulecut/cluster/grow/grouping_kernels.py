"""The best two-way grouping of a nominal column's levels, from their summaries."""

import numpy as np

from rulecut.cluster.grow import gain_kernels
from rulecut.cluster.grow.gain_kernels import COUNT, HEAD, SQUARES, TIE, WEIGHT, between
from rulecut.core.compute import simd
from rulecut.core.compute.compiler import compiler, helper, inlined, int64

kernel = compiler(simd.__file__, gain_kernels.__file__)

EXACT_LEVELS = 16
"""Every grouping is tried where a node has at most this many levels of a column."""
_AXES = 4
_MANY_LEVELS = 64
"""Far more than every grouping could be tried for."""


def grouping_block(levels: int) -> np.ndarray:
    """Scratch for `best_grouping`, on columns with up to so many levels."""
    return np.empty((levels + 4 + _AXES, HEAD + 2 * levels))


_dot = simd.lane_sum(lambda metric, a, b, total, x, y: metric * (a - x * total) * (b - y * total))


@inlined
def _centred_dot(a: np.ndarray, b: np.ndarray, total: np.ndarray, metric: np.ndarray) -> float:
    share_a, share_b = a[WEIGHT] / total[WEIGHT], b[WEIGHT] / total[WEIGHT]
    return _dot((metric, a, b, total, share_a, share_b))


@helper
def _sparse_dots(
    sums: np.ndarray,
    present: np.ndarray,
    total: np.ndarray,
    metric: np.ndarray,
    gram: np.ndarray,
    work: np.ndarray,
) -> None:
    """Every `_centred_dot`, a coordinate at a time, since few of many levels share each one.

    Those coordinates are summed as they are, and centred at the end.
    """
    size, values, places, pull, shares, norm = len(gram), work[0], work[1], work[2], work[3], 0.0
    for a in range(size):
        shares[a] = gram[a, WEIGHT] / total[WEIGHT]
    for i in range(HEAD, len(metric)):
        count = 0
        for a in range(size if metric[i] > 0 else 0):
            values[a], places[count] = sums[int64(present[a]), i], a
            count += values[a] != 0
        if 3 * count > size:
            for a in range(size):
                values[a] -= shares[a] * total[i]
                line, own = gram[a, HEAD:], metric[i] * values[a]
                for b in range(a + 1):
                    line[b] += own * values[b]
            continue
        norm += metric[i] * total[i] * total[i]
        for at in range(count):
            a = int64(places[at])
            own = metric[i] * values[a]
            pull[a] += own * total[i]
            for other in range(at + 1):
                b = int64(places[other])
                gram[a, HEAD + b] += own * values[b]
    for a in range(size):
        for b in range(a + 1):
            centring = shares[a] * (shares[b] * norm - pull[b]) - shares[b] * pull[a]
            gram[a, HEAD + b] = gram[b, HEAD + a] = gram[a, HEAD + b] + centring


# A grouping in the making is a vector: its count, weight and offset norm, then for each level
# its dot product with the group, then for each level 1 if it is in the group.


@inlined
def _gain_if_moved(
    gram: np.ndarray, state: np.ndarray, level: int, total: np.ndarray, least: float
) -> float:
    size = len(gram)
    sign = 1 - 2 * state[HEAD + size + level]
    norm = state[SQUARES] + 2 * sign * state[HEAD + level] + gram[level, HEAD + level]
    count = state[COUNT] + sign * gram[level, COUNT]
    return between(norm, count, state[WEIGHT] + sign * gram[level, WEIGHT], total, least)


@inlined
def _move(gram: np.ndarray, state: np.ndarray, level: int) -> None:
    size = len(gram)
    sign = 1 - 2 * state[HEAD + size + level]
    state[SQUARES] += 2 * sign * state[HEAD + level] + gram[level, HEAD + level]
    for i in range(HEAD + size):
        state[i] += sign * gram[level, i]
    state[HEAD + size + level] += sign


@inlined
def _copy(gram: np.ndarray, source: np.ndarray, target: np.ndarray) -> None:
    for i in range(HEAD + 2 * len(gram)):
        target[i] = source[i]


@helper
def _try_every_grouping(
    gram: np.ndarray, total: np.ndarray, least: float, state: np.ndarray, found: np.ndarray
) -> float:
    """Walk the groupings in Gray code, so that each is one move from the last."""
    best = 0.0
    for step in range(1, 1 << (len(gram) - 1)):
        level = int64(0)
        while not step >> level & 1:
            level += 1
        gain = _gain_if_moved(gram, state, level, total, least)
        _move(gram, state, level)
        if gain > best * (1 + TIE):
            best = gain
            _copy(gram, state, found)
    return best


@helper
def _principal_axis(gram: np.ndarray, axes: np.ndarray, which: int, scratch: np.ndarray) -> None:
    """The levels' positions on their next principal axis, by power iteration."""
    size, axis = len(gram), axes[which]
    for a in range(size):
        axis[a] = ((a + 1) * (which + 1) * 0.6180339887498949) % 1 - 0.5
    for _ in range(40):
        for a in range(size):
            scratch[a] = 0.0
        for b in range(size):
            line, own = gram[b, HEAD:], axis[b]
            for a in range(size):
                scratch[a] += line[a] * own
        for a in range(size):
            scratch[a] /= gram[a, WEIGHT]
        for earlier in range(which + 1):
            other = axes[earlier] if earlier < which else scratch
            dot = 0.0
            for a in range(size):
                dot += gram[a, WEIGHT] * scratch[a] * other[a]
            for a in range(size):
                if earlier < which:
                    scratch[a] -= dot * other[a]
                else:
                    axis[a] = scratch[a] / np.sqrt(dot) if dot > 0 else 0.0


@helper
def _climb(
    gram: np.ndarray, total: np.ndarray, least: float, state: np.ndarray, gain: float
) -> float:
    """Move single levels while that gains, or else pairs, as when a side is at its least size."""
    while True:
        first = second = int64(-1)
        for level in range(len(gram)):
            moved = _gain_if_moved(gram, state, level, total, least)
            if moved > gain * (1 + 1e3 * TIE):
                gain, first = moved, level
        for level in range(len(gram) if first < 0 else 0):
            _move(gram, state, level)
            for other in range(level):
                moved = _gain_if_moved(gram, state, other, total, least)
                if moved > gain * (1 + 1e3 * TIE):
                    gain, first, second = moved, level, other
            _move(gram, state, level)
        if first < 0:
            return gain
        _move(gram, state, first)
        if second >= 0:
            _move(gram, state, second)


@helper
def _try_likely_groupings(
    gram: np.ndarray, total: np.ndarray, least: float, work: np.ndarray, found: np.ndarray
) -> float:
    """Climb from the best single level, and from the best cut along each principal axis."""
    size, state, start, axes = len(gram), work[0], work[1], work[2:]
    best = _climb(gram, total, least, found, 0.0)
    for which in range(len(axes)):
        _principal_axis(gram, axes, which, state)
        for i in range(HEAD + 2 * size):
            state[i] = start[i] = 0.0
        gain = 0.0
        for _ in range(size - 1):
            level = int64(-1)
            for a in range(size):
                free = state[HEAD + size + a] == 0
                if free and (level < 0 or axes[which, a] < axes[which, level] - 1e-12):
                    level = a
            moved = _gain_if_moved(gram, state, level, total, least)
            _move(gram, state, level)
            if moved > gain * (1 + TIE):
                gain = moved
                _copy(gram, state, start)
        gain = _climb(gram, total, least, start, gain)
        if gain > best * (1 + TIE):
            best = gain
            _copy(gram, start, found)
    return best


@kernel
def best_grouping(
    sums: np.ndarray,
    total: np.ndarray,
    metric: np.ndarray,
    least: float,
    exact_levels: int | None,
    block: np.ndarray,
    yes: np.ndarray,
) -> float:
    """The best two-way grouping of the levels present. Marks one of its groups in ``yes``.

    With None for ``exact_levels``, the shortcut for many levels is not even compiled.
    """
    present, size = block[-1], 0
    for level in range(len(sums)):
        yes[level] = False
        if sums[level, COUNT] > 0:
            present[size] = level
            size += 1
    if size < 2:
        return 0.0
    for a in range(size + 3 + _AXES):
        for b in range(HEAD + 2 * size):
            block[a, b] = 0.0
    gram, found, work = block[:size], block[size], block[size + 1 : size + 3 + _AXES]
    for a in range(size):
        own = sums[int64(present[a])]
        gram[a, COUNT], gram[a, WEIGHT] = own[COUNT], own[WEIGHT]
        for b in range(a + 1 if size <= _MANY_LEVELS else 0):
            dot = _centred_dot(own, sums[int64(present[b])], total, metric)
            gram[a, HEAD + b] = gram[b, HEAD + a] = dot
    best = -1.0
    if exact_levels is not None and size > exact_levels:
        if size > _MANY_LEVELS:
            _sparse_dots(sums, present, total, metric, gram, work)
        best = _try_likely_groupings(gram, total, least, work, found)
    if best < 0:
        best = _try_every_grouping(gram, total, least, work[0], found)
    for a in range(size):
        yes[int64(present[a])] = found[HEAD + size + a] > 0
    return best
