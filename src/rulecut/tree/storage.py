"""The tree file: one Parquet row per split, for one tree or for one tree per K."""

import json
import zlib
from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from rulecut import store
from rulecut.errors import RulecutError
from rulecut.files import StrPath
from rulecut.table.columns import Column
from rulecut.tree.questions import Question
from rulecut.tree.tree import Split, Tree

_SCHEMA = pa.schema(
    {
        "k": pa.int32(),
        "cluster": pa.int32(),
        "column": pa.string(),
        "threshold": pa.float64(),
        "codes": pa.list_(pa.int32()),
        "missing": pa.bool_(),
        "gain": pa.float64(),
        "yes_rows": pa.int64(),
        "no_rows": pa.int64(),
    }
)


def save_trees(path: StrPath, trees: Mapping[int, Tree], **details: Any) -> None:
    """Write trees of one table, by the K that each was asked for."""
    rows = [
        {
            "k": k,
            "cluster": split.cluster,
            "column": split.question.column.name,
            "threshold": split.question.threshold,
            "codes": sorted(split.question.codes),
            "missing": split.question.missing,
            "gain": split.gain,
            "yes_rows": split.yes_rows,
            "no_rows": split.no_rows,
        }
        for k, tree in trees.items()
        for split in tree.splits
    ]
    columns = {column.name: column for tree in trees.values() for column in tree.columns}
    first = next(iter(trees.values()))
    data = pa.Table.from_pylist(rows, _SCHEMA)
    own = {
        "columns": [column.to_json() for column in columns.values()],
        "inputs": first.inputs,
        "n_rows": first.n_rows,
        "trees": [
            {"k": int(k), "proven": bool(tree.proven), "heuristic": tree.heuristic}
            for k, tree in trees.items()
        ],
    }
    store.write(path, "trees", data, checksum=_checksum(own, data.to_pylist()), **own, **details)


def load_trees(path: StrPath) -> dict[int, Tree]:
    """Read every tree of a file, by the K that it was asked for."""
    details, rows = store.details(path, "trees"), store.read_arrow(path, "trees").to_pylist()
    if details.get("checksum") != _checksum(details, rows):
        raise RulecutError(f"{path} is damaged: its trees do not match their checksum.")
    columns = {entry["name"]: Column.from_json(entry) for entry in details["columns"]}
    splits: dict[int, list[Split]] = {entry["k"]: [] for entry in details["trees"]}
    for row in rows:
        question = Question(
            columns[row["column"]], row["threshold"], frozenset(row["codes"]), row["missing"]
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
        )
        for entry in details["trees"]
    }


def load_tree(path: StrPath, *, k: int | None = None) -> Tree:
    """Read a saved tree: the file's tree for ``k`` clusters, or else its largest.

    A search stores a different tree for each K, so ask for one with ``k``, not with `Tree.cut`.
    """
    trees = load_trees(path)
    if k is None or k in trees:
        return trees[max(trees) if k is None else k]
    if len(trees) == 1:
        return trees[max(trees)].cut(k)
    raise RulecutError(f"{path} has trees for K = {min(trees)} to {max(trees)}, not for K = {k}.")


def _checksum(details: Mapping[str, Any], rows: list[dict[str, Any]]) -> int:
    """Parquet checks its pages but not its footer, which holds the names and the levels."""
    own = [details.get(key) for key in ("columns", "inputs", "n_rows", "trees")]
    return zlib.crc32(json.dumps([own, rows], sort_keys=True, default=repr).encode())


def tree_for(trees: Mapping[int, Tree], k: int) -> Tree:
    """The tree for K among those of one file. It has fewer clusters if no more exist."""
    tree = trees.get(k, trees[max(trees)])
    return tree.cut(min(k, tree.n_clusters))
