"""Find rules that give the labels in the table's column of known classes."""

from dataclasses import replace

from rulecut.cluster.editing.columns import asking_all
from rulecut.cluster.editing.measuring import measured
from rulecut.cluster.explaining import explain_labels
from rulecut.cluster.methods.fit import Fit
from rulecut.core.notices import collect_notices
from rulecut.core.options import option
from rulecut.core.phrases import listing
from rulecut.pipeline.kinds import Outputs, Stored
from rulecut.pipeline.stages.classes import given_labels
from rulecut.pipeline.stages.fit import fit_outputs
from rulecut.pipeline.stages.table import ids_of


def explain(space: Stored, table: Stored, *, max_rules: int | None, seed: int) -> Outputs:
    (codes, names), rows = given_labels(table), asking_all(space.data, table.data)
    with collect_notices() as notices:
        found = explain_labels(rows.table, codes, max_rules=max_rules, seed=seed)
    tree, k = measured(replace(found.tree, names=names), rows), len(names)
    if lacking := [name for label, name in enumerate(names) if label not in tree.cluster_of]:
        notices.append(
            f"No rule gives the labels {listing(lacking)}: their rows are too few, or too like the "
            f"others. A higher {option('max_rules')} may reach them."
        )
    outputs = fit_outputs(Fit({k: tree}), {k: tree.labels(rows.table)}, ids_of(table), notices)
    overall = {"fidelity": found.fidelity, "held_out": found.held_out}
    return outputs | {
        "fidelity": Stored(found.segments, overall),
        "fidelity_curve": Stored(found.curve),
    }
