"""Groups of rows with their moments, and the splits that questions make of them."""

import numpy as np

from rulecut.cluster.grow import row_kernels as kernels
from rulecut.cluster.grow.geometry import (
    MOST_LOSS,
    Division,
    Geometry,
    Node,
    check_evenness,
    cut_question,
    least_rows,
)
from rulecut.cluster.space.space import Space
from rulecut.core.compute.simd import aligned_zeros
from rulecut.core.compute.threads import spread
from rulecut.data.columns import Column
from rulecut.tree.questions import Question

__all__ = ["Division", "Grower", "Node", "least_rows"]

_CHUNK = 2**16
_LARGE = 2**11


class Grower(Geometry):
    """What every way of growing a tree needs of a space. Rows of weight 0 play no part."""

    def __init__(self, space: Space, min_cluster_size: float = 1) -> None:
        counted = space.table.weights > 0
        super().__init__(space, int(np.count_nonzero(counted)), min_cluster_size)
        self.numbers = self.table.numbers.view()
        self.numbers.flags.writeable = False  # Read-only input then needs no kernels of its own.
        self.lightest = self.table.weights.min(where=counted, initial=np.inf)
        self.even = self.table.weights.max() < 1e4 * self.lightest
        """Whether no row is so light that a subtraction's rounding could hide it."""
        check_evenness(space, self.table.weights.sum())
        self.root = self.node(np.flatnonzero(counted).astype(np.int32))

    def source(self, origin: np.ndarray, scale: np.ndarray) -> kernels.Source:
        codes, weights, recipe = self.table.codes, self.table.weights, self.recipe(origin, scale)
        return kernels.Source(self.numbers, codes, weights, recipe, self.places, self.metric)

    def node(self, rows: np.ndarray) -> Node:
        first = self.table.numbers[rows[0]]
        origin = np.where(np.isnan(first), self.space.centre, first)
        source = self.source(origin, self.space.unit)

        def summarise(start: int) -> np.ndarray:
            out = aligned_zeros(3, len(self.metric))
            kernels.moments(source, rows[start : start + _CHUNK], out)
            return out

        moments = np.sum(spread(summarise, range(0, len(rows), _CHUNK)), axis=0)
        return self.summarised(rows, len(rows), origin, moments)

    def may_subtract(self, rows: np.ndarray, left: np.ndarray, summed: np.ndarray) -> bool:
        """Whether it is worth getting ``left`` by subtraction from ``summed``, and precise."""
        return len(rows) >= _LARGE and self.even and bool(np.all(left * MOST_LOSS >= summed))

    def _rest(self, node: Node, part: Node, rows: np.ndarray) -> Node:
        """The node's other ``rows``."""
        weight = node.weight - part.weight
        if not self.may_subtract(rows, np.array(weight), node.summed[-1]):
            return self.node(rows)
        apart = (part.origin - node.origin) * self.space.unit + part.mean - node.mean
        scatter = node.scatter - part.scatter - part.weight * node.weight / weight * apart**2
        if not self.may_subtract(rows, scatter, node.summed[:-1]):
            return self.node(rows)
        masses = node.shares * node.weight - part.shares * part.weight
        shares = np.where(masses > self.lightest / 2, masses / weight, 0.0)
        mean = node.mean - part.weight / weight * apart
        return Node(rows, len(rows), weight, node.origin, mean, scatter, shares, node.summed)

    def values(self, column: Column, rows: np.ndarray) -> np.ndarray:
        j = self.place[column.name]
        if column.is_categorical:
            return self.table.codes[:, j][rows]
        out = np.empty(len(rows))
        parts = (slice(start, start + _CHUNK) for start in range(0, len(rows), _CHUNK))
        spread(lambda part: kernels.column_values(self.numbers, j, rows[part], out[part]), parts)
        return out

    def divide(self, node: Node, question: Question) -> Division:
        return self._divide(node, question, self.values(question.column, node.rows))

    def divide_at(self, node: Node, column: Column, edge: float, missing: bool) -> Division:
        """Part the values up to ``edge`` from those above, or if there are none, from missing."""
        values = self.values(column, node.rows)
        low, high = kernels.gap_at(values, float(edge))
        return self._divide(node, cut_question(column, low, high, missing), values)

    def _divide(self, node: Node, question: Question, values: np.ndarray) -> Division:
        answers = question.yes.holds(values)
        rows, count = np.empty_like(node.rows), int(np.count_nonzero(answers))
        kernels.partition(node.rows, answers, rows)
        if 2 * count < len(rows):
            yes = self.node(rows[:count])
            no = self._rest(node, yes, rows[count:])
        else:
            no = self.node(rows[count:])
            yes = self._rest(node, no, rows[:count])
        return self.division(question, yes, no, _any_missing(question.column, values))


def _any_missing(column: Column, values: np.ndarray) -> bool:
    if column.is_categorical:
        return column.has_missing and len(column.levels) in values
    return column.has_missing and bool(np.isnan(values).any())
