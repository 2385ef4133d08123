"""Whether held-out rows thin out between two clusters, as they do between real groups.

Cutting a single cloud, of whatever shape, leaves as many rows near the cut as on its thinner
side. For each pair of clusters, the training rows fix an axis and three windows on it: one
around each mean and one between them. The held-out rows of the pair are counted in each.
"""

from typing import NamedTuple

import numpy as np

from rulecut.points import Points

MIN_ROWS = 4
"""The held-out rows that a cluster needs for its borders to be judged."""
_DENSITY = 0.8
"""A valley's density is tested against this share of the lower peak's."""
_PEAK_REACH = 1.5
_MAX_COVARIED = 100


class Half(NamedTuple):
    """Rows with their clusters. The weights sum to the number of rows that they are worth."""

    points: Points
    labels: np.ndarray


class Grain(NamedTuple):
    """How coarse the columns are."""

    steps: np.ndarray
    """The usual distance between neighbouring values of each number."""
    offsets: np.ndarray
    """Where each categorical column's levels start among all the levels."""


def valley_scores(train: Half, test: Half, grain: Grain, rng: np.random.Generator) -> np.ndarray:
    """For each pair of clusters with enough rows, how sure the valley is, in standard errors.

    The better of two axes counts: the one through the two means, and the discriminant axis of
    the numbers, which stretched clusters need.
    """
    k, p = max(train.labels.max(), test.labels.max()) + 1, train.points.z.shape[1]
    mass, means = train.points.means(train.labels, k)
    judged = (np.bincount(test.labels, test.points.weights, k) >= MIN_ROWS) & (mass > 0)
    axes = [means * train.points.metric]
    if p and len(train.points.metric) > 1:
        axes.append(np.zeros_like(means))
        axes[1][:, :p] = _discriminants(train, means[:, :p], grain.steps)
    blur = rng.random((len(test.labels), 1)) - 0.5
    scores = np.max([_scores(train, test, each, grain, blur) for each in axes], axis=0)
    np.fill_diagonal(scores, -np.inf)
    return scores[np.ix_(judged, judged)]


def group_count(scores: np.ndarray, bar: float) -> int:
    """How many groups remain when clusters are joined unless their valley reaches ``bar``."""
    joined = scores < bar
    for _ in range(len(scores).bit_length()):
        joined = joined @ joined
    return max(1, len({row.tobytes() for row in joined}))


def _discriminants(train: Half, means: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """The means over the covariance within clusters, shrunk where rows are few."""
    weights, p = train.points.weights, means.shape[1]
    residuals = (train.points.z - means[train.labels]) * np.sqrt(weights / weights.sum())[:, None]
    variances = np.sum(residuals**2, axis=0) + steps**2 / 12
    variances[variances == 0] = 1
    if p > _MAX_COVARIED:
        return means / variances
    covariance = residuals.T @ residuals * (weights.sum() / (weights.sum() + 2 * p))
    np.fill_diagonal(covariance, variances)
    return np.linalg.solve(covariance, means.T).T


def _scores(
    train: Half, test: Half, axes: np.ndarray, grain: Grain, blur: np.ndarray
) -> np.ndarray:
    """Arrays here are by a row's own cluster and the other. A transpose is the other's view."""
    k = len(axes)
    # One column's distinct values always have gaps between them. Blurring by the largest step
    # that any one column takes along the axis leaves only gaps on which columns agree.
    width = _largest_steps(axes, grain)
    along = _positions(train, axes)
    mass = np.maximum(_totals(train, np.ones_like(along), k), 1e-300)
    centre = _totals(train, along, k) / mass
    variance = _totals(train, (along - centre[train.labels]) ** 2, k) / mass + width**2 / 12
    distance = np.maximum(centre + centre.T, 1e-100)
    deviation = np.maximum(np.sqrt(variance), 1e-3 * distance)
    reach = distance * deviation / (deviation + deviation.T) / 2
    peak_reach = np.minimum(reach, _PEAK_REACH * deviation)

    own = test.labels
    inward = centre[own] - _positions(test, axes) + blur * width[own]
    peak = _totals(test, np.abs(inward) <= peak_reach[own], k)
    valley = _totals(test, (inward > reach[own]) & (inward < (distance - reach.T)[own]), k)
    expected = _DENSITY * distance / 2
    scores = _binomial_score(valley + valley.T, peak, expected / (expected + 2 * peak_reach))
    return np.minimum(scores, scores.T)


def _largest_steps(axes: np.ndarray, grain: Grain) -> np.ndarray:
    p, steps = len(grain.steps), np.empty((len(axes), len(axes)))
    for axis, out in zip(axes, steps, strict=True):
        slopes = axis - axes
        out[:] = np.max(np.abs(slopes[:, :p]) * grain.steps, axis=1, initial=0)
        if len(grain.offsets):
            low, high = (
                end.reduceat(slopes[:, p:], grain.offsets, axis=1)
                for end in (np.minimum, np.maximum)
            )
            np.maximum(out, (high - low).max(axis=1), out=out)
    return steps


def _positions(half: Half, axes: np.ndarray) -> np.ndarray:
    """For each row and cluster, the row's place on the axis from that cluster to its own."""
    p = half.points.z.shape[1]
    found, by_level = half.points.z @ axes[:, :p].T, np.ascontiguousarray(axes[:, p:].T)
    for column in half.points.levels.T if by_level.any() else ():
        found += by_level.take(column, axis=0)
    return np.take_along_axis(found, half.labels[:, None], axis=1) - found


def _totals(half: Half, values: np.ndarray, k: int) -> np.ndarray:
    return (np.eye(k)[half.labels].T * half.points.weights) @ values


def _binomial_score(hits: np.ndarray, misses: np.ndarray, chance: np.ndarray) -> np.ndarray:
    """The signed root of the likelihood ratio, positive when hits are fewer than expected."""
    trials = hits + misses
    deviance = sum(
        2 * seen * np.log(np.maximum(seen, 1e-300) / np.maximum(trials * share, 1e-300))
        for seen, share in ((hits, chance), (misses, 1 - chance))
    )
    return np.sign(trials * chance - hits) * np.sqrt(np.maximum(deviance, 0))
