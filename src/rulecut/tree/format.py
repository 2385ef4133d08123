"""The tree file as it is written: one Parquet row per split, for one tree or one tree per K."""

import json
import math
import zlib
from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from rulecut.core import store
from rulecut.core.files import StrPath
from rulecut.tree.splits import Splits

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


def save_trees(path: StrPath, trees: Mapping[int, Splits], **details: Any) -> None:
    """Write trees of one table, by the K that each was asked for."""
    own, rows = _contents(trees)
    data = pa.Table.from_pylist(rows, _SCHEMA)
    store.write(path, "trees", data, checksum=checksum(own, data.to_pylist()), **own, **details)


def as_json(tree: Splits) -> dict[str, Any]:
    """All that the tree's file holds, as plain values. An infinite threshold is None."""
    own, rows = _contents({tree.n_clusters: tree})
    splits = pa.Table.from_pylist(rows, _SCHEMA).to_pylist()
    for split in splits:
        split["threshold"] = None if split["threshold"] == math.inf else split["threshold"]
    return json.loads(json.dumps(own | {"splits": splits}))


def _contents(trees: Mapping[int, Splits]) -> tuple[dict[str, Any], list[dict[str, Any]]]:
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
    own = {
        "columns": [column.to_json() for column in columns.values()],
        "inputs": first.inputs,
        "n_rows": first.n_rows,
        "trees": [
            {
                "k": int(k),
                "proven": bool(tree.proven),
                "heuristic": tree.heuristic,
                "cluster_of": tree.cluster_of,
                "names": tree.names,
                "merge_loss": tree.merge_loss,
                "given": tree.given,
                "scope": tree.scope and tree.scope.to_json(),
                "rollup": tree.rollup and tree.rollup.to_json(),
            }
            for k, tree in trees.items()
        ],
    }
    return own, rows


def checksum(details: Mapping[str, Any], rows: list[dict[str, Any]]) -> int:
    """Parquet checks its pages but not its footer, which holds the names and the levels."""
    own = [details.get(key) for key in ("columns", "inputs", "n_rows", "trees")]
    return zlib.crc32(json.dumps([own, rows], sort_keys=True, default=repr).encode())
