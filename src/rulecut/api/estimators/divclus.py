"""DIVCLUS-T as an estimator."""

from typing import Any

from rulecut.api.estimators.base import RuleClusterer
from rulecut.cluster.grow.divclus import divclus
from rulecut.cluster.space.space import Space
from rulecut.tree.tree import Tree


class DivClus(RuleClusterer):
    """DIVCLUS-T: divisive clustering in which every split is one yes-or-no question.

    Parameters
    ----------
    n_clusters : int, default 8
        The number of leaves. If fewer exist, a notice says so.
    min_cluster_size : int or float, default 1
        The fewest rows in a cluster: a count, or a share below 1.
    scale : bool, default True
        Whether numeric columns are standardised, or only centred.

    Attributes
    ----------
    tree_ : Tree
    labels_ : ndarray of shape (n_rows,)
    n_clusters_ : int
    explained_inertia_ : float
        The percentage of the differences between the rows that lies between the clusters.
    feature_importances_ : ndarray of shape (n_columns,)
        Each column's share of the explained inertia.
    notices_ : list of str
        What the fit decided, left out or approximated.

    References
    ----------
    M. Chavent and Y. Lechevallier, "Empirical comparison of a monothetic divisive clustering
    method with the Ward and the k-means clustering methods".

    Examples
    --------
    >>> DivClus(2).fit([[1], [2], [8], [9]]).tree_.rules()
    ['x0 ≤ 5 [2 rows]', 'x0 > 5 [2 rows]']
    """

    def __init__(
        self, n_clusters: int = 8, *, min_cluster_size: float = 1, scale: bool = True
    ) -> None:
        self.n_clusters = n_clusters
        self.min_cluster_size = min_cluster_size
        self.scale = scale

    def _grow(self, space: Space, k: int) -> Tree:
        return divclus(space, k, min_cluster_size=self.min_cluster_size)

    def _grow_in_passes(self, X: Any, k: int, sample_weight: Any) -> tuple[Tree, Any]:
        from rulecut.sources.boat.growing import streamed_divclus
        from rulecut.sources.labels import predicted
        from rulecut.sources.opening import open_source

        source, least = open_source(X), self.min_cluster_size
        tree = streamed_divclus(
            source, k, sample_weight=sample_weight, scale=self.scale, min_cluster_size=least
        )
        return tree, predicted(tree, X, source)
