"""Dynamic programming over a few good questions per node, for every number of leaves at once."""

import numpy as np

from rulecut.cluster.grow.search.optimizer import Optimizer
from rulecut.cluster.grow.search.trees import Branch, CodedTree

_WIDTHS = (6, 3, 2, 2)
"""How many columns offer their best question, by depth. Deeper nodes are split greedily."""


class Lookahead:
    """Sees past the first gain, as greed does not. Nodes are remembered by their rows."""

    def __init__(self, optimizer: Optimizer, budget: float) -> None:
        self.optimizer, self.budget = optimizer, budget
        self._known: dict[tuple[bytes, int], list[tuple[float, CodedTree]]] = {}

    def solve(self, k: int) -> list[CodedTree]:
        """The best tree found with at most 1, 2, … k leaves."""
        found = self._solve(np.arange(len(self.optimizer.data.codes)), k, 0)
        return [found[min(i, len(found) - 1)][1] for i in range(k)]

    def _solve(self, rows: np.ndarray, k: int, depth: int) -> list[tuple[float, CodedTree]]:
        best: list[tuple[float, CodedTree]] = [(0.0, None)]
        if k < 2 or len(rows) < 2 or depth >= self.optimizer.max_depth:
            return best
        key = rows.tobytes(), depth
        if len(self._known.get(key, ())) >= k:
            return self._known[key][:k]
        gains, masks = self.optimizer.splits(rows)
        best *= k
        for rank, j in enumerate(np.argsort(-gains, kind="stable").tolist()):
            spare = (
                depth < len(_WIDTHS) and rank < _WIDTHS[depth] and self.optimizer.work < self.budget
            )
            if gains[j] <= self.optimizer.tolerance or (rank and not spare):
                break
            yes = self.optimizer.answers(j, masks[j], rows)
            # A side needs leaves in step with its rows; small, far groups need few.
            left, right = (
                self._solve(side, min(k - 1, 2 + round(k * len(side) / len(rows))), depth + 1)
                for side in (rows[yes], rows[~yes])
            )
            self.optimizer.work += 20_000 + 100 * len(left) * len(right)
            for a, (gain_a, tree_a) in enumerate(left):
                for b, (gain_b, tree_b) in enumerate(right[: k - a - 1]):
                    if (gain := gains[j] + gain_a + gain_b) > best[a + b + 1][0]:
                        best[a + b + 1] = gain, Branch(j, masks[j], tree_a, tree_b)
        for leaves in range(1, k):
            best[leaves] = max(best[leaves - 1], best[leaves], key=lambda entry: entry[0])
        self._known[key] = best
        return best
