"""How columns go with each other, from the counts of every two of their levels."""

from functools import cached_property

import numpy as np

from rulecut.prepare.draft import Draft

UNRELATED, RELATED, CLOSE = 0.02, 0.1, 0.25
"""Bars for the relation of two columns."""
_MOST_LEVELS = 1_500


class Relations:
    """The Burt table of the sample. Each pair is judged on the rows that have both values."""

    def __init__(self, draft: Draft) -> None:
        columns = [column for column in draft.columns.values() if column.in_inertia]
        coded = {
            column.name: binned(draft.numbers(column), column.is_categorical) for column in columns
        }
        sizes = {name: int(codes.max(initial=0)) + 1 for name, codes in coded.items()}
        # Where levels are too many to cross, the columns with the most are not examined.
        names = sorted(sizes, key=sizes.__getitem__)
        fit = np.cumsum([sizes[name] for name in names]) <= _MOST_LEVELS
        examined = {name for name, fits in zip(names, fit, strict=True) if fits}
        self.names = [name for name in coded if name in examined]
        self.starts = np.cumsum([0, *(sizes[name] for name in self.names)])
        self.owner = np.repeat(np.arange(len(self.names)), np.diff(self.starts))
        self.rows, width = len(draft.sample), int(self.starts[-1])
        self.counts = np.zeros((width, width))
        for start in range(0, self.rows, 2048):
            ones = np.zeros((min(2048, self.rows - start), width), np.float32)
            for name, first in zip(self.names, self.starts, strict=False):
                codes = coded[name][start : start + 2048]
                ones[np.flatnonzero(codes >= 0), first + codes[codes >= 0]] = 1
            self.counts += ones.T @ ones  # Whole numbers, so exact in any order.
        self.totals = self.counts.diagonal()
        self.levels = np.bincount(self.owner, self.totals > 0)

    def strengths(self, *, sure: bool = True) -> np.ndarray:
        """For every two columns, φ² less what chance could give: 0 if unrelated, 1 for copies.

        For two columns with two levels it is their squared correlation. Unless ``sure``, only what
        chance gives on average is taken off.
        """
        freedom = np.outer(*[np.maximum(self.levels - 1, 0)] * 2)
        return np.maximum(self._chi2 - (_chance(freedom) if sure else freedom), 0) / self.rows

    def closeness(self) -> np.ndarray:
        """From 0 to 1 for any numbers of levels: the square of Sakoda's contingency coefficient."""
        phi2 = self.strengths(sure=False) * (self.strengths() > 0)
        fewer = np.maximum(np.minimum.outer(self.levels, self.levels), 2)
        return phi2 / (1 + phi2) * fewer / (fewer - 1)

    @cached_property
    def _chi2(self) -> np.ndarray:
        starts = self.starts[:-1]
        margins = np.add.reduceat(self.counts, starts, axis=1)
        both = np.add.reduceat(margins, starts)[np.ix_(self.owner, self.owner)]
        expected = margins[:, self.owner] * margins[:, self.owner].T / np.maximum(both, 1)
        # Cells that expect next to nothing would make chance look like a relation.
        cells = (self.counts - expected) ** 2 / np.maximum(expected, 1)
        cells[self.owner[:, None] == self.owner] = 0
        return np.add.reduceat(np.add.reduceat(cells, starts, axis=1), starts)


def binned(values: np.ndarray, is_categorical: bool, bins: int = 5) -> np.ndarray:
    """Codes from 0 for `Draft.numbers`, and -1 for a gap. Many numbers are cut by rank."""
    known = ~np.isnan(values)
    if is_categorical:
        return np.where(known, values - 1, -1).astype(int)
    _, places, counts = np.unique(values[known], return_inverse=True, return_counts=True)
    if len(counts) > 11:
        middles = (np.cumsum(counts) - counts / 2) * bins // len(places)
        places = np.unique(middles, return_inverse=True)[1][places]
    codes = np.full(len(values), -1)
    codes[known] = places
    return codes


def differs(rows: np.ndarray, codes: np.ndarray) -> bool:
    """Whether the rows of a mask clearly have other codes than the rest."""
    rows, codes = rows[codes >= 0], codes[codes >= 0]
    if rows.all() or not rows.any():
        return False
    totals = np.bincount(codes)
    expected = totals * rows.mean()
    observed = np.bincount(codes[rows], minlength=len(totals))
    chi2 = np.sum((observed - expected) ** 2 / np.maximum(expected * (1 - rows.mean()), 1))
    return bool(chi2 > _chance(np.sum(totals > 0) - 1) + 0.1 * min(rows.sum(), (~rows).sum()))


def _chance(freedom: np.ndarray | np.integer) -> np.ndarray:
    """The χ² that chance passes about once in a thousand times."""
    return freedom + 3 * np.sqrt(2 * freedom) + 4
