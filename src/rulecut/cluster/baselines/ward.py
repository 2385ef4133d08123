"""Ward's hierarchy: exact up to a number of points, and on micro-clusters above it."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from rulecut.cluster.baselines import notices
from rulecut.cluster.baselines.agglomeration import Clusters, agglomerate
from rulecut.cluster.baselines.kdtree import leaves_per_search
from rulecut.cluster.space.points import Points
from rulecut.core.compute.threads import exact_sums, spread
from rulecut.core.limits import MAX_CLUSTERS
from rulecut.core.notices import notify

MAX_EXACT_ROWS = 30_000
_ORDINARY_WIDTH = 128
_MICRO_CLUSTERS = 5_000
_DENSE_CELLS, _NARROW = 4_000_000, 16
"""The k-d tree needs dense coordinates, so it takes few of them, or few for each point."""
_LEAVES, _LEAVES_PER_POINT = 8_000_000, 8
"""What one search for each point may read: in all, a few times exact Ward's time at the limit."""


@dataclass(frozen=True)
class Hierarchy:
    """Merges from the cheapest to the dearest. Each names the two clusters by a member.

    The merged cluster keeps the first name.
    """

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
        groups = np.arange(leaves)
        groups[self.pairs[:early, 1]] = self.pairs[:early, 0]
        while not np.array_equal(groups[groups], groups):
            groups = groups[groups]
        names, groups = np.unique(groups, return_inverse=True)
        members, late = groups[self.members], groups[self.pairs[early:]]
        groups = np.arange(len(names))
        found = {}
        for k in range(max(ks), 0, -1):
            if k in ks:
                found[k] = np.unique(groups, return_inverse=True)[1].astype(np.int32)[members]
            if 1 < k <= leaves:
                a, b = groups[late[leaves - k - early]]
                groups[groups == a] = b
        return {k: found[k] for k in ks}


def hierarchy(points: Points, max_rows: int = MAX_EXACT_ROWS) -> Hierarchy:
    """Exact for up to ``max_rows`` points, or fewer if they are wide; else on micro-clusters."""
    width = int(np.count_nonzero(points.metric))
    limit = max(2, int(max_rows * min(1.0, _ORDINARY_WIDTH / width) ** 0.5))
    if len(points) <= limit:
        return Hierarchy(*agglomerate(points.dense(), points.weights), np.arange(len(points)))
    count = min(_MICRO_CLUSTERS, len(points), max(limit, len(points) // 2, 2 * MAX_CLUSTERS))
    if clusters := _first_merges(points, width, count, limit):
        members, searched = np.arange(len(points)), True
    else:
        members, searched = _micro_clusters(points, count), False
        mass, means = points.means(members)
        clusters = Clusters(points.euclidean(means - points.mean), mass)
    notify(notices.ward_approximate(clusters.size, len(points), limit, searched=searched))
    return Hierarchy(*clusters.merge_all(), members, True)


def _first_merges(points: Points, width: int, count: int, limit: int) -> Clusters | None:
    """Micro-clusters from Ward's own merges, where a k-d tree finds neighbours cheaply.

    That is where the points fill few dimensions. It is also where k-means micro-clusters fail:
    there, the least change to the first merges moves E(P) by several points.
    """
    if width > _NARROW and len(points) * width > _DENSE_CELLS:
        return None
    leaves = max(_LEAVES // len(points), _LEAVES_PER_POINT)
    rows = np.random.default_rng(0).choice(len(points), min(len(points), 2**16), replace=False)
    sample = points.take(rows)
    dense, inverses = sample.dense(), 1 / sample.weights
    if leaves_per_search(dense.T, inverses) <= leaves:
        clusters = Clusters(points.dense(), points.weights)
    else:  # Boxes along the principal axes are tighter, but rounding then breaks ties otherwise.
        axes = sample.principal_axes()[1]
        with exact_sums():
            if leaves_per_search((dense @ axes).T, inverses) > leaves:
                return None
            clusters = Clusters(points.dense() @ axes, points.weights)
    clusters.shrink_by_tree(count, leaves)
    return clusters if clusters.size <= max(count, limit) else None


def _micro_clusters(points: Points, count: int) -> np.ndarray:
    """One step of k-means from sampled points. The seed is fixed, since Ward has none.

    More steps would smooth the clusters' borders, and score above the Ward that they stand for.
    """
    rng = np.random.default_rng(0)
    odds = points.sampling_odds() / rng.exponential(size=len(points))
    starts = points.take(np.argpartition(-odds, count - 1)[:count])
    sample = points.take(*points.sample(20 * count, rng))
    mass, means = sample.means(_nearest(sample, starts.dense(np.zeros(len(points.metric)))))
    return np.unique(_nearest(points, points.euclidean(means[mass > 0])), return_inverse=True)[1]


def _nearest(points: Points, centres: np.ndarray) -> np.ndarray:
    """Among thousands of centres, where products of small blocks are fastest."""
    origin = np.zeros(len(points.metric))
    sparse = 12 * (points.z.shape[1] + points.levels.shape[1] + 1) < centres.shape[1]
    terms = np.vstack([-2 * centres.T, np.sum(centres**2, axis=1)])
    size = np.abs(centres).max() or 1.0
    terms[:-1] /= size
    terms[-1] /= size**2
    terms = np.ascontiguousarray(terms, np.float32)

    def block(start: int) -> np.ndarray:
        rows = points.take(np.arange(start, min(start + 256, len(points)))).dense(origin) / size
        rows = np.column_stack([rows, np.ones(len(rows))]).astype(np.float32)
        return np.argmin((csr_array(rows) if sparse else rows) @ terms, axis=1)

    with exact_sums():
        return np.concatenate(spread(block, range(0, len(points), 256)))
