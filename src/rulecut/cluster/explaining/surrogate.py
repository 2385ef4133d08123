"""The search, set to reproduce given labels: a classification tree for each number of leaves."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from rulecut.cluster.grow.nodes import Grower
from rulecut.cluster.grow.search import trees
from rulecut.cluster.grow.search.coding import coded_problem
from rulecut.cluster.grow.search.optimizer import Optimizer
from rulecut.cluster.grow.search.restarts import local_optima
from rulecut.cluster.grow.search.simplify import simplified
from rulecut.cluster.grow.search.translation import decoded
from rulecut.cluster.grow.search.trees import CodedTree
from rulecut.cluster.space.points import Points
from rulecut.cluster.space.space import Space
from rulecut.tree.tree import Tree

_PAID_LEAVES = 8
_VOTE = 1.0
"""A tree loses its Gini impurity, plus so much for each row that it labels wrongly.

Errors alone are what fidelity counts, but they are flat under most moves, and follow noise.
"""


@dataclass(frozen=True)
class Labelled:
    """Rows with a label each, from 0 up to ``classes``."""

    space: Space
    labels: np.ndarray
    classes: int

    def take(self, rows: np.ndarray, weights: np.ndarray | None = None) -> "Labelled":
        table = self.space.table.take(rows)
        table = table if weights is None else replace(table, weights=weights)
        return Labelled(replace(self.space, table=table), self.labels[rows], self.classes)

    @property
    def weights(self) -> np.ndarray:
        return self.space.table.weights

    def points(self) -> Points:
        """Each label as a corner of a simplex, so that inertia is Gini impurity."""
        corners = self.labels.astype(np.int16)[:, None]
        return Points(np.empty((len(corners), 0)), corners, np.ones(self.classes), self.weights)

    def votes(self, groups: np.ndarray, size: int) -> np.ndarray:
        """The weight of each label, as a column, in each of ``size`` groups."""
        cells = groups.astype(np.intp) * self.classes + self.labels
        return np.bincount(cells, self.weights, size * self.classes).reshape(size, -1)

    def confusion(self, tree: Tree) -> np.ndarray:
        """The weight of each label, as a column, among the rows that the tree gives each label."""
        return self.votes(tree.labels(self.space.table), self.classes)


def surrogates(rows: Labelled, seed: int | None, effort: float = 1.0) -> Iterator[Tree]:
    """The most faithful tree found with at most 1, 2, … leaves, each with its majority label."""
    table, grower = rows.space.table, Grower(rows.space)
    problem = coded_problem(table, rows.points(), np.ones(len(table)), 1.0, _VOTE)
    optimizer = Optimizer(problem, None)
    found = local_optima(problem, 2, None, effort, seed, paid_leaves=_PAID_LEAVES)
    most, best = 0.0, None
    for coded in chain([None], found):
        scored = optimizer.score(coded)
        votes = rows.votes(scored.leaves, len(scored.paths))
        if best is None or votes.max(axis=1).sum() > most * (1 + 1e-12):
            most, winners = votes.max(axis=1).sum(), iter(votes.argmax(axis=1).tolist())
            tree = decoded(grower, problem, simplified(optimizer, _pruned(coded, winners)[0]))
            majority = rows.votes(tree.leaves(table), tree.n_leaves).argmax(axis=1)
            best = replace(tree, cluster_of=tuple(majority.tolist()))
        yield best


def _pruned(tree: CodedTree, winners: Iterator[int]) -> tuple[CodedTree, int | None]:
    """Without the questions that change no label, and the label if only one is left.

    ``winners`` has a label for each node, in the order of `trees.nodes`.
    """
    label = next(winners)
    if tree is None:
        return None, label
    (yes, first), (no, second) = _pruned(tree.yes, winners), _pruned(tree.no, winners)
    if first is not None and first == second:
        return None, first
    return trees.Branch(tree.column, tree.mask, yes, no), None
