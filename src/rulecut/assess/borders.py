"""The borders between clusters, redrawn to suit the clusters' own shape.

K-means trusts every column alike, so it cuts across stretched groups and along columns of noise.
A few rounds of classification EM (Celeux and Govaert 1992) move its borders to where the groups
part. The model has one covariance for the numbers, and independent levels within a cluster.
"""

from typing import NamedTuple

import numpy as np

from rulecut.points import Points

_ROUNDS = 6
_MAX_COVARIED = 100
_PRIOR_ROWS = 2


class Borders(NamedTuple):
    """A linear classifier: a row belongs to the cluster on whose axis it scores highest."""

    axes: np.ndarray
    offsets: np.ndarray

    def scores(self, points: Points) -> np.ndarray:
        p = points.z.shape[1]
        found = points.z @ self.axes[:, :p].T + self.offsets
        by_level = np.ascontiguousarray(self.axes[:, p:].T)
        for column in points.levels.T:
            found += by_level.take(column, axis=0)
        return found


def redrawn(points: Points, labels: np.ndarray, steps: np.ndarray) -> Borders:
    """Borders that start from ``labels``. ``steps`` is how coarsely each number was measured."""
    scaled = points.z * np.sqrt(points.weights)[:, None]
    squares = scaled.T @ scaled if len(steps) <= _MAX_COVARIED else np.sum(scaled**2, axis=0)
    for _ in range(_ROUNDS):
        borders = _fitted(points, labels, squares, steps)
        labels, before = borders.scores(points).argmax(axis=1), labels
        if np.array_equal(labels, before):
            break
    return borders


def _fitted(points: Points, labels: np.ndarray, squares: np.ndarray, steps: np.ndarray) -> Borders:
    p, (mass, means) = len(steps), points.means(labels)
    numbers, sums, total = means[:, :p], means * mass[:, None], mass.sum()
    whole = (squares if squares.ndim == 1 else squares.diagonal()) / total
    variances = whole - np.sum(sums[:, :p] * numbers, axis=0) / total
    variances = np.maximum(variances, 1e-8 * whole) + steps**2 / 12
    variances[variances == 0] = 1
    if squares.ndim == 1:
        slopes = numbers / variances
    else:  # Covariances are shrunk where rows are few.
        covariance = (squares - sums[:, :p].T @ numbers) / (total + 2 * p)
        np.fill_diagonal(covariance, variances)
        slopes = np.linalg.solve(covariance, numbers.T).T
    shares = (sums[:, p:] + _PRIOR_ROWS * points.mean[p:] + 1e-3) / (mass[:, None] + _PRIOR_ROWS)
    offsets = np.log(mass + 1e-300) - np.sum(slopes * numbers, axis=1) / 2
    return Borders(np.hstack([slopes, np.log(shares)]), offsets)
