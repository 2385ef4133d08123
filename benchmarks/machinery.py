"""What each hand-written vector operation, and the k-d tree, gains over the plain way.

Each is replaced alone, in a process with a cache of its own, and a whole fit is timed on one
thread, in CPU seconds. What gains under 20% on every fit has no place in rulecut.
"""

import multiprocessing
import os
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from tempfile import TemporaryDirectory
from time import process_time
from timeit import repeat
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.measure import Row, duration, row

_TREE = "DIVCLUS-T, blobs 1,000,000 × 20"
_MIXED = "DIVCLUS-T, 30,000 rows of 5 noisy numbers and 100 levels"
_KMEANS = "k-means, blobs 300,000 × 20"
_WARD = "exact Ward, blobs 10,000 × 10"
_MICRO = "Ward, blobs 60,000 × 3"
USES = {
    "add_lanes": (_TREE,),
    "product_lanes": (_KMEANS,),
    "standardise_lanes": (_TREE,),
    "prefetch": (_TREE, _KMEANS),
    "distance_lanes": (_WARD,),
    "lane_sum": (_MIXED,),
}


def _plain_operations() -> dict[str, Any]:
    from numba import types
    from numba.extending import overload

    from rulecut.core.compute.compiler import inlined
    from rulecut.core.compute.simd import BATCH, LANES

    @inlined
    def add_lanes(target, at, source, start, factor):
        for i in range(LANES):
            target.flat[np.uint64(at + i)] += factor * source.flat[np.uint64(start + i)]

    @inlined
    def standardise_lanes(target, at, source, start, recipe, step):
        for i in range(LANES):
            scale = recipe.flat[np.uint64(step + LANES + i)]
            x = source.flat[np.uint64(start + i)] if scale else np.nan
            z = (x - recipe.flat[np.uint64(step + i)]) * scale
            filler = recipe.flat[np.uint64(step + 2 * LANES + i)]
            target.flat[np.uint64(at + i)] = z if z == z else filler

    @inlined
    def distance_lanes(out, matrix, start, point):
        for i in range(BATCH):
            out[i] = 0.0
        for j in range(len(matrix)):
            line, own = matrix[j, start : start + BATCH], point[j]
            for i in range(len(line)):
                out[i] += (line[i] - own) ** 2

    @inlined
    def product_lanes(out, at, table, lane, z, levels, i, base):
        p = z.shape[1]
        for c in range(LANES):
            out.flat[np.uint64(at + c)] = table[-1, lane + c] + base
        for j in range(p + levels.shape[1]):
            line = table[j if j < p else p + levels[i, j - p], lane:]
            for c in range(LANES):
                out.flat[np.uint64(at + c)] += (z[i, j] if j < p else 1.0) * line[c]

    @inlined
    def prefetch(array, at):
        pass

    def item(x, i):
        raise NotImplementedError

    @overload(item)
    def _item(x, i):
        return (lambda x, i: x[i]) if isinstance(x, types.Array) else (lambda x, i: x)

    def lane_sum(term):
        term = inlined(term)

        @inlined
        def total(operands):
            (a, b, c, d, e, f), running = operands, 0.0
            for i in range(len(a)):
                running += term(a[i], b[i], c[i], item(d, i), item(e, i), item(f, i))
            return running

        return total

    plain = add_lanes, standardise_lanes, distance_lanes, product_lanes, prefetch, lane_sum
    return {operation.__name__: operation for operation in plain}


class _SciPyTree:
    """Ward's cost is no distance, so ever more neighbours are read until none further can win."""

    def __init__(self, centres: np.ndarray, inverses: np.ndarray) -> None:
        from scipy.spatial import KDTree

        self.tree, self.inverses = KDTree(centres.T, balanced_tree=False), inverses

    def search(self, wanted: np.ndarray, _: int, partners: np.ndarray, costs: np.ndarray) -> int:
        queries, count = np.flatnonzero(wanted), 4
        while len(queries):
            count = min(count, len(self.inverses))
            apart, found = self.tree.query(self.tree.data[queries], count)
            own = self.inverses[queries]
            cost = apart**2 / (own[:, None] + self.inverses[found])
            cost[found == queries[:, None]] = np.inf
            partners[queries] = found[np.arange(len(found)), cost.argmin(axis=1)]
            costs[queries] = cost.min(axis=1)
            unsure = apart[:, -1] ** 2 / (own + self.inverses.max()) < costs[queries]
            queries, count = queries[unsure & (count < len(self.inverses))], 3 * count
        return 0


def _fit(name: str, exact: bool) -> Callable[[], Any]:
    """A function whose result tells whether two ways gave the same answer."""
    from benchmarks import tables
    from rulecut.cluster.baselines.lloyd import seeded
    from rulecut.cluster.baselines.ward import MAX_EXACT_ROWS, hierarchy
    from rulecut.cluster.grow.divclus import divclus
    from rulecut.cluster.space.space import as_space

    rng = np.random.default_rng
    if name == _KMEANS:
        points = as_space(tables.blobs(300_000)).points()
        return lambda: points.explained(seeded(points, 10, rng(0), 50).labels)
    if name in (_WARD, _MICRO):
        X = tables.blobs(10_000, 10) if name == _WARD else tables.blobs(60_000, 3)
        points, most = as_space(X).points(), len(X) if exact else MAX_EXACT_ROWS
        return lambda: hierarchy(points, most).heights[-15:]
    if name == _MIXED:
        noise = pd.DataFrame(rng(0).normal(size=(30_000, 5)))
        space = as_space(noise.join(tables.nominal(30_000, 10)))
    else:
        space = as_space(tables.blobs(tables.MILLION))
    return lambda: divclus(space, 15).explained_inertia


def _time(replaced: str, fits: tuple[str, ...]) -> dict[str, tuple[float, Any]]:
    warnings.simplefilter("ignore")
    with TemporaryDirectory() as folder:
        os.environ["OMP_NUM_THREADS"] = "1"
        if replaced in USES:
            os.environ["NUMBA_CACHE_DIR"] = folder
            from rulecut.core.compute import simd

            setattr(simd, replaced, _plain_operations()[replaced])
        elif replaced == "SciPy":
            from rulecut.cluster.baselines import agglomeration

            agglomeration.KdTree = _SciPyTree
        found = {}
        for name in fits:
            fit = _fit(name, exact=replaced == "a scan")
            answer = fit()
            found[name] = min(repeat(fit, timer=process_time, number=1, repeat=2)), answer
        return found


@cache
def _timed(replaced: str, fits: tuple[str, ...]) -> dict[str, tuple[float, Any]]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_time, replaced, fits).result()


def _gains(title: str, replaced: str, peer: str, fits: tuple[str, ...]) -> list[Row]:
    ours, plain = _timed("", (_TREE, _MIXED, _KMEANS, _WARD, _MICRO)), _timed(replaced, fits)
    ratios = {name: plain[name][0] / ours[name][0] for name in fits}
    rows = []
    for name, ratio in ratios.items():
        np.testing.assert_allclose(plain[name][1], ours[name][1], rtol=1e-8)
        times = duration(ours[name][0]), f"{duration(plain[name][0])} ({peer})"
        target = "≥ 1.2×" if ratio == max(ratios.values()) else ""
        rows.append(row(f"{title}, in {name}", *times, f"{ratio:.2f}×", target, ratio >= 1.2))
    return rows


def kd_tree() -> list[Row]:
    return [r for way in ("SciPy", "a scan") for r in _gains("The k-d tree", way, way, (_MICRO,))]


CASES: dict[str, Callable[[], list[Row]]] = {
    **{name: partial(_gains, f"`{name}`", name, "plain Numba", USES[name]) for name in USES},
    "kd-tree": kd_tree,
}
