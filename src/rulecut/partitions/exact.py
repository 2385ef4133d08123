"""Exact distributions over all the partitions of a small set, by listing contingency tables.

The transfer distance and every index depend on a partition only through its table against the
reference partition P. A table is a multiset of non-zero columns that sum to P's class sizes, and
stands for ∏nᵢ! / (∏nᵢⱼ! · ∏m!) partitions, where m are the multiplicities of equal columns.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from math import comb
from typing import NamedTuple

import numpy as np
import pandas as pd

from rulecut.core.errors import RulecutError
from rulecut.core.limits import whole_number
from rulecut.core.phrases import listing
from rulecut.partitions.arguments import class_sizes
from rulecut.partitions.indices import INDICES, margins, pair_indices
from rulecut.partitions.matching import matched_totals

MAX_TABLES = 1_000_000
MAX_EXACT_ELEMENTS = 70  # Up to here a count fits the 76 digits of a Parquet decimal.
_BATCH = 20_000


def is_enumerable(sizes: Iterable[int], *, max_tables: int = MAX_TABLES) -> bool:
    """Whether these class sizes have at most ``max_tables`` tables and at most 70 elements.

    The tables are counted, not listed: they are the partitions of a multiset (Knuth, The Art of
    Computer Programming, 7.2.1.5).

    >>> is_enumerable([10, 10]), is_enumerable([20] * 5)
    (True, False)
    """
    ordered = sorted(class_sizes(sizes), reverse=True)
    max_tables = whole_number(max_tables, "max_tables", most=1_000_000_000)
    # Merging the last classes gives fewer tables, so most refusals need only a small count.
    return sum(ordered) <= MAX_EXACT_ELEMENTS and all(
        _count_tables((*ordered[:i], sum(ordered[i:]))) <= max_tables for i in range(len(ordered))
    )


def transfer_distribution(sizes: Iterable[int], *, max_tables: int = MAX_TABLES) -> list[int]:
    """The exact number of partitions at 0, 1, 2, … transfers from a given one.

    See section 3 of Denœud, Garreta and Guénoche.

    Parameters
    ----------
    sizes : iterable of int
        The number of elements in each class of the partition.
    max_tables : int, default 1,000,000
        The most contingency tables to list. Beyond that, or 70 elements, it refuses.

    Returns
    -------
    list of int
        It ends at the largest distance, and sums to the number of all partitions.

    Examples
    --------
    >>> transfer_distribution([5, 5])
    [1, 20, 225, 1720, 9112, 31361, 54490, 17500, 1546]
    """
    return list(_enumerate(_within_budget(sizes, max_tables), extremes=False)[0])


def index_extremes(sizes: Iterable[int], *, max_tables: int = MAX_TABLES) -> pd.DataFrame:
    """The least and greatest value of each index at 0, 1, 2, … transfers from a given partition.

    This is Table 1 of Denœud, Garreta and Guénoche.

    Parameters
    ----------
    sizes : iterable of int
        The number of elements in each class of the partition.
    max_tables : int, default 1,000,000
        The most contingency tables to list. Beyond that, or 70 elements, it refuses.

    Returns
    -------
    DataFrame
        The columns are ``k``, ``index``, ``min`` and ``max``. Undefined Lerman values are left out,
        and give NaN where there is no other.

    Examples
    --------
    >>> index_extremes([5, 5]).query("k == 1 and index == 'jaccard'").values.tolist()
    [[1, 'jaccard', 0.64, 0.8]]
    """
    return enumerate_study(sizes, max_tables=max_tables)[1]


def enumerate_study(
    sizes: Iterable[int], *, max_tables: int = MAX_TABLES
) -> tuple[list[int], pd.DataFrame]:
    """``transfer_distribution`` and ``index_extremes``, from one enumeration.

    >>> counts, extremes = enumerate_study([2, 1])
    >>> counts, extremes.shape
    ([1, 4], (12, 4))
    """
    counts, low, high = _enumerate(_within_budget(sizes, max_tables), extremes=True)
    return list(counts), pd.DataFrame(
        {
            "k": np.repeat(np.arange(len(counts)), len(INDICES)),
            "index": INDICES * len(counts),
            "min": low.T.flatten(),
            "max": high.T.flatten(),
        }
    )


def _within_budget(sizes: Iterable[int], max_tables: int) -> tuple[int, ...]:
    sizes = class_sizes(sizes)
    if not is_enumerable(sizes, max_tables=max_tables):
        excess = (
            f"more than {MAX_EXACT_ELEMENTS} elements"
            if sum(sizes) > MAX_EXACT_ELEMENTS
            else f"more than max_tables = {max_tables:,} contingency tables"
        )
        raise RulecutError(
            f"Class sizes {listing(sizes)} have {excess}, too many for an exact enumeration. "
            "critical_value() estimates the distribution by sampling."
        )
    return tuple(sorted(sizes, reverse=True))


@lru_cache(maxsize=256)
def _count_tables(sizes: tuple[int, ...]) -> float:
    """Count as in making change, with every possible column as a coin."""
    ways = np.zeros([size + 1 for size in sizes])
    ways.flat[0] = 1
    for column in list(np.ndindex(ways.shape))[1:]:
        # 1/(1 − x) = (1 + x)(1 + x²)(1 + x⁴)…
        while all(cell <= size for cell, size in zip(column, sizes, strict=True)):
            before = ways[tuple(slice(-cell or None) for cell in column)]
            ways[tuple(slice(cell, None) for cell in column)] += before
            column = tuple(2 * cell for cell in column)
    return float(ways.flat[-1])


@lru_cache(maxsize=64)
def _enumerate(
    sizes: tuple[int, ...], *, extremes: bool
) -> tuple[tuple[int, ...], np.ndarray, np.ndarray]:
    n = sum(sizes)
    reference = margins(np.array([sizes]))
    counts = np.zeros(n, object)
    low, high = np.full((2, len(INDICES), n), np.nan)
    for tables, weights in _tables(sizes):
        distances = n - matched_totals(tables)
        np.add.at(counts, distances, weights)
        if extremes:
            common = (tables * (tables - 1)).sum(axis=(1, 2)) // 2
            values = pair_indices(n, common, reference, margins(tables.sum(axis=2)))
            for i, name in enumerate(INDICES):
                np.fmin.at(low[i], distances, values[name])
                np.fmax.at(high[i], distances, values[name])
    stop = np.flatnonzero(counts)[-1] + 1
    return tuple(counts[:stop]), low[:, :stop], high[:, :stop]


class _Partial(NamedTuple):
    """Tables under construction. A column is one number, with a digit for each class of P."""

    columns: np.ndarray  # The columns so far, never increasing, after a sentinel above them all.
    rest: np.ndarray  # The elements that no column holds yet, written as a column.
    repeats: np.ndarray  # How many of the latest columns are equal.
    weights: np.ndarray  # The ways to fill the columns so far, as Python integers.

    def take(self, which: np.ndarray | slice) -> "_Partial":
        return _Partial(*(field[which] for field in self))


def _tables(sizes: tuple[int, ...]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Every table once, in stacks (table, column, class of P), with its number of partitions."""
    cells = np.array(list(np.ndindex(*(size + 1 for size in sizes))))
    base = len(cells)
    rests, columns, ways = _steps(sizes)
    keys = rests * base + columns
    firsts = np.searchsorted(rests, np.arange(base))

    stack = [_Partial(np.array([[base]]), np.array([base - 1]), np.array([0]), np.ones(1, object))]
    while stack:
        batch = stack.pop()
        first = firsts[batch.rest]
        ceiling = batch.rest * base + np.minimum(batch.columns[:, -1], batch.rest)
        options = np.searchsorted(keys, ceiling, side="right") - first
        if options.sum() > _BATCH and len(options) > 1:
            half = len(options) // 2
            stack += [batch.take(slice(half)), batch.take(slice(half, None))]
            continue
        parents = np.repeat(np.arange(len(options)), options)
        steps = np.arange(len(parents)) + (first - (options.cumsum() - options))[parents]
        batch, column = batch.take(parents), columns[steps]
        repeats = np.where(column == batch.columns[:, -1], batch.repeats + 1, 1)
        weights = batch.weights * ways[steps]
        weights[repeats > 1] //= repeats[repeats > 1]
        batch = _Partial(
            np.column_stack([batch.columns, column]), batch.rest - column, repeats, weights
        )
        complete = batch.rest == 0
        if complete.any():
            yield cells[batch.columns[complete, 1:]], weights[complete]
        if not complete.all():
            stack.append(batch.take(~complete))


def _steps(sizes: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each (rest, next column) in order, with the ways to choose that column's elements.

    The next column draws on the first class that is not used up. A later column, being no
    greater, could not; so every partial table that is built can be completed.
    """
    rests, columns, ways = np.array([0]), np.array([0]), np.ones(1, object)
    for size in sizes:
        left, taken = np.tril_indices(size + 1)
        choices = np.array([comb(*pair) for pair in zip(left, taken, strict=True)], object)
        rests = np.add.outer(rests * (size + 1), left).ravel()
        columns = np.add.outer(columns * (size + 1), taken).ravel()
        ways = np.multiply.outer(ways, choices).ravel()
        keep = (rests == 0) | (columns > 0)
        rests, columns, ways = rests[keep], columns[keep], ways[keep]
    order = np.lexsort((columns, rests))
    return rests[order], columns[order], ways[order]
