"""How far one column has shifted, and how likely so large a shift is by chance.

A shift is the largest change in a share of the rows: in those below some value (Kolmogorov and
Smirnov's distance), in any set of levels, or in those that are missing.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rulecut.assess.drift.counts import ColumnCounts
from rulecut.assess.drift.shares import chances, fisher, odds_change
from rulecut.data.columns import Column

_HEAP = 0.3
"""A value that so many rows share, such as 0, is also set aside, to compare the others alone."""


class Test(NamedTuple):
    shift: float
    chance: float
    odds: float = 1.0
    """For a share of two, by what factor its odds have changed."""


@dataclass(frozen=True)
class Change:
    """One column, then and now."""

    column: Column
    then: ColumnCounts
    now: ColumnCounts

    def tests(self) -> list[Test]:
        """Of the values and of the gaps."""
        before, after = self.then.cells, self.now.cells
        if self.column.is_categorical:
            return [_of_levels(before, after)]
        gaps = [_of_share(before, after, -2)] if before[-2] or after[-2] else []
        return _corrected([*self._of_numbers(), *gaps])

    def outcome_tests(self) -> list[Test]:
        """Of the known values alone, since an outcome may not be known yet."""
        if not (self.then.known and self.now.known):
            return []
        before, after = (np.delete(counts.cells, -2) for counts in (self.then, self.now))
        tests = [_of_levels(before, after)] if self.column.is_categorical else self._of_numbers()
        if before[heap := int(before.argmax())] > _HEAP * before.sum():
            tests.append(_of_share(before, after, heap))
        return _corrected(tests)

    def level(self, least: int) -> int | None:
        """The level whose share changed most, of those that ``least`` rows have or had.

        Of two, it is the one that was rarer.
        """
        before, after = self.then.cells[:-2], self.now.cells[:-2]
        changes = np.abs(after / max(1, self.now.known) - before / max(1, self.then.known))
        order = np.lexsort([before, -changes.round(12)])
        return next((int(j) for j in order if max(before[j], after[j]) >= least), None)

    @property
    def factor(self) -> float | None:
        """How many times as large the numbers are on average, whatever their signs."""
        if self.column.kind != "numeric" or self.column.flag:
            return None
        if not (self.then.magnitude and self.now.magnitude):
            return None
        return (self.now.magnitude / self.now.known) / (self.then.magnitude / self.then.known)

    @property
    def crosses(self) -> bool:
        """Whether about as many numbers rose as fell, so that their mean tells little."""
        if self.column.is_categorical or not (self.then.known and self.now.known):
            return False
        apart = _apart(self.then.cells[:-2], self.now.cells[:-2])
        return bool(2 * min(apart.max(), -apart.min()) > np.abs(apart).max())

    def _of_numbers(self) -> list[Test]:
        before, after = self.then.cells[:-2], self.now.cells[:-2]
        tests = [_smirnov(before, after)]
        if before[heap := int(before.argmax())] > _HEAP * before.sum():
            tests.append(_smirnov(np.delete(before, heap), np.delete(after, heap)))
        return tests


def strongest(tests: list[Test]) -> Test:
    return min(tests, key=lambda test: (test.chance, -test.shift))


def _corrected(tests: list[Test]) -> list[Test]:
    """By Bonferroni's rule."""
    return [test._replace(chance=min(1.0, test.chance * len(tests))) for test in tests]


def _of_levels(before: np.ndarray, after: np.ndarray) -> Test:
    shift = np.abs(after / after.sum() - before / before.sum()).sum() / 2
    chance = chances(before, after).min() * max(1, np.count_nonzero(before + after) - 1)
    return Test(float(shift), min(1.0, float(chance)))


def _of_share(before: np.ndarray, after: np.ndarray, cell: int) -> Test:
    then, m, now, n = (int(x) for x in (before[cell], before.sum(), after[cell], after.sum()))
    odds = float(odds_change(before, after)[cell])
    return Test(abs(now / n - then / m), fisher(then, m, now, n), odds)


def _smirnov(before: np.ndarray, after: np.ndarray) -> Test:
    m, n = int(before.sum()), int(after.sum())
    if not (m and n):
        return Test(0.0, 1.0)
    distance = float(np.abs(_apart(before, after)).max())
    return Test(distance, 2 * math.exp(-2 * distance**2 * m * n / (m + n)))


def _apart(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    return np.cumsum(before) / before.sum() - np.cumsum(after) / after.sum()
