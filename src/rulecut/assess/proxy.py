"""How well rules on some columns match the segments that other columns form."""

import numpy as np

from rulecut.assess import notices
from rulecut.assess.sample import some_rows
from rulecut.cluster.baselines.lloyd import best_of
from rulecut.cluster.space.space import Space
from rulecut.core.compute.seeds import stream
from rulecut.core.notices import Notice
from rulecut.data.copies import shown_name
from rulecut.tree.tree import Tree


def rules_match(tree: Tree, space: Space, seed: int | None) -> Notice | None:
    """The verdict on rules that ask about none of the columns that count. None for other rules.

    The rules guess each row's k-means cluster, as the commonest in its segment. Chance is a guess
    of the commonest of all. Having seen these rows, the rules do a little better on them than they
    would on others, so a standard error for each question is taken off before they are judged.
    """
    counted = {shown_name(column) for column in space.table.columns if column.in_inertia}
    if not tree.splits or any(column.name in counted for column in tree.columns):
        return None
    pool, k = some_rows(space), tree.n_clusters
    points = pool.points()
    formed = best_of(points, k, 5, stream(seed, "proxy"), rounds=30).labels
    shared = np.bincount(tree.labels(pool.table) * k + formed, points.weights, k * k).reshape(k, k)
    shared = shared / shared.sum()
    matched, chance = float(shared.max(axis=1).sum()), float(shared.sum(axis=0).max())
    luck = len(tree.splits) * np.sqrt(chance * (1 - chance) / len(points))
    better = matched - luck - chance > 0.15 * (1 - chance)
    return (notices.rules_match if better else notices.rules_hardly_match)(matched, chance)
