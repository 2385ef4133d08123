"""A readable tree for each number of segments, on columns that are already chosen."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rulecut.assess.readable import all_readable
from rulecut.assess.sample import some_rows
from rulecut.cluster.grow import notices
from rulecut.cluster.grow.divclus import grow, report_limits
from rulecut.cluster.grow.geometry import Geometry
from rulecut.cluster.grow.nodes import Grower, least_rows
from rulecut.cluster.grow.search.run import check_options
from rulecut.cluster.grow.search.short import Shape, ShortSearch
from rulecut.cluster.space.space import Space
from rulecut.core.notices import notify
from rulecut.tree.tree import Tree


@dataclass(frozen=True)
class Wishes:
    """What the user asked for. ``options`` are the method's own."""

    ks: Sequence[int]
    method: str
    options: Mapping[str, Any]
    min_cluster_size: float
    seed: int


class Finder:
    """A short search on some of a space's rows, whose trees are finished on them all."""

    def __init__(self, space: Space, wishes: Wishes) -> None:
        self.space, self.wishes, self.pool = space, wishes, some_rows(space)
        self.rows = int(np.count_nonzero(space.table.weights))
        self.depth, effort = wishes.options.get("max_depth"), wishes.options.get("effort", 0.5)
        check_options(self.depth, effort, wishes.options.get("max_rows"))
        greedy = wishes.method == "divclus"
        self.search = ShortSearch(self.pool, wishes.seed, effort=effort, greedy=greedy)

    def shape(self, k: int, least_share: float = 0) -> Shape:
        rows = len(self.pool.table)
        least = least_rows(self.wishes.min_cluster_size, self.rows) * rows / self.rows
        if rows < self.rows:
            least += 3 * least**0.5
        return Shape(k, math.ceil(max(least, least_share * rows)), self.depth)

    def finished(self, trees: Sequence[Tree]) -> list[Tree]:
        """Where the pool misled, and a segment proves too small, the greedy tree stands in."""
        size = self.wishes.min_cluster_size
        found = all_readable(trees, self.space, self.pool, size)
        for i, tree in enumerate(found):
            if tree.splits and min(tree.sizes) < least_rows(size, self.rows):
                greedy = grow(Grower(self.space, size), tree.n_clusters, self.depth)
                (found[i],) = all_readable([greedy], self.space, self.pool, size)
        return found


def plain_trees(
    space: Space, ks: Sequence[int], *, method: str, min_cluster_size: float = 1, **options: Any
) -> dict[int, Tree]:
    """For each K, a tree with at most K segments. It does not depend on any seed."""
    finder = Finder(space, Wishes(ks, method, options, min_cluster_size, 0))
    search, shapes = finder.search, list(map(finder.shape, ks))
    search.begin(shapes)
    trees = finder.finished([search.decoded(search.best(shape), shape) for shape in shapes])
    if len(finder.pool.table) < finder.rows:
        notify(notices.rules_sampled(len(finder.pool.table), finder.rows))
    limits = Geometry(space, finder.rows, min_cluster_size)
    report_limits(trees[np.argmax(ks)], max(ks), limits, finder.depth)
    return dict(zip(ks, trees, strict=True))
