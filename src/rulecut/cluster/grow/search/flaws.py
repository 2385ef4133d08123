"""What makes rules hard to read aloud, and the price of each such flaw."""

from collections.abc import Iterator
from functools import reduce
from operator import or_

import numpy as np

from rulecut.cluster.grow.search import trees
from rulecut.cluster.grow.search.coding import Problem
from rulecut.cluster.grow.search.trees import CodedTree

PRICES = {
    "condition": 0.02,  # In the mean rule.
    "or missing": 0.01,  # In any rule.
    "rows missing": 0.5,  # Times the share of the rows that a question places without a value.
    "level": 0.05,  # Each after the second of a list.
    "fourth column": 0.15,
    "needless": 0.15,  # A condition that shuts out hardly any row which the rule's others let in.
    "one column": 0.3,  # Three or more leaves that only restate it.
    "is missing": 1.0,
}
"""How much more inertia a tree must explain to make up for each flaw, as a share of it."""
_HARDLY_ANY = 0.02


class Flaws:
    """Of trees on one problem. A set of its rows is a whole number, with a bit for each row."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.rows = problem, len(problem.points)
        self.all = (1 << self.rows) - 1
        self._yes: dict[tuple[int, bytes], int] = {}
        self._levels: dict[int, list[int]] = {}

    def price(self, tree: CodedTree) -> float:
        return sum(PRICES[flaw] * count for flaw, count in self.found(tree))

    def found(self, tree: CodedTree) -> Iterator[tuple[str, float]]:
        """Keys of `PRICES`, each with how often the tree has that flaw. All but "one column"."""
        k, data = trees.leaf_count(tree), self.problem.data
        waiting: list[tuple[CodedTree, dict[tuple[int, bool], int]]] = [(tree, {})]
        while waiting:
            node, shut = waiting.pop()  # By condition, the rows that it shuts out.
            once = twice = 0
            for rows in shut.values():
                once, twice = once | rows, twice | (once & rows)
            if node is None:
                few = _HARDLY_ANY * (self.rows - once.bit_count())
                yield "needless", sum((rows & ~twice).bit_count() <= few for rows in shut.values())
                yield "condition", len(shut) / k
                yield "fourth column", len({column for column, _ in shut}) > 3
                continue
            j, missing = node.column, int(data.widths[node.column]) - 1
            nominal, gaps = bool(data.nominal[j]), self.problem.columns[j].has_missing
            yes = self._answering(j, node.mask)
            sides = [yes, self.all ^ yes]
            if nominal or gaps:
                *known, unknown = (rows & ~once for rows in self._by_level(j))
                listed = min(sum(bool(rows & side) for rows in known) for side in sides)
                yield "rows missing", (missing > 1) * unknown.bit_count() / self.rows
                yield "is missing", not listed
                leaves = trees.leaf_count(node.yes if node.mask[missing] else node.no)
                yield "or missing", gaps * leaves
            if nominal:  # A reader takes either side for the levels that its rows have.
                held = reduce(or_, (rows for rows in self._by_level(j) if rows & ~once), 0)
                sides = [side & held for side in sides]
                yield "level", max(0, listed - 2)
            for child, passing, side in zip((node.yes, node.no), sides, (True, False), strict=True):
                # A column's lower and upper bounds are two conditions, and its lists of levels one.
                key = j, nominal or side == bool(node.mask[0])
                waiting.append((child, shut | {key: shut.get(key, 0) | (self.all ^ passing)}))

    def _answering(self, j: int, mask: np.ndarray) -> int:
        if (key := (j, mask.tobytes())) not in self._yes:
            self._yes[key] = _bits(mask.take(self.problem.data.codes[:, j]))
        return self._yes[key]

    def _by_level(self, j: int) -> list[int]:
        """The rows of each level, or all that have a number; and last those without a value."""
        if j not in self._levels:
            data = self.problem.data
            codes = data.codes[:, j] if data.nominal[j] else data.codes[:, j] == data.widths[j] - 1
            count = data.widths[j] if data.nominal[j] else 2
            self._levels[j] = [_bits(codes == code) for code in range(count)]
        return self._levels[j]


def restates(tree: CodedTree) -> bool:
    """Whether it has the flaw "one column"."""
    columns = [node.column for _, node in trees.nodes(tree) if node]
    return len(columns) > 1 and len(set(columns)) == 1


def _bits(rows: np.ndarray) -> int:
    return int.from_bytes(np.packbits(rows, bitorder="little").tobytes(), "little")
