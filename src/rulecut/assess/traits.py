"""The means and shares that describe clusters, from sums that add up over batches of rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from itertools import accumulate, pairwise
from operator import add
from typing import NamedTuple

import numpy as np

from rulecut.assess.words import DESCRIBING
from rulecut.cluster.space.kernels import column_ranges
from rulecut.cluster.space.points import Points
from rulecut.cluster.space.space import LARGEST
from rulecut.core.compute.seeds import stream
from rulecut.core.compute.threads import by_blocks
from rulecut.core.errors import RulecutError
from rulecut.data.columns import Column
from rulecut.data.table import FORMING, Table

ROLES = (*FORMING, *DESCRIBING, "aside")
_SAMPLE_ROWS = 4_000
_CHUNK_CELLS = 2**20

Partition = tuple[str, int]
"""A method and a K."""


class Trait(NamedTuple):
    """The mean of a number, or the share of a level or of missing values."""

    column: Column
    code: int | None = None
    """The position of the level."""
    is_missing: bool = False

    @property
    def kind(self) -> str:
        return "share" if self.is_missing or self.code is not None else "mean"

    @property
    def level(self) -> str | None:
        return None if self.code is None else str(self.column.levels[self.code])


class ClusterSums(NamedTuple):
    """A line for each cluster. Those with a place for each trait cover the rows that have it."""

    rows: np.ndarray
    weight: np.ndarray
    totals: np.ndarray
    known: np.ndarray
    known_squares: np.ndarray
    """The sum of the squared weights."""


@dataclass(frozen=True)
class Sums:
    """All that profiles need to know of some rows. Those of two batches add up with ``+``."""

    clusters: dict[Partition, ClusterSums]
    whole: ClusterSums
    squares: np.ndarray
    """Of each number."""
    missing: np.ndarray
    """For each number, then each categorical column, the rows that lack it."""
    low: np.ndarray
    high: np.ndarray

    def __add__(self, other: "Sums") -> "Sums":
        def both(one: ClusterSums, another: ClusterSums) -> ClusterSums:
            return ClusterSums(*map(add, one, another))

        return Sums(
            {key: both(sums, other.clusters[key]) for key, sums in self.clusters.items()},
            both(self.whole, other.whole),
            self.squares + other.squares,
            self.missing + other.missing,
            np.fmin(self.low, other.low),
            np.fmax(self.high, other.high),
        )


class Traits:
    """The traits of a table's columns: each mean, each level's share, each number's share missing.

    ``table`` may be a sample. It fixes the columns, and the origins from which numbers are summed.
    """

    def __init__(self, table: Table) -> None:
        rows = np.flatnonzero(table.weights > 0)
        if len(rows) > _SAMPLE_ROWS:
            rows = np.sort(stream(0, "traits").choice(rows, _SAMPLE_ROWS, replace=False))
        self.sample = table.take(rows)
        self.all = [Trait(column) for column in table.numeric]
        for column in table.categorical:
            self.all += [Trait(column, code) for code in range(len(column.levels))]
            self.all.append(Trait(column, is_missing=True))
        self.all += [Trait(column, is_missing=True) for column in table.numeric]
        self.p = len(table.numeric)
        self.origin, self.unit = np.zeros(len(self.all)), np.ones(len(self.all))
        for j, values in enumerate(self.sample.numbers.T):
            if len(known := values[np.isfinite(values)]):
                self.origin[j] = np.quantile(known, 0.5, method="lower")
                self.unit[j] = np.abs(known - self.origin[j]).max() or 1
        self._missing_codes = np.array([len(c.levels) for c in table.categorical], np.int16)

    def sums(self, batch: Table, labels: Mapping[Partition, np.ndarray]) -> Sums:
        """The sums of some rows that have the table's columns, under each partition's labels."""

        def of_chunk(part: slice) -> Sums:
            rows = np.flatnonzero(batch.weights[part] > 0) + part.start
            chosen = part if batch.weights[part].all() else rows
            return self._sums(
                batch.numbers[chosen],
                batch.codes[chosen],
                batch.weights[chosen],
                {key: each[chosen] for key, each in labels.items()},
            )

        step = max(1_024, _CHUNK_CELLS // len(batch.columns))
        return reduce(add, by_blocks(of_chunk, max(1, len(batch)), step))

    def _sums(
        self,
        numbers: np.ndarray,
        codes: np.ndarray,
        weights: np.ndarray,
        labels: Mapping[Partition, np.ndarray],
    ) -> Sums:
        p = self.p
        low, high, missing = ranges = np.repeat([[np.inf], [-np.inf], [0]], p, axis=1)
        column_ranges(numbers, weights, ranges)
        for j in np.flatnonzero((low < -LARGEST) | (high > LARGEST)):
            raise RulecutError(
                f"Column {self.all[j].column.name!r} holds infinity, or a number beyond "
                f"{LARGEST:g}, so it has no mean."
            )
        low[missing == len(weights)] = high[missing == len(weights)] = np.nan
        z, gapped = (numbers - self.origin[:p]) / self.unit[:p], np.flatnonzero(missing)
        has, w = ~np.isnan(z[:, gapped]), weights[:, None]
        z[:, gapped] = np.where(has, z[:, gapped], 0)
        block = np.ascontiguousarray(np.hstack([z, w, has, has * w, ~has]))
        sizes = self._missing_codes + 1
        codes = np.minimum(codes, self._missing_codes)
        levels = np.ascontiguousarray(codes + (np.cumsum(sizes) - sizes), np.int16)
        points = Points(block, levels, np.ones(block.shape[1] + sizes.sum()), weights)

        ends = [0, *accumulate([p, 1, *[len(gapped)] * 3]), None]

        def by_cluster(labels: np.ndarray, weight: np.ndarray, means: np.ndarray) -> ClusterSums:
            k, sums = len(weight), means * weight[:, None]
            values, square, *of_gapped, shares = (sums[:, a:b] for a, b in pairwise(ends))
            totals = np.hstack([values, shares, np.zeros((k, p))])
            known, squares = (
                np.repeat(x, len(self.all), axis=1) for x in (weight[:, None], square)
            )
            known[:, gapped], squares[:, gapped], totals[:, gapped - p] = of_gapped
            return ClusterSums(np.bincount(labels, minlength=k), weight, totals, known, squares)

        partitions = [np.zeros(len(weights), np.int32), *labels.values()]
        found = points.means_of(partitions, [1, *(k for _, k in labels)])
        whole, *each = (by_cluster(own, *sums) for own, sums in zip(partitions, found, strict=True))
        return Sums(
            dict(zip(labels, each, strict=True)),
            whole,
            np.einsum("i,ij,ij->j", weights, z, z),
            np.append(missing.astype(int), (codes == self._missing_codes).sum(axis=0)),
            low,
            high,
        )


class Contrast(NamedTuple):
    """How the clusters of a partition differ from the whole table, by cluster and trait."""

    values: np.ndarray
    """In the user's units. NaN where a cluster has no known value."""
    differences: np.ndarray
    """In the table's standard deviations. 0 where none is defined."""
    tests: np.ndarray
    """In standard errors, were the values dealt to the rows at random (Lebart et al.)."""
    between: np.ndarray
    """By trait, the share of its variance that lies between the clusters."""


class Baseline:
    """The traits over the whole table, against which clusters are measured."""

    def __init__(self, traits: Traits, sums: Sums) -> None:
        self.traits, self.whole, p = traits, sums.whole, traits.p
        known = self.whole.known[0]
        self.means = _ratio(self.whole.totals[0], known)
        variances = self.means * (1 - self.means)
        variances[variances < 1e-14] = 0
        variances[:p] = (_ratio(sums.squares, known[:p]) - self.means[:p] ** 2) * (
            sums.low < sums.high
        )
        self.variances = np.maximum(variances, 0)
        self.rows = np.full(len(known), self.whole.rows[0])
        self.rows[:p] -= sums.missing[:p]
        self.values = np.where(known > 0, traits.origin + self.means * traits.unit, np.nan)
        self.deviations = np.sqrt(self.variances) * traits.unit

    def contrast(self, sums: ClusterSums) -> Contrast:
        total, all_squares = self.whole.known, self.whole.known_squares
        means, has = _ratio(sums.totals, sums.known), sums.known > 0
        differences = _ratio((means - self.means) * has, np.sqrt(self.variances))
        errors = sums.known_squares * (_ratio(1, sums.known) - _ratio(1, total)) ** 2
        errors += _ratio(np.maximum(all_squares - sums.known_squares, 0), total**2)
        errors *= (self.rows / np.maximum(self.rows - 1, 1)) * (sums.known < total * (1 - 1e-12))
        # As in the space, a missing number sits at the mean here.
        between = _ratio((differences * sums.known) ** 2, sums.weight[:, None]).sum(axis=0)
        return Contrast(
            np.where(has, self.traits.origin + means * self.traits.unit, np.nan),
            differences,
            _ratio(differences, np.sqrt(errors)),
            _ratio(between, total[0]),
        )


def _ratio(above: np.ndarray | float, below: np.ndarray) -> np.ndarray:
    """0 where ``below`` is."""
    return np.where(below > 0, above / np.where(below > 0, below, 1), 0)
