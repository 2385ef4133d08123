"""Weighted means of groups of rows, with their intervals and the tests between them.

Under weights, a group counts as its effective sample size (Kish): the number of equally weighted
rows that would give as precise a mean.
"""

from typing import NamedTuple

import numpy as np
import scipy  # Its subpackages load when they are first used.

CONFIDENCE = 0.95


class Means(NamedTuple):
    """Each field has a line for each group and a place for each column, or broadcasts to that."""

    rows: np.ndarray
    weight: np.ndarray
    size: np.ndarray
    """The effective sample size."""
    mean: np.ndarray
    variance: np.ndarray
    """Of single rows, and unbiased. It is NaN for one row."""

    @property
    def error(self) -> np.ndarray:
        """The variance of the mean."""
        return ratio(self.variance, self.size)

    @property
    def between(self) -> np.ndarray:
        """For each column, the variance between the groups' means."""
        share, mean = self.weight / self.weight.sum(), np.nan_to_num(self.mean)
        return np.sum(share * (mean - np.sum(share * mean, axis=0)) ** 2, axis=0)

    def wilson_interval(self) -> tuple[np.ndarray, np.ndarray]:
        """For means that are shares."""
        pull = ratio(scipy.special.ndtri((1 + CONFIDENCE) / 2) ** 2, self.size)
        centre = (self.mean + pull / 2) / (1 + pull)
        half = np.sqrt(pull * np.maximum(self.mean * (1 - self.mean), 0) + pull**2 / 4) / (1 + pull)
        return np.clip(centre - half, 0, self.mean), np.clip(centre + half, self.mean, 1)

    def t_interval(self) -> tuple[np.ndarray, np.ndarray]:
        half = scipy.special.stdtrit(self.size - 1, (1 + CONFIDENCE) / 2) * np.sqrt(self.error)
        return self.mean - half, self.mean + half


def group_means(values: np.ndarray, weights: np.ndarray, groups: np.ndarray, k: int) -> Means:
    """Of ``values``, which has a column for each quantity and no gaps, in groups 0 to ``k - 1``."""

    def summed(columns: np.ndarray) -> np.ndarray:
        return np.column_stack(
            [np.bincount(groups, x if even else weights * x, k) for x in columns.T]
        )

    if even := bool((weights == 1).all()):
        rows = np.bincount(groups, minlength=k)[:, None]
        weight = size = rows.astype(float)
    else:
        rows = np.bincount(groups[weights > 0], minlength=k)[:, None]
        weight = np.bincount(groups, weights, k)[:, None]
        size = np.nan_to_num(ratio(weight**2, summed(weights[:, None])))
    mean = ratio(summed(values), weight)
    scatter = ratio(summed((values - np.nan_to_num(mean).take(groups, axis=0)) ** 2), weight)
    return Means(rows, weight, size, mean, scatter * ratio(size, (size - 1) * (rows > 1)))


def ratio(above: np.ndarray | float, below: np.ndarray | float) -> np.ndarray:
    """NaN where ``below`` is 0."""
    return above / np.where(below == 0, np.nan, below)
