"""DIVCLUS-T (Chavent, Lechevallier and Briant): split the leaf whose best question gains most."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, Protocol, Self, TypeVar

from rulecut.cluster.grow import notices
from rulecut.cluster.grow.gain_kernels import TIE
from rulecut.cluster.grow.geometry import Division, Geometry
from rulecut.cluster.grow.grouping_kernels import EXACT_LEVELS
from rulecut.cluster.grow.nodes import Grower
from rulecut.cluster.grow.tally import Tally
from rulecut.cluster.space.space import Space
from rulecut.core.notices import notify
from rulecut.tree.questions import Question
from rulecut.tree.tree import Split, Tree


class Divisible(Protocol):
    @property
    def inertia(self) -> float: ...

    def best_division(self) -> Division | None: ...

    def children(self, division: Division) -> Sequence[Self]: ...


T = TypeVar("T", bound=Divisible)


@dataclass
class Leaf(Generic[T]):
    tally: T
    depth: int
    bound: float
    """What splitting it can gain: its inertia at first, and the true gain once it is searched."""
    division: Division | None = None


class Growth(Generic[T]):
    """The leaves so far, and the steps that made them."""

    def __init__(self, root: T) -> None:
        self.leaves = [Leaf(root, 0, root.inertia)]
        self.steps: list[tuple[int, Division]] = []

    def split(self, label: int, division: Division | None) -> None:
        assert division is not None
        depth = self.leaves[label].depth + 1
        yes, no = self.leaves[label].tally.children(division)
        self.leaves[label] = Leaf(yes, depth, yes.inertia)
        self.leaves.append(Leaf(no, depth, no.inertia))
        self.steps.append((label, division))

    def extend(self, k: int, max_depth: int | None = None) -> None:
        while len(self.leaves) < k and (label := best_leaf(self.leaves, max_depth)) is not None:
            self.split(label, self.leaves[label].division)


def divclus(space: Space, k: int, *, min_cluster_size: float = 1) -> Tree:
    """The DIVCLUS-T tree with ``k`` leaves, or with as many as exist."""
    grower = Grower(space, min_cluster_size)
    tree = grow(grower, k)
    report_limits(tree, k, grower)
    return tree


def grow(grower: Grower, k: int, max_depth: int | None = None, start: Tree | None = None) -> Tree:
    """Split greedily, after the splits of ``start``."""
    growth = Growth(Tally(grower, grower.root))
    for given in start.splits if start else ():
        node = growth.leaves[given.cluster].tally.node
        growth.split(given.cluster, grower.divide(node, given.question))
    growth.extend(k, max_depth)
    return assemble(grower, growth.steps)


def best_leaf(leaves: Sequence[Leaf[T]], max_depth: int | None) -> int | None:
    """The first leaf with the largest gain. Leaves with less inertia than that are not searched."""
    top = 0.0
    for leaf in sorted(leaves, key=lambda leaf: (leaf.division is None, -leaf.bound)):
        if leaf.division is None and leaf.bound > top * (1 - 1e-6):
            if max_depth is None or leaf.depth < max_depth:
                leaf.division = leaf.tally.best_division()
            leaf.bound = leaf.division.gain if leaf.division else 0.0
        if leaf.division:
            top = max(top, leaf.bound)
    ties = (i for i, leaf in enumerate(leaves) if leaf.division and leaf.bound >= top * (1 - TIE))
    return next(ties, None)


def assemble(grower: Geometry, steps: Sequence[tuple[int, Division]]) -> Tree:
    percent = 100 / grower.space.inertia
    splits = tuple(
        Split(label, _plainest(grower, d.question), d.gain * percent, d.yes.count, d.no.count)
        for label, d in steps
    )
    heuristic = tuple(sorted(grower.heuristic))
    return Tree(splits, grower.count, grower.table.inputs, heuristic=heuristic)


def _plainest(grower: Geometry, question: Question) -> Question:
    """``PhoneService = No`` for ``MultipleLines = No phone service``, as preparation found."""
    for code, name, its_code in question.column.same_as:
        if question.codes == {code} and not question.missing:
            return Question(grower.table.columns[grower.order[name]], codes=frozenset({its_code}))
    return question


def report_limits(tree: Tree, k: int, grower: Geometry, max_depth: int | None = None) -> None:
    if tree.heuristic:
        notify(notices.grouping_heuristic(tree.heuristic, EXACT_LEVELS))
    if tree.n_clusters < k:
        notify(notices.fewer_leaves(tree.n_clusters, k, grower.least, max_depth))
