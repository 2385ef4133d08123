"""A search for a few plain trees, on so few rows and axes that many can be compared."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from rulecut.cluster.grow.nodes import Grower
from rulecut.cluster.grow.search.coding import Problem, whole_problem
from rulecut.cluster.grow.search.local import LocalSearch
from rulecut.cluster.grow.search.optimizer import Optimizer, Scored
from rulecut.cluster.grow.search.plain import Beam
from rulecut.cluster.grow.search.repair import repaired
from rulecut.cluster.grow.search.restarts import LEAF_WORK
from rulecut.cluster.grow.search.simplify import simplified
from rulecut.cluster.grow.search.translation import decoded
from rulecut.cluster.grow.search.trees import CodedTree
from rulecut.cluster.space.space import Space
from rulecut.core.compute.partner import Offer, shared
from rulecut.core.compute.seeds import stream
from rulecut.tree.tree import Tree

_TRIAL_ROWS = 1_500
_AXES = 13
_BEAM_LEAVES = 10


class Shape(NamedTuple):
    """At most ``k`` leaves, of at least ``least`` rows and at most ``depth`` questions."""

    k: int
    least: int
    depth: int | None


@dataclass
class _Refit:
    problem: Problem
    seed: int | None
    greedy: bool
    resamples: dict[int, Problem] = field(default_factory=dict)

    def __call__(self, task: tuple[int, Shape]) -> np.ndarray:
        number, shape = task
        if number not in self.resamples:
            rng = stream(self.seed, "short bootstrap", number)
            self.resamples[number] = self.problem.resample(_TRIAL_ROWS, rng)
        optimizer = _within(self.resamples[number], shape)
        if self.greedy or not optimizer.problem.points.inertia:
            tree = optimizer.grow(None, shape.k)
        else:
            rng = stream(self.seed, "short", shape.k, number)
            tree = LocalSearch(optimizer, shape.k, rng).start().tree
        return Optimizer(self.problem, None).score(tree).leaves


@dataclass
class _Best:
    """The search itself. But for natural groups, a tree does not depend on those sought before."""

    coarse: Problem
    sample: Problem
    effort: float
    greedy: bool
    beams: dict[object, Beam] = field(default_factory=dict)

    def __call__(self, shape: Shape, natural: bool = False) -> CodedTree:
        k, key = shape.k, (shape.least, shape.depth, natural)
        if self.greedy:
            return _within(self.coarse, shape).grow(None, k)
        if key not in self.beams:
            self.beams[key] = Beam(_within(self.sample, shape), 0.05 if natural else 1)
        beam, thorough = self.beams[key], self.effort > 0.5
        # The work that an optimizer counts depends on what it remembers.
        optimizer = _within(self.sample, shape) if thorough else beam.optimizer
        chain = LocalSearch(optimizer, k, stream(0, "short", k))
        tree = chain.start().tree
        if natural or thorough:
            work = LEAF_WORK * self.effort * min(k, _BEAM_LEAVES)
            tree = chain.run(tree, work, 100 * self.effort).tree
        if k > _BEAM_LEAVES:
            return _settled(_within(self.coarse, shape), tree, k).tree
        found = [*beam.best(k), simplified(beam.optimizer, tree)]
        judge = Beam(_within(self.coarse, shape), beam.strictness)  # It sees all the rows.
        rated = (judge.rated(_settled(judge.optimizer, each, k)) for each in found)
        return max(
            rated, key=lambda each: (len(each.scored.paths), judge.final_merit(each))
        ).scored.tree


class ShortSearch:
    """Its trees are in the codes of ``coarse``. If ``greedy``, they are those of DIVCLUS-T.

    The search itself is deterministic. The seed draws the bootstrap samples.
    """

    def __init__(self, space: Space, seed: int | None, *, effort: float, greedy: bool) -> None:
        self.grower = Grower(space)
        self.whole = whole_problem(self.grower).projected(_AXES)
        self.coarse = self.whole.coarse()
        sample = self.coarse.sample(_TRIAL_ROWS, stream(0, "short search"))
        self._best = _Best(self.coarse, sample, effort, greedy)
        self._refit = _Refit(self.coarse, seed, greedy)
        self._offers: dict[Shape, Offer[CodedTree]] = {}

    def begin(self, shapes: Iterable[Shape]) -> None:
        """Let any partner look for the `best` trees of these shapes."""
        self._offers |= {shape: Offer(self._best, shape) for shape in shapes}

    def best(self, shape: Shape, *, natural: bool = False) -> CodedTree:
        """Natural groups get a local search at any effort, and give up less for plain rules."""
        if natural or shape not in self._offers:
            return self._best(shape, natural)
        for offer in self._offers.values():
            offer.take_back()
        return self._offers[shape].result()

    def refits(self, numbers: Iterable[int], shape: Shape) -> list[np.ndarray]:
        """The `leaves` of trees that are fitted afresh, each to one bootstrap sample."""
        return shared(self._refit, [(number, shape) for number in numbers])

    def leaves(self, tree: CodedTree) -> np.ndarray:
        """For each distinct row, the place of its leaf among the tree's nodes."""
        return Optimizer(self.coarse, None).score(tree).leaves

    def decoded(self, tree: CodedTree, shape: Shape) -> Tree:
        """With its cuts placed among all the values."""
        tree = self.whole.adopt(tree, self.coarse)
        tree = _within(self.whole, shape).refine(tree, rounds=2, same_column=True).tree
        return decoded(self.grower, self.whole, tree)


def _settled(refiner: Optimizer, tree: CodedTree, k: int) -> Scored:
    """A tree from the sample, with its cuts moved to suit all the rows."""
    return refiner.refine(refiner.grow(repaired(refiner, tree), k), rounds=3, same_column=True)


def _within(problem: Problem, shape: Shape) -> Optimizer:
    return Optimizer(problem.limited(shape.least), shape.depth)
