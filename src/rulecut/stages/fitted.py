"""A method's trees as files: the trees themselves, and the labels that they give."""

from collections.abc import Mapping, Sequence

from rulecut import store
from rulecut.files import StrPath
from rulecut.table.storage import save_labels
from rulecut.table.table import Table
from rulecut.tree.storage import load_trees, save_trees, tree_for
from rulecut.tree.tree import Tree


def trees_for(path: StrPath, ks: Sequence[int]) -> dict[int, Tree]:
    trees = load_trees(path)
    return {k: tree_for(trees, k) for k in ks}


def save_fit(
    trees: Mapping[int, Tree],
    rows: Table,
    ks: Sequence[int],
    notices: list[str],
    table: StrPath,
    outputs: Mapping[str, StrPath],
) -> None:
    """The tree file also says how the table was laid out, so that it is all that predict needs."""
    read = store.details(table, "table")
    save_trees(outputs["trees"], trees, id=read["id_column"], source=read["source"])
    labels = {k: tree_for(trees, k).labels(rows) for k in ks}
    save_labels(outputs["labels"], table, labels, notices=notices, approximate=False)
