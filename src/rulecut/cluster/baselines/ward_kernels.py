"""Nearest neighbours under Ward's cost, over centroids stored one coordinate per line."""

import numpy as np

from rulecut.core.compute import simd
from rulecut.core.compute.compiler import compiler
from rulecut.core.compute.simd import BATCH, aligned_zeros, distance_lanes

kernel = compiler(simd.__file__)


def as_lines(rows: np.ndarray) -> np.ndarray:
    """A copy of the points with one coordinate per line, padded to whole batches."""
    batches = -(-len(rows) // BATCH) | 1  # Odd, so that lines share no cache set.
    lines = aligned_zeros(rows.shape[1], batches * BATCH)
    lines[:, : len(rows)] = rows.T
    return lines


@kernel
def nearest(
    centres: np.ndarray,
    inverses: np.ndarray,
    size: int,
    queries: np.ndarray,
    partners: np.ndarray,
    costs: np.ndarray,
    points: np.ndarray,
    found: np.ndarray,
) -> None:
    """For each query, the first of the first ``size`` clusters that is cheapest to merge with.

    The cost is ‖a−b‖² / (1/wₐ + 1/w_b), and ``inverses`` holds the 1/w. It is computed in the
    same way from either end, so that neighbours agree on it to the last bit. The lines of
    ``centres`` are padded to whole batches. ``points`` is scratch for the queries' centres, and
    ``found`` for one tile of distances.
    """
    for q in range(len(queries)):
        costs[queries[q]] = np.inf
        for j in range(len(centres)):
            points[q, j] = centres[j, queries[q]]
    for start in range(0, size, len(found)):
        count = min(len(found), size - start)
        distances, inverse = found[:count], inverses[start : start + count]
        for q in range(len(queries)):
            query = queries[q]
            for i in range(0, count, BATCH):
                distance_lanes(found[i:], centres, start + i, points[q])
            own, bar, hits = inverses[query], costs[query] * (1 + 1e-12), 0
            for i in range(count):
                hits += distances[i] <= bar * (own + inverse[i])
            for i in range(count if hits else 0):
                if distances[i] <= bar * (own + inverse[i]) and start + i != query:
                    cost = distances[i] / (own + inverse[i])
                    if cost < costs[query]:
                        costs[query], partners[query], bar = cost, start + i, cost
