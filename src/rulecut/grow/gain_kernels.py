"""The gain of a split from sums alone, and the best split of a column from its levels' sums.

A *summary* of some rows is one vector: their count, their weight, their weighted sum of squared
norms, and then the weighted sum of each coordinate. ``metric`` is 0 on the first three places.
"""

import numpy as np

from rulecut.compiled import compiler, lean_compiler

COUNT, WEIGHT, SQUARES, HEAD = 0, 1, 2, 3
TIE = 1e-11
"""Gains this close, relatively, are equal. Rounding, and so row order, moves them far less."""

lean = lean_compiler()
inlined = lean_compiler(forceinline=True)
summing = lean_compiler(forceinline=True, fastmath={"reassoc", "contract"})


@summing
def offset_norm(
    part: np.ndarray, extra: np.ndarray, times: float, total: np.ndarray, metric: np.ndarray
) -> float:
    """The squared norm of the centred sum of ``part + times * extra``."""
    share = (part[WEIGHT] + times * extra[WEIGHT]) / total[WEIGHT]
    norm = 0.0
    for i in range(len(metric)):
        offset = part[i] + times * extra[i] - share * total[i]
        norm += metric[i] * offset * offset
    return norm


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


@lean
def best_cut(
    sums: np.ndarray,
    total: np.ndarray,
    metric: np.ndarray,
    least: float,
    scratch: np.ndarray,
    yes: np.ndarray,
) -> float:
    """The best cut in the order of ``sums``, whose last row is missing. Marks its side in ``yes``."""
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


@summing
def _centred_dot(a: np.ndarray, b: np.ndarray, total: np.ndarray, metric: np.ndarray) -> float:
    share_a, share_b = a[WEIGHT] / total[WEIGHT], b[WEIGHT] / total[WEIGHT]
    dot = 0.0
    for i in range(len(metric)):
        dot += metric[i] * (a[i] - share_a * total[i]) * (b[i] - share_b * total[i])
    return dot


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


@lean
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    for i in range(len(source)):
        target[i] = source[i]


@lean
def _try_every_grouping(
    gram: np.ndarray, total: np.ndarray, least: float, state: np.ndarray, found: np.ndarray
) -> float:
    """Walk the groupings in Gray code, so that each is one move from the last."""
    best = 0.0
    for step in range(1, 1 << (len(gram) - 1)):
        level = 0
        while not step >> level & 1:
            level += 1
        gain = _gain_if_moved(gram, state, level, total, least)
        _move(gram, state, level)
        if gain > best * (1 + TIE):
            best = gain
            _copy(state, found)
    return best


@lean
def _principal_axis(gram: np.ndarray, axes: np.ndarray, which: int, scratch: np.ndarray) -> None:
    """The levels' positions on their next principal axis, by power iteration."""
    size, axis = len(gram), axes[which]
    for a in range(size):
        axis[a] = ((a + 1) * (which + 1) * 0.6180339887498949) % 1 - 0.5
    for _ in range(40):
        for a in range(size):
            pull = 0.0
            for b in range(size):
                pull += gram[a, HEAD + b] * axis[b]
            scratch[a] = pull / gram[a, WEIGHT]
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


@lean
def _climb(
    gram: np.ndarray, total: np.ndarray, least: float, state: np.ndarray, gain: float
) -> float:
    """Move single levels while that gains."""
    while True:
        choice = -1
        for level in range(len(gram)):
            moved = _gain_if_moved(gram, state, level, total, least)
            if moved > gain * (1 + 1e3 * TIE):
                gain, choice = moved, level
        if choice < 0:
            return gain
        _move(gram, state, choice)


@lean
def _try_likely_groupings(
    gram: np.ndarray, total: np.ndarray, least: float, work: np.ndarray, found: np.ndarray
) -> float:
    """Climb from the best single level, and from the best cut along each principal axis."""
    size, state, start, axes = len(gram), work[0], work[1], work[2:]
    best = _climb(gram, total, least, found, 0.0)
    for which in range(len(axes)):
        _principal_axis(gram, axes, which, state)
        for i in range(len(state)):
            state[i] = start[i] = 0.0
        gain = 0.0
        for _ in range(size - 1):
            level = -1
            for a in range(size):
                free = state[HEAD + size + a] == 0
                if free and (level < 0 or axes[which, a] < axes[which, level] - 1e-12):
                    level = a
            moved = _gain_if_moved(gram, state, level, total, least)
            _move(gram, state, level)
            if moved > gain * (1 + TIE):
                gain = moved
                _copy(state, start)
        gain = _climb(gram, total, least, start, gain)
        if gain > best * (1 + TIE):
            best = gain
            _copy(start, found)
    return best


@compiler()
def best_grouping(
    sums: np.ndarray,
    total: np.ndarray,
    metric: np.ndarray,
    least: float,
    exact_levels: int,
    yes: np.ndarray,
) -> float:
    """The best two-way grouping of the levels present. Marks one of its groups in ``yes``."""
    present, size = np.empty(len(sums), np.int64), 0
    for level in range(len(sums)):
        yes[level] = False
        if sums[level, COUNT] > 0:
            present[size] = level
            size += 1
    if size < 2:
        return 0.0
    block = np.zeros((size + 7, HEAD + 2 * size))
    gram, found, work = block[:size], block[size], block[size + 1 :]
    for a in range(size):
        gram[a, COUNT], gram[a, WEIGHT] = sums[present[a], COUNT], sums[present[a], WEIGHT]
        for b in range(a + 1):
            dot = _centred_dot(sums[present[a]], sums[present[b]], total, metric)
            gram[a, HEAD + b] = gram[b, HEAD + a] = dot
    if size <= exact_levels:
        best = _try_every_grouping(gram, total, least, work[0], found)
    else:
        best = _try_likely_groupings(gram, total, least, work, found)
    for a in range(size):
        yes[present[a]] = found[HEAD + size + a] > 0
    return best
