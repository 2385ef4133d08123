"""The Euclidean space in which a table is clustered.

A number becomes ``(x - centre) * scale``, and a level becomes an indicator whose squared
differences count ``1 / frequency``, as in the papers. In a column with ``plain_levels`` they all
count the same, and together as much as one number. Indicators are never written out for a table.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from rulecut.cluster.space import kernels
from rulecut.cluster.space.points import Points
from rulecut.core.compute.threads import by_blocks
from rulecut.core.errors import RulecutError
from rulecut.core.notices import notify
from rulecut.core.phrases import listing
from rulecut.data.columns import Column
from rulecut.data.table import Table, as_table

LARGEST = 1e150
_TINY = 1e-100
_CHUNK = 2**17


@dataclass(frozen=True)
class Space:
    """A table with its embedding. Columns that cannot vary have the role ``ignore``."""

    table: Table
    centre: np.ndarray
    deviation: np.ndarray
    """Of each numeric column, with missing values at the mean; 0 for a constant."""
    frequency: np.ndarray
    """Of each level of each categorical column, with missing as every column's last level."""
    standardise: bool

    @cached_property
    def offsets(self) -> np.ndarray:
        return _offsets(self.table)

    @cached_property
    def unit(self) -> np.ndarray:
        return _inverse(self.deviation)

    @cached_property
    def remainder(self) -> np.ndarray:
        """What ``centre`` lacks of the true mean. Under a large offset, missing values feel it."""
        if not any(column.has_missing for column in self.table.numeric):
            return np.zeros(len(self.centre))
        moments = _by_chunk(kernels.column_moments, self.table, [0, 0, 0], self.centre, self.unit)
        mass, sums, _ = moments.sum(0)
        return sums * _inverse(mass) * self.deviation

    @cached_property
    def scale(self) -> np.ndarray:
        factors = np.sqrt(_weights(self.table.numeric))
        if self.standardise:
            return factors * self.unit
        # Squares of tiny numbers would vanish. A common power of two changes no share of inertia.
        largest = np.max(factors * self.deviation, initial=0)
        tiny = 0 < largest < _TINY and not self.level_metric.any()
        return np.ldexp(factors, -np.frexp(largest)[1]) if tiny else factors

    @cached_property
    def level_metric(self) -> np.ndarray:
        """A column's ``passive`` levels count for nothing, so their rows lie near its mean."""
        columns = self.table.categorical
        weights, units = np.repeat(_weights(columns), np.diff(self.offsets)), self.frequency.copy()
        for column, (start, stop) in zip(columns, pairwise(self.offsets), strict=True):
            weights[[start + code for code in column.passive]] = 0
            if column.plain_levels:
                shares = self.frequency[start:stop]
                units[start:stop] = np.sum(shares * (1 - shares)) * (shares > 0)
        return weights * _inverse(units)

    def metric_at(self, deviation: np.ndarray, frequency: np.ndarray) -> np.ndarray:
        """What a squared difference would count for, if the same columns had these moments.

        First come the numbers, each in its own standard deviations, and then the levels.
        """
        other = replace(self, deviation=deviation, frequency=frequency)
        return np.concatenate([(other.scale * deviation) ** 2, other.level_metric])

    @cached_property
    def inertia(self) -> float:
        """The total inertia, as a weighted sum over the rows."""
        levels = self.level_metric * self.frequency * (1 - self.frequency)
        per_row = np.sum((self.deviation * self.scale) ** 2) + levels.sum()
        return float(per_row * self.table.weights.sum())

    def points(self, table: Table | None = None) -> Points:
        """The rows of the table, or of another with the same columns, as points."""
        return self._own_points if table is None else self._points(table.without_unseen())

    @cached_property
    def _own_points(self) -> Points:
        return self._points(self.table)

    def _points(self, table: Table) -> Points:
        numeric, counts = self.scale > 0, _weights(self.table.categorical) > 0
        centre, scale = self.centre[numeric], self.scale[numeric]
        offsets = self.offsets[:-1][counts].astype(np.int16)
        gaps = any(column.has_missing for column in table.numeric) or table is not self.table
        filler = self.remainder[numeric] * scale
        z = np.empty((len(table), len(scale)))
        levels = np.empty((len(table), len(offsets)), np.int16)

        def fill(block: slice) -> None:
            own = table.numbers[block].compress(numeric, axis=1, out=z[block])
            own -= centre
            own *= scale
            if gaps:
                np.copyto(own, filler, where=np.isnan(own))
            if (idle := table.weights[block] == 0).any():
                own[idle] = np.nan_to_num(own[idle])
            levels[block] = table.codes[block].compress(counts, axis=1) + offsets

        by_blocks(fill, len(table))
        metric = np.concatenate([np.ones(z.shape[1]), self.level_metric])
        return Points(z, levels, metric, table.weights)


def as_space(X: Any, sample_weight: Any = None, *, scale: bool = True) -> Space:
    """Embed a DataFrame or an array, and say which of its columns are left out."""
    return X if isinstance(X, Space) else usable_space(as_table(X, sample_weight), scale=scale)


def usable_space(table: Table, *, scale: bool = True) -> Space:
    """Embed a table in which something must vary, and name the columns that do not."""
    space = embed(table, scale=scale)
    check_usable(table, space.table)
    return space


def check_usable(table: Table, settled: Table) -> None:
    kept = {column.name for column in settled.columns if column.role != "ignore"}
    if not any(column.in_inertia for column in settled.columns):
        cause = "it has 1 sample" if len(table) == 1 else "no column varies"
        raise RulecutError(f"The table has no usable column: {cause}.")
    if constant := [column.name for column in table.visible if column.name not in kept]:
        notify(f"Constant columns are left out: {listing(constant)}.")


def embed(table: Table, *, scale: bool = True) -> Space:
    numbers, weights = table.numbers, table.weights
    ranges = _by_chunk(kernels.column_ranges, table, [np.inf, -np.inf, 0])
    low, high, missing = ranges[:, 0].min(0), ranges[:, 1].max(0), ranges[:, 2].sum(0)
    for j in np.flatnonzero((high > LARGEST) | (low < -LARGEST)):
        row = int(np.argmax(np.abs(numbers[:, j]) > LARGEST))
        raise RulecutError(
            f"Column {table.numeric[j].name!r} holds {numbers[row, j]} in row {row}. "
            f"Infinity, and numbers beyond {LARGEST:g}, cannot be clustered."
        )
    span = np.where(high - low > 1 / LARGEST**2, high - low, 0.0)
    centre, variance = np.where(np.isfinite(low), low, 0.0), np.zeros(len(span))
    for _ in range(2):  # The second pass is centred, so that nothing cancels.
        mass, sums, squares = _by_chunk(
            kernels.column_moments, table, [0, 0, 0], centre, _inverse(span)
        ).sum(0)
        mean = sums * _inverse(mass)
        centre, variance = centre + mean * span, (squares - mean * sums) / weights.sum()
    deviation = np.sqrt(np.maximum(variance, 0)) * span

    offsets = _offsets(table)
    frequency = np.zeros(offsets[-1])
    kernels.count_levels(table.codes, offsets, weights, frequency)
    frequency /= weights.sum()
    table = with_roles(table, deviation, missing, frequency)
    return Space(table, centre, deviation, frequency, scale)


def with_roles(
    table: Table, deviation: np.ndarray, missing: np.ndarray, frequency: np.ndarray
) -> Table:
    """The table with constant columns ignored, and with its numbers' gaps noted."""
    offsets = _offsets(table)

    def settled(column: Column, varies: bool, gaps: bool) -> Column:
        if varies and gaps == column.has_missing:
            return column
        return replace(column, role=column.role if varies else "ignore", has_missing=gaps)

    columns = {
        column.name: settled(column, deviation[j] > 0, bool(missing[j]))
        for j, column in enumerate(table.numeric)
    }
    for column, (start, stop) in zip(table.categorical, pairwise(offsets), strict=True):
        varies = int(np.count_nonzero(frequency[start:stop] > 0)) > 1
        columns[column.name] = settled(column, varies, column.has_missing)
    return replace(table, columns=tuple(columns[column.name] for column in table.columns))


def _by_chunk(
    kernel: Callable[..., None], table: Table, start: list[float], *args: np.ndarray
) -> np.ndarray:
    def run(block: slice) -> np.ndarray:
        out = np.repeat(np.array(start, np.float64)[:, None], table.numbers.shape[1], axis=1)
        kernel(table.numbers[block], table.weights[block], *args, out)
        return out

    return np.array(by_blocks(run, len(table), _CHUNK))


def _weights(columns: list[Column]) -> np.ndarray:
    return np.array([column.weight * column.in_inertia for column in columns], np.float64)


def _offsets(table: Table) -> np.ndarray:
    return np.cumsum([0, *(len(column.levels) + 1 for column in table.categorical)])


def _inverse(values: np.ndarray) -> np.ndarray:
    return np.divide(1.0, values, out=np.zeros(len(values)), where=values > 0)
