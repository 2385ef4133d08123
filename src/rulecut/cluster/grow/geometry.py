"""Nodes and their divisions as moments alone, wherever their rows are kept."""

from dataclasses import dataclass, replace

import numpy as np

from rulecut.cluster.grow.gain_kernels import HEAD, TIE, WEIGHT
from rulecut.cluster.space.space import Space
from rulecut.core.compute.simd import LANES, padded
from rulecut.core.errors import RulecutError
from rulecut.data.columns import Column
from rulecut.tree.questions import Question, threshold_between

MOST_LOSS = 64
"""Sums are got by subtraction only from sums at most this many times their size."""
_FAINT = 1e-12
"""A row with less of the total weight is lost in the rounding of a sum."""


@dataclass(frozen=True)
class Node:
    """Rows and their moments. Numbers are in standard deviations from ``origin``."""

    rows: np.ndarray
    """Their positions, if the table is in memory."""
    count: int
    weight: float
    origin: np.ndarray
    mean: np.ndarray
    scatter: np.ndarray
    shares: np.ndarray
    """The weighted share of each level."""
    summed: np.ndarray
    """The scatter and weight of the node that was last summed row by row: this or one above it."""


@dataclass(frozen=True)
class Division:
    question: Question
    gain: float
    yes: Node
    no: Node


class Geometry:
    """How rows of a space are summed, and what the sums say. ``count`` rows have a weight."""

    def __init__(self, space: Space, count: int, min_cluster_size: float) -> None:
        self.space, self.table, self.count = space, space.table, count
        self.numeric, self.categorical = self.table.numeric, self.table.categorical
        self.order = {column.name: i for i, column in enumerate(self.table.columns)}
        self.place = {
            c.name: j for part in (self.numeric, self.categorical) for j, c in enumerate(part)
        }
        self.lanes = padded(HEAD + len(self.numeric))
        self.places = self.lanes + space.offsets
        self.metric = np.zeros(padded(self.places[-1]))
        self.metric[HEAD : HEAD + len(self.numeric)] = 1
        self.metric[self.lanes : self.places[-1]] = space.level_metric
        self.stretch = (space.scale * space.deviation) ** 2
        """What a squared standard deviation of each numeric column counts for in the inertia."""
        self.least = float(least_rows(min_cluster_size, count))
        self.heuristic: set[str] = set()
        if not any(column.in_rules for column in self.table.columns):
            raise RulecutError("The table has no usable column that rules may ask about.")

    def recipe(self, origin: np.ndarray, scale: np.ndarray) -> np.ndarray:
        """For `row_kernels.Source`: numbers become ``(x - origin) * scale``."""
        recipe = np.zeros((3, self.lanes))
        filler = (self.space.centre - origin + self.space.remainder) * scale
        recipe[:, HEAD : HEAD + len(origin)] = origin, scale, filler
        recipe[2, WEIGHT] = 1
        return recipe.reshape(3, -1, LANES).swapaxes(0, 1).copy()

    def summarised(
        self, rows: np.ndarray, count: int, origin: np.ndarray, moments: np.ndarray
    ) -> Node:
        """The node with these `row_kernels.moments`, in standard deviations from ``origin``."""
        sums, numbers = moments[0], slice(HEAD, HEAD + len(origin))
        weight, squares = sums[WEIGHT], moments[1, numbers]
        mean = sums[numbers] / weight
        scatter = np.maximum(squares - weight * mean**2, 0) + 1e-14 * squares
        shares = sums[self.lanes : self.places[-1]] / weight
        return Node(rows, count, weight, origin, mean, scatter, shares, np.append(scatter, weight))

    def both_ways(self, levels: np.ndarray) -> np.ndarray:
        """Fill in the co-occurrences that `row_kernels.level_summaries` leaves out."""
        together = levels[:, self.lanes : self.places[-1]]
        together += together.T
        together[np.diag_indices(len(together))] += levels[:, WEIGHT]
        return levels

    def inertia(self, node: Node) -> float:
        levels = self.space.level_metric * node.shares * np.maximum(1 - node.shares, 0)
        return float(np.sum(self.stretch * node.scatter) + node.weight * levels.sum())

    def division(self, question: Question, yes: Node, no: Node, any_missing: bool) -> Division:
        """In a node that has no missing value, those of new rows will follow the heavier side."""
        numbers, levels = self._between(yes, no)
        gain = np.sum(self.stretch * numbers) + np.sum(self.space.level_metric * levels)
        if question.column.kind != "nominal" and not any_missing:
            question = replace(question, missing=bool(yes.weight >= no.weight * (1 - TIE)))
        return Division(question, float(gain), yes, no)

    def separation(self, node: Node, division: Division) -> float:
        """Between over total inertia, on the question's own column alone."""
        column = division.question.column
        numbers, levels = self._between(division.yes, division.no)
        j = self.place[column.name]
        if not column.is_categorical:
            return float(numbers[j] / node.scatter[j]) if node.scatter[j] else 0.0
        own = slice(*self.space.offsets[j : j + 2])
        shares, frequency = node.shares[own], np.maximum(self.space.frequency[own], 1e-300)
        total = node.weight * np.sum(shares * (1 - shares) / frequency)
        return float(np.sum(levels[own] / frequency) / total) if total > 0 else 0.0

    def level_question(self, node: Node, column: Column, yes: np.ndarray) -> Question:
        """The question that parts the codes marked in ``yes`` from the node's other codes."""
        j, last = self.place[column.name], len(column.levels)
        shares = node.shares[slice(*self.space.offsets[j : j + 2])]
        sides = [np.flatnonzero((shares > 0) & (yes == side)) for side in (True, False)]
        if column.kind == "ordinal":
            known = [side[side < last] for side in sides]
            if not (len(known[0]) and len(known[1])):
                return Question(column, codes=frozenset(range(last)))
            return Question(
                column, codes=frozenset(range(known[0][-1] + 1)), missing=bool(yes[last])
            )
        # The side with fewer levels is spelt out; the other is "everything else".
        listed = min(sides, key=lambda side: (len(side), round(shares[side].sum(), 9), side[0]))
        return Question(column, codes=frozenset(listed.tolist()) - {last}, missing=last in listed)

    def _between(self, a: Node, b: Node) -> tuple[np.ndarray, np.ndarray]:
        factor = a.weight * b.weight / (a.weight + b.weight)
        apart = (a.origin - b.origin) * self.space.unit + a.mean - b.mean
        return factor * apart**2, factor * (a.shares - b.shares) ** 2


def check_evenness(space: Space, total: float, stands_for: float = 1.0) -> None:
    """Refuse rows that hold inertia and are lost in rounding. Each may stand for several."""
    weights = space.table.weights
    faint = (weights < _FAINT * total) & (weights > 0)
    if faint.any() and stands_for * space.points().spreads()[faint].sum() > 1e-6 * space.inertia:
        raise RulecutError(
            f"The weights are too uneven to grow a tree: together they are "
            f"{total / weights[faint].min():.0e} times the lightest. Cap the largest weights, or "
            "give the smallest the weight 0."
        )


def cut_question(column: Column, low: float, high: float, missing: bool) -> Question:
    """Part ``low`` from its neighbour ``high``, or if one is lacking, known from missing."""
    if np.isinf(low) or np.isinf(high):
        return Question(column)
    return Question(column, threshold_between(column, low, high), missing=missing)


def least_rows(min_cluster_size: float, rows: int) -> int:
    """A count of rows, or a share of them below 1, as a count."""
    size = min_cluster_size
    if isinstance(size, int | float | np.integer | np.floating) and not isinstance(size, bool):
        if 0 < size < 1:
            return max(1, int(np.ceil(round(size * rows, 9))))
        if size >= 1 and float(size).is_integer():
            return int(size)
    raise RulecutError(
        f"min_cluster_size must be a whole number of rows or a share between 0 and 1, not {size!r}."
    )
