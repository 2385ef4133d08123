"""Whether two partitions are closer than shuffled ones with the same class sizes."""

from dataclasses import dataclass

import numpy as np

from rulecut.core.compute.seeds import Seed, as_seed, stream
from rulecut.core.compute.threads import spread
from rulecut.core.limits import whole_number
from rulecut.partitions.arguments import MAX_WORK
from rulecut.partitions.contingency import Contingency, Labels, contingency
from rulecut.partitions.matching import matched_totals

_USUAL = 999
"""So many shuffles are allowed whatever each costs."""
_BATCH = 500
_BATCH_CELLS = 1 << 21


@dataclass(frozen=True)
class PermutationTest:
    """The observed transfer distance, and estimates from ``permutations`` random shuffles.

    ``p_value`` is the chance of a distance at most ``transfer``, and is never below
    1 / (permutations + 1). ``mean`` and ``quantile_05`` describe the shuffled distances.
    """

    transfer: int
    p_value: float
    mean: float
    quantile_05: int
    permutations: int


def permutation_test(
    a: Labels, b: Labels, *, permutations: int = 999, random_state: Seed = 0
) -> PermutationTest:
    """Whether two partitions are closer than shuffled ones with the same class sizes.

    The shuffled contingency tables are drawn directly (Patefield 1981), so with few classes their
    cost does not grow with the number of elements.

    Parameters
    ----------
    a, b : sequence
        One label per element, of any hashable type. Elements are paired by position.
    permutations : int, default 999
        The number of shuffles.
    random_state : int, RandomState or None, default 0

    Returns
    -------
    PermutationTest
        ``transfer`` is the observed distance, and ``p_value`` the chance of one as small. It
        counts the observed table among the shuffles.

    Examples
    --------
    >>> result = permutation_test([0] * 20 + [1] * 20, [0] * 19 + [1] * 21)
    >>> result.transfer, result.p_value
    (1, 0.001)
    """
    permutations = whole_number(permutations, "permutations", least=1, most=100_000_000)
    table = contingency(a, b)
    # Sorted, so that the draws depend neither on the labels nor on which partition comes first.
    sides = (np.sort(table.row_sizes), np.sort(table.column_sizes))
    rows, columns = sorted(sides, key=lambda sizes: (len(sizes), sizes.tolist()))
    n, cells = int(rows.sum()), len(rows) * len(columns)
    seed, most = as_seed(random_state), max(_USUAL, MAX_WORK // min(cells, max(n, 1_000)))
    whole_number(permutations, "For partitions of this size, permutations", most=most)
    step = min(_BATCH, _BATCH_CELLS // cells)

    def draw(start: int) -> np.ndarray:
        rng, size = stream(seed, start), min(step or _BATCH, permutations - start)
        if cells > max(n, 1_000) or not step:  # Mostly empty tables: shuffling is cheaper.
            return _shuffle(rng, rows, columns, size)
        return n - matched_totals(_draw_tables(rng, rows, columns, size))

    distances = np.concatenate(spread(draw, range(0, permutations, step or _BATCH)))
    observed = table.transfer()
    return PermutationTest(
        transfer=observed,
        p_value=(1 + int((distances <= observed).sum())) / (1 + permutations),
        mean=float(distances.mean()),
        quantile_05=int(np.quantile(distances, 0.05, method="inverted_cdf")),
        permutations=permutations,
    )


def _draw_tables(
    rng: np.random.Generator, rows: np.ndarray, columns: np.ndarray, size: int
) -> np.ndarray:
    """Tables with these margins. Each cell is hypergeometric given the cells before it."""
    tables = np.empty((len(rows), len(columns), size), np.int64)
    unplaced = tables[-1]  # What the other rows leave of each column is the last row.
    unplaced[:] = columns[:, None]
    for row, total in zip(tables[:-1], rows[:-1], strict=True):
        wanted, later = np.full(size, total), unplaced.sum(axis=0)
        for j in range(len(columns) - 1):
            later -= unplaced[j]
            row[j] = rng.hypergeometric(unplaced[j], later, wanted)
            wanted -= row[j]
        row[-1] = wanted
        unplaced -= row
    return tables.transpose(2, 0, 1)


def _shuffle(
    rng: np.random.Generator, rows: np.ndarray, columns: np.ndarray, size: int
) -> np.ndarray:
    a, b = (np.repeat(np.arange(len(sizes)), sizes) for sizes in (rows, columns))
    return np.array([Contingency.of_codes(a, rng.permutation(b)).transfer() for _ in range(size)])
