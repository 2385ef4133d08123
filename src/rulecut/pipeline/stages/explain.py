"""Find rules that give the labels in the table's column of known classes."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from rulecut.cluster.editing.columns import asking_all, asking_only
from rulecut.cluster.editing.measuring import measured
from rulecut.cluster.explaining import Explanation, explain_labels, plain_enough
from rulecut.cluster.grow.grouping_kernels import EXACT_LEVELS
from rulecut.cluster.methods.fit import Fit
from rulecut.cluster.space.space import Space
from rulecut.core.notices import collect_notices, notify
from rulecut.data.table import Table
from rulecut.pipeline import notices
from rulecut.pipeline.kinds import Embedded, Outputs, Stored, Typed
from rulecut.pipeline.stages.classes import given_labels
from rulecut.pipeline.stages.fit import fit_outputs
from rulecut.tree.text import clauses_text
from rulecut.tree.tree import Tree


def explain(space: Embedded, table: Typed, *, max_rules: int | None, seed: int) -> Outputs:
    (codes, given), rows = given_labels(table), asking_all(space.data, table.data.frame)
    options: dict[str, Any] = {"max_rules": max_rules, "seed": seed}
    with collect_notices() as said:
        found = _plainest(rows, space.data, partial(explain_labels, labels=codes, **options))
        tree = measured(replace(found.tree, names=tuple(map(str, given)), given=given), rows)
        if lacking := [name for label, name in enumerate(given) if label not in tree.cluster_of]:
            notify(notices.labels_without_rules(lacking))
    k, weights = len(given), rows.table.weights
    overall = {"fidelity": found.fidelity, "held_out": found.held_out}
    overall["baseline"] = float(np.bincount(codes, weights).max() / weights.sum())
    return fit_outputs(Fit({k: tree}), {k: tree.labels(rows.table)}, table, said) | {
        "fidelity": Stored(found.segments, overall),
        "fidelity_curve": Stored(found.curve),
        "clauses": Stored(_clauses(tree, rows.table, codes), overall),
    }


def _plainest(rows: Space, formed: Space, explained: Callable[[Table], Explanation]) -> Explanation:
    """Dates, long lists of levels and columns that were set aside must earn their place."""
    found, asked = explained(rows.table), {c.name for c in formed.table.columns if c.in_rules}
    plain = [
        column
        for column in rows.table.columns
        if column.name in asked
        and column.kind != "date"
        and (column.kind != "nominal" or len(column.levels) <= EXACT_LEVELS)
    ]
    if not plain or {c.name for c in found.tree.columns} <= {c.name for c in plain}:
        return found
    other = explained(asking_only(rows, plain).table)
    return other if plain_enough(other, found) else found


def _clauses(tree: Tree, table: Table, codes: np.ndarray) -> pd.DataFrame:
    """For each clause of each rule: the rows that meet it, and the share that had its label."""
    found = []
    for cluster, clauses in enumerate(tree.clauses()):
        for clause in clauses:
            met = table.weights > 0
            for condition in clause:
                met &= condition.holds(table.values(condition.column))
            weights = table.weights[met]
            right = weights[codes[met] == cluster].sum() / weights.sum() if met.any() else np.nan
            found.append((cluster, clauses_text([clause]), int(met.sum()), right))
    return pd.DataFrame(found, columns=["cluster", "rule", "rows", "precision"])
