"""Fit one method for every K."""

from collections.abc import Mapping
from dataclasses import replace
from importlib import import_module
from typing import Any

import numpy as np
import pyarrow as pa

from rulecut.cluster.methods import METHODS
from rulecut.cluster.methods.fit import Fit
from rulecut.core.compute.threads import MANY_ROWS, spread
from rulecut.core.notices import collect_notices
from rulecut.data.storage import row_ids
from rulecut.pipeline.kinds import Embedded, Frame, Labels, Outputs, Stored, Typed, labels_by_k
from rulecut.pipeline.offer import tree_of
from rulecut.tree.rollup import Rollup
from rulecut.tree.scope import Scope


def fit(
    space: Embedded,
    ids: Typed,
    start: Labels | None = None,
    candidates: Frame | None = None,
    preparation: Frame | None = None,
    *,
    method: str,
    ks: list[int],
    options: dict[str, Any],
) -> Outputs:
    """``start`` holds the labels of the method that this one comes after, if there is one.

    Where ``candidates`` are offered, the chosen one stands, and other trees are made readable.
    """
    if start is not None:
        labels = labels_by_k(start, ids.data)
        options = options | {"start": Fit(labels=labels, approximate=start.details["approximate"])}
    with collect_notices() as notices:
        if candidates is None or preparation is None:
            found = METHODS[method].fit(space.data, ks, **options)
        else:
            # By name, like a method's module, so that only this job's cache key holds the search.
            plain = import_module("rulecut.assess.plain_trees")
            trees = plain.plain_trees(space.data, ks, method=method, **options)
            if (rank := preparation.details["candidate"]) is not None:
                chosen = tree_of(candidates, rank)
                trees[candidates.details["k"] or chosen.n_clusters] = chosen
            found = Fit(dict(sorted(trees.items())))
    return fit_outputs(found, found.labels_of(space.data.table, ks), ids, notices)


def fit_outputs(
    found: Fit, labels: Mapping[int, np.ndarray], table: Typed, notices: list[str]
) -> Outputs:
    rows, source = table.data, table.details["source"]
    data = row_ids(rows.whole).rename_columns([table.details["id"]])
    labels = {k: np.asarray(column, np.int32) for k, column in labels.items()}
    columns = spread(rows.scattered, labels.values(), parallel=len(data) >= MANY_ROWS)
    for k, column in zip(labels, columns, strict=True):
        data = data.append_column(f"k{k}", pa.array(column))
    details = {"id": data.column_names[0], "notices": notices, "approximate": found.approximate}
    outputs: Outputs = {"labels": Stored(data, details, labels)}
    if found.trees:  # The file also says how the table was laid out: it is all that predict needs.
        scope = Scope.from_json(source["scope"]) if "scope" in source else None
        rollup = Rollup.from_json(source["rollup"]) if "rollup" in source else None
        trees = {k: replace(tree, scope=scope, rollup=rollup) for k, tree in found.trees.items()}
        outputs["trees"] = Stored(trees, {"id": table.details["id_column"], "source": source})
    if found.hierarchy is not None:
        outputs["hierarchy"] = Stored(found.hierarchy)
    return outputs
