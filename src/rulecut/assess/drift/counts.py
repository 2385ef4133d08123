"""Rows reduced to counts and sums, which add up over batches."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from rulecut.cluster.space.space import Space
from rulecut.core.notices import collect_notices
from rulecut.data.columns import Column
from rulecut.data.derived import column_values, source_columns
from rulecut.data.series import plain
from rulecut.data.table import FORMING, weight_column
from rulecut.prepare import Preparation
from rulecut.tree.tree import Tree

_QUANTILES = 100
_NAMED_LEVELS = 20


@dataclass(frozen=True)
class ColumnCounts:
    cells: np.ndarray
    """The rows in each level, or at and between a number's edges; then missing; then unseen."""
    total: float
    """The sum of a number's known values."""
    unseen: Counter[str]

    def __add__(self, other: "ColumnCounts") -> "ColumnCounts":
        unseen = Counter(dict((self.unseen + other.unseen).most_common(_NAMED_LEVELS)))
        return ColumnCounts(self.cells + other.cells, self.total + other.total, unseen)


@dataclass(frozen=True)
class Counts:
    sizes: np.ndarray
    columns: dict[str, ColumnCounts]
    sums: np.ndarray | None
    """For each segment: its weight, its inertia about the training mean, and its coordinates' sums
    from there. None if the rows lack a column that formed the segments."""

    def __add__(self, other: "Counts") -> "Counts":
        columns = {name: own + other.columns[name] for name, own in self.columns.items()}
        sums = None if self.sums is None or other.sums is None else self.sums + other.sums
        return Counts(self.sizes + other.sizes, columns, sums)

    @property
    def explained_inertia(self) -> float:
        """In percent, around the rows' own means, with columns scaled as in training."""
        if self.sums is None:
            return np.nan
        filled = self.sums[self.sums[:, 0] > 0]
        mass, sums = filled[:, 0], filled[:, 2:]
        offset = np.sum(sums.sum(axis=0) ** 2) / mass.sum()
        total, between = filled[:, 1].sum() - offset, np.sum(sums**2 / mass[:, None]) - offset
        return float(np.clip(100 * between / total, 0, 100)) if total > 1e-9 * offset else np.nan


class Counting:
    """How to count any rows. It holds none of the training rows, so it is cheap to send."""

    def __init__(
        self, tree: Tree, preparation: Preparation, space: Space, frame: pd.DataFrame
    ) -> None:
        self.tree, self.preparation = tree, preparation
        self.forming = [column for column in preparation.columns if column.role in FORMING]
        self.columns = list({c.name: c for c in (*tree.columns, *self.forming)}.values())
        self.edges = {
            column.name: _edges(column_values(column, frame))
            for column in self.columns
            if not column.is_categorical
        }
        self.origin = space.points().mean
        columns = tuple(replace(column, has_missing=False) for column in space.table.columns)
        self.space = replace(space, table=replace(space.table.take(np.arange(0)), columns=columns))

    @property
    def sources(self) -> list[Column]:
        """The user's own columns that are counted, where new rows have them."""
        return source_columns(self.columns)

    def labels(self, frame: pd.DataFrame) -> np.ndarray:
        with collect_notices():  # The counts say the same.
            return self.tree.predict(frame)

    def count(self, frame: pd.DataFrame, labels: np.ndarray | None = None) -> Counts:
        """For rows as `read_new_rows` gives them."""
        labels = self.labels(frame) if labels is None else labels
        present = [c for c in self.columns if all(s.name in frame for s in source_columns([c]))]
        columns = {column.name: self._column(column, frame) for column in present}
        whole = all(column.name in columns for column in self.forming)
        sizes = np.bincount(labels, minlength=self.tree.n_clusters)
        return Counts(sizes, columns, self._sums(frame, labels) if whole else None)

    def _column(self, column: Column, frame: pd.DataFrame) -> ColumnCounts:
        values = column_values(column, frame)
        if not column.is_categorical:
            edges, known = self.edges[column.name], values[~np.isnan(values)]
            places = np.searchsorted(edges, known, "left") + np.searchsorted(edges, known, "right")
            cells = np.bincount(places, minlength=2 * len(edges) + 3)
            cells[-2] = len(values) - len(known)
            return ColumnCounts(cells, float(known.sum()), Counter())
        new, unseen = values == len(column.levels) + 1, Counter[str]()
        if new.any():
            written = plain(frame[column.name])[new].astype(str)
            unseen.update(written.value_counts().head(_NAMED_LEVELS).to_dict())
        return ColumnCounts(np.bincount(values, minlength=len(column.levels) + 2), 0.0, unseen)

    def _sums(self, frame: pd.DataFrame, labels: np.ndarray) -> np.ndarray:
        points = self.space.points(self.preparation.table(frame))
        if (weights := weight_column(frame)) is not None:
            points = points.take(np.arange(len(points)), np.asarray(weights, float))
        k = self.tree.n_clusters
        mass, means = points.means(labels, k)
        apart = points.distances(np.zeros(len(points), np.int32), self.origin[None])
        sums = points.euclidean(mass[:, None] * (means - self.origin))
        return np.column_stack([mass, np.bincount(labels, points.weights * apart, k), sums])


def _edges(values: np.ndarray) -> np.ndarray:
    """Quantiles of the values, and of the distinct ones, which a mass of zeros cannot hide."""
    known = np.sort(values[~np.isnan(values)])
    if not len(known):
        return known
    steps = np.linspace(0, 1, _QUANTILES + 1)
    picks = [each[(steps * (len(each) - 1)).astype(int)] for each in (known, np.unique(known))]
    return np.unique(picks)
