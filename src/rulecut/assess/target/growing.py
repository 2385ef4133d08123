"""Segments for an outcome: the search's trees, with leaves of like outcome joined."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import combinations, count, product

import numpy as np

from rulecut.assess.estimates import group_means
from rulecut.assess.target.column import Target
from rulecut.cluster.grow.nodes import Grower
from rulecut.cluster.grow.search.coding import whole_problem
from rulecut.cluster.grow.search.optimizer import Optimizer
from rulecut.cluster.grow.search.restarts import local_optima
from rulecut.cluster.grow.search.simplify import simplified
from rulecut.cluster.grow.search.translation import decoded
from rulecut.cluster.space.space import Space, embed
from rulecut.data.columns import Column
from rulecut.data.table import Table
from rulecut.tree.tree import Tree

_LONGEST_RULE, _LONGEST_SEGMENT = 4, 6
"""The conditions in one rule, and in all the rules of one segment."""
_CONDITION_COST = 0.2
"""The percentage of the inertia that a further condition must explain."""
_SPARE_LEAVES = 3
_MOST_RULES = 2, 4
"""The leaves of one segment. Many may still read briefly, as in "a or b or c"."""
_PAID_LEAVES = 6


def scored_space(space: Space, scores: np.ndarray, likeness: float = 0.0) -> Space:
    """A space in which rows are as far apart as their ``scores``, and questions are as before.

    The columns that counted before keep the share ``likeness`` of the inertia.
    """
    table = space.table
    factor = likeness * table.weights.sum() / space.inertia if likeness else 0.0

    def role(column: Column) -> Column:
        if factor and column.in_inertia:
            return replace(column, weight=column.weight * factor)
        return replace(column, role="rules_only" if column.in_rules else "ignore")

    centred = scores - np.average(scores, 0, table.weights)
    variances = np.average(centred**2, 0, table.weights)
    total = variances.sum() or 1.0
    added = [
        Column(f"\0score {j}", "numeric", "inertia_only", weight=(1 - likeness) * part)
        for j, part in enumerate(
            variances / total if space.standardise else np.ones(len(variances))
        )
    ]
    numbers = np.ascontiguousarray(np.column_stack([table.numbers, centred / np.sqrt(total)]))
    wider = replace(table, columns=(*map(role, table.columns), *added), numbers=numbers)
    return embed(wider, scale=space.standardise)


def segmentations(
    space: Space, least: float, allowed: Callable[[Tree], bool], seed: int | None, effort: float
) -> Iterator[Tree]:
    """The best tree found for 2, 3, … segments, while there is one that is ``allowed``.

    ``space`` comes from `scored_space`, and every leaf has the share ``least`` of its rows.
    """
    if not space.inertia or not any(column.in_rules for column in space.table.columns):
        return
    grower, points = Grower(space, least), space.points()
    problem = whole_problem(grower)
    optimizer = Optimizer(problem, _LONGEST_RULE)
    found = local_optima(problem, 2, _LONGEST_RULE, effort, seed, paid_leaves=_PAID_LEAVES)
    grown: list[tuple[Tree, np.ndarray, np.ndarray]] = []
    for k in count(2):
        while len(grown) < k - 1 + _SPARE_LEAVES:
            tree = decoded(grower, problem, simplified(optimizer, next(found)))
            mass, means = points.means(tree.leaves(space.table), tree.n_leaves)
            grown.append((tree, mass, points.euclidean(means) * np.sqrt(100 / space.inertia)))
        options = []
        for (tree, mass, means), most in product(grown, _MOST_RULES):
            if joined := _joined(mass, means, k, most):
                merged = replace(tree, cluster_of=joined[0], merge_loss=joined[1])
                lengths = [sum(map(len, clauses)) for clauses in merged.clauses()]
                if max(lengths) <= _LONGEST_SEGMENT:
                    worth = merged.explained_inertia - _CONDITION_COST * (
                        sum(lengths) + tree.n_leaves / 10
                    )
                    options.append((worth, merged))
        ranked = (_pruned(tree) for _, tree in sorted(options, key=lambda option: -option[0]))
        if (best := next(filter(allowed, ranked), None)) is None:
            return
        yield best


def _joined(
    mass: np.ndarray, means: np.ndarray, k: int, most: int
) -> tuple[tuple[int, ...], float] | None:
    """Ward's method on the leaves: the segment of each, and the inertia lost, if ``k`` can be."""
    groups, lost = [[leaf] for leaf in range(len(mass))], 0.0

    def loss(a: list[int], b: list[int]) -> float:
        apart = mass[a] @ means[a] / mass[a].sum() - mass[b] @ means[b] / mass[b].sum()
        return float(apart @ apart / (1 / mass[a].sum() + 1 / mass[b].sum()))

    while len(groups) > k:
        pairs = [(a, b) for a, b in combinations(groups, 2) if len(a + b) <= most]
        if not pairs:
            return None
        a, b = min(pairs, key=lambda pair: loss(*pair))
        groups, lost = [*(g for g in groups if g not in (a, b)), a + b], lost + loss(a, b)
    segment = {leaf: label for label, group in enumerate(groups) for leaf in group}
    return (tuple(segment[leaf] for leaf in range(len(mass))), lost) if len(groups) == k else None


def _pruned(tree: Tree) -> Tree:
    """Without the questions whose two answers lead to the same segment."""
    splits, labels = list(tree.splits), list(tree.cluster_of)
    for new in range(len(splits), 0, -1):
        old, later = splits[new - 1].cluster, splits[new:]
        if labels[old] == labels[new] and all(split.cluster not in (old, new) for split in later):
            splits[new - 1 :] = [replace(s, cluster=s.cluster - (s.cluster > new)) for s in later]
            del labels[new]
    return replace(tree, splits=tuple(splits), cluster_of=tuple(labels))


def by_outcome(tree: Tree, table: Table, target: Target) -> Tree:
    """Numbered from the highest outcome down, or for a category by the level that differs most."""
    means = group_means(target.aim, target.weights, tree.labels(table), tree.n_clusters)
    places = np.argsort(-means.mean[:, means.between.argmax()], kind="stable").argsort()
    return replace(tree, cluster_of=tuple(places[list(tree.cluster_of)].tolist()))
