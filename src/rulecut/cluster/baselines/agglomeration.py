"""Ward's merges of weighted points, in memory linear in their number."""

import numpy as np

from rulecut.cluster.baselines import ward_kernels as kernels
from rulecut.cluster.baselines.kdtree import KdTree
from rulecut.core.compute.simd import BATCH
from rulecut.core.compute.threads import spread

_TILE = 8 * BATCH
_SEARCHES, _REBUILDS = 16, 20
"""For each point, about twice the searches and the rebuilt trees that ordinary tables need."""


def agglomerate(coordinates: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Ward's merges and the inertia that each adds, in rising order.

    Merging two clusters brings neither nearer to a third, so all pairs of mutual nearest
    neighbours can merge at once, and the others keep their neighbours.
    """
    return Clusters(coordinates, weights).merge_all()


class Clusters:
    """The first ``size`` places of each array describe the clusters that are left."""

    def __init__(self, coordinates: np.ndarray, weights: np.ndarray) -> None:
        self.size = n = len(coordinates)
        self.centres = kernels.as_lines(coordinates)
        self.inverses = 1 / weights
        self.leaf = np.arange(n)
        self.rank = np.zeros(n)
        """The greatest height inside each cluster, so that rounding cannot misorder its merges."""
        self.partners, self.costs = np.full(n, -1), np.zeros(n)
        self.merges = [np.empty((0, 2), np.int64)], [np.empty(0)], [np.empty(0)]

    def merge_all(self) -> tuple[np.ndarray, np.ndarray]:
        while self.size > 1:
            if not self.merge_mutual_pairs():
                self.merge_along_a_chain(max(16, self.size // 8))
        pairs, heights, ranks = (np.concatenate(part) for part in self.merges)
        order = np.argsort(ranks, kind="stable")
        return pairs[order], heights[order]

    def shrink_by_tree(self, count: int, leaves: int) -> None:
        """Merge down to ``count`` clusters, or until the work for ``leaves`` a search is spent."""
        reads, rebuilt = _SEARCHES * leaves * self.size, _REBUILDS * self.size
        while self.size > count and reads > 0 and rebuilt > 0:
            tree = KdTree(self.centres[:, : self.size], self.inverses[: self.size])
            unknown = self.partners[: self.size] < 0
            reads -= tree.search(unknown, _SEARCHES * leaves, self.partners, self.costs)
            rebuilt -= self.size
            self.merge_mutual_pairs()
        self.partners[:] = -1  # A search that was cut short may have missed the nearest.

    def find_partners(self, queries: np.ndarray) -> None:
        state = self.centres, self.inverses, self.size

        def find(start: int) -> None:
            some = queries[start : start + 64]
            scratch = np.empty((len(some), len(self.centres))), np.empty(_TILE)
            kernels.nearest(*state, some, self.partners, self.costs, *scratch)

        work = len(queries) * self.size * len(self.centres)
        spread(find, range(0, len(queries), 64), parallel=work > 10**7)

    def merge_mutual_pairs(self) -> bool:
        """False if that merged too few for its cost, as when many clusters share a neighbour."""
        unknown = np.flatnonzero(self.partners[: self.size] < 0)
        self.find_partners(unknown)
        places, partners = np.arange(self.size), self.partners[: self.size]
        firsts = np.flatnonzero((partners[partners] == places) & (places < partners))
        self.merge(firsts, partners[firsts])
        return len(firsts) * 24 > len(unknown)

    def merge_along_a_chain(self, merges: int) -> None:
        """Follow nearest neighbours to a mutual pair, at three searches a merge at most."""
        chain = [0]
        while merges and self.size > 1:
            tip = chain[-1]
            if self.partners[tip] < 0:
                self.find_partners(np.array([tip]))
            partner = int(self.partners[tip])
            if len(chain) > 1 and (self.costs[tip] >= self.costs[chain[-2]] or partner in chain):
                moved = self.merge(np.array([chain[-2]]), np.array([tip]))
                chain, merges = moved[chain[:-2]].tolist() or [0], merges - 1
            else:
                chain.append(partner)

    def merge(self, kept: np.ndarray, gone: np.ndarray) -> np.ndarray:
        """Merge the pairs and close the gaps. Returns each other cluster's new place, or -1."""
        inverse = self.inverses[kept] + self.inverses[gone]
        apart = self.centres[:, gone] - self.centres[:, kept]
        heights = np.sum(apart**2, axis=0) / inverse
        self.rank[kept] = np.maximum(heights, np.maximum(self.rank[kept], self.rank[gone]))
        self.merges[0].append(np.column_stack([self.leaf[kept], self.leaf[gone]]))
        self.merges[1].append(heights)
        self.merges[2].append(self.rank[kept])
        self.centres[:, kept] += apart * (self.inverses[kept] / inverse)
        self.inverses[kept] *= self.inverses[gone] / inverse
        self.partners[kept] = -1

        moved = np.append(np.arange(self.size), -1)
        moved[gone] = -1
        self.size -= len(gone)
        holes, last = gone[gone < self.size], moved[self.size :]
        last = last[last >= 0]
        for array in (
            self.centres,
            self.inverses,
            self.leaf,
            self.rank,
            self.partners,
            self.costs,
        ):
            array[..., holes] = array[..., last]
        moved[last] = holes
        moved[kept] = -1
        self.partners[: self.size] = moved[self.partners[: self.size]]
        return moved
