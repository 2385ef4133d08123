"""A short search for a few K, cheap enough to be repeated on every bootstrap resample.

It does not start from the tree whose stability is measured. A tree is a local optimum of most
resamples too, so it would be found again even in noise.
"""

from collections.abc import Iterable

from rulecut.cluster.grow.nodes import Grower
from rulecut.cluster.grow.search.coding import whole_problem
from rulecut.cluster.grow.search.local import LocalSearch
from rulecut.cluster.grow.search.optimizer import Optimizer
from rulecut.cluster.grow.search.repair import repaired
from rulecut.cluster.grow.search.restarts import LEAF_WORK, TRIAL_ROWS
from rulecut.cluster.grow.search.translation import decoded
from rulecut.cluster.space.space import Space
from rulecut.core.compute.seeds import stream
from rulecut.tree.tree import Tree

_EFFORT = 0.12
_PATIENCE = 100
_WIDE, _AXES = 128, 29


def refit(
    space: Space,
    ks: Iterable[int],
    *,
    min_cluster_size: float = 1,
    max_depth: int | None = None,
    seed: int | None = 0,
) -> dict[int, Tree]:
    """A good tree with at most K leaves for each K, the same whichever others are asked for."""
    grower = Grower(space, min_cluster_size)
    whole = whole_problem(grower)
    if len(whole.points.metric) > _WIDE:  # Else the work grows with the square of the columns.
        whole = whole.projected(_AXES)
    coarse = whole.sample(TRIAL_ROWS, stream(seed, "sample")).coarse()

    def fit(k: int) -> Tree:
        if k == 1:
            return decoded(grower, whole, None)
        optimizer, refiner = Optimizer(coarse, max_depth), Optimizer(whole, max_depth)
        chain = LocalSearch(optimizer, k, stream(seed, "refit", k))
        tree = chain.run(chain.start().tree, LEAF_WORK * _EFFORT * min(k, 30), _PATIENCE).tree
        tree = refiner.grow(repaired(refiner, whole.adopt(tree, coarse)), k)
        return decoded(grower, whole, refiner.refine(tree, rounds=3).tree)

    return {k: fit(k) for k in ks}
