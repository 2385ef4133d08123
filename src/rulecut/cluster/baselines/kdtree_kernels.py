"""A k-d tree of centroids, and nearest neighbours in it under Ward's cost.

Node 1 is the root, and node i has the children 2i and 2i+1. Each leaf is one batch of centroids.
"""

import numpy as np

from rulecut.core.compute import simd
from rulecut.core.compute.compiler import compiler, inlined
from rulecut.core.compute.simd import BATCH, distance_lanes

kernel = compiler(simd.__file__)


@inlined
def _widest(rows: np.ndarray, start: int, stop: int) -> int:
    """The coordinate in which a few of the rows differ most."""
    best, most, step = 0, -1.0, (stop - start) // 64 + 1
    for j in range(rows.shape[1]):
        count, total, squares = 0, 0.0, 0.0
        for i in range(start, stop, step):
            apart = rows[i, j] - rows[start, j]
            count, total, squares = count + 1, total + apart, squares + apart * apart
        if squares - total * total / count > most:
            best, most = j, squares - total * total / count
    return best


@kernel
def arrange(rows: np.ndarray, places: np.ndarray, leaves: int) -> None:
    """Reorder ``rows``, and ``places`` with them, so that each node's two halves lie apart."""
    span, draw = leaves * BATCH, 1
    while span > BATCH:
        for start in range(0, len(rows) - span // 2, span):
            low, middle, high = start, start + span // 2, min(start + span, len(rows)) - 1
            axis = _widest(rows, low, high + 1)
            while low < high:
                draw = draw * 48_271 % 2_147_483_647
                pivot, a, b = rows[low + draw % (high - low + 1), axis], low, high
                while a <= b:
                    while rows[a, axis] < pivot:
                        a += 1
                    while rows[b, axis] > pivot:
                        b -= 1
                    if a <= b:
                        places[a], places[b] = places[b], places[a]
                        for j in range(rows.shape[1]):
                            rows[a, j], rows[b, j] = rows[b, j], rows[a, j]
                        a, b = a + 1, b - 1
                if b < middle:
                    low = a
                if middle < a:
                    high = b
        span //= 2


@inlined
def _gap(lows: np.ndarray, highs: np.ndarray, node: int, point: np.ndarray) -> float:
    total = 0.0
    for j in range(len(point)):
        apart = max(lows[node, j] - point[j], point[j] - highs[node, j], 0.0)
        total += apart * apart
    return total


@kernel
def nearest(
    centres: np.ndarray,
    inverses: np.ndarray,
    places: np.ndarray,
    lows: np.ndarray,
    highs: np.ndarray,
    greatest: np.ndarray,
    queries: np.ndarray,
    most: int,
    partners: np.ndarray,
    costs: np.ndarray,
    point: np.ndarray,
    found: np.ndarray,
    stack: np.ndarray,
) -> int:
    """As `ward_kernels.nearest`, to the last bit, unless a query needs over ``most`` leaves.

    ``centres``, ``inverses`` and ``queries`` are in the tree's order, and ``places`` maps that to
    the order of ``partners`` and ``costs``. Each node has a box, and the greatest 1/weight in it.
    Returns the number of leaves read.
    """
    leaves, read, height = len(greatest) // 2, 0, 0
    while 1 << height < leaves:
        height += 1
    for query in queries:
        for j in range(len(point)):
            point[j] = centres[j, query]
        own, best, partner, left = inverses[query], np.inf, -1, most
        # The query's own leaf comes first, and then the sibling of each node above it.
        node, top = leaves + query // BATCH, height
        for depth in range(top):
            stack[top - 1 - depth] = (node >> depth) ^ 1
        stack[top] = node
        while top >= 0 and left:
            node, top, bar = stack[top], top - 1, best * (1 + 1e-12)
            if not greatest[node] or _gap(lows, highs, node, point) > bar * (own + greatest[node]):
                continue
            if node < leaves:
                stack[top + 1], stack[top + 2], top = 2 * node, 2 * node + 1, top + 2
                continue
            start, left = (node - leaves) * BATCH, left - 1
            distance_lanes(found, centres, start, point)
            inverse, hits = inverses[start : start + BATCH], 0
            for i in range(len(inverse)):
                hits += found[i] <= bar * (own + inverse[i])
            for i in range(len(inverse) if hits else 0):
                if found[i] <= bar * (own + inverse[i]) and start + i != query:
                    cost, place = found[i] / (own + inverse[i]), places[start + i]
                    if cost < best or (cost == best and place < partner):
                        best, partner, bar = cost, place, cost * (1 + 1e-12)
        partners[places[query]], costs[places[query]] = partner, best
        read += most - left
    return read
