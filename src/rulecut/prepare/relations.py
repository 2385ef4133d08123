"""How columns go with each other, from the counts of every two of their levels."""

from functools import cached_property

import numpy as np

from rulecut.data.columns import Column
from rulecut.prepare.plan import Plan

_MOST_VALUES = 20
_BINS = 5
_MOST_LEVELS = 1_500
_CELLS = 2**21


class Relations:
    """The Burt table of the sample. A number with many values is cut at its quantiles."""

    def __init__(self, plan: Plan) -> None:
        columns = [column for column in plan.columns.values() if column.in_inertia]
        coded = {column.name: _codes(column, plan.sampled(column)) for column in columns}
        sizes = {name: int(codes.max()) + 1 for name, codes in coded.items()}
        # Where levels are too many to cross, the columns with the most are not examined.
        names = sorted(sizes, key=sizes.__getitem__)
        fit = np.cumsum([sizes[name] for name in names]) <= _MOST_LEVELS
        examined = {name for name, fits in zip(names, fit, strict=True) if fits}
        self.names = [name for name in coded if name in examined]
        self.starts = np.cumsum([0, *(sizes[name] for name in self.names)])
        self.owner = np.repeat(np.arange(len(self.names)), np.diff(self.starts))
        self.rows, width = len(plan.sample), int(self.starts[-1])
        self.counts = np.zeros((width, width))
        step = _CELLS // max(width, 1)
        for start in range(0, self.rows, step):
            ones = np.zeros((min(step, self.rows - start), width), np.float32)
            for name, first in zip(self.names, self.starts, strict=False):
                ones[np.arange(len(ones)), first + coded[name][start : start + step]] = 1
            self.counts += ones.T @ ones  # Whole numbers, so exact in any order.
        self.totals = self.counts.diagonal()

    def strengths(self, *, sure: bool = True) -> np.ndarray:
        """For every two columns, φ² less what chance could give: 0 if unrelated, 1 for copies.

        For two columns with two levels it is their squared correlation. Unless ``sure``, only what
        chance gives on average is taken off.
        """
        chi2 = np.add.reduceat(self._chi2, self.starts[:-1])
        freedom = np.outer(self._freedom, self._freedom)
        return (_beyond_chance(chi2, freedom) if sure else chi2 - freedom) / self.rows

    def level_strengths(self) -> np.ndarray:
        """For each level and each column, how unlike all rows the level's are, in χ² a row."""
        others = np.maximum(1 - self.totals / self.rows, 1e-9)[:, None]
        excess = _beyond_chance(self._chi2 / others, self._freedom)
        return excess / np.maximum(self.totals, 1)[:, None]

    @cached_property
    def _chi2(self) -> np.ndarray:
        """What each level adds to the statistic of its column with each other column."""
        expected = np.outer(self.totals, self.totals) / self.rows
        # Cells that expect next to nothing would make chance look like a relation.
        cells = (self.counts - expected) ** 2 / np.maximum(expected, 1)
        cells[self.owner[:, None] == self.owner] = 0
        return np.add.reduceat(cells, self.starts[:-1], axis=1)

    @cached_property
    def _freedom(self) -> np.ndarray:
        return np.bincount(self.owner, self.totals > 0) - 1


def _beyond_chance(chi2: np.ndarray, freedom: np.ndarray) -> np.ndarray:
    """Chance passes this bar about once in a thousand times."""
    return np.maximum(chi2 - freedom - 3 * np.sqrt(2 * freedom) - 4, 0)


def _codes(column: Column, values: np.ndarray) -> np.ndarray:
    if column.is_categorical:
        return values
    known = np.sort(values[~np.isnan(values)])
    edges = np.unique(known)
    if len(edges) > _MOST_VALUES:
        edges = np.append(np.unique(known[np.arange(1, _BINS) * len(known) // _BINS]), np.inf)
    return np.searchsorted(edges, values)
