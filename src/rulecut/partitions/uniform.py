"""Uniform random partitions, and their transfer distance from a given one.

Stam (1983): draw a number of urns u with probability proportional to uⁿ/u!, and drop each of the
n elements into one of them. The non-empty urns are a uniform partition.
"""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from rulecut.core.compute.seeds import Seed, as_seed, stream
from rulecut.core.compute.threads import spread
from rulecut.core.errors import RulecutError
from rulecut.core.limits import whole_number
from rulecut.partitions.arguments import MAX_ELEMENTS, MAX_LABELS, MAX_WORK, class_sizes
from rulecut.partitions.matching import matched_counts
from rulecut.partitions.occupancy import LEVELS, draw_top_cells

BLOCK_SIZE = 900
FIRST_DRAWS = 3_600  # The sample size of Denœud, Garreta and Guénoche.
_BATCH_CELLS = 1 << 15  # Tables are drawn and matched in batches that stay in the cache.


def sample_partitions(n: int, *, size: int = 1, random_state: Seed = 0) -> np.ndarray:
    """Random partitions of n elements, each as likely as any other, by Stam's method (1983).

    Parameters
    ----------
    n : int
    size : int, default 1
        The number of partitions. In all they may hold 100,000,000 labels.
    random_state : int, RandomState or None, default 0

    Returns
    -------
    ndarray of shape (size, n)
        Classes are numbered from 0 in their order of appearance, so equal partitions are equal.

    Examples
    --------
    >>> sample_partitions(6, size=4).shape
    (4, 6)
    """
    n = whole_number(n, "n", least=1, most=MAX_LABELS)
    size = whole_number(size, "size", least=1, most=MAX_LABELS // n)
    rng = stream(as_seed(random_state))
    urns = _draw_urn_counts(rng, n, size)
    labels = rng.integers(urns[:, None], size=(size, n))
    each = np.arange(size)[:, None]
    first = np.full((size, urns.max()), n)
    np.minimum.at(first, (each, labels), np.arange(n))
    return first.argsort(axis=1).argsort(axis=1)[each, labels]


def draw_transfers(sizes: Iterable[int], blocks: range, *, random_state: int = 0) -> np.ndarray:
    """The transfer distances from a partition with these class sizes to uniform random ones.

    Each of ``blocks`` gives ``BLOCK_SIZE`` independent draws from a stream of its own, so blocks
    may be drawn anywhere and in any order. The draws follow Stam's method (1983) exactly, yet
    never build the partition: one costs about p(p + log n) steps for p classes.

    >>> whole = draw_transfers([20] * 5, range(3))
    >>> bool((whole[2 * BLOCK_SIZE :] == draw_transfers([20] * 5, range(2, 3))).all())
    True
    """
    ordered = np.array(sorted(class_sizes(sizes), reverse=True), np.int64)
    if not isinstance(blocks, range) or (blocks and min(blocks[0], blocks[-1]) < 0):
        raise RulecutError(f"blocks must be a range of block numbers from 0 up, not {blocks!r}.")
    affordable_draws(ordered.tolist())
    drawn = spread(lambda block: _draw_block(ordered, stream(random_state, block)), blocks)
    return np.array(drawn, np.int64).ravel()


def affordable_draws(sizes: Sequence[int]) -> int:
    """How many draws the limit on work allows. Refuses sizes for which that is too few."""
    p = len(sizes)
    draws = MAX_WORK // sum(4 + min(size, p) for size in sizes)
    if draws < FIRST_DRAWS:
        raise RulecutError(
            f"{p:,} classes are too many for a critical value. The limit is about 500 large "
            "classes, or 50,000 single elements. permutation_test() takes any number."
        )
    return draws


def expected_classes(n: int) -> float:
    """The mean number of classes of a uniform partition of n elements, Bell(n + 1)/Bell(n) − 1.

    By Dobiński's formula, that ratio is the mean number of urns.

    >>> round(expected_classes(3), 9)
    2.0
    """
    urns, cumulative = _urn_law(whole_number(n, "n", least=1, most=MAX_ELEMENTS))
    return float(np.sum(urns * np.diff(cumulative, prepend=0))) - 1


def _draw_block(sizes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    n, p = int(sizes.sum()), len(sizes)
    cells = int(np.minimum(sizes, p).sum())
    step = max(1, _BATCH_CELLS // cells)
    columns, counts = np.empty((2, step * cells), np.int64)
    work = np.empty(cells, np.int64), *np.empty((2, LEVELS), np.int64), np.empty(LEVELS)
    urn_counts = _draw_urn_counts(rng, n, BLOCK_SIZE)
    kept = []
    for start in range(0, BLOCK_SIZE, step):
        urns = urn_counts[start : start + step]
        starts = np.zeros(len(urns) * p + 1, np.int64)
        width = draw_top_cells(rng, sizes, urns, starts, columns, counts, *work)
        kept.append(matched_counts(starts, columns, counts, width))
    return n - np.concatenate(kept).reshape(BLOCK_SIZE, p).sum(axis=1)


def _draw_urn_counts(rng: np.random.Generator, n: int, size: int) -> np.ndarray:
    urns, cumulative = _urn_law(n)
    return urns[np.searchsorted(cumulative, rng.random(size), side="right")]


@lru_cache(maxsize=16)
def _urn_law(n: int) -> tuple[np.ndarray, np.ndarray]:
    """Stam's law, over a window that leaves out less than double precision can express."""
    mode = float(n)
    for _ in range(20):  # Newton's method on u·log(u) = n.
        mode = (mode + n) / (1 + math.log(mode))
    reach = 12 * math.sqrt(mode) + 30
    urns = np.arange(max(1, int(mode - reach)), int(mode + reach), dtype=np.int64)
    below = urns[:-1]
    logs = np.append(0, n * np.log1p(1 / below) - np.log1p(below)).cumsum()
    cumulative = np.exp(logs - logs.max()).cumsum()
    return urns, cumulative / cumulative[-1]
