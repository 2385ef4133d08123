"""Fit one method for every K."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from rulecut.cluster.methods import METHODS
from rulecut.cluster.methods.fit import Fit
from rulecut.core.notices import collect_notices
from rulecut.pipeline.kinds import Outputs, Stored, ks_of


def fit(
    space: Stored,
    ids: Stored,
    start: Stored | None = None,
    *,
    method: str,
    ks: list[int],
    options: dict[str, Any],
) -> Outputs:
    """``start`` holds the labels of the method that this one comes after, if there is one."""
    if start is not None:
        labels = {k: start.data[f"k{k}"].to_numpy() for k in ks_of(start)}
        options = options | {"start": Fit(labels=labels, approximate=start.details["approximate"])}
    with collect_notices() as notices:
        found = METHODS[method].fit(space.data, ks, **options)
    return fit_outputs(found, found.labels_of(space.data.table, ks), ids, notices)


def fit_outputs(
    found: Fit, labels: Mapping[int, np.ndarray], ids: Stored, notices: list[str]
) -> Outputs:
    data = ids.data
    for k, column in labels.items():
        data = data.append_column(f"k{k}", pa.array(column, pa.int32()))
    details = {"id": data.column_names[0], "notices": notices, "approximate": found.approximate}
    outputs = {"labels": Stored(data, details)}
    if found.trees:  # The file also says how the table was laid out: it is all that predict needs.
        read = {"id": ids.details["id_column"], "source": ids.details["source"]}
        outputs["trees"] = Stored(found.trees, read)
    if found.hierarchy is not None:
        outputs["hierarchy"] = Stored(found.hierarchy)
    return outputs
