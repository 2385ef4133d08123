"""One scorer for every method's labels."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from rulecut.cluster.space.points import Points
from rulecut.cluster.space.scoring import ceilings
from rulecut.pipeline.kinds import (
    NOTHING,
    Embedded,
    Frame,
    Labels,
    Outputs,
    Stored,
    Trees,
    Typed,
    labels_by_k,
)
from rulecut.pipeline.rows import Rows
from rulecut.tree.storage import tree_for


def score(
    space: Embedded,
    ids: Typed,
    axes: Frame,
    labels: Mapping[str, Labels],
    trees: Mapping[str, Trees] = NOTHING,
) -> Outputs:
    """One row for each method and K."""
    points = space.data.points()
    scores = pd.DataFrame(
        {"method": method, **row}
        for method, stored in labels.items()
        for row in _rows(points, ids.data, stored, trees.get(method))
    )
    found, shares = scores["explained_inertia"], np.array(axes.details["shares"])
    scores["ceiling"] = np.maximum(ceilings(shares, scores["k"].tolist()), found)
    scores["gap_to_ceiling"] = scores["ceiling"] - found
    scores["gap_to_best"] = found.groupby(scores["k"]).transform("max") - found
    return {"scores": Stored(scores)}


def _rows(
    points: Points, rows: Rows, labels: Labels, trees: Trees | None
) -> Iterator[dict[str, Any]]:
    by_k = labels_by_k(labels, rows)
    for (k, codes), sums in zip(by_k.items(), points.means_of([*by_k.values()], by_k), strict=True):
        tree = tree_for(trees.data, k) if trees else None
        yield {
            "k": k,
            "explained_inertia": points.explained_by(*sums),
            "clusters": tree.n_clusters if tree else int(codes.max()) + 1,
            "mean_rule_length": tree.mean_rule_length if tree else np.nan,
            "proven": bool(tree and tree.proven),
            "approximate": labels.details["approximate"],
        }
