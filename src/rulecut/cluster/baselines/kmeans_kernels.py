"""Weighted k-means on `Points`, whose indicators stay implicit."""

import numpy as np

from rulecut.core.compute import simd
from rulecut.core.compute.compiler import compiler, helper, inlined, int64
from rulecut.core.compute.simd import LANES, product_lanes

kernel = compiler(simd.__file__)

TRIES = 4


@helper
def _tabulate(means: np.ndarray, metric: np.ndarray, p: int, table: np.ndarray) -> None:
    """Terms whose sums are squared distances: a line per coordinate, and last the means' norms."""
    for c in range(len(means)):
        norm = 0.0
        for j in range(len(metric)):
            norm += metric[j] * means[c, j] ** 2
            table[j, c] = metric[j] * ((0.0 if j < p else 1.0) - 2 * means[c, j])
        table[-1, c] = norm


@inlined
def _squared_norm(z: np.ndarray, i: int) -> float:
    norm = 0.0
    for j in range(z.shape[1]):
        norm += z[i, j] * z[i, j]
    return norm


@inlined
def _add_point(z: np.ndarray, levels: np.ndarray, i: int, weight: float, sums: np.ndarray) -> None:
    for j in range(z.shape[1]):
        sums[j] += weight * z[i, j]
    for j in range(levels.shape[1]):
        sums[z.shape[1] + levels[i, j]] += weight


@kernel
def lloyd(
    z: np.ndarray,
    levels: np.ndarray,
    metric: np.ndarray,
    weights: np.ndarray,
    means: np.ndarray,
    rounds: int,
    labels: np.ndarray,
    table: np.ndarray,
    sums: np.ndarray,
    lines: np.ndarray,
    safe_until: np.ndarray,
    due: np.ndarray,
) -> bool:
    """Move ``means`` for at most ``rounds`` and fill ``labels``. True if they converged.

    A point is looked at only once the means have drifted by its margin, the amount by which its
    second mean was further than its first (after Hamerly). A cluster that empties keeps its mean.
    ``labels`` and the scratch after it start as zeros.
    """
    n, k, p = len(weights), len(means), z.shape[1]
    found, mass, count, drift, step = lines[0], lines[1], lines[2], lines[3], lines[4]
    for turn in range(rounds + 1):
        _tabulate(means, metric, p, table)
        waiting, moved = 0, 0
        for i in range(n):
            due[waiting] = i
            waiting += drift[np.uint32(labels[i])] >= safe_until[i]
        for at in range(waiting):
            i, ahead = int64(due[at]), int64(due[min(at + 8, waiting - 1)])
            for j in range(0, min(p, 64), LANES):
                simd.prefetch(z, ahead * p + j)
            simd.prefetch(levels, ahead * levels.shape[1])
            norm = _squared_norm(z, i)
            for c in range(0, table.shape[1], LANES):
                product_lanes(found, c, table, c, z, levels, i, norm)
            old = new = int64(labels[i])
            first = second = np.inf
            for c in range(k):
                second = min(second, max(first, found[c]))
                new = c if found[c] < first else new
                first = min(first, found[c])
            if rounds == 0:
                labels[i] = new
                continue
            if turn and found[old] <= first + 1e-13 * abs(first):
                new = old
            safe_until[i] = drift[new] + np.sqrt(max(second, 0.0)) - np.sqrt(max(first, 0.0))
            if new != old or turn == 0:
                labels[i] = new
                moved += 1
                for leaving in range(2 if turn else 1):
                    c, sign = old if leaving else new, -1.0 if leaving else 1.0
                    _add_point(z, levels, i, sign * weights[i], sums[c])
                    mass[c] += sign * weights[i]
                    count[c] += sign * (weights[i] > 0)
        if moved == 0 or turn == rounds:
            return moved == 0 and rounds > 0
        for c in range(k):
            step[c] = 0.0
            for j in range(len(metric) if count[c] > 0 and mass[c] > 0 else 0):
                step[c] += metric[j] * (sums[c, j] / mass[c] - means[c, j]) ** 2
                means[c, j] = sums[c, j] / mass[c]
        for c in range(k):
            other = 0.0
            for d in range(k):
                other = max(other, step[d] if d != c else 0.0)
            drift[c] += np.sqrt(step[c]) + np.sqrt(other)
    return False


@kernel
def seed_means(
    z: np.ndarray,
    levels: np.ndarray,
    metric: np.ndarray,
    weights: np.ndarray,
    draws: np.ndarray,
    means: np.ndarray,
    table: np.ndarray,
    trial: np.ndarray,
    found: np.ndarray,
    lines: np.ndarray,
) -> None:
    """Greedy k-means++: each mean is the best of `TRIES` points, picked by a line of ``draws``.

    The arguments after ``means`` are scratch, of which ``lines`` starts as ones.
    """
    n, k = len(weights), len(draws)
    nearest, running, norms, cost = lines[0], lines[1], lines[2], found[n]
    for i in range(n):
        norms[i] = _squared_norm(z, i)
    for c in range(k):
        total = 0.0
        for i in range(n):
            total += weights[i] * nearest[i]
            running[i] = total
        for t in range(TRIES):
            low, high = int64(0), n - 1
            while low < high:
                middle = (low + high) // 2
                if running[middle] > draws[c, t if c else 0] * total:
                    high = middle
                else:
                    low = middle + 1
            cost[t] = 0.0
            for j in range(len(metric)):
                trial[t, j] = 0.0
            _add_point(z, levels, low, 1.0, trial[t])
        _tabulate(trial, metric, z.shape[1], table)
        for i in range(n):
            product_lanes(found, i * LANES, table, 0, z, levels, i, norms[i])
        for i in range(n):
            before, weight = nearest[i] if c else np.inf, weights[i]
            for t in range(TRIES):
                found[i, t] = max(0.0, min(found[i, t], before))
                cost[t] += weight * found[i, t]
        best = 0
        for t in range(TRIES):
            best = t if cost[t] < cost[best] else best
        for j in range(len(metric)):
            means[c, j] = trial[best, j]
        for i in range(n):
            nearest[i] = found[i, best]
