"""The held-out evidence for each number of clusters. It needs no fitted method."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from rulecut.assess.frames import stacked_frame
from rulecut.assess.heldout import FIRST_BLOCK, SHAPES, References, fits, halves, scored
from rulecut.assess.valleys import Grain, Half, group_count, valley_scores
from rulecut.compiled import spread
from rulecut.errors import notify
from rulecut.partitions.arguments import whole_number
from rulecut.points import Points
from rulecut.scoring import cluster_counts
from rulecut.seeds import stream
from rulecut.space import Space, as_space

MIN_ROWS = 20
MAX_ROWS = 4_000
_SPLITS = 9
_REFERENCES = 4
_SURE_VALLEY = 2.0
_DTYPES = {
    "k": "int64",
    **dict.fromkeys(["held_out", "reference", "gap", "gap_error", "gain", "valley"], "float64"),
    "groups": "int64",
    "asked": "bool",
    "rows": "int64",
}


def structure(
    X: Any,
    ks: Iterable[int],
    *,
    random_state: int = 0,
    max_rows: int = MAX_ROWS,
    sample_weight: Any = None,
    scale: bool = True,
) -> pd.DataFrame:
    """The evidence from which `suggest_k` chooses, for every K up to 16 or past the largest asked.

    K-means is fitted on random halves of the rows, and judged on the other halves.

    - ``held_out``: the explained inertia there, and ``gain``, its rise from K − 1.
    - ``reference``: the same on tables without clusters; ``gap`` and ``gap_error``, the lead.
    - ``groups``: how many groups the clusters form when those with no valley between are joined.
    - ``valley``: how sure a cluster's weakest valley is on average, in standard errors.

    The frame has no rows if the table is too small.
    """
    ks = cluster_counts(ks)
    max_rows = whole_number(max_rows, "max_rows", least=MIN_ROWS)
    space = as_space(X, sample_weight, scale=scale)
    points, complete = _sample(space, max_rows, stream(random_state, "structure"))
    top = min(max(FIRST_BLOCK, max(ks) + 1), len(points) // 2)
    if points.weights.sum() < MIN_ROWS - 1e-9 or top < min(ks):
        return stacked_frame([], _DTYPES)
    grain = Grain(np.array([_step(x) for x in points.z.T]), space.offsets[:-1])

    def on_table(number: int) -> list[tuple[float, int, float]]:
        rng = stream(random_state, "held out", number)
        parts = halves(points, rng)
        train, test = (points.take(rows) for rows in parts)
        # A missing number sits at the mean, where its row would fill a valley or make a peak.
        whole = [points.take(rows, (points.weights * complete)[rows]) for rows in parts]
        found, results = fits(train, top, int(rng.integers(2**31))), []
        for fit, (labels, explained) in zip(found.values(), scored(test, found), strict=True):
            scores = valley_scores(Half(whole[0], fit.labels), Half(whole[1], labels), grain, rng)
            weakest = np.where(np.eye(len(scores)), np.inf, scores).min(axis=1, initial=np.inf)
            valley = weakest.min() if len(scores) > 1 else 0.0
            results.append((explained, group_count(scores, _SURE_VALLEY), valley))
        return results

    def on_reference(task: tuple[str, int]) -> list[float]:
        rng = stream(random_state, *task)
        table = references.draw(task[0], rng)
        train, test = (table.take(rows) for rows in halves(table, rng))
        found = fits(train, top, int(rng.integers(2**31)))
        return [explained for _, explained in scored(test, found)]

    with threadpool_limits(1):  # Threaded sums would differ in their last digits.
        references = References(points)
        explained, groups, valleys = np.transpose(spread(on_table, range(_SPLITS)), (2, 0, 1))
        tasks = [(shape, number) for shape in SHAPES for number in range(_REFERENCES)]
        curves = np.reshape(spread(on_reference, tasks), (len(SHAPES), _REFERENCES, top))
    held_out, reference = explained.mean(axis=0), curves.mean(axis=1).max(axis=0)
    variance = explained.var(axis=0, ddof=1) + curves.var(axis=1, ddof=1).mean(axis=0)
    evidence = {
        "k": np.arange(1, top + 1),
        "held_out": held_out,
        "reference": reference,
        "gap": held_out - reference,
        "gap_error": np.sqrt(variance / 2),
        "gain": np.diff(held_out, prepend=0),
        "valley": np.median(valleys, axis=0),
        "groups": np.median(groups, axis=0),
        "asked": np.isin(np.arange(1, top + 1), ks),
        "rows": len(points),
    }
    return stacked_frame([evidence], _DTYPES)


def _sample(space: Space, size: int, rng: np.random.Generator) -> tuple[Points, np.ndarray]:
    """Rows whose weights sum to their effective number, and which of them can show valleys."""
    weights = space.table.weights
    counted = np.count_nonzero(weights)
    chance = np.minimum(1, weights / weights.sum() * size) if counted > size else weights > 0
    rows = np.flatnonzero(rng.random(len(weights)) < chance)
    if len(rows) < counted:
        notify(f"The choice of K rests on a sample of {len(rows):,} of the {counted:,} rows.")
    weights = weights[rows] / chance[rows]
    table = replace(space.table.take(rows), weights=weights * weights.sum() / np.sum(weights**2))
    complete = ~np.isnan(table.numbers[:, space.scale > 0]).any(axis=1)
    enough = table.weights[complete].sum() >= max(MIN_ROWS, table.weights.sum() / 4)
    return space.points(table), complete | ~enough


def _step(values: np.ndarray) -> float:
    gaps = np.diff(np.unique(values))
    return float(np.median(gaps)) if len(gaps) else 0.0
