"""Counting once what several columns repeat.

Rows thin out between groups because columns agree. But a column agrees with its own copy, in
other words or less detail, whether or not there are groups.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from rulecut.assess.ties import FEW_VALUES
from rulecut.cluster.space.points import Points

_MAX_LEVELS = 600
_LEAST_ROWS = 5
_SLIPS = 0.04  # The share of a level's rows that may break the repetition.


def counted_once(points: Points, rng: np.random.Generator) -> Points | None:
    """The points, with each level that another column gives away drawn from the remaining ones.

    A level is given away if its rows are just those of some levels of another column, or if all
    its column's levels are intervals of a number. Numbers with few values count as levels.
    None if nothing is repeated.
    """
    p, z, levels = points.z.shape[1], points.z.copy(), points.levels.copy()
    columns = [*z.T, *levels.T]
    codes = [np.unique(column, return_inverse=True)[1] for column in columns]
    sizes = np.array([each.max() + 1 for each in codes])
    coarse = [j for j in np.argsort(-sizes, kind="stable") if j >= p or sizes[j] <= FEW_VALUES]
    if not coarse or sizes[coarse].sum() > _MAX_LEVELS:
        return None
    orders = [z[:, j].argsort() for j in range(p) if sizes[j] > FEW_VALUES]
    for j, given in zip(coarse, _given_away([codes[j] for j in coarse]), strict=True):
        banded = any(np.count_nonzero(np.diff(codes[j][order])) < sizes[j] for order in orders)
        if (told := given[codes[j]] | banded).any():
            others = columns[j][~told] if (~told).any() else columns[j][:1]
            columns[j][told] = rng.choice(others, told.sum())
    if np.array_equal(z, points.z) and np.array_equal(levels, points.levels):
        return None
    # A level that has become more common weighs less, as it would have in the space.
    before, after = (
        np.bincount(each.ravel() + p, minlength=len(points.metric))
        for each in (points.levels, levels)
    )
    metric = points.metric * np.where(after > before, before / np.maximum(after, 1), 1)
    return replace(points, z=z, levels=levels, metric=metric)


def _given_away(codes: list[np.ndarray]) -> Iterator[np.ndarray]:
    """For each column, which of its levels another gives away. Of equal ones, the first stays."""
    n, starts = len(codes[0]), np.cumsum([0, *(each.max() + 1 for each in codes)])
    has = np.zeros((n, starts[-1]), np.float32)
    has[np.arange(n)[:, None], np.column_stack(codes) + starts[:-1]] = 1
    shared = has.T @ has
    rows = shared.diagonal()
    inside = (shared >= (1 - _SLIPS) * rows[:, None]) & (rows[:, None] >= _LEAST_ROWS)
    # By column and level: the rows in which the level differs from the column's levels inside it.
    slips = rows + np.add.reduceat(inside * (rows[:, None] - 2 * shared), starts[:-1], axis=0)
    covers = slips <= _SLIPS * np.minimum(rows, n - rows)
    several = np.add.reduceat(inside * 1, starts[:-1], axis=0) > 1
    for i, (first, stop) in enumerate(pairwise(starts)):
        yield covers[:i, first:stop].any(axis=0) | (covers & several)[i + 1 :, first:stop].any(
            axis=0
        )
