"""What each cluster is like: its size, what sets it apart, and its typical rows."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rulecut.assess.frames import CLUSTER, PARTITION, partitions_by_method, stacked_frame
from rulecut.assess.overview import Overview, Trees, overview
from rulecut.assess.traits import ROLES, Baseline, Partition, Sums, Traits
from rulecut.assess.words import average_text
from rulecut.cluster.space.points import Points
from rulecut.cluster.space.space import Space, as_space
from rulecut.core.compute.threads import MANY_ROWS, spread
from rulecut.core.dtypes import TEXT
from rulecut.core.errors import RulecutError
from rulecut.core.phrases import percent
from rulecut.data.table import TableLike, as_table

MAX_TRAITS = 30
TYPICAL_ROWS = 3
_FIRST_ROWS = 2_000
_CLUSTERS = {**CLUSTER, "rows": "int64", "share": "float64"}
_TRAITS = {**CLUSTER, "trait": "int64", "value": "float64", "test_value": "float64"}
_TYPICAL = {**CLUSTER, "rank": "int64", "position": "int64"}
_IMPORTANCE = {**PARTITION, "column": TEXT, "role": TEXT, "separation": "float64"}


class Profiles(NamedTuple):
    """The four tables of `profiles`. Each has the columns ``method`` and ``k``.

    Attributes
    ----------
    clusters : DataFrame
        Each cluster's rows of positive weight, and its share of the weight.
    traits : DataFrame
        The means and shares that set each cluster apart, the largest test value first.
    typical : DataFrame
        The positions of the rows nearest to each cluster's mean, ranked from 1.
    importance : DataFrame
        For each column, the share of its own inertia that lies between the clusters.
    """

    clusters: pd.DataFrame
    traits: pd.DataFrame
    typical: pd.DataFrame
    importance: pd.DataFrame


def profiles(
    X: TableLike,
    labels: Mapping[str, pd.DataFrame],
    *,
    sample_weight: ArrayLike | None = None,
    scale: bool = True,
    space: Space | None = None,
) -> Profiles:
    """Describe every partition, also by the columns that only describe and by the known classes.

    Parameters
    ----------
    X : DataFrame or array of shape (rows, columns)
        The table that was clustered.
    labels : mapping of str to DataFrame
        For each method, its labels in columns named k2, k3, and so on.
    sample_weight : array of shape (rows,), optional
        The weights with which the clusters were found.
    scale : bool, default True
        Whether numbers were standardised.
    space : Space, optional
        The table's embedding, which then stands in for ``sample_weight`` and ``scale``.

    Returns
    -------
    Profiles
        The tables ``clusters``, ``traits``, ``typical`` and ``importance``.

    Examples
    --------
    >>> table = pd.DataFrame({"age": [20, 22, 60, 62]})
    >>> profiles(table, {"mine": pd.DataFrame({"k2": [0, 0, 1, 1]})}).traits["value_text"].tolist()
    ['21', '61']
    """
    space = as_space(X, sample_weight, scale=scale) if space is None else space
    return from_sums(*_measured(X, labels, space))


def describe(
    X: TableLike,
    labels: Mapping[str, pd.DataFrame],
    *,
    trees: Trees | None = None,
    space: Space | None = None,
) -> tuple[Profiles, Overview]:
    """`profiles` and the `overview`, from one pass over the rows."""
    traits, sums, typical = _measured(X, labels, as_space(X) if space is None else space)
    return from_sums(traits, sums, typical), overview(traits, sums, trees)


def from_sums(traits: Traits, sums: Sums, typical: pd.DataFrame) -> Profiles:
    """The profiles of the rows that ``sums`` cover. Sums cannot tell which rows are typical."""
    baseline = Baseline(traits, sums)
    about = pd.DataFrame(
        {
            "column": pd.array([trait.column.name for trait in traits.all], TEXT),
            "role": pd.array([trait.column.role for trait in traits.all], TEXT),
            "level": pd.array([trait.level for trait in traits.all], TEXT),
            "is_missing": np.array([trait.is_missing for trait in traits.all], bool),
            "kind": pd.array([trait.kind for trait in traits.all], TEXT),
        }
    )
    # A number's share missing is no part of its inertia.
    counts = (baseline.variances > 0) & (np.arange(len(about)) < len(about) - traits.p)
    owner = pd.factorize(about["column"])[0]
    used = np.bincount(owner, counts)
    varying = about.drop_duplicates("column")[used > 0]
    portion = counts * np.where(about["kind"] == "mean", 1, 1 - baseline.means)
    # Of a column with two levels, the rarer one's lack says the same as the other's excess.
    mirrored = counts & (used[owner] == 2)

    clusters, strongest, importance = [], [], []
    for (method, k), of_clusters in sums.clusters.items():
        key: dict[str, Any] = {"method": method, "k": k}
        found, present = baseline.contrast(of_clusters), np.flatnonzero(of_clusters.weight)
        share = of_clusters.weight[present] / of_clusters.weight.sum()
        clusters.append(
            key | {"cluster": present, "rows": of_clusters.rows[present], "share": share}
        )
        # Rounded, so that equal strengths stay in the order of the columns.
        strength = np.where(mirrored & (found.tests < 0), 0, np.abs(found.tests)).round(9)
        order = np.argsort(-strength, axis=1, kind="stable")[:, :MAX_TRAITS]
        cluster, place = np.nonzero(np.take_along_axis(strength, order, axis=1))
        at = cluster, order[cluster, place]
        strongest.append(
            key
            | {
                "cluster": cluster,
                "trait": at[1],
                "value": found.values[at],
                "test_value": found.tests[at],
            }
        )
        separation = np.bincount(owner, found.between * portion) / np.maximum(used - 1, 1)
        importance.append({**key, **varying, "separation": separation[used > 0].clip(0, 1)})
    return Profiles(
        stacked_frame(clusters, _CLUSTERS),
        _spelt_out(stacked_frame(strongest, _TRAITS), about, baseline),
        typical,
        stacked_frame(importance, _IMPORTANCE),
    )


def _measured(
    X: TableLike, labels: Mapping[str, pd.DataFrame], space: Space
) -> tuple[Traits, Sums, pd.DataFrame]:
    table = as_table(X, roles=ROLES)
    if len(table) != len(space.table):
        raise RulecutError(f"The table has {len(table):,} rows, its space {len(space.table):,}.")
    table = replace(table, weights=space.table.weights)
    partitions: dict[Partition, np.ndarray] = {
        (method, k): each
        for method, by_k in partitions_by_method(labels, len(table)).items()
        for k, each in by_k.items()
    }
    traits = Traits(table)
    sums = traits.sums(table, partitions)
    del table
    points = space.points()
    found = points.means_of([*partitions.values()], [k for _, k in partitions])
    means = {key: each for key, (_, each) in zip(partitions, found, strict=True)}
    typical = spread(
        lambda key: (
            dict(zip(PARTITION, key, strict=True)) | _typical(points, partitions[key], means[key])
        ),
        partitions,
        parallel=len(points) >= MANY_ROWS,
    )
    return traits, sums, stacked_frame(typical, _TYPICAL)


def _typical(points: Points, labels: np.ndarray, means: np.ndarray) -> dict[str, np.ndarray]:
    """The rows nearest to each cluster's mean, the first among equals."""
    distances = points.distances(labels, means)

    def nearest(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rows = rows[points.weights[rows] > 0]
        rows = rows[np.lexsort((distances[rows], labels[rows]))]
        ranks = 1 + np.arange(len(rows)) - np.searchsorted(labels[rows], labels[rows])
        return rows[ranks <= TYPICAL_ROWS], ranks[ranks <= TYPICAL_ROWS]

    # A few rows set a bound that spares sorting nearly all the others.
    rows, ranks = nearest(np.arange(0, len(labels), 1 + len(labels) // _FIRST_ROWS))
    bounds, last = np.full(len(means), np.inf), rows[ranks == TYPICAL_ROWS]
    bounds[labels[last]] = distances[last]
    rows, ranks = nearest(np.flatnonzero(distances <= bounds[labels]))
    return {"cluster": labels[rows], "rank": ranks, "position": rows}


def _spelt_out(found: pd.DataFrame, about: pd.DataFrame, baseline: Baseline) -> pd.DataFrame:
    def text(place: int, value: float) -> str:
        trait = baseline.traits.all[place]
        if trait.kind == "share":
            return percent(value)
        return average_text(trait.column, value, baseline.deviations[place], padded=False)

    which, overall = found["trait"].tolist(), baseline.values
    texts = {trait: text(trait, float(overall[trait])) for trait in set(which)}
    return pd.concat(
        [found[list(CLUSTER)], about.iloc[which].reset_index(drop=True)], axis=1
    ).assign(
        value=found["value"],
        overall=overall[which],
        value_text=pd.array(list(map(text, which, found["value"].tolist())), TEXT),
        overall_text=pd.array([texts[trait] for trait in which], TEXT),
        test_value=found["test_value"],
    )
