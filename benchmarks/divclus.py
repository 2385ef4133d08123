"""`DivClus` beside scikit-learn's regression tree, which grows the same tree on numbers."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeRegressor

from benchmarks import tables
from benchmarks.measure import Row, in_new_process, row, slowdown, speedup, timed
from benchmarks.tables import MILLION
from rulecut.api.estimators import DivClus
from rulecut.cluster.grow.gain_kernels import COUNT, HEAD, WEIGHT
from rulecut.cluster.grow.grouping_kernels import EXACT_LEVELS, best_grouping, grouping_block

K = 15


def fitted(X: np.ndarray | pd.DataFrame, times: int = 3) -> tuple[float, DivClus]:
    DivClus(K).fit(X[:50_000])
    return timed(lambda: DivClus(K).fit(X), times)


def explained(X: np.ndarray, labels: np.ndarray) -> float:
    """E(P) of the standardised columns, without rulecut."""
    sizes = np.bincount(labels)
    sums = np.array([np.bincount(labels, (x - x.mean()) / x.std()) for x in X.T])
    return float(100 * np.sum(sums**2 / np.maximum(sizes, 1)) / X.size)


def beside_scikit_learn(name: str, make: Callable[[], np.ndarray], least: int) -> list[Row]:
    X = make()
    Z = (X - X.mean(axis=0)) / X.std(axis=0)
    ours, model = fitted(X)
    peer, tree = timed(lambda: DecisionTreeRegressor(max_leaf_nodes=K, random_state=0).fit(X, Z))
    np.testing.assert_allclose(model.explained_inertia_, explained(X, tree.apply(X)), rtol=1e-9)
    work = f"`DivClus.fit`, {name} {len(X):,} × {X.shape[1]}"
    return [speedup(work, ours, peer, "scikit-learn", least)]


def ten_million() -> list[Row]:
    base, _ = in_new_process(_fit_blobs, MILLION)
    ours, peak = in_new_process(_fit_blobs, 10 * MILLION)
    work, size = "`DivClus.fit`, blobs 10,000,000 × 20", 10 * MILLION * 20 * 8
    memory = f"{peak / 1e9:.2f} GB", f"{size / 1e9:.2f} GB (the table)", f"{peak / size:.2f}×"
    return [
        slowdown(work, ours, base, "ours, a million rows", 12),
        row("Its peak memory, the table included", *memory, "≤ 3×", peak <= 3 * size),
    ]


def _fit_blobs(rows: int) -> float:
    X = tables.blobs(rows)
    seconds, model = fitted(X)
    np.testing.assert_allclose(model.explained_inertia_, explained(X, model.labels_), rtol=1e-9)
    return seconds


def nominal() -> list[Row]:
    base, _ = in_new_process(_fit_blobs, MILLION)
    ours, peak = in_new_process(_fit_nominal)
    work = "`DivClus.fit`, 1,000,000 rows, 20 nominal columns of 10 levels"
    return [
        slowdown(work, ours, base, "ours, blobs", 3),
        row(
            "Its peak memory, the table included",
            f"{peak / 1e9:.2f} GB",
            "",
            "",
            "< 1 GB",
            peak < 1e9,
        ),
    ]


def _fit_nominal() -> float:
    """E(P) is checked as the χ² between the clusters and each column."""
    frame = tables.nominal(MILLION)
    seconds, model = fitted(frame)
    between = 0.0
    for _, column in frame.items():
        counts = np.bincount(model.labels_ * 10 + column.cat.codes, minlength=10 * K).reshape(K, 10)
        between += np.sum(counts**2 / np.outer(counts.sum(axis=1), counts.sum(axis=0))) - 1
    np.testing.assert_allclose(model.explained_inertia_, 100 * between / (20 * 9), rtol=1e-9)
    return seconds


def grouping_loss() -> list[Row]:
    """The heuristic against trying every grouping, on levels of unequal size at random places."""
    rows = []
    for share, name in {0.0: "", 0.4: ", each side at least 40% of the rows"}.items():
        losses = np.array([_grouping_loss(seed, share) for seed in range(300)])
        work = f"Heuristic grouping of {EXACT_LEVELS + 1} to {EXACT_LEVELS + 6} levels{name}"
        ours = f"the optimum in {np.sum(losses < 1e-9)} of {len(losses)}"
        figure = f"gain lost: mean {losses.mean():.3%}, worst {losses.max():.1%}"
        rows.append(row(work, ours, "every grouping", figure))
    return rows


def _grouping_loss(seed: int, share: float) -> float:
    rng = np.random.default_rng(seed)
    levels, width = EXACT_LEVELS + 1 + seed % 6, 2 ** (1 + seed % 5)
    sums, metric = np.zeros((levels, HEAD + width)), np.r_[np.zeros(HEAD), np.ones(width)]
    sums[:, COUNT] = sums[:, WEIGHT] = 1 + rng.multinomial(5_000, rng.dirichlet(np.ones(levels)))
    sums[:, HEAD:] = rng.normal(size=(levels, width)) * sums[:, [WEIGHT]]
    total, block, yes = sums.sum(axis=0), grouping_block(levels), np.zeros(levels, bool)
    found, best = (
        best_grouping(sums, total, metric, max(1.0, share * total[COUNT]), limit, block, yes)
        for limit in (EXACT_LEVELS, levels)
    )
    return max(0.0, 1 - found / best)


def _noise() -> np.ndarray:
    return np.random.default_rng(0).normal(size=(MILLION, 20))


CASES: dict[str, Callable[[], list[Row]]] = {
    "million": partial(beside_scikit_learn, "blobs", partial(tables.blobs, MILLION), 25),
    "hundred-thousand": partial(beside_scikit_learn, "blobs", partial(tables.blobs, 100_000), 10),
    "noise": partial(beside_scikit_learn, "Gaussian noise", _noise, 3),
    "ten-million": ten_million,
    "nominal": nominal,
    "grouping-loss": grouping_loss,
}
