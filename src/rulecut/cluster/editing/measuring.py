"""A tree's sizes and gains, measured on the rows whatever its questions are."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rulecut.cluster.space.points import Points
from rulecut.cluster.space.space import Space
from rulecut.tree.tree import Tree


def measured(tree: Tree, space: Space, points: Points | None = None) -> Tree:
    points = space.points() if points is None else points
    leaves = tree.leaves(space.table)
    mass, means = points.means(leaves, tree.n_leaves)
    rows = np.bincount(leaves[points.weights > 0], minlength=tree.n_leaves)
    return with_sums(tree, rows, mass, means, points.metric * 100 / points.inertia)


def with_sums(
    tree: Tree, rows: np.ndarray, mass: np.ndarray, means: np.ndarray, metric: np.ndarray
) -> Tree:
    """From each leaf's rows, weight and mean. ``metric`` gives inertia in percent of the total."""

    def between(groups: Sequence[list[int]]) -> float:
        filled = [group for group in groups if mass[group].sum() > 0]
        if len(filled) < 2:
            return 0.0
        weights = np.array([mass[group].sum() for group in filled])
        centres = np.array([np.average(means[group], 0, mass[group]) for group in filled])
        apart = centres - np.average(centres, 0, weights)
        return float(np.sum(weights[:, None] * apart**2 * metric))

    below, splits = [[leaf] for leaf in range(tree.n_leaves)], []
    for place, split in reversed(list(enumerate(tree.splits))):
        yes, no = below[split.cluster], below[place + 1]
        sizes = {"yes_rows": int(rows[yes].sum()), "no_rows": int(rows[no].sum())}
        splits.append(replace(split, gain=between([yes, no]), **sizes))  # type: ignore[arg-type]
        below[split.cluster] = yes + no
    loss = sum(
        between([[leaf] for leaf, label in enumerate(tree.cluster_of) if label == cluster])
        for cluster in range(tree.n_clusters)
    )
    return replace(tree, splits=tuple(reversed(splits)), n_rows=int(rows.sum()), merge_loss=loss)
