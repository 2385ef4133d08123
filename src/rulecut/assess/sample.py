"""The rows on which the number of clusters is judged."""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rulecut.assess import notices
from rulecut.assess.repeats import counted_once
from rulecut.assess.ties import spread_ties
from rulecut.assess.valleys import Grain
from rulecut.cluster.space.points import Points
from rulecut.cluster.space.space import Space, embed
from rulecut.core.compute.seeds import stream
from rulecut.core.notices import notify
from rulecut.data.columns import Column
from rulecut.data.copies import is_copy, shown_name
from rulecut.data.table import Table, assembled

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


def _drawn(
    weights: np.ndarray, size: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """About ``size`` rows at most, with weights that stand for all."""
    large = np.count_nonzero(weights) > size
    chance = np.minimum(1, weights * (size / weights.sum())) if large else weights > 0
    rows = np.flatnonzero(rng.random(len(weights)) < chance)
    return rows, weights[rows] / chance[rows]


def some_rows(space: Space) -> Space:
    """The space on `POOL_ROWS` rows at most, the same for any of a table's columns."""
    rows = np.flatnonzero(space.table.weights)
    if len(rows) > POOL_ROWS:
        rows = np.sort(stream(0, "pool").choice(rows, POOL_ROWS, replace=False))
    return _embedded(space, rows, space.table.weights[rows])


def _embedded(space: Space, rows: np.ndarray, weights: np.ndarray) -> Space:
    """Some rows, with the columns in the order of their names, so that no other order counts."""
    numbers, codes = (
        sorted(range(len(part)), key=[column.name for column in part].__getitem__)
        for part in (space.table.numeric, space.table.categorical)
    )

    def embedded(rows: np.ndarray) -> Space:
        table = replace(
            space.table,
            columns=tuple(sorted(space.table.columns, key=lambda column: column.name)),
            numbers=space.table.numbers[rows].take(numbers, axis=1),
            codes=space.table.codes[rows].take(codes, axis=1),
            weights=weights,
        )
        return embed(table, scale=space.standardise)

    if (found := embedded(rows)).inertia > 0:
        return found
    # These rows are all alike, but the table's are not.
    return embedded(np.append(rows[1:], space.points().spreads().argmax()))


def _with_levels(table: Table, rng: np.random.Generator) -> Table:
    """One column of levels for the indicators that stand for it, which would agree by design."""
    copies = defaultdict(list)
    for column in table.columns:
        copies[shown_name(column) if is_copy(column) else ("own", column.name)].append(column)
    if len(copies) == len(table.columns):
        return table

    def joined(first: Column, *others: Column) -> tuple[Column, np.ndarray]:
        if not others:
            return first, table.values(first)
        ones = np.column_stack([table.values(column) for column in (first, *others)])
        codes, gaps = (
            np.where(ones.any(axis=1), ones.argmax(axis=1), len(ones.T)),
            np.isnan(ones[:, 0]),
        )
        codes[gaps] = rng.choice(codes if gaps.all() else codes[~gaps], gaps.sum())
        weight, levels = sum(c.weight for c in (first, *others)), tuple(range(len(ones.T)))
        return replace(
            first, kind="nominal", levels=levels, plain_levels=True, weight=weight
        ), codes

    return assembled(
        [joined(*each) for each in copies.values()], len(table), table.weights, table.inputs
    )


def sample(space: Space, max_rows: int, seed: int | None) -> Sample:
    """About ``max_rows`` rows at most, and fewer of a wide table."""
    rng = stream(seed, "structure")
    columns = len({shown_name(column) for column in space.table.columns if column.in_inertia})
    size = min(max_rows, max(_WIDE_ROWS, _MAX_CELLS // columns))
    rows, weights = _drawn(space.table.weights, size, rng)
    if len(rows) < (counted := int(np.count_nonzero(space.table.weights))):
        notify(notices.evidence_sampled(len(rows), counted))
    space = _embedded(space, rows, weights * weights.sum() / np.sum(weights**2))
    space = embed(_with_levels(space.table, rng), scale=space.standardise)
    points, missing = space.points(), np.isnan(space.table.numbers[:, space.scale > 0])
    if missing.any():
        notify(notices.gaps_filled())
        points = replace(points, z=_filled(points, missing, rng))
    if (once := counted_once(points, rng)) is not None:
        notify(notices.repeats_counted_once())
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
