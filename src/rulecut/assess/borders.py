"""The borders between clusters, redrawn to suit the clusters' own shape.

K-means trusts every column alike, so it cuts across stretched groups and along columns of noise.
A few rounds of classification EM (Celeux and Govaert 1992) move its borders to where the groups
part. The model has one covariance for the numbers, and independent levels within a cluster.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rulecut.cluster.baselines.lloyd import seeded
from rulecut.cluster.space.points import Points

_ROUNDS = 6
_MAX_COVARIED = 100
_PRIOR_ROWS = 2
_SLICES = 12
_SETTLED = 0.002  # A rise in the logarithm of the likelihood, per row.
_FEW = 5
_TIGHT = 4.0


class Borders(NamedTuple):
    """A linear classifier: a row belongs to the cluster on whose axis it scores highest."""

    axes: np.ndarray
    offsets: np.ndarray
    likelihood: float
    """The logarithm of the likelihood of the clusters that it was fitted to, less a constant."""
    means: np.ndarray

    def scores(self, points: Points) -> np.ndarray:
        p = points.z.shape[1]
        found = points.z @ self.axes[:, :p].T + self.offsets
        by_level = np.ascontiguousarray(self.axes[:, p:].T)
        for column in points.levels.T:
            found += by_level.take(column, axis=0)
        return found


class Mixture:
    """Fits borders to some points. ``steps`` is how coarsely each number was measured."""

    def __init__(self, points: Points, steps: np.ndarray) -> None:
        self.points, self.floor = points, steps**2 / 12
        scaled = points.z * np.sqrt(points.weights)[:, None]
        self.squares = np.sum(scaled**2, axis=0)
        self.products = scaled.T @ scaled if len(steps) <= _MAX_COVARIED else None

    def redrawn(self, starts: Iterable[np.ndarray]) -> Borders:
        """Borders that start from the likeliest of some labellings."""
        fitted = ((labels, self._fitted(labels)) for labels in starts)
        labels, borders = max(fitted, key=lambda each: each[1].likelihood)
        for _ in range(_ROUNDS):
            if ((moved := borders.scores(self.points).argmax(axis=1)) == labels).all():
                break
            labels, before, borders = moved, borders, self._fitted(moved)
            if borders.likelihood <= before.likelihood + _SETTLED * len(self.points):
                break
        return borders

    def coarser(self, borders: Borders, labels: np.ndarray) -> np.ndarray:
        """The ``labels`` that the borders give, with the two least distinct clusters as one."""
        mass = np.bincount(labels, self.points.weights, len(borders.axes)) + 1e-100
        products = borders.axes @ borders.means.T
        own = products.diagonal()
        # The divergence of two clusters. Merging a cluster of a few rows costs little.
        loss = (own[:, None] + own - products - products.T) / (
            1 + _FEW / mass[:, None] + _FEW / mass
        )
        np.fill_diagonal(loss, np.inf)
        kept, gone = sorted(divmod(int(loss.argmin()), len(loss)))
        return np.where(labels == gone, kept, labels - (labels > gone))

    def sharpened(self, rng: np.random.Generator) -> Points:
        """The points with more weight on the numbers that fall into tight clusters.

        Standardising shrinks just those, until k-means would sooner cut along a column of noise.
        """
        points, p = self.points, len(self.floor)
        whole = self._variances(np.zeros(len(points), np.int32))
        weights = np.array([self._tightness(j, whole[j]) for j in range(p)]) / whole
        for _ in range(2):
            view = replace(points, z=points.z * np.sqrt(weights))
            labels = seeded(view, min(_SLICES, len(points) // 5), rng, 10).labels
            weights = 1 / self._variances(labels)
        return replace(points, z=points.z * np.sqrt(weights))

    def lone_column(self) -> int | None:
        """The one number whose values bunch up, if the others' do not. They can drown it."""
        whole = self._variances(np.zeros(len(self.points), np.int32))
        tight = [j for j, variance in enumerate(whole) if self._tightness(j, variance) >= _TIGHT]
        return tight[0] if len(tight) == 1 < len(whole) else None

    def _tightness(self, j: int, variance: float) -> float:
        """A first weight: 1 for an evenly spread number, and more if its values bunch up."""
        ordered = np.sort(self.points.z[:, j])
        lag = max(2, len(ordered) // (2 * _SLICES))
        occupied = np.median(ordered[lag:] - ordered[:-lag]) * len(ordered) / lag
        even = occupied**2 / 12 + self.floor[j] * _SLICES**2  # Coarse values always bunch up.
        return float(np.clip(variance / even, 1, 10) ** 2) if even > 0 else 1.0

    def _variances(self, labels: np.ndarray) -> np.ndarray:
        return self._within(*self.points.means(labels))

    def _within(self, mass: np.ndarray, means: np.ndarray) -> np.ndarray:
        """The variance of each number within the clusters."""
        left = self.squares - mass @ means[:, : len(self.floor)] ** 2
        variances = np.maximum(left, 1e-8 * self.squares) / mass.sum() + self.floor
        return np.where(variances > 0, variances, 1)

    def _fitted(self, labels: np.ndarray) -> Borders:
        p, (mass, means) = len(self.floor), self.points.means(labels)
        numbers, sums, total = means[:, :p], means * mass[:, None], mass.sum()
        variances = self._within(mass, means)
        if self.products is None:
            slopes, volume = numbers / variances, np.log(variances).sum()
        else:  # Covariances are shrunk where rows are few.
            covariance = (self.products - sums[:, :p].T @ numbers) / (total + 2 * p)
            np.fill_diagonal(covariance, variances)
            slopes = np.linalg.solve(covariance, numbers.T).T
            volume = np.linalg.slogdet(covariance)[1]
        prior = _PRIOR_ROWS * self.points.mean[p:] + 1e-3
        shares = np.log((sums[:, p:] + prior) / (mass[:, None] + _PRIOR_ROWS))
        sizes = np.log(mass + 1e-300)
        return Borders(
            np.concatenate([slopes, shares], axis=1),
            sizes - (slopes * numbers).sum(axis=1) / 2,
            mass @ sizes + (sums[:, p:] * shares).sum() - total * volume / 2,
            means,
        )
