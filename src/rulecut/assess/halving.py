"""One trial: clusters of every K are found in one half of the rows, and judged in the other."""

from typing import NamedTuple

import numpy as np

from rulecut.assess.borders import Borders, Mixture
from rulecut.assess.heldout import FIRST_BLOCK, explained, fits, halves
from rulecut.assess.valleys import Grain, Valleys, valleys
from rulecut.cluster.space.points import Points
from rulecut.core.compute.seeds import stream

MAX_GROUPS = 32


class Trial(NamedTuple):
    explained: list[float]
    """For K = 1, 2, …: the percentage of the held-out inertia that k-means explains."""
    valleys: dict[int, Valleys]
    borders: dict[int, Borders]


def trial(points: Points, grain: Grain, top: int, seed: int | None, number: int) -> Trial:
    """Trials 0 and 1 share their halves and swap them, as do 2 and 3, and so on."""
    train, test = halves(points, stream(seed, "halves", number // 2))[:: (-1) ** number]
    rng, most = stream(seed, "held out", number), min(top, MAX_GROUPS)
    views, mixture = [fits(train, top, int(rng.integers(2**31)))], Mixture(train, grain.steps)
    if len(grain.steps) and len(train.metric) > 1:
        views.append(fits(mixture.sharpened(rng), most, int(rng.integers(2**31)), restarted=0))
    if (j := Mixture(points, grain.steps).lone_column()) is not None:
        levels = np.empty((len(train), 0), np.int16)
        alone = Points(train.z[:, [j]].copy(), levels, np.ones(1), train.weights)
        views.append(fits(alone, most, int(rng.integers(2**31)), restarted=0))
    found = Trial(explained(test, views[0]), {}, {})
    coarser: list[np.ndarray] = []
    joined: dict[int, np.ndarray] = {}
    for k in range(most, 1, -1):
        if k == FIRST_BLOCK:  # From here down, nothing depends on how many Ks were asked for.
            coarser, joined = [], {}
        rng = stream(seed, "blur", number, k)
        borders = mixture.redrawn([view[k].labels for view in views] + coarser)
        judged = valleys(borders, k, train, test, grain, rng)
        if judged.groups < k and k in joined:  # The K groups that a finer partition showed.
            rival = mixture.redrawn([joined[k]])
            if (again := valleys(rival, k, train, test, grain, rng)).groups > judged.groups:
                borders, judged = rival, again
        found.valleys[k], found.borders[k] = judged, borders
        scores = borders.scores(train)
        coarser = [mixture.coarser(borders, scores.argmax(axis=1))] if scores.shape[1] == k else []
        if 1 < judged.groups < k:
            group_of = np.array(judged.group_of)
            joined[judged.groups] = group_of[np.where(group_of < 0, -np.inf, scores).argmax(axis=1)]
    return found
