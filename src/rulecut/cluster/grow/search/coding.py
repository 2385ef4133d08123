"""A table's distinct rows with their askable columns as codes, whole and as samples."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rulecut.cluster.grow.gain_kernels import COUNT, HEAD, SQUARES, WEIGHT
from rulecut.cluster.grow.grouping_kernels import EXACT_LEVELS
from rulecut.cluster.grow.nodes import Grower
from rulecut.cluster.grow.search.kernels import Coded
from rulecut.cluster.grow.search.trees import Branch, CodedTree
from rulecut.cluster.space.points import Points, distinct_rows
from rulecut.cluster.space.space import embed
from rulecut.core.compute.simd import aligned_zeros, padded
from rulecut.core.compute.threads import exact_sums, spread
from rulecut.data.columns import Column
from rulecut.data.table import Table

_FINE_CUTS = 4096
_COARSE_CUTS = 192
_QUICK_LEVELS = 8
_SORTED_ROWS = 40_000
_PROJECTED_ROWS = 2_000


@dataclass(frozen=True)
class Problem:
    points: Points
    data: Coded
    columns: list[Column]
    edges: list[np.ndarray | None]
    """For a numeric column, the greatest value of each code."""
    lossless: bool
    """Whether the codes can ask every question of every row."""
    quick: bool = False

    @property
    def most_levels(self) -> int:
        return int(self.data.widths[self.data.nominal].max(initial=1)) - 1

    @property
    def exact_levels(self) -> int | None:
        """Up to how many levels every grouping is tried. None if no column has more."""
        if self.most_levels < _QUICK_LEVELS:
            return None
        return _QUICK_LEVELS if self.quick else EXACT_LEVELS

    @property
    def width(self) -> int:
        return int(self.data.widths.max())

    @property
    def loss(self) -> float:
        """How much more value a perfect tree would have than no tree."""
        outvoted = self.points.weights.sum() * (1 - self.points.mean.max())
        return self.points.inertia + self.data.vote * outvoted

    def sample(self, size: int, rng: np.random.Generator) -> "Problem":
        rows, weights = self.points.sample(size, rng)
        if len(rows) == len(self.points):
            return self
        return self._reweighted(rows, weights)

    def resample(self, size: int, rng: np.random.Generator) -> "Problem":
        """A bootstrap sample of at most ``size`` rows, which stand for all."""
        counts = self.data.heads[:, COUNT]
        total = counts.sum()
        size = min(size, round(total))
        draws = rng.multinomial(size, counts / total)
        rows = np.flatnonzero(draws)
        times = draws[rows] / counts[rows] * total / size
        return self._reweighted(rows, self.points.weights[rows] * times)

    def _reweighted(self, rows: np.ndarray, weights: np.ndarray) -> "Problem":
        counts = self.data.heads[rows, COUNT] * weights / self.points.weights[rows]
        points = self.points.take(rows, weights)
        data = self.data._replace(codes=self.data.codes[rows], **_summaries(points, counts))
        return replace(self, points=points, data=data, lossless=False)

    def projected(self, axes: int) -> "Problem":
        """With the points on their first principal axes, where few clusters mostly differ."""
        points = self.points
        if np.count_nonzero(points.metric) <= axes:
            return self
        some = points.take(np.arange(0, len(points), -(-len(points) // _PROJECTED_ROWS)))
        counted = points.metric > 0
        loadings = some.principal_axes()[1][:, :axes] * np.sqrt(points.metric[counted])[:, None]
        by_coordinate = np.zeros((len(counted), loadings.shape[1]))
        by_coordinate[counted] = loadings
        p = points.z.shape[1]
        with exact_sums():
            z = points.z @ by_coordinate[:p] - points.mean @ by_coordinate
        for column in points.levels.T:
            z += by_coordinate[p:].take(column, axis=0)
        flat = Points(z, np.empty((len(z), 0), np.int16), np.ones(z.shape[1]), points.weights)
        data = self.data._replace(**_summaries(flat, self.data.heads[:, COUNT]))
        return replace(self, points=flat, data=data, lossless=False)

    def limited(self, least: float) -> "Problem":
        """With another least number of rows in a leaf."""
        return replace(self, data=self.data._replace(least=float(least)))

    def coarse(self) -> "Problem":
        """With fewer thresholds and quicker groupings, for the many trials of a search."""
        edges = [None if e is None else _thinned(e, _COARSE_CUTS) for e in self.edges]
        maps = [_code_map(*pair) for pair in zip(self.edges, edges, self.data.widths, strict=True)]
        data = self.data._replace(
            codes=np.column_stack([m[self.data.codes[:, j]] for j, m in enumerate(maps)]),
            widths=np.array([int(m[-1]) + 1 for m in maps]),
        )
        return replace(self, data=data, edges=edges, lossless=False, quick=True)

    def adopt(self, tree: CodedTree, coarse: "Problem") -> CodedTree:
        """A coarser problem's tree in this one's codes."""
        if tree is None:
            return None
        j, mask = tree.column, np.zeros(self.width, bool)
        codes = _code_map(self.edges[j], coarse.edges[j], self.data.widths[j])
        mask[: len(codes)] = tree.mask[codes]
        return Branch(j, mask, self.adopt(tree.yes, coarse), self.adopt(tree.no, coarse))

    def codes_of(self, j: int, values: np.ndarray) -> np.ndarray:
        return _codes(self.edges[j], values)


def whole_problem(grower: Grower) -> Problem:
    table = grower.table
    if len(grower.root.rows) < len(table):
        table = table.take(grower.root.rows)
    firsts, copy_of = distinct_rows(table.numbers, table.codes)
    if len(firsts) < len(table):
        table = replace(table.take(firsts), weights=np.bincount(copy_of, table.weights))
    space, counts = grower.space, np.bincount(copy_of)
    if len(table) <= _SORTED_ROWS:
        # Trials follow row order and rounding: give equal tables the very same numbers.
        order = np.lexsort([*table.numbers.T, *table.codes.T])
        table, counts = table.take(order), counts[order]
        space = embed(table, scale=space.standardise)
    return coded_problem(table, space.points(table), counts, grower.least)


def coded_problem(
    table: Table, points: Points, counts: np.ndarray, least: float, vote: float = 0.0
) -> Problem:
    """To part ``points`` by questions on ``table``, each row of which stands for ``counts``."""
    columns = [column for column in table.columns if column.in_rules]
    names = (column.name for column in (*table.numeric, *table.categorical))
    by_name = dict(zip(names, [*table.numbers.T, *table.codes.T], strict=True))

    def code(column: Column) -> tuple[np.ndarray, np.ndarray | None, bool]:
        values = np.ascontiguousarray(by_name[column.name])
        if column.is_categorical:
            return _codes(None, values), None, True
        distinct = np.unique(values[values == values])
        edges = _thinned(distinct, _FINE_CUTS)
        return _codes(edges, values), edges, len(edges) == len(distinct)

    codes, edges, lossless = zip(*spread(code, columns), strict=True)
    data = Coded(
        codes=np.column_stack(codes),
        widths=np.array(
            [1 + len(c.levels if e is None else e) for c, e in zip(columns, edges, strict=True)]
        ),
        nominal=np.array([column.kind == "nominal" for column in columns]),
        least=least,
        vote=vote,
        **_summaries(points, counts),
    )
    return Problem(points, data, columns, list(edges), all(lossless))


def _summaries(points: Points, counts: np.ndarray) -> dict[str, Any]:
    p = points.z.shape[1]
    heads = aligned_zeros(len(points), padded(HEAD + p))
    heads[:, COUNT], heads[:, WEIGHT] = counts, points.weights
    norms = points.distances(np.zeros(len(points), np.int32), np.zeros((1, len(points.metric))))
    heads[:, SQUARES] = points.weights * norms
    np.multiply(points.z, points.weights[:, None], out=heads[:, HEAD : HEAD + p])
    metric = np.zeros(padded(HEAD + len(points.metric)))
    metric[HEAD : HEAD + len(points.metric)] = points.metric
    return {
        "heads": heads,
        "levels": (points.levels + (HEAD + p)).astype(np.uint16),
        "metric": metric,
    }


def _thinned(values: np.ndarray, most: int) -> np.ndarray:
    """Some of the sorted values: by rank, and by distance so that far rows can be cut off."""
    if len(values) <= most:
        return values
    by_rank = np.linspace(0, len(values) - 1, most // 2).round().astype(int)
    by_distance = (
        np.searchsorted(values, np.linspace(values[0], values[-1], most // 2), "right") - 1
    )
    return values[np.union1d(by_rank, by_distance)]


def _codes(edges: np.ndarray | None, values: np.ndarray) -> np.ndarray:
    """NaN sorts after every edge, which gives it the last code."""
    return (values if edges is None else np.searchsorted(edges, values)).astype(np.uint16)


def _code_map(fine: np.ndarray | None, coarse: np.ndarray | None, width: int) -> np.ndarray:
    return _codes(coarse, np.arange(width) if fine is None else np.append(fine, np.nan))
