"""The best question for one node, found exactly without sorting most of its rows.

Each numeric column is summed into bins. The bins' edges give cuts whose gain is known, and bounds
show which bins could hide a better one. Only those are sorted and scanned.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from rulecut.cluster.grow import cut_kernels as kernels
from rulecut.cluster.grow.cut_kernels import GAIN
from rulecut.cluster.grow.gain_kernels import COUNT, TIE, best_cut
from rulecut.cluster.grow.geometry import Division, Geometry, Node
from rulecut.cluster.grow.grouping_kernels import EXACT_LEVELS, best_grouping, grouping_block
from rulecut.cluster.grow.row_kernels import Source
from rulecut.core.compute.simd import aligned_zeros
from rulecut.core.compute.threads import spread
from rulecut.data.columns import Column
from rulecut.tree.questions import Question


class Inside(NamedTuple):
    """The rows of some bins of one column, in order of value, and how many each bin has."""

    source: Source
    rows: np.ndarray
    values: np.ndarray
    counts: np.ndarray


class Sums(ABC):
    """All that the choice of a node's question needs of its rows, in memory or not."""

    grower: Geometry
    node: Node
    inertia: float

    @abstractmethod
    def levels(self) -> np.ndarray:
        """The summary of each level of each categorical column."""

    @abstractmethod
    def batches(self) -> tuple[list[np.ndarray], int]:
        """The numeric columns that may be asked, in groups, and the threads to share those."""

    @abstractmethod
    def bins(self, batch: int) -> tuple[Any, Any]:
        """For each column of a batch: each bin's summary, and a range that holds its values."""

    @abstractmethod
    def rows_in(self, batch: int, counts: list[np.ndarray]) -> Iterator[tuple[int, Inside]]:
        """By place in the batch, the rows of the bins that have ``counts``."""

    @abstractmethod
    def divide(self, question: Question) -> Division:
        """By a question on levels."""

    @abstractmethod
    def divide_at(self, column: Column, edge: float, missing: bool) -> Division:
        """Part the values up to ``edge`` from those above."""

    def release(self) -> None:  # noqa: B027
        """Let go of what only the search needed."""


def best_division(tally: Sums) -> Division | None:
    """The split with the largest between-inertia, or None if no allowed split gains anything.

    Among equals, the column that its split separates best wins, and then the first column.
    """
    grower, node = tally.grower, tally.node
    if node.count < 2 * grower.least or tally.inertia <= 0:
        return None
    groupings = _best_groupings(tally)
    floor = max((gain for gain, _ in groupings.values()), default=0.0)
    cuts = _best_cuts(tally, floor)
    tally.release()
    top = max([floor, *(cut[GAIN] for cut in cuts.values())])
    if top <= 0:
        return None

    bar = top * (1 - 4 * TIE)
    equals = [
        tally.divide(grower.level_question(node, grower.categorical[j], yes))
        for j, (gain, yes) in groupings.items()
        if gain >= bar
    ] + [
        tally.divide_at(grower.numeric[j], edge, bool(missing))
        for j, (gain, edge, missing) in cuts.items()
        if gain >= bar
    ]
    if len(equals) > 1:
        equals.sort(key=lambda division: grower.order[division.question.column.name])
        equals.sort(key=lambda division: -round(grower.separation(node, division), 9))
    return equals[0] if equals[0].gain > 1e-20 * tally.inertia else None


def _best_groupings(tally: Sums) -> dict[int, tuple[float, np.ndarray]]:
    """For each categorical column that may be asked: its best gain and the codes on one side."""
    grower = tally.grower
    asked = [j for j, column in enumerate(grower.categorical) if column.in_rules]
    if not asked:
        return {}
    sums, offsets, metric = tally.levels(), grower.space.offsets, grower.metric
    found = {}
    for j in asked:
        column, levels = grower.categorical[j], sums[offsets[j] : offsets[j + 1]]
        total, yes = levels.sum(axis=0), np.zeros(len(levels), bool)
        if column.kind == "ordinal":
            gain = best_cut(levels, total, metric, grower.least, np.empty(len(metric)), yes)
        else:
            present = int(np.count_nonzero(levels[:, COUNT]))
            block = grouping_block(present)
            gain = best_grouping(levels, total, metric, grower.least, EXACT_LEVELS, block, yes)
            if present > EXACT_LEVELS:
                grower.heuristic.add(column.name)
        found[j] = gain, yes
    return found


def _best_cuts(tally: Sums, floor: float) -> dict[int, np.ndarray]:
    """For each numeric column that may be asked: its best cut, if that can gain ``floor``."""
    batches, threads = tally.batches()

    def work(thread: int) -> dict[int, np.ndarray]:
        found: dict[int, np.ndarray] = {}
        bar = floor
        for batch in range(thread, len(batches), threads):
            best = _search_columns(tally, batch, bar)
            bar = max(bar, best[:, GAIN].max())
            found.update(zip(batches[batch].tolist(), best, strict=True))
        return found

    shares = spread(work, range(min(threads, len(batches))))
    return {j: cut for share in shares for j, cut in share.items()}


def _search_columns(tally: Sums, batch: int, floor: float) -> np.ndarray:
    (sums, extents), metric, least = tally.bins(batch), tally.grower.metric, tally.grower.least
    below = [np.zeros((len(bins) + 1, len(metric))) for bins in sums]
    best = np.zeros((len(below), 3))
    columns = list(zip(sums, extents, below, strict=True))
    for (bins, extent, before), cut in zip(columns, best, strict=True):
        kernels.cuts_at_edges(bins, extent, metric, least, before, cut)
    floor = max(floor, best[:, GAIN].max())
    counts = [np.zeros(len(bins), np.int64) for bins in sums]
    for column, wanted in zip(columns, counts, strict=True):
        kernels.promising_bins(*column, metric, least, floor, wanted)
    scratch = aligned_zeros(tally.grower.lanes)
    for c, inside in tally.rows_in(batch, counts):
        kernels.cuts_inside_bins(*inside, sums[c][-1], below[c], least, scratch, best[c])
    return best
