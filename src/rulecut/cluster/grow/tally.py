"""A node's rows summed by level and by bin, in one pass or as its parent less its sibling."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rulecut.cluster.grow import row_kernels as kernels
from rulecut.cluster.grow.gain_kernels import COUNT
from rulecut.cluster.grow.geometry import Division, Node
from rulecut.cluster.grow.nodes import Grower
from rulecut.cluster.grow.splitting import Inside, Sums, best_division
from rulecut.core.compute.simd import aligned_zeros
from rulecut.core.compute.threads import spread, thread_count
from rulecut.data.columns import Column
from rulecut.tree.questions import Question

_BINS = 256
_BLOCK = 64
_CACHE_FLOATS = 2**16
_SHARED_WORK = 6_400_000


@dataclass(frozen=True)
class Frame:
    """The coordinates and bins of one node, which the large nodes below it keep."""

    source: kernels.Source
    bins: int
    grid: np.ndarray
    """Per numeric column, where its bins start and how many there are per unit."""
    batches: list[np.ndarray]
    """The numeric columns that may be asked, in groups whose bins fit the processor's cache."""
    threads: int
    size: np.ndarray
    """The weight and the inertia of that node."""


class Tally(Sums):
    """Sums are made on demand, and kept for the children if they are small beside the rows."""

    grower: Grower

    def __init__(self, grower: Grower, node: Node, frame: Frame | None = None) -> None:
        self.grower, self.node, self._inherited = grower, node, frame
        self.inertia = grower.inertia(node)
        self.size = np.array([node.weight, self.inertia])
        lines = grower.space.offsets[-1] + (frame.bins if frame else _bins(node)) * len(
            grower.numeric
        )
        self.keeps = 2 * lines * len(grower.metric) <= len(node.rows) * len(grower.table.columns)
        self.rest_of: tuple[Tally, Tally] | None = None
        self._levels: np.ndarray | None = None
        self._bins: dict[int, tuple[np.ndarray, np.ndarray]] = {}

    @cached_property
    def frame(self) -> Frame:
        return self._inherited or _frame(self.grower, self.node, self.size)

    def best_division(self) -> Division | None:
        return best_division(self)

    def children(self, division: Division) -> list["Tally"]:
        """The tallies of yes and of no."""
        grower, sides = self.grower, (division.yes, division.no)
        if not self.keeps:
            return [Tally(grower, side) for side in sides]
        inherited = [Tally(grower, side, self.frame) for side in sides]
        small, large = sorted(inherited, key=lambda tally: len(tally.node.rows))
        large.rest_of, small.keeps = (self, small), True
        return [
            tally
            if grower.may_subtract(tally.node.rows, tally.size, self.frame.size)
            else Tally(grower, tally.node)
            for tally in inherited
        ]

    def levels(self) -> np.ndarray:
        if self._levels is not None:
            return self._levels
        sums = _less(*(t.levels() for t in self.rest_of)) if self.rest_of else self._sum_levels()
        if self.keeps:
            self._levels = sums
        return sums

    def batches(self) -> tuple[list[np.ndarray], int]:
        return self.frame.batches, self.frame.threads

    def bins(self, batch: int) -> tuple[np.ndarray, np.ndarray]:
        if batch in self._bins:
            return self._bins[batch]
        if self.rest_of:
            (whole, extent), (part, _) = (tally.bins(batch) for tally in self.rest_of)
            found = _less(whole, part), extent
        else:
            found = self._sum_bins(self.frame.batches[batch])
        if self.keeps:
            self._bins[batch] = found
        return found

    def rows_in(self, batch: int, counts: list[np.ndarray]) -> Iterator[tuple[int, Inside]]:
        """Columns are collected a few at a time, so that memory stays near one value per row."""
        rows, source, columns = self.node.rows, self.frame.source, self.frame.batches[batch]
        table = np.array(counts)
        totals = table.sum(axis=1)
        rounds = np.cumsum(totals) // max(len(rows), 2**20)
        for turn in np.unique(rounds[totals > 0]):
            chosen = np.flatnonzero((rounds == turn) & (totals > 0))
            wanted = table[chosen]
            ends = np.cumsum(wanted).reshape(wanted.shape)
            values, picked = np.empty(ends[-1, -1]), np.empty(ends[-1, -1], rows.dtype)
            cursors = np.where(wanted > 0, ends - wanted, -1)
            grid = self.frame.grid[columns[chosen]]
            kernels.collect(source.numbers, rows, columns[chosen], grid, cursors, values, picked)
            for c, end in zip(chosen.tolist(), ends[:, -1], strict=True):
                part = slice(end - totals[c], end)
                _sort_bins(values[part], picked[part], counts[c])
                yield c, Inside(source, picked[part], values[part], counts[c])

    def divide(self, question: Question) -> Division:
        return self.grower.divide(self.node, question)

    def divide_at(self, column: Column, edge: float, missing: bool) -> Division:
        return self.grower.divide_at(self.node, column, edge, missing)

    def release(self) -> None:
        self.rest_of = None

    def _sum_levels(self) -> np.ndarray:
        grower, source, threads = self.grower, self.frame.source, self.frame.threads
        sums = aligned_zeros(grower.space.offsets[-1], len(grower.metric))
        columns = np.arange(len(grower.categorical))
        turns = np.minimum(columns % (2 * threads), 2 * threads - 1 - columns % (2 * threads))

        def add(turn: int) -> None:
            block = aligned_zeros(2 * _BLOCK, grower.lanes)
            kernels.level_summaries(source, self.node.rows, columns[turns == turn], block, sums)

        spread(add, range(min(threads, len(columns))))
        return grower.both_ways(sums)

    def _sum_bins(self, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        frame, rows = self.frame, self.node.rows
        sums = aligned_zeros(len(columns), frame.bins + 1, len(self.grower.metric))
        extent = np.empty((len(columns), frame.bins + 1, 2))
        extent[...] = np.inf, -np.inf
        block = aligned_zeros(_BLOCK, self.grower.lanes)
        scratch = block, np.empty(_BLOCK), np.zeros(_BLOCK, np.int64)
        grid = frame.grid[columns]
        kernels.histograms(frame.source, rows, columns, grid, *scratch, sums, extent)
        return sums, extent


def _sort_bins(values: np.ndarray, rows: np.ndarray, counts: np.ndarray) -> None:
    """Sort rows that are already in order of bin, in pieces small enough for the cache."""
    start = 0
    for end in np.cumsum(counts[counts > 0]).tolist() if len(rows) > 2**13 else [len(rows)]:
        if end - start > 2**13 or end == len(rows):
            order = np.argsort(values[start:end])
            values[start:end], rows[start:end] = values[start:end][order], rows[start:end][order]
            start = end


def _less(whole: np.ndarray, part: np.ndarray) -> np.ndarray:
    """Counts are exact, so they show which lines hold nothing but rounding."""
    rest = whole - part
    rest[rest[..., COUNT] == 0] = 0
    return rest


def _bins(node: Node) -> int:
    """More bins leave fewer rows to sort, but cost more to sum and to bound."""
    return max(1, min(len(node.rows) // 8, int(3 * len(node.rows) ** (1 / 3)), _BINS))


def _frame(grower: Grower, node: Node, size: np.ndarray) -> Frame:
    rows = node.rows
    source = grower.source(node.origin + node.mean * grower.space.deviation, grower.space.scale)
    threads = thread_count() if len(rows) * len(grower.table.columns) ** 2 > _SHARED_WORK else 1
    bins = _bins(node)
    asked = np.flatnonzero([column.in_rules for column in grower.numeric])
    if not len(asked):
        return Frame(source, bins, np.empty((0, 2)), [], threads, size)
    per_batch = max(1, _CACHE_FLOATS // (bins * len(grower.metric)))
    batches = min(len(asked), -(-len(asked) // (per_batch * threads)) * threads)
    grid = _grid(source.numbers[rows[:: 1 + len(rows) // 400]], bins)
    return Frame(source, bins, grid, np.array_split(asked, batches), threads, size)


def _grid(sample: np.ndarray, bins: int) -> np.ndarray:
    """Even bins over the bulk of each column. Tails share the end bins."""
    ordered = np.sort(sample, axis=0)
    known = np.maximum(np.count_nonzero(ordered == ordered, axis=0), 1)
    columns = np.arange(sample.shape[1])
    low, high = ordered[known // 200, columns], ordered[known - 1 - known // 200, columns]
    span = np.where(high - low > 1e-290, high - low, bins)
    return np.column_stack([np.nan_to_num(low), bins / span])
