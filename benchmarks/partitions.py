"""The partition mathematics beside its peers, with warm kernels.

Each case checks that the answers agree, and returns its rows of the benchmark table.
"""

from collections.abc import Callable
from functools import partial
from itertools import combinations

import numpy as np
from genieclust import compare_partitions as genie
from scipy.optimize import linear_sum_assignment
from scipy.special import gammaln, softmax
from scipy.stats import ttest_ind

from benchmarks.measure import Row, speedup, timed
from rulecut.partitions.compare import compare, compare_all
from rulecut.partitions.critical import critical_value
from rulecut.partitions.uniform import BLOCK_SIZE, draw_transfers


def all_pairs() -> list[Row]:
    """The pair indices for all pairs of 100 partitions of 100 elements."""
    # The peer refuses partitions with different numbers of classes, so all have five.
    rng = np.random.default_rng(0)
    noise = rng.integers(5, size=(100, 100))
    partitions = np.where(rng.random(noise.shape) < 0.6, np.arange(100) // 20, noise)

    def loop() -> list[dict[str, float]]:
        return [genie.compare_partitions(a, b) for a, b in combinations(partitions, 2)]

    found, expected = compare_all(partitions), loop()
    for name, key in {"rand": "r", "adjusted_rand": "ar", "wallace": "fm"}.items():
        np.testing.assert_allclose(found[name], [pair[key] for pair in expected], atol=1e-12)
    ours, peer = timed(partial(compare_all, partitions), 20)[0], timed(loop, 3)[0]
    work = "Pair indices, all pairs of 100 partitions of 100"
    return [speedup(work, ours, peer, "genieclust `compare_partitions` in a loop", 20)]


def large_compare() -> list[Row]:
    """Every index and the transfer distance, against the peer's adjusted Rand alone."""
    rng = np.random.default_rng(0)
    a, noise = rng.integers(15, size=(2, 10_000_000))
    b = np.where(rng.random(len(a)) < 0.7, a, noise)
    ours, peer = partial(compare, a, b), partial(genie.adjusted_rand_score, a, b)
    np.testing.assert_allclose(ours()["adjusted_rand"], peer(), rtol=1e-9)
    work = "`compare`, 10,000,000 integer labels"
    return [speedup(work, timed(ours, 7)[0], timed(peer, 7)[0], "genieclust adjusted Rand", 1)]


def draw_cost() -> list[Row]:
    """The cost of one draw towards a critical value, as n grows with 15 classes."""
    rows: list[Row] = []
    previous = 0.0
    for n, dense_draws in {1_000: 2_000, 10_000: 1_000, 100_000: 300, 1_000_000: 60}.items():
        sizes = np.bincount(np.arange(n) % 15)
        draw = partial(draw_transfers, sizes, range(8))
        dense = partial(_dense_draws, sizes, dense_draws)
        if ttest_ind(draw(), dense()).pvalue < 1e-4:
            raise AssertionError(f"The two samplers disagree at n = {n:,}.")
        ours, peer = timed(draw, 5)[0] / (8 * BLOCK_SIZE), timed(dense)[0] / dense_draws
        if previous:
            result = critical_value(sizes)
            rows.append(
                {
                    "work": f"Critical value, {n:,} elements in 15 classes (k = {result.k:,} "
                    f"from {result.draws:,} draws)",
                    "ours": f"{ours * 1e6:,.1f} µs a draw",
                    "peer": f"{peer * 1e6:,.0f} µs (whole tables, NumPy and SciPy)",
                    "figure": f"{ours / previous:.2f}× our cost at a tenth of n",
                    "target": "< 10× (below linear)",
                    "met": ours < 10 * previous,
                }
            )
        previous = ours
    return rows


def _dense_draws(sizes: np.ndarray, draws: int) -> list[int]:
    """Stam's method with every cell of the contingency table drawn."""
    rng, n = np.random.default_rng(0), sizes.sum()
    urns = np.arange(1, n)
    distances = []
    for u in rng.choice(urns, draws, p=softmax(n * np.log(urns) - gammaln(urns + 1))):
        table = np.array([np.bincount(rng.integers(u, size=size), minlength=u) for size in sizes])
        distances.append(n - table[linear_sum_assignment(table, maximize=True)].sum())
    return distances


CASES: dict[str, Callable[[], list[Row]]] = {
    "all-pairs": all_pairs,
    "large-compare": large_compare,
    "draw-cost": draw_cost,
}
