"""A search for a few plain trees, on so few rows and axes that many can be compared."""

from typing import NamedTuple

import numpy as np

from rulecut.cluster.grow.nodes import Grower
from rulecut.cluster.grow.search.coding import Problem, whole_problem
from rulecut.cluster.grow.search.local import LocalSearch
from rulecut.cluster.grow.search.optimizer import Optimizer
from rulecut.cluster.grow.search.plain import plainest
from rulecut.cluster.grow.search.repair import repaired
from rulecut.cluster.grow.search.restarts import LEAF_WORK
from rulecut.cluster.grow.search.simplify import simplified
from rulecut.cluster.grow.search.translation import decoded
from rulecut.cluster.grow.search.trees import CodedTree
from rulecut.cluster.space.space import Space
from rulecut.core.compute.seeds import stream
from rulecut.tree.tree import Tree

_TRIAL_ROWS = 1_500
_AXES = 13
_EFFORT = 0.15
_PATIENCE = 20


class Shape(NamedTuple):
    """At most ``k`` leaves, of at least ``least`` rows and at most ``depth`` questions."""

    k: int
    least: int
    depth: int | None


class ShortSearch:
    """Its trees are in the codes of ``coarse``. If ``greedy``, they are those of DIVCLUS-T."""

    def __init__(self, space: Space, seed: int | None, *, greedy: bool = False) -> None:
        self.grower, self.seed, self.greedy = Grower(space), seed, greedy
        self.whole = whole_problem(self.grower).projected(_AXES)
        self.coarse = self.whole.coarse()
        self.sample = self.coarse.sample(_TRIAL_ROWS, stream(seed, "short search"))
        self._resamples: dict[int, Problem] = {}

    def best(self, shape: Shape) -> CodedTree:
        if self.greedy:
            return _within(self.coarse, shape).grow(None, shape.k)
        chain = LocalSearch(
            _within(self.sample, shape), shape.k, stream(self.seed, "short", shape.k)
        )
        work = LEAF_WORK * _EFFORT * min(shape.k, 10)
        return self._settled(chain.run(chain.start().tree, work, _PATIENCE).tree, shape)

    def plain(self, tree: CodedTree, shape: Shape, strictness: float) -> CodedTree:
        """The tree, or a plainer one that is about as good."""
        if self.greedy:
            return tree
        optimizer = _within(self.sample, shape)
        found = plainest(optimizer, simplified(optimizer, tree), strictness)
        return self._settled(found.tree, shape)

    def refit(self, number: int, shape: Shape) -> CodedTree:
        """A tree that is fitted afresh to a bootstrap sample."""
        if number not in self._resamples:
            rng = stream(self.seed, "short bootstrap", number)
            self._resamples[number] = self.coarse.resample(_TRIAL_ROWS, rng)
        optimizer = _within(self._resamples[number], shape)
        if self.greedy:
            return optimizer.grow(None, shape.k)
        return (
            LocalSearch(optimizer, shape.k, stream(self.seed, "short", shape.k, number))
            .start()
            .tree
        )

    def leaves(self, tree: CodedTree) -> np.ndarray:
        """For each distinct row, the place of its leaf among the tree's nodes."""
        return Optimizer(self.coarse, None).score(tree).leaves

    def decoded(self, tree: CodedTree, shape: Shape) -> Tree:
        """With its cuts placed among all the values."""
        tree = self.whole.adopt(tree, self.coarse)
        tree = _within(self.whole, shape).refine(tree, rounds=2, same_column=True).tree
        return decoded(self.grower, self.whole, tree)

    def _settled(self, tree: CodedTree, shape: Shape) -> CodedTree:
        """A tree from the sample, with its cuts moved to suit all the rows."""
        refiner = _within(self.coarse, shape)
        tree = refiner.grow(repaired(refiner, tree), shape.k)
        return refiner.refine(tree, rounds=3, same_column=True).tree


def _within(problem: Problem, shape: Shape) -> Optimizer:
    return Optimizer(problem.limited(shape.least), shape.depth)
