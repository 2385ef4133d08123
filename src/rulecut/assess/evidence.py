"""The held-out evidence for each number of clusters. It needs no fitted method."""

from collections.abc import Iterable
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rulecut.assess.borders import Mixture
from rulecut.assess.frames import stacked_frame
from rulecut.assess.halving import trial
from rulecut.assess.heldout import (
    FIRST_BLOCK,
    RESTARTED,
    SHAPES,
    References,
    explained,
    fits,
    halves,
)
from rulecut.assess.reading import ELBOW, drops, is_settled
from rulecut.assess.sample import MAX_ROWS, sample
from rulecut.assess.valleys import Grain, Valleys, valleys
from rulecut.cluster.space.scoring import cluster_counts
from rulecut.cluster.space.space import Space, as_space
from rulecut.core.compute.partner import shared
from rulecut.core.compute.seeds import Seed, as_seed, stream
from rulecut.core.compute.threads import REFIT_ROWS, exact_sums
from rulecut.core.limits import whole_number
from rulecut.core.notices import collect_notices
from rulecut.data.table import TableLike

MIN_ROWS = 20
_TABLE = "table"
_DTYPES = {
    "k": "int64",
    **dict.fromkeys(["held_out", "reference", "gap", "gap_error", "gain"], "float64"),
    **dict.fromkeys(["valley", "deepest_valley"], "float64"),
    "groups": "int64",
    "asked": "bool",
    "rows": "int64",
}


def structure(
    X: TableLike | Space,
    ks: Iterable[int],
    *,
    random_state: Seed = 0,
    max_rows: int = MAX_ROWS,
    sample_weight: ArrayLike | None = None,
    scale: bool = True,
) -> pd.DataFrame:
    """The evidence from which `suggest_k` chooses, for every K up to 16 or past the largest asked.

    K-means is fitted on random halves of the rows, and judged on the other halves. The columns are
    those of `Choice.evidence` without ``stability``; then whether the K was ``asked`` for, and
    what the ``rows`` used are worth. The frame is empty if the table is too small.
    """
    ks = cluster_counts(ks)
    max_rows = whole_number(max_rows, "max_rows", least=2 * MIN_ROWS)
    space, seed = as_space(X, sample_weight, scale=scale), as_seed(random_state)
    with exact_sums():
        _, points, grain = sample(space, max_rows, seed)
    rows = round(points.weights.sum())
    if rows < MIN_ROWS:
        return stacked_frame([], _DTYPES)
    top = min(max(FIRST_BLOCK, max(ks) + 1), len(points) // 2)
    # The fewer the rows, the more a trial is left to chance, and the less it costs.
    most = int(np.clip(4_500 // len(points), 7, 15))
    with exact_sums():
        run = partial(_trial, References(points), grain, top, seed)
        found: dict[tuple[str, int], np.ndarray] = {}
        for trials in range(3, most + 1, 2):  # Only borderline evidence gets more than three.
            own = [(_TABLE, number) for number in range(trials)]
            others = [(shape, number) for shape in SHAPES for number in range(max(2, trials // 3))]
            tasks = [task for task in own + others if task not in found]
            found |= zip(tasks, shared(run, tasks, parallel=len(points) > REFIT_ROWS), strict=True)
            curves = np.reshape([found[task] for task in others], (len(SHAPES), -1, top))
            evidence = _summed_up(np.stack([found[task] for task in own], axis=1), curves)
            if is_settled(evidence[:FIRST_BLOCK]):
                break
    return evidence.assign(asked=evidence["k"].isin(ks), rows=rows).astype(_DTYPES)


def _trial(
    references: References, grain: Grain, top: int, seed: int | None, task: tuple[str, int]
) -> np.ndarray:
    """On the table itself, or on a reference of some shape. Each K has a column."""
    shape, number = task
    if shape == _TABLE:
        found = trial(references.points, grain, top, seed, number)
        judged = [found.valleys.get(k, Valleys())[:3] for k in range(1, top + 1)]
        return np.vstack([found.explained, np.transpose(judged)])
    rng = stream(seed, shape, number)
    train, test = halves(references.draw(shape, rng), rng)
    return np.array(explained(test, fits(train, top, int(rng.integers(2**31)))))


def _summed_up(trials: np.ndarray, curves: np.ndarray) -> pd.DataFrame:
    shares, groups, weakest, deepest = trials
    held_out, reference = shares.mean(axis=0), curves.mean(axis=1).max(axis=0)
    # The halves share their rows, so averaging over them at best halves the variance.
    variance = shares.var(axis=0, ddof=1) + curves.var(axis=1, ddof=1).mean(axis=0)
    return pd.DataFrame(
        {
            "k": np.arange(1, len(held_out) + 1),
            "held_out": held_out,
            "reference": reference,
            "gap": held_out - reference,
            "gap_error": np.sqrt(variance / 2),
            "gain": np.diff(held_out, prepend=0),
            "valley": _median(weakest),
            "deepest_valley": _median(deepest),
            "groups": np.median(groups, axis=0),
        }
    )


def hinted_groups(space: Space) -> int | None:
    """A quick and lenient look for three or more groups, before the cost of `structure`."""
    with collect_notices(), exact_sums():
        _, points, grain = sample(space, MAX_ROWS // 3, 0)
        if len(points) < MIN_ROWS:
            return None
        found = fits(points, RESTARTED + 1, 0)
        bends = drops(np.diff(explained(points, found), prepend=0))
        if bends[(k := 3 + int(bends[2:].argmax())) - 1] < ELBOW:
            return None
        borders = Mixture(points, grain.steps).redrawn([found[k].labels])
        gaps = valleys(borders, k, points, points, grain, stream(0, "hint"))
    return k if gaps.groups == k else None


def _median(scores: np.ndarray) -> np.ndarray:
    """Over the halves, where one that could not be judged counts as the worst."""
    found = np.median(np.where(np.isnan(scores), -np.inf, scores), axis=0)
    return np.where(np.isfinite(found), found, np.nan)
