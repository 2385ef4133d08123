"""Exact Ward beside fastcluster, and Ward on micro-clusters beside exact Ward."""

import tracemalloc
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from fastcluster import linkage_vector

from benchmarks import tables
from benchmarks.measure import Row, duration, row, speedup, timed
from rulecut.cluster.baselines.methods import Baselines, ward
from rulecut.cluster.space.scoring import explained_inertia
from rulecut.cluster.space.space import as_space

KS = range(2, 16)
KNOWN_MISS = "3 factors in 20 columns, a known miss"
"""Too wide for the k-d tree, and exact Ward is unsettled on it. It shows the limit."""


def exact() -> list[Row]:
    X = tables.blobs(30_000, 10)
    weights = np.random.default_rng(0).integers(1, 4, 3_000)
    copies = _peer_heights(np.repeat(X[:3_000], weights, axis=0))[-2_999:]
    weighted = _heights(X[:3_000], weights)  # The peer has no weights, and only ratios matter.
    np.testing.assert_allclose(weighted / weighted.sum(), copies / copies.sum(), rtol=1e-8)

    (ours, found), (peer, expected) = timed(lambda: _heights(X), 3), timed(lambda: _peer_heights(X))
    np.testing.assert_allclose(found, expected, rtol=1e-8)
    whole, half = _allocated(X), _allocated(X[:15_000])
    memory = f"{whole / 1e6:.1f} MB", f"{half / 1e6:.1f} MB (ours, half the rows)"
    return [
        speedup("Exact Ward, blobs 30,000 × 10", ours, peer, "`fastcluster.linkage_vector`", 3),
        row("Its allocations", *memory, f"{whole / half:.2f}×", "linear", whole < 2.2 * half),
    ]


def _heights(X: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    return Baselines(as_space(X, weights)).hierarchy.heights


def _peer_heights(X: np.ndarray) -> np.ndarray:
    return linkage_vector((X - X.mean(axis=0)) / X.std(axis=0), "ward")[:, 2] ** 2 / 2


def _allocated(X: np.ndarray) -> int:
    """Kernels allocate nothing, so Python sees it all."""
    tracemalloc.start()
    _heights(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def micro_clusters() -> list[Row]:
    """Exact Ward without 1% of the rows shows how far Ward itself is settled on each table."""
    rows, rng = 40_000, np.random.default_rng(0)
    inputs = {
        "blobs × 10": tables.blobs(rows, 10),
        "5 numeric and 3 nominal columns": tables.nominal(rows, 3).join(
            pd.DataFrame(tables.blobs(rows, 5))
        ),
        "Gaussian noise × 10": rng.normal(size=(rows, 10)),
        "blobs × 3, which overlap": tables.blobs(rows, 3),
        "a uniform square": rng.random((rows, 2)),
        "uniform noise × 30": rng.random((rows, 30)),
        "3 factors in 12 columns": _factors(rows, 12, rng),
        KNOWN_MISS: _factors(rows, 20, rng),
    }
    found = []
    for name, X in inputs.items():
        expected = _scores(X, max_rows=rows)
        gaps, shifts = (
            _scores(X) - expected,
            _scores(X[: rows * 99 // 100], max_rows=rows) - expected,
        )
        found.append(
            row(
                f"Ward on micro-clusters, {rows:,} rows: {name}",
                f"{gaps.min():+.2f} to {gaps.max():+.2f} points",
                f"{shifts.min():+.2f} to {shifts.max():+.2f} (exact, on 99% of the rows)",
                f"mean {gaps.mean():+.2f}",
                "" if name == KNOWN_MISS else "within 1 at every K",
                np.abs(gaps).max() <= 1,
            )
        )
    return found


def _factors(rows: int, width: int, rng: np.random.Generator) -> np.ndarray:
    return rng.normal(size=(rows, 3)) @ rng.normal(size=(3, width)) + rng.normal(size=(rows, width))


def _scores(X: np.ndarray | pd.DataFrame, **options: int) -> np.ndarray:
    space = as_space(X)
    labels = ward(space, KS, **options)
    return np.array([explained_inertia(space, labels[k]) for k in labels])


def million() -> list[Row]:
    found = []
    for width in (3, 20):
        X = tables.blobs(tables.MILLION, width)
        ward(X[:40_000], KS)
        seconds, _ = timed(partial(ward, X, KS))
        work = f"Ward on micro-clusters, blobs 1,000,000 × {width}"
        found.append(row(work, duration(seconds), "", ""))
    return found


CASES: dict[str, Callable[[], list[Row]]] = {
    "exact": exact,
    "micro-clusters": micro_clusters,
    "million": million,
}
