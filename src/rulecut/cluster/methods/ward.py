"""Ward's clusters, and the top of its hierarchy as splits numbered like a rule tree's."""

import numpy as np
import pandas as pd

from rulecut.cluster.baselines.methods import Baselines
from rulecut.cluster.methods.fit import Fit
from rulecut.cluster.space.space import Space


def fit(space: Space, ks: list[int], *, max_rows: int) -> Fit:
    baselines = Baselines(space, max_rows)
    labels = baselines.ward(list(range(1, max(ks) + 1)))
    return Fit(
        labels={k: labels[k] for k in ks},
        approximate=baselines.hierarchy.approximate,
        hierarchy=top_splits(baselines, labels),
    )


def top_splits(baselines: Baselines, labels: dict[int, np.ndarray]) -> pd.DataFrame:
    """From Ward's labels for K = 1, 2, …: row i splits ``cluster`` and creates cluster i + 1."""
    gains = 100 * baselines.hierarchy.heights[::-1] / baselines.points.inertia
    current = np.zeros(np.count_nonzero(baselines.counted), np.int32)
    rows = []
    for k in range(2, min(max(labels), len(gains) + 1) + 1):
        finer = labels[k][baselines.counted]
        parents = np.empty(k, np.int32)
        parents[finer] = current
        cluster = int(np.bincount(parents).argmax())
        stays, leaves = (finer == label for label in np.flatnonzero(parents == cluster))
        current[leaves] = k - 1
        rows.append((cluster, gains[k - 2], int(stays.sum()), int(leaves.sum())))
    types = {"cluster": "int64", "gain": "float64", "yes_rows": "int64", "no_rows": "int64"}
    return pd.DataFrame(rows, columns=list(types)).astype(types)
