"""Random partitions near a given one, Q_k(P), and how the indices behave among them."""

from collections.abc import Iterable
from itertools import count, islice

import numpy as np
import pandas as pd
import pyarrow as pa

from rulecut.core.compute.compiler import kernel
from rulecut.core.compute.seeds import Seed, as_seed, stream
from rulecut.core.dtypes import TEXT
from rulecut.core.errors import RulecutError
from rulecut.core.limits import whole_number
from rulecut.partitions.arguments import MAX_LABELS, MAX_WORK, class_sizes
from rulecut.partitions.compare import compare_all
from rulecut.partitions.contingency import Contingency, Labels, encode, vector
from rulecut.partitions.indices import INDICES

MAX_STUDY_ELEMENTS = 50_000
MAX_STUDY_SIZE = 2_000
MAX_NEIGHBOURS = 1_000_000
MAX_KS = 1_000
MAX_MOVES = 10_000_000
MAX_STEPS = 20

_STORED = pa.schema(
    {"k": pa.int64(), "sample": pa.int64(), "transfer": pa.int64(), "labels": pa.list_(pa.int32())}
)


def sample_neighbours(
    labels: Labels, k: int, *, size: int = 100, random_state: Seed = 0
) -> np.ndarray:
    """Random partitions within k transfers of a given one.

    k times, a random element draws its class uniformly among the current classes, its own
    included, and one new class unless it is alone (Denœud, Garreta and Guénoche, section 5).

    Parameters
    ----------
    labels : sequence
        One label per element.
    k : int
        The number of moves. They can undo each other, so the distance is often well below k.
    size : int, default 100
        The number of partitions. In all they may hold 100,000,000 labels.
    random_state : int, RandomState or None, default 0

    Returns
    -------
    ndarray of shape (size, n_elements)
        Each row's classes are numbered from 0.

    Examples
    --------
    >>> sample_neighbours(list("aaabbb"), 2, size=10).shape
    (10, 6)
    """
    codes, _ = encode(vector(labels, "labels"), "labels")
    k = whole_number(k, "k", most=MAX_MOVES)
    size = whole_number(size, "size", least=1)
    n, p = len(codes), int(codes.max()) + 1
    _check_work(size, n, size * k)
    rng = stream(as_seed(random_state), k)
    start = np.bincount(codes, minlength=min(n, p + k))
    neighbours = np.empty((size, n), np.int32)
    for row in neighbours:
        row[:], sizes = codes, start.copy()
        classes, places = np.arange(len(start)), np.arange(len(start))
        _walk(row, sizes, classes, places, p, rng.random((k, 2)))
        row[:] = (np.cumsum(sizes > 0) - 1)[row]
    return neighbours


def neighbour_study(
    sizes: Iterable[int], ks: Iterable[int], *, size: int = 100, random_state: Seed = 0
) -> tuple[pa.Table, pd.DataFrame]:
    """How each index behaves among partitions that are k moves from a given one.

    It draws them with `sample_neighbours`, and compares all their pairs, as in Figure 1 of Denœud,
    Garreta and Guénoche.

    Parameters
    ----------
    sizes : iterable of int
        The number of elements in each class of the partition. They may sum to 50,000.
    ks : iterable of int
        The numbers of moves. The results of one do not depend on the others.
    size : int, default 100
        The number of partitions for each k, up to 2,000.
    random_state : int, RandomState or None, default 0

    Returns
    -------
    partitions : pyarrow.Table
        ``k``, ``sample``, ``transfer`` (the distance that was reached) and ``labels``.
    statistics : DataFrame
        ``k``, ``index``, ``mean`` and ``std``, without the pairs where the index is undefined.

    Examples
    --------
    >>> partitions, statistics = neighbour_study([20] * 5, [5, 10])
    >>> len(partitions), statistics.shape
    (200, (12, 4))
    """
    sizes = class_sizes(sizes)
    n = sum(sizes)
    if n > MAX_STUDY_ELEMENTS:
        raise RulecutError(
            f"A study stores its neighbours, so it is limited to {MAX_STUDY_ELEMENTS:,} elements, "
            f"and this partition has {n:,}. Study a sample of the rows."
        )
    size = whole_number(size, "size", least=2, most=MAX_STUDY_SIZE)
    if not np.iterable(ks):
        raise RulecutError(f"ks must be a list of numbers of transfers, not {ks!r}.")
    ks = [whole_number(k, "k", most=MAX_MOVES) for k in islice(ks, MAX_KS + 1)]
    if len(ks) > MAX_KS:
        raise RulecutError(f"ks may list at most {MAX_KS:,} numbers of transfers.")
    ks, seed = list(dict.fromkeys(ks)), as_seed(random_state)
    _check_work(size * len(ks), n, size * sum(ks))

    reference = np.repeat(np.arange(len(sizes)), sizes)
    batches, rows = [], []
    for k in ks:
        sample = sample_neighbours(reference, k, size=size, random_state=seed)
        reached = [Contingency.of_codes(reference, row).transfer() for row in sample]
        lists = pa.ListArray.from_arrays(np.arange(size + 1) * n, sample.ravel())
        batches.append(pa.record_batch([[k] * size, range(size), reached, lists], schema=_STORED))
        pairs = compare_all(sample)
        rows += [(k, name, pairs[name].mean(), pairs[name].std(ddof=0)) for name in INDICES]
    types = {"k": "int64", "index": TEXT, "mean": "float64", "std": "float64"}
    statistics = pd.DataFrame(rows, columns=list(types)).astype(types)
    return pa.Table.from_batches(batches, _STORED), statistics


def study_steps(critical_k: int) -> list[int]:
    """The values of k to study: 5, 10, … up to the critical value, as in Denœud et al.

    The step is 1 below 5, and the first of 10, 20, 50, 100, … that gives at most 20 values for a
    large critical value. There is nothing to study below 1.

    >>> study_steps(4), study_steps(17), study_steps(950)[:3]
    ([1, 2, 3, 4], [5, 10, 15], [50, 100, 150])
    """
    critical_k = whole_number(critical_k, "critical_k", least=-1)
    steps = (digit * 10**power for power in count() for digit in (5, 10, 20))
    step = next(step for step in steps if critical_k // step <= MAX_STEPS) if critical_k > 4 else 1
    return list(range(step, critical_k + 1, step))


def _check_work(partitions: int, n: int, moves: int) -> None:
    if partitions * n > MAX_LABELS:
        raise RulecutError(
            f"{partitions:,} neighbours of {n:,} elements are past the limit of {MAX_LABELS:,} "
            "stored labels. Ask for fewer neighbours."
        )
    whole_number(partitions, "The number of neighbours", most=MAX_NEIGHBOURS)
    whole_number(moves, "The number of moves for all the neighbours", most=MAX_WORK)


@kernel
def _walk(
    labels: np.ndarray,
    sizes: np.ndarray,
    classes: np.ndarray,
    places: np.ndarray,
    p: int,
    uniforms: np.ndarray,
) -> None:
    """Make one move per row of ``uniforms``.

    ``classes[:p]`` are the classes in use, and ``places`` is the inverse of ``classes``.
    """
    for move in range(len(uniforms)):
        element = int(uniforms[move, 0] * len(labels))
        old = labels[element]
        place = int(uniforms[move, 1] * (p + 1 if sizes[old] > 1 else p))
        if place == p:
            p += 1
        labels[element] = classes[place]
        sizes[classes[place]] += 1
        sizes[old] -= 1
        if sizes[old] == 0:
            p -= 1
            last, gap = classes[p], places[old]
            classes[gap], places[last] = last, gap
            classes[p], places[old] = old, p
