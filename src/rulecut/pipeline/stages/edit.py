"""Apply the user's edits to a method's tree, or to the rules that they gave before."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from rulecut.cluster.editing.history import History, replay
from rulecut.cluster.methods.fit import Fit
from rulecut.core.notices import collect_notices
from rulecut.partitions.compare import compare
from rulecut.pipeline.kinds import Embedded, Frame, Outputs, Stored, Trees, Typed
from rulecut.pipeline.stages.classes import given_labels
from rulecut.pipeline.stages.fit import fit_outputs
from rulecut.tree.shapes import shape
from rulecut.tree.storage import tree_for


def edit(
    space: Embedded,
    table: Typed,
    trees: Trees,
    history: Frame | None = None,
    *,
    edits: Sequence[Mapping[str, Any]],
    k: int,
    basis: Sequence[str],
    min_cluster_size: float,
    explained: bool,
) -> Outputs:
    """``history`` is this stage's ``edits`` of an earlier run, whose rules are kept."""
    found = tree_for(trees.data, k)
    earlier = History.from_json(history.details["history"]) if history else None
    moved = history and history.details.get("basis", list(basis)) != list(basis)
    if earlier and moved and len(earlier.shared_with(edits)) < 2:
        earlier = None  # These are new edits of other segments.
    with collect_notices() as notices:
        made, labels = replay(found, edits, earlier, space.data, table.data.frame, min_cluster_size)
    tree = made.steps[-1].tree
    assert tree
    details: dict[str, Any] = {"history": made.to_json(), "same": shape(tree) == shape(found)}
    details["basis"] = list(basis)
    if explained:
        details["fidelity"] = _fidelity(labels, table)
    outputs = fit_outputs(Fit({tree.n_clusters: tree}), {tree.n_clusters: labels}, table, notices)
    return outputs | {"edits": Stored(pd.DataFrame(made.costs()), details)}


def _fidelity(labels: np.ndarray, table: Typed) -> float:
    """Segments may be renamed or merged by now, so each is matched with its best label."""
    return 1 - compare(labels, given_labels(table)[0])["transfer"] / len(labels)
