"""Ward's hierarchy for weighted points, in memory linear in their number."""

from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from rulecut.baselines import ward_kernels as kernels
from rulecut.compiled.simd import BATCH, aligned_zeros
from rulecut.compiled.threads import spread
from rulecut.errors import notify
from rulecut.limits import MAX_CLUSTERS
from rulecut.space.points import Points

MAX_EXACT_ROWS = 30_000
_ORDINARY_WIDTH = 128
_MICRO_CLUSTERS = 5_000
_TILE = 8 * BATCH


@dataclass(frozen=True)
class Hierarchy:
    """Merges from the cheapest to the dearest. Each names one member of either cluster."""

    pairs: np.ndarray
    heights: np.ndarray
    """The inertia that each merge adds."""
    members: np.ndarray
    """For each point, the leaf that it belongs to."""
    approximate: bool = False

    def cuts(self, ks: list[int]) -> dict[int, np.ndarray]:
        """Labels after all merges but the last k−1. Tied heights still give k clusters."""
        leaves = len(self.pairs) + 1
        early = max(0, leaves - max(ks))
        parent = list(range(leaves))

        def root(leaf: int) -> int:
            while parent[leaf] != leaf:
                parent[leaf] = parent[parent[leaf]]
                leaf = parent[leaf]
            return leaf

        for a, b in self.pairs[:early].tolist():
            parent[root(a)] = root(b)
        groups = np.array([root(leaf) for leaf in range(leaves)])
        found = {}
        for k in range(max(ks), 0, -1):
            if k in ks:
                found[k] = np.unique(groups, return_inverse=True)[1].astype(np.int32)[self.members]
            if 1 < k <= leaves:
                a, b = groups[self.pairs[leaves - k]]
                groups[groups == a] = b
        return {k: found[k] for k in ks}


def hierarchy(points: Points, max_rows: int = MAX_EXACT_ROWS) -> Hierarchy:
    """Exact for up to ``max_rows`` points, or fewer if they are wide; else on micro-clusters."""
    width = np.count_nonzero(points.metric)
    limit = max(2, int(max_rows * min(1.0, _ORDINARY_WIDTH / width) ** 0.5))
    if len(points) <= limit:
        return Hierarchy(*agglomerate(points.dense(), points.weights), np.arange(len(points)))
    count = min(_MICRO_CLUSTERS, len(points), max(limit, len(points) // 2, 2 * MAX_CLUSTERS))
    members = _micro_clusters(points, count)
    mass, means = points.means(members)
    notify(
        f"Ward is approximate: it ran on {len(mass):,} k-means micro-clusters, because the "
        f"{len(points):,} distinct rows are more than the limit of {limit:,}."
    )
    return Hierarchy(*agglomerate(points.euclidean(means - points.mean), mass), members, True)


def _micro_clusters(points: Points, count: int) -> np.ndarray:
    """One step of k-means from sampled points. The seed is fixed, since Ward has none.

    More steps would smooth the clusters' borders, and score above the Ward that they stand for.
    """
    rng = np.random.default_rng(0)
    odds = points.sampling_odds() / rng.exponential(size=len(points))
    starts = points.take(np.argpartition(-odds, count - 1)[:count])
    sample = points.take(*points.sample(20 * count, rng))
    mass, means = sample.means(_nearest(sample, starts.dense(points.mean), points.mean))
    centres = points.euclidean(means[mass > 0] - points.mean)
    return np.unique(_nearest(points, centres, points.mean), return_inverse=True)[1]


def _nearest(points: Points, centres: np.ndarray, origin: np.ndarray) -> np.ndarray:
    """Among thousands of centres, where products of small dense blocks are fastest."""
    terms = np.vstack([-2 * centres.T, np.sum(centres**2, axis=1)])
    size = np.abs(centres).max() or 1.0
    terms[:-1] /= size
    terms[-1] /= size**2
    terms = terms.astype(np.float32)

    def block(start: int) -> np.ndarray:
        rows = points.take(np.arange(start, min(start + 256, len(points)))).dense(origin) / size
        return np.argmin(
            np.column_stack([rows, np.ones(len(rows))]).astype(np.float32) @ terms, axis=1
        )

    with threadpool_limits(1):
        return np.concatenate(spread(block, range(0, len(points), 256)))


def agglomerate(coordinates: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Ward's merges and the inertia that each adds, in rising order.

    Merging two clusters brings neither nearer to a third, so all pairs of mutual nearest
    neighbours can merge at once, and the others keep their neighbours.
    """
    clusters = _Clusters(coordinates, weights)
    while clusters.size > 1:
        if not clusters.merge_mutual_pairs():
            clusters.merge_along_a_chain(max(16, clusters.size // 8))
    pairs, heights, ranks = (np.concatenate(part) for part in clusters.merges)
    order = np.argsort(ranks, kind="stable")
    return pairs[order], heights[order]


class _Clusters:
    """The first ``size`` places of each array describe the clusters that are left."""

    def __init__(self, coordinates: np.ndarray, weights: np.ndarray) -> None:
        n, width = coordinates.shape
        self.size = n
        batches = -(-n // BATCH) | 1  # Odd, so that lines share no cache set.
        self.centres = aligned_zeros(width, batches * BATCH)
        self.centres[:, :n] = coordinates.T
        self.lightness = 1 / weights
        self.leaf = np.arange(n)
        self.rank = np.zeros(n)
        """The greatest height inside each cluster, so that rounding cannot misorder its merges."""
        self.partners, self.costs = np.full(n, -1), np.zeros(n)
        self.merges = [np.empty((0, 2), np.int64)], [np.empty(0)], [np.empty(0)]

    def find_partners(self, queries: np.ndarray) -> None:
        state = self.centres, self.lightness, self.size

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
        light = self.lightness[kept] + self.lightness[gone]
        apart = self.centres[:, gone] - self.centres[:, kept]
        heights = np.sum(apart**2, axis=0) / light
        self.rank[kept] = np.maximum(heights, np.maximum(self.rank[kept], self.rank[gone]))
        self.merges[0].append(np.column_stack([self.leaf[kept], self.leaf[gone]]))
        self.merges[1].append(heights)
        self.merges[2].append(self.rank[kept])
        self.centres[:, kept] += apart * (self.lightness[kept] / light)
        self.lightness[kept] *= self.lightness[gone] / light
        self.partners[kept] = -1

        moved = np.append(np.arange(self.size), -1)
        moved[gone] = -1
        self.size -= len(gone)
        holes, last = gone[gone < self.size], moved[self.size :]
        last = last[last >= 0]
        for array in (
            self.centres,
            self.lightness,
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
