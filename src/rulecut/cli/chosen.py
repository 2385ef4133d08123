"""The tree that `rules` and `predict` are asked about."""

import argparse
from collections.abc import Mapping
from typing import Any, NamedTuple

from rulecut.cluster.methods import METHODS, lead
from rulecut.core import store
from rulecut.core.errors import RulecutError
from rulecut.core.notices import notify
from rulecut.core.phrases import counted
from rulecut.pipeline import loading, notices
from rulecut.pipeline.result import Result
from rulecut.tree.storage import load_trees, tree_for
from rulecut.tree.tree import Tree


class Chosen(NamedTuple):
    tree: Tree
    method: str | None
    details: dict[str, Any]

    @property
    def title(self) -> str:
        return f"{METHODS.get(self.method or '', 'Saved tree')}, K = {self.tree.n_clusters}"


def chosen_tree(args: argparse.Namespace) -> Chosen:
    if args.results.is_file():
        return _among(load_trees(args.results), store.details(args.results, "trees"), None, args.k)
    return loading.looking(args.results, args.dataset, lambda result: _in_result(result, args))


def _in_result(result: Result, args: argparse.Namespace) -> Chosen:
    method, k = args.method or result.lead, args.k
    if method not in result.methods:
        raise RulecutError(f"The last run in {args.results} did not include the method {method}.")
    if not METHODS[method].selectable:
        (own,) = result.ks_of(method)
        if k not in (None, own):
            if args.method or not (fitted := [m for m in result.methods if METHODS[m].selectable]):
                raise RulecutError(
                    f"-k {k}: these are {counted(own, 'segment')}, and no other number."
                )
            method = lead(fitted)
            notify(notices.edits_not_shown(own, k))
    elif k is None and not (k := result.has("choice") and result.choice["k"]):
        raise RulecutError("No K is suggested for this table. Choose one with -k.")
    stored = result["trees", method]
    return _among(stored.data, stored.details, method, k)


def _among(
    trees: Mapping[int, Tree], details: dict[str, Any], method: str | None, k: int | None
) -> Chosen:
    k = max(trees) if k is None else k
    if not 1 <= k <= max(trees):
        raise RulecutError(
            f"-k {k}: the trees here have 1 to {max(trees)} clusters. "
            "For more, run again with a wider --clusters."
        )
    if (tree := tree_for(trees, k)).n_clusters < k:
        notify(notices.fewer_clusters(tree.n_clusters, k))
    if (source := details.get("source", {})).get("sampled") and not source.get("exact"):
        notify(notices.sizes_of_sample())
    return Chosen(tree.loosened(), method, details)
