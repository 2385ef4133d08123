"""Ward's nearest neighbours without a scan of every cluster, for points of few dimensions."""

import numpy as np

from rulecut.cluster.baselines import kdtree_kernels as kernels
from rulecut.cluster.baselines.ward_kernels import as_lines
from rulecut.core.compute.simd import BATCH
from rulecut.core.compute.threads import spread

_TASK = 1_024


class KdTree:
    """Centroids, one coordinate per line, with the inverse of each one's weight."""

    def __init__(self, centres: np.ndarray, inverses: np.ndarray) -> None:
        size = len(inverses)
        leaves = 1 << ((size - 1) // BATCH).bit_length()
        rows, self.places = centres.T.copy(), np.arange(size)
        kernels.arrange(rows, self.places, leaves)
        self.centres = as_lines(rows)
        self.inverses = inverses[self.places]
        self.bounds = (
            _by_node(np.minimum, rows, leaves, np.inf),
            _by_node(np.maximum, rows, leaves, -np.inf),
            _by_node(np.maximum, self.inverses, leaves, 0.0),
        )

    def search(self, wanted: np.ndarray, most: int, partners: np.ndarray, costs: np.ndarray) -> int:
        """Fill in the ``wanted`` places from ``most`` leaves each. Returns the leaves read."""
        queries = np.flatnonzero(wanted[self.places])
        tree = self.centres, self.inverses, self.places, *self.bounds

        def find(start: int) -> int:
            scratch = np.empty(len(self.centres)), np.empty(BATCH), np.empty(128, np.int64)
            some = queries[start : start + _TASK]
            return kernels.nearest(*tree, some, most, partners, costs, *scratch)

        return sum(spread(find, range(0, len(queries), _TASK)))


def leaves_per_search(centres: np.ndarray, inverses: np.ndarray) -> float:
    """The mean over the first few centroids."""
    size = len(inverses)
    wanted, results = np.arange(size) < 256, (np.empty(size, np.int64), np.empty(size))
    return KdTree(centres, inverses).search(wanted, size, *results) / min(size, 256)


def _by_node(extreme: np.ufunc, values: np.ndarray, leaves: int, empty: float) -> np.ndarray:
    nodes = np.full((2 * leaves, *values.shape[1:]), empty)
    own = extreme.reduceat(values, np.arange(0, len(values), BATCH))
    nodes[leaves : leaves + len(own)] = own
    while leaves > 1:
        below, leaves = nodes[leaves : 2 * leaves], leaves // 2
        nodes[leaves : 2 * leaves] = extreme(below[::2], below[1::2])
    return nodes
