"""The tree search as an estimator."""

from rulecut.api.estimators.base import RuleClusterer
from rulecut.cluster.grow.search.run import search
from rulecut.cluster.space.space import Space
from rulecut.core.compute.seeds import Seed
from rulecut.tree.tree import Tree


class RuleSearch(RuleClusterer):
    """The best rule tree that a search can find.

    Without ``max_depth`` it never explains less than `DivClus`, which has no such limit.

    Parameters
    ----------
    n_clusters : int, default 8
        The number of leaves. If fewer exist, a notice says so.
    random_state : int, RandomState or None, default 0
        A whole number gives the same tree on any processor and with any number of threads. Another
        version of rulecut or NumPy may give another.
    effort : float, default 1.0
        Multiplies the work spent on trials and on proofs. It counts steps, not seconds.
    max_depth : int, optional
        The most questions on the way to a cluster.
    min_cluster_size, scale
        As for `DivClus`.

    Attributes
    ----------
    trees_ : dict
        The tree for each K up to ``n_clusters``. They are not nested.
    proven_ : bool
        Whether ``tree_`` is known to be the optimum.
    tree_, labels_, n_clusters_, explained_inertia_, feature_importances_, notices_
        As for `DivClus`.

    Examples
    --------
    >>> RuleSearch(3).fit([[0], [1], [4], [5], [8], [9]]).proven_
    True
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        random_state: Seed = 0,
        effort: float = 1.0,
        max_depth: int | None = None,
        min_cluster_size: float = 1,
        scale: bool = True,
    ) -> None:
        self.n_clusters = n_clusters
        self.random_state = random_state
        self.effort = effort
        self.max_depth = max_depth
        self.min_cluster_size = min_cluster_size
        self.scale = scale

    def _grow(self, space: Space, k: int) -> Tree:
        self.trees_ = search(
            space,
            k,
            min_cluster_size=self.min_cluster_size,
            max_depth=self.max_depth,
            effort=self.effort,
            seed=self.random_state,
        )
        self.proven_ = self.trees_[k].proven
        return self.trees_[k]
