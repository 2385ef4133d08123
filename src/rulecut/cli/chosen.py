"""The tree that `rules` and `predict` are asked about."""

import argparse
from pathlib import Path
from typing import Any, NamedTuple

from rulecut.cluster.methods import METHODS, lead, selectable, with_rules
from rulecut.core import store
from rulecut.core.errors import RulecutError
from rulecut.core.notices import notify
from rulecut.core.phrases import choices, counted, listing
from rulecut.pipeline.layout import Layout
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
        return _tree_in(args.results, None, args.k)
    layout = Layout(args.results)
    if layout.top("unfinished").exists():
        notify(
            f"The last run in {args.results} has not finished, so these rules may be those of an "
            "earlier table or setting. `rulecut run` with --out alone finishes it."
        )
    name, files = _tree_files(layout, args.dataset)
    method, k = args.method or lead(files), args.k
    if method not in files:
        raise RulecutError(f"The last run in {args.results} did not include the method {method}.")
    if not METHODS[method].selectable:
        (own,) = load_trees(files[method])
        if k in (None, own):
            return _tree_in(files[method], method, own)
        if args.method or not (fitted := [each for each in files if METHODS[each].selectable]):
            raise RulecutError(f"-k {k}: these are {counted(own, 'segment')}, and no other number.")
        method = lead(fitted)
        notify(f"Your edits make {own} segments. These {k} are the method's own, without them.")
    if k is None:
        choice = layout.dataset(name, "choice")
        if not (k := store.details(choice, "choice")["k"] if choice.exists() else None):
            raise RulecutError("No K is suggested for this table. Choose one with -k.")
    return _tree_in(files[method], method, k)


def _tree_in(path: Path, method: str | None, k: int | None) -> Chosen:
    trees = load_trees(path)
    k = max(trees) if k is None else k
    if not 1 <= k <= max(trees):
        raise RulecutError(
            f"-k {k}: the trees here have 1 to {max(trees)} clusters. "
            "For more, run again with a wider --clusters."
        )
    tree = tree_for(trees, k)
    if tree.n_clusters < k:
        notify(
            f"The tree has {counted(tree.n_clusters, 'cluster')}, not {k}: the rows and the "
            "min_cluster_size of the run allow no more."
        )
    details = store.details(path, "trees")
    if (source := details.get("source", {})).get("sampled") and not source.get("exact"):
        notify("The sizes of these segments are those of a sample, and not of the whole table.")
    return Chosen(tree, method, details)


def _tree_files(layout: Layout, dataset: str | None) -> tuple[str, dict[str, Path]]:
    """The data set's name, and its file of trees for each method."""
    results = layout.root
    found = {key: path for key, path in layout.existing("trees").items() if key[1] in METHODS}
    if not found:
        raise RulecutError(
            f"{results} holds no rule trees. Give the folder of a `rulecut segment`, or of a "
            f"`rulecut run` whose methods include {' or '.join(with_rules(selectable()))}."
        )
    # Trees of tables and methods that have left the config stay on disk, and may be out of date.
    if (scores := layout.top("scores")).exists():
        scored = set(store.read(scores, "scores", ["dataset", "method"]).itertuples(False, None))
        since = scores.stat().st_mtime  # Newer trees are of a run that did not reach its end.
        found = {
            key: path
            for key, path in found.items()
            if key in scored or (METHODS[key[1]].selectable and path.lstat().st_mtime > since)
        }
    names = sorted({name for name, _ in found})
    if not names:
        raise RulecutError(f"The last run in {results} had no method that gives rules.")
    if dataset is None and len(names) > 1:
        raise RulecutError(f"{results} holds {listing(names)}. Choose one with --dataset.")
    if (dataset := dataset or names[0]) not in names:
        raise RulecutError(f"{results} has no table {dataset!r}. {choices(dataset, names)}")
    return dataset, {method: path for (name, method), path in found.items() if name == dataset}
