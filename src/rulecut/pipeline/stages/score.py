"""One scorer for every method's labels."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from rulecut.cluster.space.points import Points
from rulecut.cluster.space.scoring import ceilings
from rulecut.pipeline.kinds import Outputs, Stored, ks_of
from rulecut.tree.storage import tree_for


def score(
    space: Stored, axes: Stored, labels: Mapping[str, Stored], trees: Mapping[str, Stored]
) -> Outputs:
    """One row for each method and K."""
    points = space.data.points()
    scores = pd.DataFrame(
        {"method": method, **row}
        for method, stored in labels.items()
        for row in _rows(points, stored, trees.get(method))
    )
    found, shares = scores["explained_inertia"], np.array(axes.details["shares"])
    scores["ceiling"] = np.maximum(ceilings(shares, scores["k"].tolist()), found)
    scores["gap_to_ceiling"] = scores["ceiling"] - found
    scores["gap_to_best"] = found.groupby(scores["k"]).transform("max") - found
    return {"scores": Stored(scores)}


def _rows(points: Points, labels: Stored, trees: Stored | None) -> Iterator[dict[str, Any]]:
    for k in ks_of(labels):
        codes = labels.data[f"k{k}"].to_numpy()
        tree = tree_for(trees.data, k) if trees else None
        yield {
            "k": k,
            "explained_inertia": points.explained(codes),
            "clusters": tree.n_clusters if tree else int(codes.max()) + 1,
            "mean_rule_length": tree.mean_rule_length if tree else np.nan,
            "proven": bool(tree and tree.proven),
            "approximate": labels.details["approximate"],
        }
