"""Running k-means on points: from given means, or from the best of several seeded starts."""

from typing import NamedTuple

import numpy as np

from rulecut.cluster.baselines import kmeans_kernels as kernels
from rulecut.cluster.space.points import Points
from rulecut.core.compute.simd import LANES, padded
from rulecut.core.compute.threads import by_blocks

MAX_ROUNDS = 2_000


class Fit(NamedTuple):
    labels: np.ndarray
    means: np.ndarray
    converged: bool


def lloyd(points: Points, means: np.ndarray, rounds: int = MAX_ROUNDS) -> Fit:
    """Lloyd's algorithm. With ``rounds=0``, each point only joins its nearest mean."""
    means, n, lanes = np.array(means, order="C"), len(points), padded(len(means))
    labels, table = np.zeros(n, np.int32), np.zeros((len(points.metric) + 1, lanes))
    scratch = np.zeros(means.shape), np.zeros((5, lanes)), np.zeros(n), np.zeros(n + 1, np.int32)
    converged = kernels.lloyd(*_arrays(points), means, rounds, labels, table, *scratch)
    return Fit(labels, means, converged)


def nearest(points: Points, means: np.ndarray) -> np.ndarray:
    """For each point, the label of its nearest mean."""
    return np.concatenate(
        by_blocks(lambda rows: lloyd(points.take(rows), means, 0).labels, len(points))
    )


def seeded(points: Points, k: int, rng: np.random.Generator, rounds: int = MAX_ROUNDS) -> Fit:
    n, width = len(points), len(points.metric)
    means, table = np.empty((k, width)), np.zeros((width + 1, LANES))
    scratch = np.empty((kernels.TRIES, width)), np.empty((n + 1, LANES)), np.ones((3, n))
    kernels.seed_means(*_arrays(points), rng.random((k, kernels.TRIES)), means, table, *scratch)
    return lloyd(points, means, rounds)


def best_of(
    points: Points, k: int, starts: int, rng: np.random.Generator, rounds: int = MAX_ROUNDS
) -> Fit:
    fits = (seeded(points, k, rng, rounds) for _ in range(starts))
    return max(fits, key=lambda fit: starts > 1 and points.explained(fit.labels))


def without_empty_clusters(points: Points, fit: Fit) -> Fit:
    """Restart each empty cluster from the point that its own cluster serves worst."""
    for _ in range(len(fit.means)):
        mass = np.bincount(fit.labels, points.weights, len(fit.means))
        if mass.all():
            break
        worst = np.argmax(points.weights * points.distances(fit.labels, fit.means))
        fit.means[mass.argmin()] = points.take(np.array([worst])).mean
        fit = lloyd(points, fit.means)
    return fit


def _arrays(points: Points) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    z, levels = np.ascontiguousarray(points.z), np.ascontiguousarray(points.levels)
    return z, levels, points.metric, points.weights
