"""Trees read back from their file."""

import math
from collections.abc import Mapping
from typing import Any

from rulecut.core import store
from rulecut.core.errors import RulecutError
from rulecut.core.files import StrPath
from rulecut.data.columns import Column
from rulecut.tree.format import checksum
from rulecut.tree.format import save_trees as save_trees
from rulecut.tree.questions import Question
from rulecut.tree.rollup import Rollup
from rulecut.tree.scope import Scope
from rulecut.tree.splits import Split
from rulecut.tree.tree import Tree


def load_trees(path: StrPath) -> dict[int, Tree]:
    """Read every tree of a file, by the K that it was asked for."""
    details, rows = store.details(path, "trees"), store.read_arrow(path, "trees").to_pylist()
    if details.get("checksum") != checksum(details, rows):
        raise RulecutError(f"{path} is damaged: its trees do not match their checksum.")
    return _trees(details, rows)


def from_json(data: Mapping[str, Any]) -> Tree:
    """The tree that `rulecut.tree.format.as_json` wrote."""
    (tree,) = _trees(data, data["splits"]).values()
    return tree


def _trees(details: Mapping[str, Any], rows: list[dict[str, Any]]) -> dict[int, Tree]:
    columns = {entry["name"]: Column.from_json(entry) for entry in details["columns"]}
    splits: dict[int, list[Split]] = {entry["k"]: [] for entry in details["trees"]}
    for row in rows:
        threshold = math.inf if row["threshold"] is None else row["threshold"]
        question = Question(
            columns[row["column"]], threshold, frozenset(row["codes"]), row["missing"]
        )
        splits[row["k"]].append(
            Split(row["cluster"], question, row["gain"], row["yes_rows"], row["no_rows"])
        )
    return {
        entry["k"]: Tree(
            tuple(splits[entry["k"]]),
            details["n_rows"],
            tuple(details["inputs"]),
            entry["proven"],
            tuple(entry["heuristic"]),
            # Format version 1 has none of these.
            tuple(entry.get("cluster_of", ())),
            tuple(entry.get("names", ())),
            entry.get("merge_loss", 0.0),
            # Nor has version 2 these.
            tuple(entry.get("given", ())),
            Scope.from_json(entry["scope"]) if entry.get("scope") else None,
            Rollup.from_json(entry["rollup"]) if entry.get("rollup") else None,
        )
        for entry in details["trees"]
    }


def load_tree(path: StrPath, *, k: int | None = None) -> Tree:
    """Read a saved tree.

    Parameters
    ----------
    path : str or path
        A file from `Tree.save`, or one of a results folder's ``trees``.
    k : int, optional
        The number of clusters; by default, the file's largest. A search stores a different tree
        for each K, so ask for one here, not with `Tree.cut`.

    Returns
    -------
    Tree

    Examples
    --------
    >>> import tempfile
    >>> from rulecut import DivClus
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     DivClus(3).fit([[1], [2], [8], [20]]).tree_.save(f"{folder}/tree.parquet")
    ...     load_tree(f"{folder}/tree.parquet", k=2).rules()
    ['x0 ≤ 10 [3 rows]', 'x0 > 10 [1 row]']
    """
    trees = load_trees(path)
    if k is None or k in trees:
        return trees[max(trees) if k is None else k]
    if len(trees) == 1:
        return trees[max(trees)].cut(k)
    raise RulecutError(f"{path} has trees for K = {min(trees)} to {max(trees)}, not for K = {k}.")


def tree_for(trees: Mapping[int, Tree], k: int) -> Tree:
    """The tree for K among those of one file. It has fewer clusters if no more exist."""
    tree = trees.get(k, trees[max(trees)])
    return tree.cut(min(k, tree.n_clusters))
