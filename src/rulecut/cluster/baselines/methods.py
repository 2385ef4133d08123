"""Ward, Ward followed by k-means, and k-means, each as one column of labels per K."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rulecut.cluster.baselines import notices
from rulecut.cluster.baselines.lloyd import (
    MAX_ROUNDS,
    Fit,
    best_of,
    lloyd,
    nearest,
    without_empty_clusters,
)
from rulecut.cluster.baselines.ward import MAX_EXACT_ROWS, Hierarchy, hierarchy
from rulecut.cluster.space.points import Points
from rulecut.cluster.space.scoring import cluster_counts
from rulecut.cluster.space.space import Space, as_space
from rulecut.core.compute.seeds import Seed, as_seed, stream
from rulecut.core.compute.threads import spread
from rulecut.core.errors import RulecutError
from rulecut.core.limits import whole_number
from rulecut.core.notices import notify
from rulecut.data.table import TableLike

MAX_STARTS = 100_000
_ROWS_FOR_STARTS, _LEAST_SAMPLE = 20_000, 5_000
_CELLS_FOR_A_START, _LEAST_ROUNDS = 50_000_000, 20
"""Starts compete before their last, small moves, which on a wide table are most of the time."""


class Baselines:
    """A space with equal rows merged into weights. Rows of weight 0 join the nearest cluster."""

    def __init__(self, space: Space | Points, max_rows: int = MAX_EXACT_ROWS) -> None:
        self.max_rows = whole_number(max_rows, "max_rows", least=2)
        self.rows = space.points() if isinstance(space, Space) else space
        self.counted = self.rows.weights > 0
        counted = self.rows if self.counted.all() else self.rows.take(np.flatnonzero(self.counted))
        self.points, self.copy_of = counted.distinct()

    @cached_property
    def hierarchy(self) -> Hierarchy:
        return hierarchy(self.points, self.max_rows)

    def ward(self, ks: list[int]) -> dict[int, np.ndarray]:
        return self._by_row(self.hierarchy.cuts(ks))

    def from_labels(self, labels: dict[int, np.ndarray]) -> dict[int, np.ndarray]:
        """Lloyd's algorithm to convergence, from the means of each partition of the rows."""

        def run(k: int) -> Fit:
            return without_empty_clusters(
                self.points, lloyd(self.points, self.rows.means(labels[k])[1])
            )

        return self._settled(dict(zip(labels, spread(run, labels), strict=True)))

    def from_starts(
        self, ks: list[int], starts: int, seed: int | None, rows: int = _ROWS_FOR_STARTS
    ) -> dict[int, np.ndarray]:
        """The best of several k-means++ starts. Those of a large table compete on a sample."""
        sample = self.points.take(*self.points.sample(rows, stream(seed, "sample")))
        rounds = _CELLS_FOR_A_START // (sample.z.size + sample.levels.size)
        rounds = min(MAX_ROUNDS, max(_LEAST_ROUNDS, rounds))

        def run(k: int) -> Fit:
            rng = stream(seed, "kmeans", k)
            best = best_of(sample, min(k, len(self.points)), starts, rng, rounds)
            return without_empty_clusters(self.points, lloyd(self.points, best.means))

        return self._settled(dict(zip(ks, spread(run, ks), strict=True)))

    def _settled(self, fits: dict[int, Fit]) -> dict[int, np.ndarray]:
        if open_ks := [k for k, fit in fits.items() if not fit.converged]:
            notify(notices.not_converged(MAX_ROUNDS, open_ks))
        return self._by_row({k: fit.labels for k, fit in fits.items()})

    def _by_row(self, found: dict[int, np.ndarray]) -> dict[int, np.ndarray]:
        """Labels for every row, numbered from the heaviest cluster down."""

        def extended(labels: np.ndarray) -> np.ndarray:
            labels, _ = pd.factorize(labels)
            mass = np.bincount(labels, self.points.weights)
            labels = np.argsort(np.argsort(-mass, kind="stable")).astype(np.int32)[labels]
            if self.counted.all():
                return labels[self.copy_of]
            joined = nearest(self.rows, self.points.means(labels)[1])
            joined[self.counted] = labels[self.copy_of]
            return joined

        by_row = dict(zip(found, spread(extended, found.values()), strict=True))
        if (most := int(by_row[max(by_row)].max()) + 1) < max(by_row):
            notify(notices.fewer_clusters(most, max(by_row)))
        return by_row


def best_kmeans(
    space: Space, ks: list[int], *, starts: int, seed: int | None, max_rows: int | None = None
) -> dict[int, np.ndarray]:
    """The best of several starts. Above ``max_rows``, the means are those of a sample."""
    points = space.points()
    if max_rows is None or len(points) <= whole_number(max_rows, "max_rows", least=_LEAST_SAMPLE):
        return Baselines(points).from_starts(ks, starts, seed)
    notify(notices.centres_sampled(max_rows, len(points)))
    rows, weights = points.sample(max_rows, stream(seed, "rows"))
    sampled = replace(points, weights=np.bincount(rows, weights, len(points)))
    return Baselines(sampled).from_starts(ks, starts, seed, min(_ROWS_FOR_STARTS, max_rows // 4))


def label_frame(labels: dict[int, np.ndarray], index: pd.Index | None = None) -> pd.DataFrame:
    return pd.DataFrame({f"k{k}": column for k, column in labels.items()}, index=index)


def ward(
    X: TableLike,
    ks: Iterable[int],
    *,
    sample_weight: ArrayLike | None = None,
    scale: bool = True,
    max_rows: int = MAX_EXACT_ROWS,
) -> pd.DataFrame:
    """Ward's clusters: start from single rows, and keep merging the pair that costs least.

    Parameters
    ----------
    X : table
    ks : iterable of int
        The numbers of clusters.
    sample_weight : array of shape (n_rows,), optional
        A row of weight 0 has no say, and joins the nearest cluster.
    scale : bool, default True
        Whether numeric columns are standardised, or only centred.
    max_rows : int, default 30,000
        Above so many distinct rows, Ward runs on micro-clusters and gives a notice.

    Returns
    -------
    DataFrame
        The labels, in the columns ``k2``, ``k3``, … Cluster 0 is the heaviest.
        ``attrs["approximate"]`` tells whether micro-clusters were used.

    Examples
    --------
    >>> ward([[0], [1], [10], [11]], [2])["k2"].tolist()
    [0, 0, 1, 1]
    """
    ks = cluster_counts(ks)
    baselines = Baselines(as_space(X, sample_weight, scale=scale), max_rows)
    frame = label_frame(baselines.ward(ks), _index(X))
    frame.attrs["approximate"] = baselines.hierarchy.approximate
    return frame


def kmeans(
    X: TableLike,
    ks: Iterable[int],
    *,
    init: str = "ward",
    n_init: int = 10,
    random_state: Seed = 0,
    sample_weight: ArrayLike | None = None,
    scale: bool = True,
    max_rows: int = MAX_EXACT_ROWS,
) -> pd.DataFrame:
    """k-means clusters, in which each row belongs to the nearest cluster mean.

    Parameters
    ----------
    X : table
    ks : iterable of int
        The numbers of clusters.
    init : {"ward", "k-means++"}, default "ward"
        Start from the means of Ward's clusters, or take the best of several random starts.
    n_init : int, default 10
        The number of random starts.
    random_state : int, RandomState or None, default 0
        Decides the random starts.
    sample_weight, scale, max_rows
        As for `ward`.

    Returns
    -------
    DataFrame
        The labels, in the columns ``k2``, ``k3``, … Cluster 0 is the heaviest.

    Examples
    --------
    >>> kmeans([[0], [1], [2], [10], [11]], [2], init="k-means++")["k2"].tolist()
    [0, 0, 0, 1, 1]
    """
    ks = cluster_counts(ks)
    if init not in ("ward", "k-means++"):
        raise RulecutError(f"init must be 'ward' or 'k-means++', not {init!r}.")
    whole_number(n_init, "n_init", least=1, most=MAX_STARTS)
    baselines = Baselines(as_space(X, sample_weight, scale=scale), max_rows)
    if init == "ward":
        return label_frame(baselines.from_labels(baselines.ward(ks)), _index(X))
    return label_frame(baselines.from_starts(ks, n_init, as_seed(random_state)), _index(X))


def _index(X: TableLike) -> pd.Index | None:
    return X.index if isinstance(X, pd.DataFrame | pd.Series) else None
