"""Rows reduced to counts and sums, which add up over batches."""

from collections import Counter
from dataclasses import dataclass, replace
from operator import add

import numpy as np
import pandas as pd

from rulecut.cluster.space.space import Space
from rulecut.core.notices import collect_notices
from rulecut.data.columns import USABLE_KINDS, Column, declared_columns
from rulecut.data.derived import column_values, source_columns
from rulecut.data.series import encode, plain
from rulecut.data.table import FORMING, row_weights
from rulecut.prepare import Preparation
from rulecut.tree.tree import Tree

_QUANTILES = 100
_NAMED_LEVELS = 20


@dataclass(frozen=True)
class ColumnCounts:
    cells: np.ndarray
    """The rows in each level, or at and between a number's edges; then missing; then unseen."""
    total: float = 0.0
    """The sum of a number's known values."""
    magnitude: float = 0.0
    """The same without their signs."""
    unseen: tuple[tuple[str, int], ...] = ()
    """The commonest of the levels that training never saw, with their rows."""

    def __add__(self, other: "ColumnCounts") -> "ColumnCounts":
        unseen = Counter(dict(self.unseen)) + Counter(dict(other.unseen))
        return ColumnCounts(
            self.cells + other.cells,
            self.total + other.total,
            self.magnitude + other.magnitude,
            tuple(unseen.most_common(_NAMED_LEVELS)),
        )

    @property
    def known(self) -> int:
        return int(self.cells.sum() - self.cells[-2])


@dataclass(frozen=True)
class Counts:
    """All but ``outside`` is of the rows in the tree's scope."""

    sizes: np.ndarray
    outside: int
    columns: dict[str, ColumnCounts]
    outcomes: dict[str, list[ColumnCounts]]
    """For each column that only describes, its counts in each segment."""
    sums: np.ndarray | None
    """For each segment: its weight, its inertia about the training mean, and its coordinates' sums
    from there. None if the rows lack a column that formed the segments."""

    def __add__(self, other: "Counts") -> "Counts":
        """A column that could not be read in some rows is left out."""
        return Counts(
            self.sizes + other.sizes,
            self.outside + other.outside,
            {n: own + other.columns[n] for n, own in self.columns.items() if n in other.columns},
            {
                name: list(map(add, own, other.outcomes[name]))
                for name, own in self.outcomes.items()
                if name in other.outcomes
            },
            None if self.sums is None or other.sums is None else self.sums + other.sums,
        )

    @property
    def rows(self) -> int:
        return int(self.sizes.sum())

    @property
    def explained_inertia(self) -> float:
        """In percent, around the rows' own means, with columns scaled as in training."""
        if self.sums is None or not len(filled := self.sums[self.sums[:, 0] > 0]):
            return np.nan
        mass, sums = filled[:, 0], filled[:, 2:]
        offset = np.sum(sums.sum(axis=0) ** 2) / mass.sum()
        total, between = filled[:, 1].sum() - offset, np.sum(sums**2 / mass[:, None]) - offset
        return float(np.clip(100 * between / total, 0, 100)) if total > 1e-9 * offset else np.nan


class Counting:
    """How to count any rows. It holds none of the training rows, so it is cheap to send."""

    def __init__(
        self,
        tree: Tree,
        preparation: Preparation,
        space: Space,
        frame: pd.DataFrame,
        target: str | None = None,
    ) -> None:
        self.tree, self.preparation = tree, preparation
        declared = declared_columns(frame)
        self.forming = [column for column in preparation.columns if column.role in FORMING]
        asked = {c.column.name: c.column for rule in tree.clauses() for cs in rule for c in cs}
        self.asked = set(asked)
        """The columns that the rules print. A merge may have done away with a question."""
        self.columns = list((asked | {column.name: column for column in self.forming}).values())
        prepared = {column.name: column for column in preparation.columns}
        self.outcomes = [
            prepared.get(name, column)
            for name, column in declared.items()
            if (name == target or _is_outcome(column)) and name in frame and name not in asked
        ]
        self.weight = next((c for c in declared.values() if c.role == "weight"), None)
        self.edges = {
            column.name: _edges(column_values(column, frame))
            for column in (*self.columns, *self.outcomes)
            if not column.is_categorical
        }
        self.origin = space.points().mean
        columns = tuple(replace(column, has_missing=False) for column in space.table.columns)
        self.space = replace(space, table=replace(space.table.take(np.arange(0)), columns=columns))

    @property
    def sources(self) -> list[Column]:
        """The user's own columns that are counted, where new rows have them."""
        return source_columns([*self.columns, *self.outcomes, *filter(None, [self.weight])])

    def labels(self, frame: pd.DataFrame) -> np.ndarray:
        with collect_notices():  # The counts say the same.
            return self.tree.clusters(frame)

    def count(self, frame: pd.DataFrame, labels: np.ndarray) -> Counts:
        """For rows as `read_new_rows` gives them."""
        k, inside = self.tree.n_clusters, labels >= 0
        frame = frame.copy(deep=False)
        frame.attrs = {}
        if not inside.all():
            frame, labels = frame[inside], labels[inside]
        columns = {c.name: self._column(c, frame) for c in self.columns if _is_in(c, frame)}
        outcomes = {}
        for column in (column for column in self.outcomes if _is_in(column, frame)):
            values = column_values(column, frame)
            outcomes[column.name] = [self._cells(column, values[labels == j]) for j in range(k)]
        whole = all(column.name in columns for column in self.forming)
        sums = self._sums(frame, labels) if whole else None
        return Counts(
            np.bincount(labels, minlength=k), int(np.sum(~inside)), columns, outcomes, sums
        )

    def _column(self, column: Column, frame: pd.DataFrame) -> ColumnCounts:
        counts = self._cells(column, values := column_values(column, frame))
        if not counts.cells[-1]:
            return counts
        written = plain(frame[column.name])[values == len(column.levels) + 1].astype(str)
        unseen = written.value_counts().head(_NAMED_LEVELS)
        return replace(counts, unseen=tuple(zip(unseen.index, unseen.tolist(), strict=True)))

    def _cells(self, column: Column, values: np.ndarray) -> ColumnCounts:
        if column.is_categorical:
            return ColumnCounts(np.bincount(values, minlength=len(column.levels) + 2))
        edges, known = self.edges[column.name], values[~np.isnan(values)]
        places = np.searchsorted(edges, known, "left") + np.searchsorted(edges, known, "right")
        cells = np.bincount(places, minlength=2 * len(edges) + 3)
        cells[-2] = len(values) - len(known)
        return ColumnCounts(cells, float(known.sum()), float(np.abs(known).sum()))

    def _sums(self, frame: pd.DataFrame, labels: np.ndarray) -> np.ndarray:
        k, weights = self.tree.n_clusters, np.ones(len(frame))
        if self.weight and self.weight.name in frame:
            weights = encode(self.weight, frame[self.weight.name])
        if not weights.any():  # Other batches may have weights.
            return np.zeros((k, 2 + self.space.points().euclidean(self.origin[None]).shape[1]))
        row_weights(weights, len(frame))  # It refuses bad ones.
        points = self.space.points(self.preparation.table(frame))
        points = points.take(np.arange(len(points)), weights)
        mass, means = points.means(labels, k)
        apart = points.distances(np.zeros(len(points), np.int32), self.origin[None])
        sums = points.euclidean(mass[:, None] * (means - self.origin))
        return np.column_stack([mass, np.bincount(labels, points.weights * apart, k), sums])


def _is_outcome(column: Column) -> bool:
    """Whether the user chose it to describe the segments. A date moves on with time anyway."""
    chosen = column.role == "class" or (column.role == "describe" and "role" in column.given)
    return chosen and column.kind in USABLE_KINDS and column.kind != "date"


def _is_in(column: Column, frame: pd.DataFrame) -> bool:
    return all(source.name in frame for source in source_columns([column]))


def _edges(values: np.ndarray) -> np.ndarray:
    """Quantiles of the values, and of the distinct ones, which a mass of zeros cannot hide."""
    known = np.sort(values[~np.isnan(values)])
    if not len(known):
        return known
    steps = np.linspace(0, 1, _QUANTILES + 1)
    picks = [each[(steps * (len(each) - 1)).astype(int)] for each in (known, np.unique(known))]
    return np.unique(picks)
