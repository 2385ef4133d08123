"""One pass down a guessed tree: each batch is summed at every node, and the sums add up.

A row near a guessed threshold may belong on either side. It is *held* at that node, and goes on
only once the threshold is known.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from rulecut.cluster.grow import row_kernels
from rulecut.core.compute.simd import aligned_zeros
from rulecut.data.table import Table
from rulecut.sources.base import Batch
from rulecut.sources.boat import kernels
from rulecut.sources.frames import Encoder
from rulecut.tree.questions import Question

_BLOCK = 64


@dataclass
class Totals:
    """The sums of some rows of one node."""

    count: int
    moments: np.ndarray
    levels: np.ndarray
    bins: np.ndarray
    extent: np.ndarray
    held: list[Table] | None
    """None if they were more than ``room``."""
    room: int

    def merge(self, other: "Totals") -> "Totals":
        self.count += other.count
        self.moments += other.moments
        self.levels += other.levels
        self.bins += other.bins
        np.minimum(self.extent[:, 0], other.extent[:, 0], out=self.extent[:, 0])
        np.maximum(self.extent[:, 1], other.extent[:, 1], out=self.extent[:, 1])
        both = None if self.held is None or other.held is None else self.held + other.held
        self.room -= sum(map(len, other.held or ()))
        self.held = both if self.room >= 0 else None
        return self


@dataclass(frozen=True)
class Request:
    """What to sum and to hold at one node."""

    origin: np.ndarray
    recipes: tuple[np.ndarray, np.ndarray]
    """For the coordinates of the embedding, and for standard deviations."""
    places: np.ndarray
    metric: np.ndarray
    edges: np.ndarray
    starts: np.ndarray
    holds: np.ndarray
    """These three are as `kernels.histograms` takes them."""
    room: int
    """The most rows that may be held."""
    whole: bool = False
    """Whether every row is held."""

    @property
    def columns(self) -> list[slice]:
        """The bins of each numeric column."""
        return [slice(*ends) for ends in pairwise(self.starts.tolist())]

    def source(self, table: Table, recipe: int = 0) -> row_kernels.Source:
        numbers = table.numbers.view()
        numbers.flags.writeable = False  # As in memory, so that the kernels are the same.
        return row_kernels.Source(
            numbers, table.codes, table.weights, self.recipes[recipe], self.places, self.metric
        )

    def moments(self, table: Table, rows: np.ndarray, recipe: int) -> np.ndarray:
        out = aligned_zeros(3, len(self.metric))
        row_kernels.moments(self.source(table, recipe), rows, out)
        return out

    def totals(self, table: Table, rows: np.ndarray) -> tuple[Totals, np.ndarray]:
        """The sums of these rows, and those of them that are not held."""
        source, width, lanes = self.source(table), len(self.metric), self.places[0]
        levels = aligned_zeros(self.places[-1] - lanes, width)
        if len(levels):
            columns, block = np.arange(len(self.places) - 1), aligned_zeros(2 * _BLOCK, lanes)
            row_kernels.level_summaries(source, rows, columns, block, levels)
        bins, extent = aligned_zeros(len(self.edges), width), np.empty((len(self.edges), 2))
        extent[...] = np.inf, -np.inf
        held, block = np.full(len(rows), self.whole), aligned_zeros(_BLOCK, lanes)
        if len(bins):
            grid = self.edges, self.starts, self.holds
            kernels.histograms(source, rows, *grid, block, bins, extent, held)
        kept, rest = parted(rows, held)
        room = self.room - len(kept)
        tables = [table.take(kept)] if room >= 0 else None
        moments = self.moments(table, rows, 1)
        return Totals(len(rows), moments, levels, bins, extent, tables, room), rest


@dataclass(frozen=True)
class Stop:
    """A node on the way down. Its place is its path, in which True stands for yes."""

    request: Request | None
    question: Question | None


Path = tuple[bool, ...]


def sum_batch(encoder: Encoder, route: dict[Path, Stop], batch: Batch) -> dict[Path, Totals]:
    table, found = encoder.table(batch), {}
    waiting: list[tuple[Path, np.ndarray]] = [((), np.flatnonzero(table.weights).astype(np.int32))]
    while waiting:
        path, rows = waiting.pop()
        if path not in route or not len(rows):
            continue
        stop = route[path]
        if stop.request:
            found[path], rows = stop.request.totals(table, rows)
        if stop.question:
            yes, no = answers(stop.question, table, rows)
            waiting += [((*path, True), yes), ((*path, False), no)]
    return found


def merge_sums(total: dict[Path, Totals], more: dict[Path, Totals]) -> dict[Path, Totals]:
    for path, totals in more.items():
        total[path] = total[path].merge(totals) if path in total else totals
    return total


def answers(question: Question, table: Table, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows that answer yes, and the others."""
    return parted(rows, question.yes.holds(table.values(question.column)[rows]))


def parted(rows: np.ndarray, marked: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    out, count = np.empty_like(rows), np.count_nonzero(marked)
    row_kernels.partition(rows, marked, out)
    return out[:count], out[count:]


def every_row(table: Table) -> np.ndarray:
    return np.arange(len(table), dtype=np.int32)
