"""What a node's sums and held rows show: its best question so far, and what could still beat it."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from rulecut.cluster.grow.gain_kernels import COUNT, HEAD, WEIGHT
from rulecut.cluster.grow.geometry import MOST_LOSS, Division, Geometry, Node, cut_question
from rulecut.cluster.grow.nodes import Grower
from rulecut.cluster.grow.splitting import Inside, Sums, best_division
from rulecut.cluster.grow.tally import Tally
from rulecut.data.columns import Column
from rulecut.data.table import Table
from rulecut.sources.boat import kernels
from rulecut.sources.boat.node_sums import Request, Totals
from rulecut.sources.frames import stacked
from rulecut.tree.questions import Condition, Question

NO_ROWS = np.empty(0, np.int32)
_FAINT = 2.0**-200


@dataclass(frozen=True)
class Curve:
    """The gain along one numeric column, by its bins that have rows."""

    low: np.ndarray
    high: np.ndarray
    count: np.ndarray
    gain: np.ndarray
    """The larger of those at the bin's two edges."""
    slack: np.ndarray
    """About how far the root of ``bound`` lies above that of ``gain``."""
    bound: np.ndarray
    """The most that a cut inside the bin can gain."""


@dataclass(frozen=True)
class BestSplit:
    node: Node
    inertia: float
    division: Division | None = None
    ceiling: float = 0.0
    """The most that a question which was not tried can gain."""
    heuristic: set[str] = field(default_factory=set)
    curves: dict[int, Curve] = field(default_factory=dict)
    centred: bool = True
    """Whether the sums were taken near enough to the mean to be precise."""

    @property
    def gain(self) -> float:
        return self.division.gain if self.division else 0.0


def scales(geometry: Geometry) -> np.ndarray:
    """A column that adds no inertia is summed too faintly to count, so that its mean is known."""
    faint = _FAINT * (np.sqrt(geometry.stretch.max(initial=0)) or 1.0)
    return np.where(geometry.space.scale > 0, geometry.space.scale, faint * geometry.space.unit)


def from_rows(geometry: Geometry, rows: Table) -> BestSplit:
    """For a node whose rows are all in memory."""
    rows = replace(rows, columns=geometry.table.columns)
    grower = Grower(replace(geometry.space, table=rows), geometry.least)
    tally = Tally(grower, grower.root)
    return BestSplit(grower.root, tally.inertia, tally.best_division(), heuristic=grower.heuristic)


def from_totals(geometry: Geometry, request: Request, totals: Totals) -> BestSplit:
    own = copy(geometry)
    own.heuristic = set()
    sums = _Summed(own, request, totals)
    node, offset = sums.node, sums.node.weight * np.sum(own.stretch * sums.node.mean**2)
    if sums.inertia <= 0 or node.count < 2 * own.least:
        return BestSplit(node, sums.inertia)
    curves, ceilings = {}, [0.0]
    for j in sums.asked.tolist():
        curves[j], ceiling = sums.curve(j)
        ceilings.append(ceiling)
    centred = bool(offset <= MOST_LOSS * sums.inertia)
    division = best_division(sums)
    return BestSplit(node, sums.inertia, division, max(ceilings), own.heuristic, curves, centred)


def lies_within(geometry: Geometry, request: Request, totals: Totals, side: Condition) -> bool:
    """Whether every row that was summed meets the condition."""
    j = geometry.place[side.column.name]
    if side.column.is_categorical:
        values = np.flatnonzero(totals.levels[slice(*geometry.space.offsets[j : j + 2]), COUNT])
    else:
        counts, extent = totals.bins[request.columns[j], COUNT], totals.extent[request.columns[j]]
        values = np.append(extent[:-1][counts[:-1] > 0], [np.nan] if counts[-1] else [])
    return bool(side.holds(values).all())


class _Summed(Sums):
    """Cuts are tried at every edge, and inside the bins whose rows are held."""

    def __init__(self, geometry: Geometry, request: Request, totals: Totals) -> None:
        self.grower, self.request = geometry, request
        self.sums = [totals.bins[part] for part in request.columns]
        self.extents = [totals.extent[part] for part in request.columns]
        self.holds = [request.holds[part] & (totals.held is not None) for part in request.columns]
        self.held = stacked(totals.held or [geometry.table.take(NO_ROWS)])
        self.asked = np.flatnonzero([column.in_rules for column in geometry.numeric])
        self._levels = geometry.both_ways(totals.levels.copy())
        node = geometry.summarised(NO_ROWS, totals.count, request.origin, totals.moments)
        self.node = replace(node, scatter=node.scatter * self._varying())
        self.inertia = geometry.inertia(self.node)

    def levels(self) -> np.ndarray:
        return self._levels

    def batches(self) -> tuple[list[np.ndarray], int]:
        return [self.asked] if len(self.asked) else [], 1

    def bins(self, batch: int) -> tuple[Any, Any]:
        return [self.sums[j] for j in self.asked], [self.extents[j] for j in self.asked]

    def rows_in(self, batch: int, counts: list[np.ndarray]) -> Iterator[tuple[int, Inside]]:
        for c, j in enumerate(self.asked.tolist()):
            wanted = counts[c] * self.holds[j]
            if wanted.any():
                rows = self._held_in(j, wanted > 0)
                rows = rows[np.argsort(self.held.numbers[rows, j])]
                values = self.held.numbers[rows, j]
                yield c, Inside(self.request.source(self.held), rows, values, wanted)

    def divide(self, question: Question) -> Division:
        j = self.grower.place[question.column.name]
        lines = self._levels[slice(*self.grower.space.offsets[j : j + 2])]
        yes = question.yes.holds(np.arange(len(lines)))
        sides = (self._side(lines[side].sum(axis=0)) for side in (yes, ~yes))
        return self.grower.division(question, next(sides), next(sides), lines[-1, COUNT] > 0)

    def divide_at(self, column: Column, edge: float, missing: bool) -> Division:
        j = self.grower.place[column.name]
        sums, (lows, highs) = self.sums[j], self.extents[j].T
        filled = lows <= highs
        below, above = filled & (highs <= edge), filled & (lows > edge)
        rows = self._held_in(j, filled & ~below & ~above)
        values = self.held.numbers[rows, j]
        low = np.append(highs[below], values[values <= edge]).max(initial=-np.inf)
        high = np.append(lows[above], values[values > edge]).min(initial=np.inf)
        question = cut_question(column, low, high, missing)
        (below if question.missing else above)[-1] = True

        def side(bins: np.ndarray, inside: np.ndarray) -> Node:
            summary = self.request.moments(self.held, rows[inside], 0)[0]
            summary[COUNT] = np.count_nonzero(inside)
            return self._side(summary + sums[bins].sum(axis=0))

        yes, no = side(below, values <= edge), side(above, values > edge)
        return self.grower.division(question, yes, no, sums[-1, COUNT] > 0)

    def curve(self, j: int) -> tuple[Curve, float]:
        """With the most that a cut can gain inside the column's bins that are not held."""
        sums, extent, metric = self.sums[j], self.extents[j], self.grower.metric
        below, found = np.zeros((len(sums) + 1, len(metric))), np.zeros((3, len(sums)))
        np.cumsum(sums, axis=0, out=below[1:])
        kernels.prospects(sums, extent, below, metric, self.grower.least, found)
        filled = np.flatnonzero(sums[:-1, COUNT])
        gain, reach, bound = found[:, filled]
        half, known = sums[filled, WEIGHT] / 2, below[-2, WEIGHT]
        before = below[filled, WEIGHT] + half
        slack = reach * np.sqrt(1 / before + 1 / np.maximum(known - before, half))
        curve = Curve(extent[filled, 0], extent[filled, 1], sums[filled, COUNT], gain, slack, bound)
        return curve, float(found[2][~self.holds[j]].max(initial=0))

    def _held_in(self, j: int, bins: np.ndarray) -> np.ndarray:
        if not bins.any():
            return NO_ROWS
        values, (lows, highs) = self.held.numbers[:, j], self.extents[j][bins].T
        near = np.flatnonzero((values >= lows[0]) & (values <= highs[-1]))
        inside = values[near] >= lows[np.searchsorted(highs, values[near])]
        return near[inside].astype(np.int32)

    def _varying(self) -> np.ndarray:
        """Rounding would give a little scatter to a column that has one value, or none."""
        ranges = [(extent[:, 0].min(), extent[:, 1].max()) for extent in self.extents]
        return np.array(
            [
                low < high or (low == high and sums[-1, COUNT] > 0)
                for (low, high), sums in zip(ranges, self.sums, strict=True)
            ]
        )

    def _side(self, summary: np.ndarray) -> Node:
        """Its scatter is not known until it has been summed itself."""
        stretch = scales(self.grower) * self.grower.space.deviation
        moments = np.array([summary, np.zeros(len(summary))])
        moments[0, HEAD : HEAD + len(stretch)] /= np.where(stretch > 0, stretch, 1)
        return self.grower.summarised(NO_ROWS, round(summary[COUNT]), self.node.origin, moments)
