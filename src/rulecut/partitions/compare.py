"""Comparing partitions of the same elements: transfer distance and pair-counting indices.

Labels are any hashable values. Elements are paired by position, also in a pandas Series. The
reference throughout is Denœud, Garreta and Guénoche, "Comparison of distance indices between
partitions".
"""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from rulecut.core.compute.compiler import kernel
from rulecut.core.compute.threads import spread
from rulecut.core.errors import RulecutError
from rulecut.partitions.contingency import Contingency, Labels, contingency, encode, paired, vector
from rulecut.partitions.indices import INDICES, margins, pair_indices

__all__ = ["INDICES", "compare", "compare_all", "matched_table", "moved", "transfers"]

MAX_TABLE_CELLS = 25_000_000
MAX_PARTITIONS = 5_000


def compare(a: Labels, b: Labels) -> dict[str, float]:
    """How far apart two partitions of the same elements are.

    See sections 2 and 4 of Denœud, Garreta and Guénoche.

    Parameters
    ----------
    a, b : sequence
        One label per element, of any hashable type. Elements are paired by position.

    Returns
    -------
    dict
        ``transfer`` is the fewest elements that must change class to turn a into b. The indices
        ``rand``, ``jaccard``, ``adjusted_rand`` and ``wallace`` are 1 for equal partitions, even
        where the formula is 0/0. Wallace is 0 when just one partition is all singletons.
        ``lerman`` and ``lerman_normalized`` are NaN when shuffling cannot change the number of
        common pairs, as with one class or only singletons.

    Examples
    --------
    >>> result = compare([1, 1, 1, 2, 2, 2, 3, 3], list("wxwywwxz"))
    >>> result["transfer"], round(result["rand"], 3)
    (4, 0.643)
    """
    table = contingency(a, b)
    common = (table.counts * (table.counts - 1) // 2).sum(keepdims=True)
    sides = margins(table.row_sizes[None]), margins(table.column_sizes[None])
    values = pair_indices(int(table.counts.sum()), common, *sides)
    return {"transfer": table.transfer(), **{name: float(values[name][0]) for name in INDICES}}


def moved(a: Labels, b: Labels) -> np.ndarray:
    """Whether each element moves, in a shortest series of transfers from a to b (Day 1981).

    >>> moved([0, 0, 0, 1, 1], [7, 7, 5, 5, 5]).tolist()
    [False, False, True, False, False]
    """
    pair = _align(a, b)
    return pair.partner[pair.b] != pair.a


def transfers(a: Labels, b: Labels) -> pd.DataFrame:
    """A shortest series of transfers that turns a into b (Régnier 1964).

    Among equally short series, the choice is repeatable.

    Parameters
    ----------
    a, b : sequence
        One label per element, of any hashable type. Elements are paired by position.

    Returns
    -------
    DataFrame
        A row for each element that moves. ``position`` counts from 0, ``from`` is its label in a,
        and ``to`` its label in b. The partitions need not share labels, so ``joins`` gives a's
        label for the class ``to``. It is missing where that class is a new one.

    Examples
    --------
    >>> transfers([0, 0, 0, 1, 1], list("xxyyy")).to_dict("records")
    [{'position': 2, 'from': 0, 'to': 'y', 'joins': 1}]
    """
    pair = _align(a, b)
    positions = np.flatnonzero(pair.partner[pair.b] != pair.a)
    nullable = pair.names_a.to_series().convert_dtypes().array
    return pd.DataFrame(
        {
            "position": positions,
            "from": pair.names_a[pair.a[positions]],
            "to": pair.names_b[pair.b[positions]],
            "joins": nullable.take(pair.partner[pair.b[positions]], allow_fill=True),
        }
    )


def matched_table(a: Labels, b: Labels) -> pd.DataFrame:
    """The counts of elements by their class in a and in b, with matched classes on the diagonal.

    Parameters
    ----------
    a, b : sequence
        One label per element, of any hashable type. Elements are paired by position.

    Returns
    -------
    DataFrame
        The classes of a are its rows. Classes without a partner come last. The cells off the
        diagonal sum to the transfer distance (Day 1981).

    Examples
    --------
    >>> matched_table([0, 0, 0, 1, 1], list("yyxxx")).to_dict("split")
    {'index': [0, 1], 'columns': ['y', 'x'], 'data': [[2, 1], [0, 2]]}
    """
    pair = _align(a, b)
    p, q = len(pair.names_a), len(pair.names_b)
    if p * q > MAX_TABLE_CELLS:
        raise RulecutError(
            f"A table of {p:,} by {q:,} classes is past the limit of {MAX_TABLE_CELLS:,} cells. "
            "transfers() lists the elements that move, for any number of classes."
        )
    rows = np.argsort(~np.isin(np.arange(p), pair.partner), kind="stable")
    columns = np.argsort(np.where(pair.partner < 0, p, pair.partner), kind="stable")
    table = np.bincount(pair.a * q + pair.b, minlength=p * q).reshape(p, q)
    return pd.DataFrame(table[np.ix_(rows, columns)], pair.names_a[rows], pair.names_b[columns])


def compare_all(
    partitions: Iterable[Labels] | pd.DataFrame, *, transfer: bool = False
) -> pd.DataFrame:
    """The indices of `compare` for every pair among several partitions.

    See section 5 of Denœud, Garreta and Guénoche.

    Parameters
    ----------
    partitions : array of shape (n_partitions, n_elements)
        One row of labels for each partition, of which there may be 5,000.
    transfer : bool, default False
        Whether to add the transfer distance, which costs more than the indices together.

    Returns
    -------
    DataFrame
        A row for each pair of rows ``i`` < ``j``, with a column for each index.

    Examples
    --------
    >>> compare_all([[0, 0, 1], [0, 1, 1], [5, 5, 2]], transfer=True)["transfer"].tolist()
    [1, 0, 1]
    """
    codes = _encode_rows(partitions)
    size, n = codes.shape
    width = int(codes.max()) + 1
    keys = codes + np.arange(size)[:, None] * width
    sizes = np.bincount(keys.ravel(), minlength=size * width).reshape(size, width)

    def common_pairs(rows: range) -> np.ndarray:
        order = np.argsort(codes[rows.start : rows.stop], axis=1)
        common = np.empty(sum(size - 1 - row for row in rows), np.int64)
        _count_common(codes, sizes, rows.start, order, np.zeros(width, np.int64), common)
        return common

    step = max(1, 10_000_000 // (size * n))
    tasks = (range(size)[start : start + step] for start in range(0, size, step))
    common = np.concatenate(spread(common_pairs, tasks))
    i, j = np.triu_indices(size, 1)
    columns = {"i": i, "j": j}
    if transfer:
        tables = (Contingency.of_codes(codes[x], codes[y]) for x, y in zip(i, j, strict=True))
        columns["transfer"] = np.array([table.transfer() for table in tables], np.int64)
    each = margins(sizes)
    return pd.DataFrame(columns | pair_indices(n, common, each.take(i), each.take(j)))


class _Aligned(NamedTuple):
    a: np.ndarray
    names_a: pd.Index
    b: np.ndarray
    names_b: pd.Index
    partner: np.ndarray  # For each class of b, its matched class of a, or -1.


def _align(a: Labels, b: Labels) -> _Aligned:
    a, b = paired(a, b)
    (codes_a, names_a), (codes_b, names_b) = encode(a, "a"), encode(b, "b")
    table = Contingency.of_codes(codes_a, codes_b)
    cells = table.matched_cells()
    partner = np.full(len(names_b), -1)
    partner[table.columns[cells]] = table.rows[cells]
    return _Aligned(codes_a, names_a, codes_b, names_b, partner)


def _encode_rows(partitions: Iterable[Labels] | pd.DataFrame) -> np.ndarray:
    """Class numbers that count from 0, with no gap, in each row."""
    if isinstance(partitions, pd.DataFrame):
        partitions = partitions.to_numpy(dtype=object)
    if not np.iterable(partitions) or not (rows := list(islice(partitions, MAX_PARTITIONS + 1))):
        raise RulecutError("partitions must have one row of labels for each partition.")
    if len(rows) > MAX_PARTITIONS:
        raise RulecutError(
            f"All pairs are compared among at most {MAX_PARTITIONS:,} partitions. Each row must be "
            "a partition, and each column an element."
        )
    rows = [vector(row, f"Partition {i}") for i, row in enumerate(rows)]
    n = len(rows[0])
    for i, row in enumerate(rows):
        if len(row) != n:
            raise RulecutError(
                f"The partitions must label the same elements, but partition 0 has {n:,} labels "
                f"and partition {i} has {len(row):,}."
            )
    if (
        isinstance(partitions, np.ndarray)
        and partitions.dtype.kind in "iu"
        and 0 <= partitions.min() <= partitions.max() <= n
    ):
        each = np.arange(len(rows))[:, None]
        used = np.zeros((len(rows), int(partitions.max()) + 1), bool)
        used[each, partitions] = True
        codes = (used.cumsum(axis=1) - 1)[each, partitions]
    else:
        codes = np.array([encode(row, f"Partition {i}")[0] for i, row in enumerate(rows)])
    return np.ascontiguousarray(codes, np.uint32)


@kernel
def _count_common(
    codes: np.ndarray,
    sizes: np.ndarray,
    first: int,
    order: np.ndarray,
    seen: np.ndarray,
    common: np.ndarray,
) -> None:
    """Count the pairs that each partition from ``first`` on shares with every later one.

    ``order`` lists the elements class by class, so one row of the table is held at a time.
    """
    done = 0
    for i in range(len(order)):
        for j in range(first + i + 1, len(codes)):
            pairs = start = 0
            for group in range(sizes.shape[1]):
                stop = start + sizes[first + i, group]
                for place in range(start, stop):
                    other = codes[j, np.uint64(order[i, place])]
                    pairs += seen[other]
                    seen[other] += 1
                if stop - start > len(seen) // 8:
                    for other_group in range(len(seen)):
                        seen[other_group] = 0
                else:
                    for place in range(start, stop):
                        seen[codes[j, order[i, place]]] = 0
                start = stop
            common[done] = pairs
            done += 1
