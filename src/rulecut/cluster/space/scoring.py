"""Explained inertia of any labels, and the most that any partition could explain."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rulecut.cluster.space.space import as_space
from rulecut.core.errors import RulecutError
from rulecut.core.limits import MAX_CLUSTERS
from rulecut.data.table import TableLike


def explained_inertia(
    X: TableLike, labels: ArrayLike, *, sample_weight: ArrayLike | None = None, scale: bool = True
) -> float:
    """The share of the differences between rows that lies between their clusters.

    Parameters
    ----------
    X
        The table. Its columns count as they do when clusters are fitted.
    labels
        Each row's cluster, as numbers or text. None may be missing.
    sample_weight
        How much each row counts.
    scale
        Whether numeric columns are standardised, or only centred.

    Returns
    -------
    float
        100 · (1 − within-cluster inertia / total inertia), in percent.

    Examples
    --------
    >>> explained_inertia([[0], [0], [1], [1]], ["a", "a", "b", "b"])
    100.0
    """
    points = as_space(X, sample_weight, scale=scale).points()
    if np.ndim(labels) != 1 or np.shape(labels)[0] != len(points):
        raise RulecutError(
            f"Expected {len(points):,} labels, one per row, but got shape {np.shape(labels)}."
        )
    codes, _ = pd.factorize(pd.Series(labels))
    if codes.min() < 0:
        raise RulecutError(f"The label of row {codes.argmin()} is missing.")
    return points.explained(codes)


def ceiling(
    X: TableLike, ks: Iterable[int], *, sample_weight: ArrayLike | None = None, scale: bool = True
) -> pd.Series:
    """The explained inertia that no K clusters can exceed, whatever the method.

    Parameters
    ----------
    X
        The table. Its columns count as they do when clusters are fitted.
    ks
        The numbers of clusters.
    sample_weight
        How much each row counts.
    scale
        Whether numeric columns are standardised, or only centred.

    Returns
    -------
    pandas.Series
        By K, the percentage of the inertia that the K − 1 largest principal axes hold.

    Examples
    --------
    >>> ceiling([[0, 0], [0, 1], [1, 0], [1, 1]], [2, 3]).round().to_dict()
    {2: 50.0, 3: 100.0}
    """
    ks = cluster_counts(ks)
    shares, _ = as_space(X, sample_weight, scale=scale).points().principal_axes()
    return pd.Series(ceilings(shares, ks), pd.Index(ks, name="k"), name="ceiling")


def ceilings(shares: np.ndarray, ks: list[int]) -> list[float]:
    return [min(100.0, float(shares[: k - 1].sum())) for k in ks]


def cluster_counts(ks: Iterable[int] | int) -> list[int]:
    """The numbers of clusters that a caller asked for, checked."""
    counts = []
    for k in ks if isinstance(ks, Iterable) and not isinstance(ks, str) else [ks]:
        if isinstance(k, bool) or not isinstance(k, int | np.integer) or not 0 < k <= MAX_CLUSTERS:
            raise RulecutError(
                f"The number of clusters must be a whole number from 1 to {MAX_CLUSTERS}, "
                f"not {k!r}."
            )
        counts.append(int(k))
    if not counts:
        raise RulecutError("No number of clusters was given.")
    return list(dict.fromkeys(counts))
