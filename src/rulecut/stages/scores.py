"""One scorer for every method's labels."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from rulecut import store
from rulecut.files import StrPath
from rulecut.space.points import Points
from rulecut.space.scoring import ceilings
from rulecut.table.storage import load_labels
from rulecut.tree.storage import load_trees, tree_for


def score_table(
    points: Points, shares: list[float], labels: Mapping[str, StrPath], trees: Mapping[str, StrPath]
) -> pd.DataFrame:
    """One row for each method and K, from the methods' files and the axes' shares of inertia."""
    scores = pd.DataFrame(
        {"method": method, **row}
        for method, path in labels.items()
        for row in _rows(points, path, trees.get(method))
    )
    found = scores["explained_inertia"]
    scores["ceiling"] = np.maximum(ceilings(np.array(shares), scores["k"].tolist()), found)
    scores["gap_to_ceiling"] = scores["ceiling"] - found
    scores["gap_to_best"] = found.groupby(scores["k"]).transform("max") - found
    return scores


def _rows(points: Points, labels: StrPath, trees: StrPath | None) -> Iterator[dict[str, Any]]:
    details = store.details(labels, "labels")
    by_k = load_trees(trees) if trees else None
    for name, column in load_labels(labels).items():
        k, codes = int(str(name)[1:]), column.to_numpy()
        tree = tree_for(by_k, k) if by_k else None
        yield {
            "k": k,
            "explained_inertia": points.explained(codes),
            "clusters": int(codes.max()) + 1,
            "mean_rule_length": tree.mean_rule_length if tree else np.nan,
            "proven": bool(tree and tree.proven),
            "approximate": details["approximate"],
        }
