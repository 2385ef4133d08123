"""What goes into a data set's dendrograms."""

from collections.abc import Iterable

import numpy as np

from rulecut.cluster.methods import METHODS
from rulecut.core.phrases import counted
from rulecut.data.storage import load_ids
from rulecut.pipeline.result import Result
from rulecut.present.branches import Node, nest, nest_hierarchy, nest_tree
from rulecut.present.plots.dendrogram import Panel

_MOST_LEAVES = 20
_MOST_NAMED_ROWS = 60


def dendrogram_panels(folder: Result) -> list[Panel]:
    """The top of the first method's rule tree, and of the hierarchy that has no rules."""
    trees = [method for method in folder.tree_methods if METHODS[method].selectable][:1]
    hierarchies = [method for method in folder.methods if METHODS[method].hierarchy][:1]
    return [
        panel(folder, method, min(folder.ks_of(method)[-1], _MOST_LEAVES))
        for panel, methods in ((_tree_panel, trees), (_hierarchy_panel, hierarchies))
        for method in methods
    ]


def _tree_panel(folder: Result, method: str, leaves: int) -> Panel:
    tree = folder.tree(method, max(leaves, folder.ks_of(method)[0]))
    root = nest_tree(tree.cut(min(leaves, tree.n_clusters)))
    if not _names_rows(folder, method, leaves):
        return _panel(folder, method, root)
    return _panel(folder, method, root, folder.labels(method, [leaves])[0].to_pylist())


def _hierarchy_panel(folder: Result, method: str, leaves: int) -> Panel:
    top = folder.records("hierarchy")[: leaves - 1]
    if not _names_rows(folder, method, leaves):
        return _panel(folder, method, nest_hierarchy(top, leaves, folder.table["rows"]))

    # Ward's labels are numbered afresh for each K, so each row is followed from cut to cut.
    labels = np.zeros(folder.table["rows"], int)
    followed = []
    cuts = folder.labels(method, range(2, len(top) + 2)).columns
    for new, (split, cut) in enumerate(zip(top, map(np.array, cuts), strict=True), 1):
        first_of_cluster = np.unique(labels, return_index=True)[1]
        parted = cut != cut[first_of_cluster][labels]
        cluster = labels[parted][0]
        labels[parted] = new
        followed.append((cluster, split["gain"], np.sum(labels == cluster), parted.sum(), "", ""))
    return _panel(folder, method, nest(followed, len(labels)), labels)


def _names_rows(folder: Result, method: str, leaves: int) -> bool:
    """Only for a small table with ids. Rows of weight 0 would not stay within Ward's branches."""
    return (
        folder.table["rows"] <= _MOST_NAMED_ROWS
        and folder.table["id_column"] is not None
        and all(column.role != "weight" for column in folder.columns)
        and set(range(2, leaves + 1)) <= set(folder.ks_of(method))
    )


def _panel(folder: Result, method: str, root: Node, labels: Iterable[int] = ()) -> Panel:
    members: dict[int, list[str]] = {}
    if labels := list(labels):
        ids = load_ids(folder.file("table"))[0].to_pylist()
        for name, label in zip(ids, labels, strict=True):
            members.setdefault(label, []).append(str(name))
    count = sum(not node.children for node in root.in_order())
    caveat = " (approximate)" if folder.label_details(method)["approximate"] else ""
    return Panel(f"{METHODS[method]}{caveat}, {counted(count, 'cluster')}", root, members)
