"""K-means fitted on half of the rows and scored on the rest, for a table and for references."""

from dataclasses import replace

import numpy as np

from rulecut.assess.ties import FEW_VALUES
from rulecut.cluster.baselines.lloyd import Fit, lloyd, seeded
from rulecut.cluster.space.points import Points

FIRST_BLOCK = 16
SHAPES = ("gaussian", "uniform")
_ROUNDS = 12
RESTARTED = 8


def halves(points: Points, rng: np.random.Generator) -> list[Points]:
    return [points.take(rows) for rows in np.array_split(rng.permutation(len(points)), 2)]


def fits(train: Points, top: int, seed: int, restarted: int = RESTARTED) -> dict[int, Fit]:
    """K-means for K = 1 to ``top``, each the same whatever ``top`` is.

    A block of Ks starts from too many clusters and merges them one by one, which finds groups
    that a start with just K means would miss. A fresh start competes up to K = ``restarted``.
    """
    found, low, high = {}, 1, FIRST_BLOCK
    while low <= top:
        rng = np.random.default_rng([seed, high])
        fit = seeded(train, high + high // 2, rng, _ROUNDS)
        while len(fit.means) > low:
            k = len(fit.means) - 1
            fit = lloyd(train, _merged(train, fit), _ROUNDS if k <= high else 1)
            if 1 < k <= restarted:
                rivals = fit, seeded(train, k, rng, _ROUNDS)
                fit = max(rivals, key=lambda rival: train.explained(rival.labels))
            if k <= high:
                found[k] = fit
        low, high = high + 1, 2 * high
    return {k: found[k] for k in range(1, top + 1)}


def explained(test: Points, found: dict[int, Fit]) -> list[float]:
    """For each K, the percentage of the held-out rows' inertia that the fitted means explain."""
    within = [
        np.sum(test.weights * test.distances(lloyd(test, fit.means, 0).labels, fit.means))
        for fit in found.values()
    ]
    return [100 * (1 - each / within[0]) if within[0] > 0 else 0.0 for each in within]


class References:
    """Tables like a given one, but without clusters.

    Numbers fill a Gaussian cloud or a box along the principal axes, with the table's covariance.
    A number with few values then takes its own values, in the order of those drawn. Categorical
    columns are drawn independently from their own levels.
    """

    def __init__(self, points: Points) -> None:
        self.points, self.odds = points, points.weights / points.weights.sum()
        self.coarse = np.array([len(np.unique(x)) <= FEW_VALUES for x in points.z.T], bool)
        scaled = (points.z - self.odds @ points.z) * np.sqrt(self.odds)[:, None]
        _, deviations, axes = np.linalg.svd(scaled, full_matrices=False)
        self.axes = deviations[:, None] * axes

    def draw(self, shape: str, rng: np.random.Generator) -> Points:
        size = len(self.points), len(self.axes)
        cloud = rng.normal(size=size) if shape == "gaussian" else rng.uniform(-1, 1, size) * 3**0.5
        z = cloud @ self.axes
        values = np.sort(self._independent(self.points.z[:, self.coarse], rng), axis=0)
        ranks = z[:, self.coarse].argsort(axis=0).argsort(axis=0)
        z[:, self.coarse] = np.take_along_axis(values, ranks, axis=0)
        return replace(self.points, z=z, levels=self._independent(self.points.levels, rng))

    def _independent(self, columns: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        rows = rng.choice(len(columns), columns.shape, p=self.odds)
        return np.ascontiguousarray(np.take_along_axis(columns, rows, axis=0))


def _merged(points: Points, fit: Fit) -> np.ndarray:
    """The means after the merge that loses least inertia, as in Ward's method."""
    mass = np.bincount(fit.labels, points.weights, len(fit.means)) + 1e-100
    products = (fit.means * points.metric) @ fit.means.T
    norms = products.diagonal()
    loss = (norms[:, None] + norms - 2 * products) / (1 / mass[:, None] + 1 / mass)
    np.fill_diagonal(loss, np.inf)
    a, b = divmod(loss.argmin(), len(loss))
    means = fit.means.copy()
    means[a] += (means[b] - means[a]) * (mass[b] / (mass[a] + mass[b]))
    return np.delete(means, b, axis=0)
