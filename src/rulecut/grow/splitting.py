"""The best question for one node, found exactly without sorting most of its rows.

Each numeric column is summed into bins. The bins' edges give cuts whose gain is known, and bounds
show which bins could hide a better one. Only those are sorted and scanned.
"""

import numpy as np

from rulecut.compiled import spread, thread_count
from rulecut.grow import row_kernels as kernels
from rulecut.grow.gain_kernels import COUNT, TIE, WEIGHT, best_cut, best_grouping
from rulecut.grow.nodes import Division, Grower, Node
from rulecut.grow.row_kernels import GAIN, Source
from rulecut.simd import aligned_zeros
from rulecut.tree.questions import Question

EXACT_LEVELS = 16
"""Every grouping is tried where a node has at most this many levels of a column."""
_BINS = 256
_CACHE_FLOATS = 2**16
_SHARED_WORK = 400_000


def best_division(grower: Grower, node: Node) -> Division | None:
    """The split with the largest between-inertia, or None if no allowed split gains anything.

    Among equals, the column that its split separates best wins, and then the first column.
    """
    inertia = grower.inertia(node)
    if len(node.rows) < 2 * grower.least or inertia <= 0:
        return None
    source = grower.source(node.origin + node.mean * grower.space.deviation, grower.space.scale)
    parallel = len(node.rows) * len(grower.table.columns) ** 2 > 16 * _SHARED_WORK
    groupings = _best_groupings(grower, node, source, parallel)
    floor = max((gain for gain, _ in groupings.values()), default=0.0)
    cuts = _best_cuts(grower, node, source, floor, parallel)
    top = max([floor, *(cut[GAIN] for cut in cuts.values())])
    if top <= 0:
        return None

    bar = top * (1 - 4 * TIE)
    questions: list[Question] = [
        grower.level_question(node, grower.categorical[j], yes)
        for j, (gain, yes) in groupings.items()
        if gain >= bar
    ] + [
        grower.cut_question(grower.numeric[j], low, high, bool(missing))
        for j, (gain, low, high, missing) in cuts.items()
        if gain >= bar
    ]
    questions.sort(key=lambda question: grower.order[question.column.name])
    best = max(
        (grower.divide(node, question) for question in questions),
        key=lambda division: round(grower.separation(node, division), 9) if questions[1:] else 0,
    )
    return best if best.gain > 1e-20 * inertia else None


def _best_groupings(
    grower: Grower, node: Node, source: Source, parallel: bool
) -> dict[int, tuple[float, np.ndarray]]:
    """For each categorical column that may be asked: its best gain and the codes on one side."""
    asked = [j for j, column in enumerate(grower.categorical) if column.in_rules]
    if not asked:
        return {}
    offsets, metric = grower.space.offsets, grower.metric
    sums = aligned_zeros(offsets[-1], len(metric))
    threads = thread_count() if parallel else 1
    columns = np.arange(len(grower.categorical))
    turns = np.minimum(columns % (2 * threads), 2 * threads - 1 - columns % (2 * threads))
    spread(
        lambda turn: kernels.level_summaries(
            source, node.rows, columns[turns == turn], aligned_zeros(128, grower.lanes), sums
        ),
        np.unique(turns),
    )
    together = sums[:, grower.lanes : grower.places[-1]]
    together += together.T + np.diag(sums[:, WEIGHT])

    found = {}
    for j in asked:
        column, levels = grower.categorical[j], sums[offsets[j] : offsets[j + 1]]
        total, yes = levels.sum(axis=0), np.zeros(len(levels), bool)
        if column.kind == "ordinal":
            gain = best_cut(levels, total, metric, grower.least, np.empty(len(metric)), yes)
        else:
            gain = best_grouping(levels, total, metric, grower.least, EXACT_LEVELS, yes)
            if np.count_nonzero(levels[:, COUNT]) > EXACT_LEVELS:
                grower.heuristic.add(column.name)
        found[j] = gain, yes
    return found


def _best_cuts(
    grower: Grower, node: Node, source: Source, floor: float, parallel: bool
) -> dict[int, np.ndarray]:
    """For each numeric column that may be asked: its best cut, if that can gain ``floor``."""
    asked = np.flatnonzero([column.in_rules for column in grower.numeric])
    if not len(asked):
        return {}
    bins = int(np.clip(len(node.rows) // 8, 1, _BINS))
    grid = _grid(source.numbers[node.rows[:: 1 + len(node.rows) // 400]], bins)
    threads = thread_count() if parallel else 1
    per_batch = max(1, _CACHE_FLOATS // (bins * len(grower.metric)))
    batches = min(len(asked), -(-len(asked) // (per_batch * threads)) * threads)

    def work(share: list[np.ndarray]) -> list[np.ndarray]:
        found, bar = [], floor
        for columns in share:
            best = _search_columns(grower, node.rows, source, columns, grid[columns], bins, bar)
            bar = max(bar, best[:, GAIN].max())
            found.append(best)
        return found

    parts = np.array_split(asked, batches)
    shares = [parts[thread::threads] for thread in range(threads)]
    return {
        int(j): cut
        for share, results in zip(shares, spread(work, shares), strict=True)
        for columns, best in zip(share, results, strict=True)
        for j, cut in zip(columns, best, strict=True)
    }


def _grid(sample: np.ndarray, bins: int) -> np.ndarray:
    """Per column, where its bins start and how many there are per unit. Tails share the end bins."""
    ordered = np.sort(sample, axis=0)
    known = np.maximum(np.count_nonzero(ordered == ordered, axis=0), 1)
    columns = np.arange(sample.shape[1])
    low, high = ordered[known // 200, columns], ordered[known - 1 - known // 200, columns]
    span = np.where(high - low > 1e-290, high - low, bins)
    return np.column_stack([np.nan_to_num(low), bins / span])


def _search_columns(
    grower: Grower,
    rows: np.ndarray,
    source: Source,
    columns: np.ndarray,
    grid: np.ndarray,
    bins: int,
    floor: float,
) -> np.ndarray:
    size, metric, least = len(columns), grower.metric, grower.least
    sums = aligned_zeros(size, bins + 1, len(metric))
    extent = np.empty((size, bins + 1, 2))
    extent[...] = np.inf, -np.inf
    kernels.histograms(source, rows, columns, grid, aligned_zeros(32, grower.lanes), sums, extent)

    below, best = np.zeros((size, bins + 2, len(metric))), np.zeros((size, 4))
    for c in range(size):
        kernels.cuts_at_edges(sums[c], extent[c], metric, least, below[c], best[c])
    floor = max(floor, best[:, GAIN].max())
    counts = np.zeros((size, bins + 1), np.int64)
    for c in range(size):
        kernels.promising_bins(sums[c], extent[c], below[c], metric, least, floor, counts[c])

    # Columns are collected a few at a time, so that memory stays near one value per row.
    totals, scratch = counts.sum(axis=1), aligned_zeros(grower.lanes)
    rounds = np.cumsum(totals) // max(len(rows), 2**20)
    for turn in np.unique(rounds[totals > 0]):
        chosen = np.flatnonzero((rounds == turn) & (totals > 0))
        wanted = counts[chosen]
        ends = np.cumsum(wanted).reshape(wanted.shape)
        values, picked = np.empty(ends[-1, -1]), np.empty(ends[-1, -1], rows.dtype)
        cursors = np.where(wanted > 0, ends - wanted, -1)
        kernels.collect(
            source.numbers, rows, columns[chosen], grid[chosen], cursors, values, picked
        )
        for c, end in zip(chosen, ends[:, -1], strict=True):
            part = slice(end - totals[c], end)
            _sort_bins(values[part], picked[part], counts[c])
            kernels.cuts_inside_bins(
                source,
                picked[part],
                values[part],
                counts[c],
                sums[c, -1],
                below[c],
                least,
                scratch,
                best[c],
            )
    return best


def _sort_bins(values: np.ndarray, rows: np.ndarray, counts: np.ndarray) -> None:
    """Sort rows that are already in order of bin, in pieces small enough for the cache."""
    start = 0
    for end in np.cumsum(counts[counts > 0]).tolist() if len(rows) > 2**13 else [len(rows)]:
        if end - start > 2**13 or end == len(rows):
            order = np.argsort(values[start:end])
            values[start:end], rows[start:end] = values[start:end][order], rows[start:end][order]
            start = end
