"""Describe each cluster, and say of each partition whether its clusters are natural groups."""

from collections.abc import Mapping

import pandas as pd

from rulecut.assess.profiles import describe
from rulecut.assess.verdict import judge_all
from rulecut.core.dtypes import TEXT
from rulecut.core.notices import collect_notices
from rulecut.pipeline.kinds import (
    NOTHING,
    Embedded,
    Frame,
    Labels,
    Outputs,
    Stored,
    Trees,
    Typed,
    ks_of,
    label_frames,
    trees_by_k,
)
from rulecut.pipeline.stages.encode import preparation_of


def profiles(
    table: Typed,
    preparation: Frame,
    space: Embedded,
    evidence: Frame,
    labels: Mapping[str, Labels],
    trees: Mapping[str, Trees] = NOTHING,
) -> Outputs:
    frames = label_frames(labels, table.data)
    by_k = {method: trees_by_k(method, trees[method], ks_of(labels[method])) for method in trees}
    partitions = {
        (method, k): frames[method][f"k{k}"].to_numpy()
        for method in labels
        for k in ks_of(labels[method])
    }
    with collect_notices() as notices:
        shown = preparation_of(preparation).shown(table.data.frame)
        found, overview = describe(shown, frames, trees=by_k, space=space.data)
        verdicts = judge_all(space.data, evidence.data, partitions)
    judged = pd.DataFrame(
        [(*key, each.kind, each.has_structure, each.summary) for key, each in verdicts.items()],
        columns=["method", "k", "verdict", "has_structure", "summary"],
    ).astype({"verdict": TEXT, "has_structure": "boolean"})
    frames = found._asdict() | overview._asdict() | {"verdicts": judged}
    return {kind: Stored(frame, {"notices": notices}) for kind, frame in frames.items()}
