"""k-means: the best of several k-means++ starts."""

from typing import Any

from rulecut.cluster.baselines.methods import best_kmeans
from rulecut.cluster.methods.fit import Fit
from rulecut.cluster.space.space import Space


def fit(space: Space, ks: list[int], **options: Any) -> Fit:
    return Fit(labels=best_kmeans(space, ks, **options))
