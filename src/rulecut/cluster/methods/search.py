"""The tree search: a tree of its own for each K."""

from typing import Any

from rulecut.cluster.grow.search.run import search
from rulecut.cluster.methods.fit import Fit
from rulecut.cluster.space.space import Space


def fit(space: Space, ks: list[int], **options: Any) -> Fit:
    return Fit(search(space, max(ks), **options))
