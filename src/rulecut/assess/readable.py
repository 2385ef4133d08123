"""The last touches to a tree: round thresholds, and segments numbered from left to right."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from decimal import Decimal

import numpy as np

from rulecut.assess.sample import some_rows
from rulecut.cluster.editing.measuring import measured
from rulecut.cluster.editing.questions import rounder
from rulecut.cluster.grow.geometry import least_rows
from rulecut.cluster.space.space import Space
from rulecut.core.compute.threads import MANY_ROWS, spread
from rulecut.tree.questions import Question
from rulecut.tree.tree import Tree

_NEXT_TO_NOTHING = 0.015, 0.004
"""The shares of the rows that one rounding may move, and of the explained inertia it may lose."""


def readable(tree: Tree, space: Space, *, min_cluster_size: float = 1) -> Tree:
    """The tree with rounder thresholds where that costs next to nothing, measured on ``space``.

    Its segments are numbered as they are drawn, from left to right: low values come first, and
    segments that share their first conditions are neighbours.
    """
    return all_readable([tree], space, some_rows(space), min_cluster_size)[0]


def all_readable(
    trees: Iterable[Tree], space: Space, pool: Space, min_cluster_size: float
) -> list[Tree]:
    """As `readable`. Roundings are tried on ``pool``, which holds some of the space's rows."""
    own, points = {column.name: column for column in space.table.columns}, space.points()
    least = least_rows(min_cluster_size, rows := int(np.count_nonzero(points.weights)))

    def polished(tree: Tree) -> Tree:
        splits = (
            replace(split, question=replace(split.question, column=own[split.question.column.name]))
            for split in tree.splits
        )
        tree = _in_order(replace(tree, splits=tuple(splits)))
        rounded = measured(_rounded(tree, pool, least / rows), space, points)
        return rounded if min(rounded.sizes) >= least else measured(tree, space, points)

    return spread(polished, trees, parallel=rows >= MANY_ROWS)


def _in_order(tree: Tree) -> Tree:
    leaves = [0]
    for new, split in enumerate(tree.splits, start=1):
        leaves.insert(leaves.index(split.cluster) + 1, new)
    clusters = list(dict.fromkeys(tree.cluster_of[leaf] for leaf in leaves))
    return (
        tree
        if tree.names
        else replace(tree, cluster_of=tuple(map(clusters.index, tree.cluster_of)))
    )


def _rounded(tree: Tree, space: Space, least_share: float) -> Tree:
    table, points = space.table, space.points()
    most_moved, most_lost = _NEXT_TO_NOTHING
    labels = tree.leaves(table)
    for place, split in enumerate(tree.splits[:15]):  # Nobody reads more aloud.
        question, bar = split.question, points.explained(labels) * (1 - most_lost)
        if question.column.is_categorical or not math.isfinite(question.threshold):
            continue
        earlier = [s.question for s in tree.splits[:place] if s.question.column == question.column]
        asked = tree.coarsening(place + 1)[labels] == split.cluster
        values = table.values(question.column)[asked]
        (low, high), answers = _room(values, question.threshold), question.yes.holds(values)
        for threshold in (*(other.threshold for other in earlier), *_rounder(question)):
            if threshold == question.threshold:
                break
            rounded = replace(question, threshold=threshold)
            moved = np.count_nonzero(rounded.yes.holds(values) != answers)
            if not low <= threshold <= high or moved / len(labels) > most_moved:
                continue
            trial = _asking(tree, place, rounded)
            found = trial.leaves(table) if moved else labels
            smallest = np.bincount(found, minlength=tree.n_leaves).min()
            if (
                smallest >= max(1, round(least_share * len(found)))
                and points.explained(found) >= bar
            ):
                tree, labels = replace(trial, proven=tree.proven and not moved), found
                break
    return tree


def _room(values: np.ndarray, threshold: float) -> tuple[float, float]:
    """Between groups that lie well apart, it stays near the middle, for the sake of new rows."""
    below, above = values[values <= threshold], values[values > threshold]
    if len(below) and len(above) and (gap := above.min() - below.max()) > np.nanstd(values) / 2:
        if gap < 1.5 * np.nanmin(np.diff(np.unique(values))):  # It is only a step of a count.
            return below.max(), threshold
        return below.max() + gap / 3, above.min() - gap / 3
    return -math.inf, math.inf


def _rounder(question: Question) -> Iterator[float]:
    """The thresholds on either side, the roundest first: 4000, then 3500, then 3900, then 3850."""
    column, exact = question.column, Decimal(repr(question.threshold))
    if column.kind == "date" or column.notation.time:
        for digits in (1, 2):
            yield from list(rounder(question, digits)) or [question.threshold]
        return
    for digits in range(5):
        for factor in (10, 5):
            step = Decimal(factor).scaleb(exact.adjusted() - digits)
            below = math.floor(exact / step) * step
            for value in map(float, sorted((below, below + step), key=lambda x: abs(x - exact))):
                # The float32 that prints as 0.2 lies above 0.2, so it would fail "≤ 0.2".
                if not column.notation.float32 or float(np.float32(value)) <= value:
                    yield value


def _asking(tree: Tree, place: int, question: Question) -> Tree:
    splits = list(tree.splits)
    splits[place] = replace(splits[place], question=question)
    return replace(tree, splits=tuple(splits))
