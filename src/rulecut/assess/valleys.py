"""Whether held-out rows thin out between two clusters, as they do between real groups.

Cut a cloud with one peak, of whatever shape, and on at least one side the density falls away from
the cut. On that side, the rows' distances from the cut have a variance of at least a third of
their squared mean (by Khinchine's theorem), and exactly a third if they are spread evenly. So a
smaller variance on both sides marks a valley. The training rows fix the axis and the cut for each
pair of clusters, and the held-out rows are measured.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from rulecut.assess.borders import Borders
from rulecut.assess.ties import usual_step
from rulecut.cluster.space.points import Points

FAINT = 1.0
"""The score at which two clusters count as separate groups, if the table has structure at all."""
CLEAR = 2.0
"""The score that is enough to show structure."""
MIN_ROWS = 3
_MIN_SHARE = 0.01
_MAX_UNJUDGED = 0.1
_REACH = 2.2  # Rows past this many times their side's mean distance are outliers.
_BLUR = 1.15
_ROW_ERROR = (32 / 15) ** 0.5  # Of the logarithm of that ratio, per evenly spread row.
_SHAPE_ERROR = 0.1  # A cluster's corners narrow it at the cut, however many rows there are.


class Grain(NamedTuple):
    """How coarse the columns are."""

    steps: np.ndarray
    """The usual distance between neighbouring values of each number."""
    offsets: np.ndarray
    """Where each categorical column's levels start among all the levels."""

    @classmethod
    def of(cls, points: Points, offsets: np.ndarray) -> "Grain":
        return cls(np.array([usual_step(column) for column in points.z.T]), offsets)


class Valleys(NamedTuple):
    """Scores are in standard errors, and NaN if there are no two clusters large enough to judge."""

    groups: int = 1
    """How many remain when clusters without even a faint valley between them are joined."""
    weakest: float = np.nan
    """Also NaN if any one cluster is too small."""
    deepest: float = np.nan
    """The score of the best valley that runs right through the table."""
    group_of: tuple[int, ...] = ()
    """For each cluster its group, or -1 if it is too small to judge."""


def valleys(
    borders: Borders, k: int, train: Points, test: Points, grain: Grain, rng: np.random.Generator
) -> Valleys:
    """Judge on ``test`` the borders that were drawn between ``k`` clusters of ``train``."""
    fitted, held = _Half.of(train, borders), _Half.of(test, borders)
    mass = held.members.sum(axis=1)
    judged = mass >= max(MIN_ROWS, _MIN_SHARE * mass.sum())
    if judged.sum() < 2 or mass[~judged].sum() > _MAX_UNJUDGED * mass.sum():
        return Valleys()
    sides = _side_scores(fitted, held, _largest_steps(borders.axes, grain), rng)
    # The two sides pool their evidence, but neither can make up for a lack of it in the other.
    scores = np.minimum((sides + sides.T) / 2**0.5, 2 * np.minimum(sides, sides.T) + FAINT)
    scores = scores[np.ix_(judged, judged)]
    np.fill_diagonal(scores, -np.inf)
    for via in range(len(scores)):  # The deepest valley that no path from one to the other avoids.
        scores = np.minimum(scores, np.maximum(scores[:, via, None], scores[via]))
    cuts = np.sort(np.where(np.tri(len(scores), k=-1, dtype=bool), scores, np.inf).min(axis=1)[1:])
    # The more cuts there are that could pass by chance, the higher the bar (after Hochberg).
    passed = cuts >= FAINT + np.log(np.arange(1, len(cuts) + 1)) / 2
    groups = 1 + int(np.maximum.accumulate(passed).sum())
    first = (scores < np.append(cuts, np.inf)[len(cuts) + 1 - groups]).argmax(axis=1)
    group_of = np.full(len(judged), -1)
    group_of[judged] = np.unique(first, return_inverse=True)[1]
    weakest = cuts[0] if len(scores) == k else np.nan
    return Valleys(groups, weakest, cuts[-1], tuple(group_of.tolist()))


class _Half(NamedTuple):
    labels: np.ndarray
    members: np.ndarray
    """By cluster and row, the row's weight if it belongs there."""
    places: np.ndarray
    """By row and cluster, the row's place on the axis from that cluster to its own."""

    @classmethod
    def of(cls, points: Points, borders: Borders) -> "_Half":
        scores = borders.scores(points)
        labels = scores.argmax(axis=1)
        members = (np.arange(scores.shape[1])[:, None] == labels) * points.weights
        return cls(labels, members, scores[np.arange(len(labels)), labels, None] - scores)


def _side_scores(
    train: _Half, test: _Half, steps: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Arrays here are by a row's own cluster and the other. A transpose is the other's view."""
    mass = np.maximum(train.members.sum(axis=1, keepdims=True), 1e-300)
    centre = train.members @ train.places / mass
    apart = train.places - centre.take(train.labels, axis=0)
    variance = train.members @ apart**2 / mass + steps**2 / 12
    distance, deviation = np.maximum(centre + centre.T, 1e-100), np.sqrt(variance)
    # The cut lies as many deviations from either mean, or near the middle if rows are few.
    deviation += (deviation + deviation.T) * 2 / (mass + 2) + 1e-3 * distance
    share = deviation / (deviation + deviation.T)

    # One column's distinct values always have gaps between them. Blurring by a little over the
    # largest step that any one column takes along the axis leaves only gaps on which columns agree.
    own, blur = partial(np.take, indices=test.labels, axis=0), rng.random((len(test.labels), 1))
    away = (test.places - own(centre) + _BLUR * (blur - 0.5) * own(steps)) / own(distance)
    away += own(share)
    inside = (away >= 0) & (away <= own(_REACH * share))
    across = (away < 0) & (away >= own(-_REACH * share.T))
    away = np.minimum(np.abs(away), _REACH)
    rows, sums, squares = (
        test.members @ (inside * values) + (test.members @ (across * values)).T
        for values in (1.0, away, away**2)
    )
    mean, freedom = np.maximum(sums / np.maximum(rows, 1), 1e-9), np.maximum(rows - 1, 1)
    ratio = np.maximum((squares - sums * mean) / freedom / mean**2, 1e-6)
    scores = -np.log(3 * ratio) / np.sqrt(_ROW_ERROR**2 / freedom + _SHAPE_ERROR**2)
    return np.where(rows >= 2, scores, -FAINT)


def _largest_steps(axes: np.ndarray, grain: Grain) -> np.ndarray:
    p, slopes = len(grain.steps), axes[:, None] - axes
    steps = np.max(np.abs(slopes[..., :p]) * grain.steps, axis=2, initial=0)
    if not len(grain.offsets):
        return steps
    low, high = (
        end.reduceat(slopes[..., p:], grain.offsets, axis=2) for end in (np.minimum, np.maximum)
    )
    return np.maximum(steps, (high - low).max(axis=2))
