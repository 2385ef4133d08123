"""Trading a little inertia for rules that can be read aloud, by a beam search."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from rulecut.cluster.grow.search import trees
from rulecut.cluster.grow.search.optimizer import Optimizer, Scored
from rulecut.cluster.grow.search.trees import Branch, CodedTree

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
_WIDTH = 6


class Rated(NamedTuple):
    merit: float
    """The share of the inertia that it explains, less the price of its flaws."""
    price: float
    scored: Scored


class Beam:
    """The best few trees of each size, grown from those with a leaf less."""

    def __init__(self, optimizer: Optimizer, strictness: float) -> None:
        self.optimizer, self.strictness = optimizer, strictness
        self._floor = optimizer.score(None).value
        self._levels = [[self.rated(optimizer.score(None))]]

    def best(self, k: int) -> list[CodedTree]:
        """The best two, with ``k`` leaves, or as many as there can be."""
        while len(self._levels) < k and (level := self._grown(self._levels[-1])):
            self._levels.append(level)
        level = sorted(self._levels[:k][-1], key=self.final_merit, reverse=True)
        return [rated.scored.tree for rated in level[:2]]

    def final_merit(self, rated: Rated) -> float:
        """Asking about one column alone is a flaw only in a tree that is to grow no further."""
        price = rated.price + PRICES["one column"] * _restates(rated.scored.tree)
        return self._merit(rated.scored.value, price)

    def rated(self, scored: Scored) -> Rated:
        price = sum(PRICES[flaw] * count for flaw, count in flaws(self.optimizer, scored.tree))
        return Rated(self._merit(scored.value, price), price, scored)

    def _merit(self, value: float, price: float) -> float:
        """Rounded, so that a column's unit cannot break a tie."""
        explained = (value - self._floor) / self.optimizer.problem.points.inertia
        return round(explained / (1 + self.strictness * price), 9)

    def _grown(self, parents: list[Rated]) -> list[Rated]:
        children = [child for parent in parents for child in self._children(parent, len(parents))]
        found: dict[float, Rated] = {}  # By merit, since many trees give the same segments.
        for hope, tree in sorted(children, key=lambda child: -child[0])[: 4 * _WIDTH]:
            if sum(merit >= hope for merit in found) >= _WIDTH:
                break
            rated = self.rated(self.optimizer.score(tree))
            found.setdefault(rated.merit, rated)
        kept = (found[merit] for merit in sorted(found, reverse=True)[:_WIDTH])
        return sorted(map(self._refined, kept), key=lambda rated: -rated.merit)

    def _children(self, parent: Rated, parents: int) -> Iterator[tuple[float, CodedTree]]:
        """Each leaf split by its best few columns, with the merit that could at most give."""
        optimizer, scored = self.optimizer, parent.scored
        tree, value, leaves, paths = scored.tree, scored.value, scored.leaves, scored.paths
        for number in np.unique(leaves):
            if len(paths[number]) < optimizer.max_depth:
                gains, masks = optimizer.splits(np.flatnonzero(leaves == number))
                hopes = [self._merit(value + gain, parent.price) for gain in gains]
                useful = (
                    j
                    for j in np.argsort(np.negative(hopes), kind="stable")
                    if gains[j] > optimizer.tolerance
                )
                for j in islice(useful, max(3, 2 * _WIDTH // parents)):
                    yield hopes[j], trees.graft(tree, paths[number], Branch(int(j), masks[j]))

    def _refined(self, rated: Rated) -> Rated:
        refined = self.optimizer.refine(rated.scored.tree, rounds=3, same_column=True)
        if refined.value == rated.scored.value:
            return rated
        return max(rated, self.rated(refined), key=lambda each: each.merit)


def flaws(optimizer: Optimizer, tree: CodedTree) -> Iterator[tuple[str, float]]:
    """Keys of `PRICES`, each with how often the tree has that flaw."""
    data, k = optimizer.data, trees.leaf_count(tree)
    waiting: list[tuple[CodedTree, dict[tuple[int, bool], np.ndarray]]] = [(tree, {})]
    while waiting:
        node, shut = waiting.pop()  # By condition, the rows that it shuts out.
        failed = np.zeros(len(data.codes), np.int16)
        for rows in shut.values():
            failed += rows
        if node is None:
            near, few = failed == 1, _HARDLY_ANY * (len(failed) - np.count_nonzero(failed))
            shuts = [int(np.count_nonzero(rows & near)) for rows in shut.values()]
            yield "needless", sum(count <= float(few) for count in shuts)
            yield "condition", len(shut) / k
            yield "fourth column", len({column for column, _ in shut}) > 3
            continue
        j, missing = node.column, data.widths[node.column] - 1
        codes, gaps = data.codes[:, j], optimizer.problem.columns[j].has_missing
        mask = node.mask[: missing + 1]
        sides = mask, ~mask
        if data.nominal[j] or gaps:
            counts = np.bincount(codes[failed == 0], minlength=missing + 1)
            held = counts > 0
            yield "rows missing", (missing > 1) * counts[missing] / len(codes)
            listed = min(int(np.count_nonzero((held & side)[:missing])) for side in sides)
            yield "is missing", not listed
            yield "or missing", gaps * trees.leaf_count(node.yes if mask[missing] else node.no)
            if data.nominal[j]:  # A reader takes either side for the levels that its rows have.
                sides = held & mask, held & ~mask
                yield "level", max(0, listed - 2)
        for child, passes, side in ((node.yes, sides[0], True), (node.no, sides[1], False)):
            # A column's lower and upper bounds are two conditions, and its lists of levels one.
            key = j, bool(data.nominal[j] or side == node.mask[0])
            waiting.append((child, shut | {key: shut.get(key, False) | (~passes).take(codes)}))


def _restates(tree: CodedTree) -> bool:
    columns = [node.column for _, node in trees.nodes(tree) if node]
    return len(columns) > 1 and len(set(columns)) == 1
