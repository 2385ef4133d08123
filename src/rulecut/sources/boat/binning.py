"""Where the next pass puts a node's bins, and which rows it holds.

Bins are narrow where the gain is near the best, so that their bounds rule them out, and wide
elsewhere. A poor plan costs another pass, and never changes the tree.
"""

from dataclasses import replace

import numpy as np

from rulecut.cluster.grow.gain_kernels import COUNT
from rulecut.cluster.grow.geometry import Geometry, Node
from rulecut.core.errors import RulecutError
from rulecut.sources.boat.best_splits import BestSplit, Curve, from_totals, scales
from rulecut.sources.boat.node_sums import Request, every_row

_SAFETY = 4
"""Bins are this many times narrower than their bounds seem to need."""
_NEAR = 0.05
"""Rows are held only where the root of the gain is within this share of the best."""
_FIRST_BINS = 64
_KNOTS = 2**15
_MOST_SUMS = 2**27

Grid = dict[int, tuple[np.ndarray, np.ndarray]]
"""For the columns that have more than one bin: its upper edges, and whether each is held."""


def from_sample(geometry: Geometry, rows: np.ndarray, node: Node, bins: int) -> BestSplit:
    """A guess for a node of which the count and weight are known, from its rows in the sample."""
    if not len(rows):
        return BestSplit(node, 0.0, centred=False)
    table = geometry.table.take(rows)
    table = replace(table, weights=table.weights * (node.weight / table.weights.sum()))
    knots = _knots(geometry, rows)

    def tried(request: Request) -> BestSplit:
        totals, _ = request.totals(table, every_row(table))
        for sums in (totals.bins, totals.levels):
            sums[:, COUNT] *= node.count / len(rows)
        return from_totals(geometry, request, replace(totals, count=node.count))

    shares = np.linspace(0, 1, max(2, min(_FIRST_BINS, bins // max(1, len(knots)))) + 1)[1:-1]
    grid = {j: _unheld(_distinct(x[(shares * len(x)).astype(int)])) for j, x in knots.items()}
    rough = tried(_request(geometry, _mean(geometry, node), grid, 0))
    return tried(plan_bins(geometry, rough, rows, rough.gain, bins // 8)) if knots else rough


def doubtful_rows(best: BestSplit, floor: float) -> int:
    """The rows of the bins in which a cut might gain ``floor``."""
    return round(sum(c.count[_doubtful(c, floor)].sum() for c in best.curves.values()))


def plan_bins(
    geometry: Geometry,
    best: BestSplit,
    sample: np.ndarray,
    floor: float,
    bins: int,
    room: int = 0,
    exact: bool = False,
) -> Request:
    """About ``bins`` new bins and ``room`` held rows, to find any question that gains ``floor``.

    If the best split is ``exact``, its bins are kept, and each doubtful one is held or divided.
    """
    curves = {j: curve for j, curve in best.curves.items() if len(curve.count)}
    origin = _mean(geometry, best.node)
    if not curves:
        return _request(geometry, origin, {}, room)
    top = np.sqrt(max(floor, 1e-12 * best.inertia))
    gaps = {j: np.abs(1 - np.sqrt(curve.gain) / top) for j, curve in curves.items()}
    doubts = {j: _doubtful(curve, floor) & exact for j, curve in curves.items()}
    fit = doubtful_rows(best, floor) <= room
    holds, border = _holds(curves, gaps, {j: doubt & fit for j, doubt in doubts.items()}, room)
    if not exact:  # Chance alone may have put one column this far behind another.
        noise = 2 / np.sqrt(max(1, len(sample)))
        # And the peak may lie anywhere among the held rows.
        gaps = {j: np.maximum(g - min(g.min(), noise) - border, 0) for j, g in gaps.items()}

    softening = max(border / 16, 1e-7)
    wanted = {j: (doubts[j] & ~holds[j]) | (not exact) for j in curves}
    while True:
        pieces = {
            j: wanted[j] * np.minimum(_SAFETY * c.slack / top / (gaps[j] + softening), c.count / 4)
            for j, c in curves.items()
        }
        if sum(each.sum() for each in pieces.values()) <= bins:
            break
        softening *= 1.5

    knots, grid = _knots(geometry, sample), {}
    for j, curve in curves.items():
        hold = holds[j]
        if exact:
            pieces[j] = np.where(wanted[j], np.maximum(np.ceil(pieces[j]), 2), 0)
        kept = curve.high[:-1][(hold[:-1] != hold[1:]) | exact]
        added = _distinct(_dividers(curve, pieces[j], knots.get(j, np.empty(0))))
        edges = np.unique(np.concatenate([kept, added, curve.low[wanted[j] & exact]]))
        grid[j] = edges, np.append(hold[np.searchsorted(curve.high[:-1], edges)], hold[-1])
    return _request(geometry, origin, grid, room)


def _holds(
    curves: dict[int, Curve], gaps: dict[int, np.ndarray], musts: dict[int, np.ndarray], room: int
) -> tuple[dict[int, np.ndarray], float]:
    """Beside ``musts``, one run of bins around each column's peak, and the gap where they end."""
    ranks, distances = [], []
    for gap in gaps.values():
        peak = int(gap.argmin())
        before, after = np.minimum.accumulate(gap[:peak]), np.minimum.accumulate(gap[peak:][::-1])
        ranks.append(np.concatenate([before, after[::-1]]))
        distances.append(np.abs(np.arange(len(gap)) - peak))
    rank, held = np.concatenate(ranks), np.concatenate(list(musts.values()))
    counts = np.concatenate([curve.count for curve in curves.values()])
    order = np.lexsort([np.concatenate(distances), rank])
    order = order[(~held & (rank < _NEAR) & (counts <= room / 2))[order]]
    chosen = order[np.cumsum(counts[order]) <= room - counts[held].sum()]
    held[chosen] = True
    parts = np.split(held, np.cumsum([len(gap) for gap in gaps.values()])[:-1])
    return dict(zip(curves, parts, strict=True)), float(rank[chosen].max(initial=0))


def _dividers(curve: Curve, pieces: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """Values that cut each bin into so many pieces of about equal count. Fractions add up."""
    knots = np.sort(np.append(sample, np.setdiff1d(np.append(curve.low, curve.high), sample)))
    firsts = np.searchsorted(knots, curve.low)
    lasts = np.searchsorted(knots, curve.high, side="right") - 1
    ends = np.cumsum(pieces)
    steps = np.arange(1, np.ceil(ends[-1]))
    b = np.searchsorted(ends, steps)
    ranks = lasts[b] - (ends[b] - steps) / pieces[b] * (lasts[b] - firsts[b])
    return np.interp(ranks, np.arange(len(knots)), knots)


def _distinct(edges: np.ndarray) -> np.ndarray:
    """A value that is so common that it comes twice gets a bin of its own."""
    values, times = np.unique(edges, return_counts=True)
    return np.union1d(values, np.nextafter(values[times > 1], -np.inf))


def _doubtful(curve: Curve, floor: float) -> np.ndarray:
    return (curve.bound > 0) & (curve.bound >= floor)


def _knots(geometry: Geometry, rows: np.ndarray) -> dict[int, np.ndarray]:
    """Some known values, in order, of each column that may be asked and has any."""
    ordered = np.sort(geometry.table.numbers[rows[:: 1 + len(rows) // _KNOTS]].T.copy())
    known = {j: x[x == x] for j, x in enumerate(ordered) if geometry.numeric[j].in_rules}
    return {j: values for j, values in known.items() if len(values)}


def _mean(geometry: Geometry, node: Node) -> np.ndarray:
    return node.origin + node.mean * geometry.space.deviation


def _unheld(edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return edges, np.zeros(len(edges) + 1, bool)


def _request(geometry: Geometry, origin: np.ndarray, grid: Grid, room: int) -> Request:
    columns = [grid.get(j) or _unheld(np.empty(0)) for j in range(len(geometry.numeric))]
    edges = np.concatenate([[], *(np.append(edges, [np.inf, np.nan]) for edges, _ in columns)])
    holds = np.concatenate([[], *(np.append(holds, False) for _, holds in columns)]).astype(bool)
    if len(edges) * len(geometry.metric) > _MOST_SUMS:
        raise RulecutError(
            "So many questions gain almost the same that the best cannot be found without holding "
            "the table. Use fewer columns, or fit a sample."
        )
    starts = np.cumsum([0, *(len(edges) + 2 for edges, _ in columns)])
    recipes = (
        geometry.recipe(origin, scales(geometry)),
        geometry.recipe(origin, geometry.space.unit),
    )
    most = 2 * room  # The counts may be estimates.
    return Request(origin, recipes, geometry.places, geometry.metric, edges, starts, holds, most)
