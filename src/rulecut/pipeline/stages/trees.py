"""A method's tree for each K, from what its stage stored."""

from collections.abc import Iterable

from rulecut.cluster.methods import METHODS
from rulecut.pipeline.kinds import Stored
from rulecut.tree.storage import tree_for
from rulecut.tree.tree import Tree


def trees_by_k(method: str, trees: Stored, ks: Iterable[int]) -> dict[int, Tree]:
    """Edited segments and rules for given labels have their own one K, whatever ``ks`` is."""
    return {k: tree_for(trees.data, k) for k in (ks if METHODS[method].selectable else trees.data)}
