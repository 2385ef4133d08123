"""Replay the user's edits on a method's tree."""

from typing import Any

import numpy as np

from rulecut.cluster.editing.replay import renumbered, replay
from rulecut.cluster.methods.fit import Fit
from rulecut.core.errors import RulecutError
from rulecut.core.notices import collect_notices
from rulecut.partitions.compare import compare
from rulecut.pipeline.kinds import Outputs, Stored
from rulecut.pipeline.stages.classes import given_labels
from rulecut.pipeline.stages.fit import fit_outputs
from rulecut.pipeline.stages.table import ids_of
from rulecut.tree.storage import tree_for


def edit(
    space: Stored,
    table: Stored,
    trees: Stored,
    *,
    edits: list[dict[str, Any]],
    edited_rules: list[str] | None,
    k: int | None,
    min_cluster_size: float,
    explained: bool,
) -> Outputs:
    """The edits start from the tree with ``k`` clusters among ``trees``.

    ``edited_rules`` are that tree's rules when the edits were made, if they were recorded.
    """
    if k is None:
        raise RulecutError(
            "edits needs k in the config: the number of segments that they start from."
        )
    with collect_notices() as notices:
        start = renumbered(tree_for(trees.data, k), edits, edited_rules or [])
        tree, labels, costs = replay(start, edits, space.data, table.data, min_cluster_size)
    count = tree.n_clusters
    outputs = fit_outputs(Fit({count: tree}), {count: labels}, ids_of(table), notices)
    return outputs | {"edits": Stored(costs, _fidelity(labels, table) if explained else {})}


def _fidelity(labels: np.ndarray, table: Stored) -> dict[str, float]:
    """Segments may be renamed or merged by now, so each is matched with its best label."""
    return {"fidelity": 1 - compare(labels, given_labels(table)[0])["transfer"] / len(labels)}
