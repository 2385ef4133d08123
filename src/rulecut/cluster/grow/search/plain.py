"""Trading a little inertia for rules that can be read aloud, by a beam search."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rulecut.cluster.grow.search import trees
from rulecut.cluster.grow.search.flaws import PRICES, Flaws, restates
from rulecut.cluster.grow.search.optimizer import Optimizer, Scored
from rulecut.cluster.grow.search.trees import Branch, CodedTree, Path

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
        self._flaws, self._floor = Flaws(optimizer.problem), optimizer.score(None).value
        self._levels = [[self.rated(optimizer.score(None))]]

    def best(self, k: int) -> list[CodedTree]:
        """The best two, with ``k`` leaves, or as many as there can be."""
        while len(self._levels) < k and (level := self._grown(self._levels[-1])):
            self._levels.append(level)
        level = sorted(self._levels[:k][-1], key=self.final_merit, reverse=True)
        return [rated.scored.tree for rated in level[:2]]

    def final_merit(self, rated: Rated) -> float:
        """Asking about one column alone is a flaw only in a tree that is to grow no further."""
        price = rated.price + PRICES["one column"] * restates(rated.scored.tree)
        return float(self._merit(rated.scored.value, price))

    def rated(self, scored: Scored) -> Rated:
        price = self._flaws.price(scored.tree)
        return Rated(float(self._merit(scored.value, price)), price, scored)

    def _merit(self, value: np.ndarray | float, price: float) -> np.ndarray:
        """Rounded, so that a column's unit cannot break a tie."""
        explained = (value - self._floor) / self.optimizer.problem.points.inertia
        return np.rint(explained / (1 + self.strictness * price) * 1e9) / 1e9

    def _grown(self, parents: list[Rated]) -> list[Rated]:
        children = [child for parent in parents for child in self._children(parent, len(parents))]
        found: dict[float, Rated] = {}  # By merit, since many trees give the same segments.
        children.sort(key=lambda child: -child[0])
        for hope, tree, path, branch in children[: 4 * _WIDTH]:
            if sum(merit >= hope for merit in found) >= _WIDTH:
                break
            rated = self.rated(self.optimizer.score(trees.graft(tree, path, branch)))
            found.setdefault(rated.merit, rated)
        kept = (found[merit] for merit in sorted(found, reverse=True)[:_WIDTH])
        return sorted(map(self._refined, kept), key=lambda rated: -rated.merit)

    def _children(
        self, parent: Rated, parents: int
    ) -> Iterator[tuple[float, CodedTree, Path, Branch]]:
        """For each leaf its best few splits, after the merit that each could at most give."""
        optimizer, scored = self.optimizer, parent.scored
        tree, value, leaves, paths = scored.tree, scored.value, scored.leaves, scored.paths
        for number in np.flatnonzero(np.bincount(leaves)).tolist():
            if len(paths[number]) < optimizer.max_depth:
                gains, masks = optimizer.splits((leaves == number).nonzero()[0])
                hopes = self._merit(value + gains, parent.price)
                order = (-hopes).argsort(kind="stable")
                useful = order[gains[order] > optimizer.tolerance]
                for j in useful[: max(3, 2 * _WIDTH // parents)].tolist():
                    yield float(hopes[j]), tree, paths[number], Branch(j, masks[j])

    def _refined(self, rated: Rated) -> Rated:
        refined = self.optimizer.refine(rated.scored.tree, rounds=3, same_column=True)
        if refined.value == rated.scored.value:
            return rated
        return max(rated, self.rated(refined), key=lambda each: each.merit)
