"""What each cluster is like: its size, what sets it apart, and its typical rows."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rulecut.assess.frames import partitions_by_method, stacked_frame
from rulecut.assess.traits import Traits
from rulecut.errors import RulecutError
from rulecut.space.points import Points
from rulecut.space.space import Space, as_space
from rulecut.table.table import FORMING, as_table

MAX_TRAITS = 30
TYPICAL_ROWS = 3
_PARTITION = {"method": "str", "k": "int64"}
_CLUSTER = {**_PARTITION, "cluster": "int64"}
_DTYPES = {
    "clusters": {**_CLUSTER, "rows": "int64", "share": "float64"},
    "traits": {**_CLUSTER, "trait": "int64", "value": "float64", "test_value": "float64"},
    "typical": {**_CLUSTER, "rank": "int64", "position": "int64"},
    "importance": {**_PARTITION, "column": "str", "role": "str", "separation": "float64"},
}


class Profiles(NamedTuple):
    clusters: pd.DataFrame
    """Each cluster's rows of positive weight, and its share of the weight."""
    traits: pd.DataFrame
    """The means and shares that set each cluster apart, the largest test value first."""
    typical: pd.DataFrame
    """The positions of the rows nearest to each cluster's mean, ranked from 1."""
    importance: pd.DataFrame
    """For each column, the share of its own inertia that lies between the clusters."""


def profiles(
    X: Any,
    labels: Mapping[str, pd.DataFrame],
    *,
    sample_weight: Any = None,
    scale: bool = True,
    space: Space | None = None,
) -> Profiles:
    """Describe every partition, also by the columns that only describe and by the known classes.

    ``labels`` maps each method to its columns k2, k3, …. ``sample_weight`` and ``scale`` are those
    with which the clusters were found. The workflow passes its stored ``space`` in their place.

    >>> table = pd.DataFrame({"age": [20, 22, 60, 62]})
    >>> profiles(table, {"mine": pd.DataFrame({"k2": [0, 0, 1, 1]})}).traits["value_text"].tolist()
    ['21', '61']
    """
    space = as_space(X, sample_weight, scale=scale) if space is None else space
    table = as_table(X, roles=(*FORMING, "describe", "class"))
    if len(table) != len(space.table):
        raise RulecutError(f"The table has {len(table):,} rows, its space {len(space.table):,}.")
    methods = partitions_by_method(labels, len(table))
    points, traits = space.points(), Traits(replace(table, weights=space.table.weights))
    blocks: dict[str, list[dict[str, Any]]] = {name: [] for name in _DTYPES}
    for method, partitions in methods.items():
        for k, partition in partitions.items():
            for name, block in _profile(points, traits, partition.astype(np.int32)).items():
                blocks[name].append({"method": method, "k": k, **block})
    found = {name: stacked_frame(blocks[name], dtypes) for name, dtypes in _DTYPES.items()}
    return Profiles(**found | {"traits": _spelt_out(found["traits"], traits)})


def _profile(points: Points, traits: Traits, labels: np.ndarray) -> dict[str, dict[str, Any]]:
    mass, means = points.means(labels)
    values, tests, separation = traits.measure(labels)
    # Rounded, so that equal strengths stay in the order of the columns.
    strength = np.where(traits.mirrored & (tests < 0), 0, np.abs(tests)).round(9)
    order = np.argsort(-strength, axis=1, kind="stable")[:, :MAX_TRAITS]
    cluster, place = np.nonzero(np.take_along_axis(strength, order, axis=1))
    chosen = cluster, order[cluster, place]
    distances = np.where(points.weights > 0, points.distances(labels, means), np.inf)
    nearest = _nearest(labels, distances, len(mass))
    owner, rank = np.nonzero(nearest < len(labels))
    present = np.flatnonzero(mass)
    return {
        "clusters": {
            "cluster": present,
            "rows": np.bincount(labels, points.weights > 0)[present],
            "share": mass[present] / mass.sum(),
        },
        "traits": {
            "cluster": cluster,
            "trait": chosen[1],
            "value": values[chosen],
            "test_value": tests[chosen],
        },
        "typical": {"cluster": owner, "rank": rank + 1, "position": nearest[owner, rank]},
        "importance": {**traits.varying, "separation": separation},
    }


def _nearest(labels: np.ndarray, distances: np.ndarray, clusters: int) -> np.ndarray:
    """By cluster and rank, the nearest rows, the first among equals; past the last row if none."""
    nearest = np.full((TYPICAL_ROWS, clusters), len(labels))
    for found in nearest:
        least = np.full(clusters, np.finfo(float).max)
        np.minimum.at(least, labels, distances)
        rows = np.flatnonzero(distances == least[labels])
        np.minimum.at(found, labels[rows], rows)
        distances[found[found < len(labels)]] = np.inf
    return nearest.T


def _spelt_out(found: pd.DataFrame, traits: Traits) -> pd.DataFrame:
    which, overall = found["trait"].tolist(), traits.overall_values
    texts = {trait: traits.text(trait, float(overall[trait])) for trait in set(which)}
    about = traits.about.iloc[which].reset_index(drop=True)
    return pd.concat([found[list(_CLUSTER)], about], axis=1).assign(
        value=found["value"],
        overall=overall[which],
        value_text=pd.array(list(map(traits.text, which, found["value"].tolist())), "str"),
        overall_text=pd.array([texts[trait] for trait in which], "str"),
        test_value=found["test_value"],
    )
