"""Compiled passes over the rows of a space: column moments, cluster sums and duplicates."""

import numpy as np

from rulecut.core.compute.compiler import kernel


@kernel
def column_ranges(numbers: np.ndarray, weights: np.ndarray, out: np.ndarray) -> None:
    """Per column: the least and greatest value of the weighted rows, and the missing count."""
    low, high, missing = out[0], out[1], out[2]
    for i in range(numbers.shape[0]):
        if weights[i] > 0:
            for j in range(numbers.shape[1]):
                x = numbers[i, j]
                low[j] = x if x < low[j] else low[j]
                high[j] = x if x > high[j] else high[j]
                missing[j] += 0.0 if x == x else 1.0


@kernel
def column_moments(
    numbers: np.ndarray, weights: np.ndarray, shift: np.ndarray, unit: np.ndarray, out: np.ndarray
) -> None:
    """Per column: the weight, sum and sum of squares of the known ``(x - shift) * unit``."""
    mass, sums, squares = out[0], out[1], out[2]
    for i in range(numbers.shape[0]):
        w = weights[i]
        if w > 0:
            for j in range(numbers.shape[1]):
                z = (numbers[i, j] - shift[j]) * unit[j]
                mass[j] += w if z == z else 0.0
                z = z if z == z else 0.0
                sums[j] += w * z
                squares[j] += w * z * z


@kernel
def count_levels(
    codes: np.ndarray, offsets: np.ndarray, weights: np.ndarray, out: np.ndarray
) -> None:
    for i in range(codes.shape[0]):
        for j in range(codes.shape[1]):
            out[offsets[j] + codes[i, j]] += weights[i]


@kernel
def cluster_sums(
    z: np.ndarray, levels: np.ndarray, weights: np.ndarray, labels: np.ndarray, out: np.ndarray
) -> None:
    """Per cluster: the weighted sums of the numbers, the weight of each level, and its own."""
    p = z.shape[1]
    for i in range(len(labels)):
        w, sums = weights[i], out[labels[i]]
        sums[len(sums) - 1] += w
        for j in range(p):
            sums[j] += w * z[i, j]
        for j in range(levels.shape[1]):
            sums[p + levels[i, j]] += w


@kernel
def own_distances(
    z: np.ndarray,
    levels: np.ndarray,
    metric: np.ndarray,
    labels: np.ndarray,
    means: np.ndarray,
    level_norms: np.ndarray,
    out: np.ndarray,
) -> None:
    """Each row's squared distance to the mean of its cluster."""
    p = z.shape[1]
    for i in range(len(labels)):
        mean, total = means[labels[i]], level_norms[labels[i]]
        for j in range(p):
            total += (z[i, j] - mean[j]) ** 2
        for j in range(levels.shape[1]):
            at = p + levels[i, j]
            total += metric[at] * (1 - 2 * mean[at])
        out[i] = total


@kernel
def first_copies(bits: np.ndarray, levels: np.ndarray, slots: np.ndarray, out: np.ndarray) -> None:
    """For each row, the first row equal to it. ``slots`` is an empty hash table of size 2**m."""
    mask = np.uint64(len(slots) - 1)
    mixer = np.uint64(0x9E3779B97F4A7C15)
    for i in range(len(out)):
        key = np.uint64(1)
        for j in range(bits.shape[1]):
            key = (key ^ bits[i, j]) * mixer
            key ^= key >> np.uint64(32)
        for j in range(levels.shape[1]):
            key = (key ^ np.uint64(levels[i, j])) * mixer
        key = (key ^ (key >> np.uint64(32))) * mixer >> np.uint64(24)
        while slots[key & mask] >= 0:
            other, same = slots[key & mask], True
            for j in range(bits.shape[1]):
                same = same and bits[i, j] == bits[other, j]
            for j in range(levels.shape[1]):
                same = same and levels[i, j] == levels[other, j]
            if same:
                break
            key += np.uint64(1)
        if slots[key & mask] < 0:
            slots[key & mask] = i
        out[i] = slots[key & mask]
