"""Take one of the candidates that were aimed at a target."""

from rulecut.cluster.editing.columns import with_columns
from rulecut.cluster.methods.fit import Fit
from rulecut.pipeline.kinds import Embedded, Frame, Outputs, Typed
from rulecut.pipeline.offer import tree_of
from rulecut.pipeline.stages.fit import fit_outputs


def aim(space: Embedded, table: Typed, candidates: Frame, *, candidate: int) -> Outputs:
    tree = tree_of(candidates, candidate)
    labels = tree.labels(with_columns(space.data, table.data.frame, tree.columns).table)
    return fit_outputs(Fit({tree.n_clusters: tree}), {tree.n_clusters: labels}, table, [])
