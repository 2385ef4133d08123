"""DIVCLUS-T: one greedy tree, whose first splits are its smaller trees."""

from rulecut.cluster.grow.divclus import divclus
from rulecut.cluster.methods.fit import Fit
from rulecut.cluster.space.space import Space


def fit(space: Space, ks: list[int], *, min_cluster_size: float = 1) -> Fit:
    return Fit({max(ks): divclus(space, max(ks), min_cluster_size=min_cluster_size)})
