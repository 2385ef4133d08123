"""The rows on which the number of clusters is judged."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rulecut.assess.repeats import counted_once
from rulecut.assess.ties import spread_ties
from rulecut.assess.valleys import Grain
from rulecut.cluster.space.points import Points
from rulecut.cluster.space.space import Space, embed
from rulecut.core.compute.seeds import stream
from rulecut.core.notices import notify
from rulecut.data.table import Table

MAX_ROWS = 3_000
POOL_ROWS = 12_000
_MAX_CELLS = 100_000
_WIDE_ROWS = 500  # The sample of even the widest table.
_DONORS = 500


class Sample(NamedTuple):
    positions: np.ndarray
    points: Points
    """With no gaps, repeats or uneven ties. Their weights sum to what the rows are worth."""
    grain: Grain


def drawn(
    weights: np.ndarray, size: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """About ``size`` rows at most, with weights that stand for all."""
    large = np.count_nonzero(weights) > size
    chance = np.minimum(1, weights * (size / weights.sum())) if large else weights > 0
    rows = np.flatnonzero(rng.random(len(weights)) < chance)
    return rows, weights[rows] / chance[rows]


def some_rows(space: Space, seed: int | None) -> Space:
    """The space on `POOL_ROWS` rows at most, which are the same for any columns of a table."""
    rows = np.flatnonzero(space.table.weights)
    if len(rows) > POOL_ROWS:
        rows = np.sort(stream(seed, "pool").choice(rows, POOL_ROWS, replace=False))
    return embed(by_name(space.table.take(rows)), scale=space.standardise)


def by_name(table: Table) -> Table:
    """With the columns in the order of their names, so that the file's order decides nothing."""
    numbers, codes = (
        sorted(range(len(part)), key=[column.name for column in part].__getitem__)
        for part in (table.numeric, table.categorical)
    )
    return replace(
        table,
        columns=tuple(sorted(table.columns, key=lambda column: column.name)),
        numbers=table.numbers.take(numbers, axis=1),
        codes=table.codes.take(codes, axis=1),
    )


def sample(space: Space, max_rows: int, seed: int | None) -> Sample:
    """About ``max_rows`` rows at most, and fewer of a wide table."""
    rng, columns = stream(seed, "structure"), sum(c.in_inertia for c in space.table.columns)
    size = min(max_rows, max(_WIDE_ROWS, _MAX_CELLS // columns))
    rows, weights = drawn(space.table.weights, size, rng)
    if len(rows) < (counted := np.count_nonzero(space.table.weights)):
        notify(f"The choice of K rests on a sample of {len(rows):,} of the {counted:,} rows.")
    table = replace(space.table.take(rows), weights=weights * weights.sum() / np.sum(weights**2))
    points, missing = space.points(table), np.isnan(table.numbers[:, space.scale > 0])
    if missing.any():
        notify(
            "For the choice of K only, a missing number takes the value of the most similar row."
        )
        points = replace(points, z=_filled(points, missing, rng))
    if (once := counted_once(points, rng)) is not None:
        notify("For the choice of K, what several columns repeat is counted once.")
        points = once
    z = points.z.copy()
    for column in z.T:
        column[:] = spread_ties(column, rng)
    points = replace(points, z=z)
    return Sample(rows, points, Grain.of(points, space.offsets[:-1]))


def _filled(points: Points, missing: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Left at the mean, missing numbers would make a cluster of their own, or fill a valley."""
    z, known = points.z.copy(), (~missing).astype(np.float32)
    rows = np.flatnonzero(missing.any(axis=1))
    dense = points.dense(np.zeros(len(points.metric)))
    dense = (dense / np.abs(dense).max(initial=1e-300)).astype(np.float32)
    seen = np.hstack([known, np.ones_like(dense[:, z.shape[1] :])])
    # The mean squared difference over the coordinates that both rows have. Ties fall at random.
    distances = np.hstack([dense[rows] ** 2, seen[rows], -2 * dense[rows]])
    distances = distances @ np.hstack([seen, dense**2, dense]).T
    distances += 0.01 * np.mean(dense**2) * rng.random(distances.shape, np.float32)
    distances /= np.maximum(seen[rows] @ seen.T, 1e-6)
    for j in np.flatnonzero(missing.any(axis=0) & ~missing.all(axis=0)):
        donors = rng.permutation(np.flatnonzero(known[:, j]))[:_DONORS]
        needy = np.flatnonzero(missing[rows, j])
        z[rows[needy], j] = z[donors[distances[np.ix_(needy, donors)].argmin(axis=1)], j]
    return z
