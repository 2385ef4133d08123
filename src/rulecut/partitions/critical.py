"""The critical number of transfers, within which a partition counts as close to a given one."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import accumulate, count
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from rulecut.core.compute.seeds import Seed, fixed_seed
from rulecut.core.dtypes import TEXT
from rulecut.core.errors import RulecutError
from rulecut.core.limits import whole_number
from rulecut.core.notices import notify
from rulecut.partitions import notices
from rulecut.partitions.arguments import class_sizes
from rulecut.partitions.exact import MAX_TABLES, is_enumerable, transfer_distribution
from rulecut.partitions.uniform import BLOCK_SIZE, FIRST_DRAWS, affordable_draws, draw_transfers

MAX_DRAWS = 1_000_000
RISK = 0.001  # Of a wrong k that is reported as decided, over all the looks together.


@dataclass(frozen=True)
class CriticalValue:
    """A critical value and its evidence.

    ``k`` is the largest number of transfers with P(θ ≤ k) ≤ ``alpha``. It is -1 when not even 0
    qualifies, as on a set with fewer than 1/alpha partitions. ``probability`` is P(θ ≤ k). Unless
    ``exact``, it is estimated from ``draws`` random partitions, within the confidence
    ``interval``, and ``decided`` tells whether the draws ruled out every other k.
    """

    k: int
    exact: bool
    alpha: float
    probability: float
    interval: tuple[float, float]
    draws: int
    decided: bool
    # The number of partitions, or of draws, at first_k, first_k + 1, … transfers.
    first_k: int = field(repr=False)
    tally: tuple[int, ...] = field(repr=False)

    def distribution(self) -> pd.DataFrame:
        """The columns k, cumulative and count. The count is missing unless it is exact.

        An estimated distribution covers only the range of the draws.
        """
        return distributions({"": self}).drop(columns="study")


def critical_value(
    sizes: Iterable[int],
    *,
    alpha: float = 0.05,
    random_state: Seed = 0,
    max_draws: int = MAX_DRAWS,
    max_tables: int = MAX_TABLES,
    drawn: Sequence[int] | np.ndarray | None = None,
) -> CriticalValue:
    """The largest k such that at most a share ``alpha`` of all partitions lie within k transfers.

    This is k_α in section 3 of Denœud, Garreta and Guénoche. It is exact for a small set. For a
    larger one, a sample of random partitions starts at 3,600 and doubles until confidence
    intervals put P(θ ≤ k) and P(θ ≤ k + 1) on either side of ``alpha``.

    Parameters
    ----------
    sizes : iterable of int
        The number of elements in each class of the partition.
    alpha : float, default 0.05
    random_state : int, RandomState or None, default 0
    max_draws : int, default 1,000,000
        Where the sample stops in any case. With more than 30 classes it may stop earlier, with a
        notice, and more than about 500 large classes are refused.
    max_tables : int, default 1,000,000
        The most contingency tables to list for an exact answer.
    drawn : array, optional
        ``draw_transfers(sizes, range(b), random_state=random_state)`` for any b. It saves that
        work and never changes the answer.

    Returns
    -------
    CriticalValue
        ``k`` is the answer. ``exact`` and ``decided`` tell how sure it is.

    Examples
    --------
    >>> critical_value([4, 3, 2, 2, 1], alpha=0.1).k
    4
    >>> result = critical_value([20] * 5)
    >>> result.k, result.exact, result.decided
    (83, False, True)
    """
    sizes = class_sizes(sizes)
    if not isinstance(alpha, Real) or not 0 < float(alpha) < 1:
        raise RulecutError(f"alpha must lie strictly between 0 and 1, not {alpha!r}.")
    alpha = float(alpha)
    max_draws = whole_number(max_draws, "max_draws", least=1)
    seed = fixed_seed(random_state)
    if is_enumerable(sizes, max_tables=max_tables):
        tally = transfer_distribution(sizes, max_tables=max_tables)
        k, within, _ = _cut(tally, alpha)
        share = within / sum(tally)
        return CriticalValue(k, True, alpha, share, (share, share), 0, True, 0, tuple(tally))

    most = min(max_draws, affordable_draws(sizes))
    sample = _first_blocks(drawn, sizes, seed)
    for look in count(1):
        draws = min(FIRST_DRAWS << (look - 1), most)
        blocks = range(len(sample) // BLOCK_SIZE, -(-draws // BLOCK_SIZE))
        sample = np.append(sample, draw_transfers(sizes, blocks, random_state=seed))
        first = max(0, int(sample[:draws].min()) - 1)
        tally = np.bincount(sample[:draws] - first).tolist()
        k, within, within_next = _cut(tally, alpha)
        # The looks share the risk: 1/2 + 1/6 + 1/12 + … = 1.
        risk = RISK / (look * (look + 1))
        interval = _interval(within, draws, risk) if k >= 0 else (0.0, 0.0)
        decided = interval[1] <= alpha < _interval(within_next, draws, risk)[0]
        if decided or draws == most:
            break
    if not decided and most < max_draws:
        notify(notices.critical_value_undecided(most, len(sizes)))
    return CriticalValue(
        first + k, False, alpha, within / draws, interval, draws, decided, first, tuple(tally)
    )


def distributions(studies: Mapping[str, CriticalValue]) -> pd.DataFrame:
    """Several distributions in one table: study, k, cumulative, and count where it is exact.

    The counts survive Parquet unrounded. They are nullable integers while all are at most 2⁵³,
    since pandas reads integers with gaps back as floats. Past that they are decimals.

    >>> distributions({"pair": critical_value([2])}).values.tolist()
    [['pair', 0, 0.5, 1], ['pair', 1, 1.0, 1]]
    """
    names, ks, shares = [], [], []
    counts: list[int | None] = []
    for name, result in studies.items():
        total, length = sum(result.tally), len(result.tally)
        names += [name] * length
        ks += list(range(result.first_k, result.first_k + length))
        shares += [within / total for within in accumulate(result.tally)]
        counts += result.tally if result.exact else [None] * length
    largest = max((value or 0 for value in counts), default=0)
    decimal = pa.decimal128(38) if largest < 10**38 else pa.decimal256(76)
    return pd.DataFrame(
        {
            "study": pd.array(names, TEXT),
            "k": np.array(ks, np.int64),
            "cumulative": np.array(shares, float),
            "count": pd.array(counts, "Int64")
            if largest <= 2**53
            else pd.arrays.ArrowExtensionArray(pa.array(counts, decimal)),
        }
    )


def _cut(tally: list[int], alpha: float) -> tuple[int, int, int]:
    """The last place with a cumulative share of at most alpha, its cumulative count, the next."""
    cumulative = [0, *accumulate(tally)]
    limit = Fraction(str(alpha)) * cumulative[-1]  # The decimal that the user wrote.
    place = sum(within <= limit for within in cumulative) - 1
    return place - 1, cumulative[place], cumulative[place + 1]


def _interval(hits: int, draws: int, risk: float) -> tuple[float, float]:
    """The Clopper–Pearson interval of a proportion."""
    from scipy.special import betaincinv

    low = betaincinv(hits, draws - hits + 1, risk / 2) if hits > 0 else 0
    high = betaincinv(hits + 1, draws - hits, 1 - risk / 2) if hits < draws else 1
    return float(low), float(high)


def _first_blocks(drawn: Any, sizes: tuple[int, ...], random_state: int) -> np.ndarray:
    sample = np.asarray([] if drawn is None else drawn)
    if sample.ndim != 1 or len(sample) % BLOCK_SIZE:
        raise RulecutError(
            f"drawn must hold whole blocks of {BLOCK_SIZE} distances, not shape {sample.shape}."
        )
    if len(sample):
        last = len(sample) // BLOCK_SIZE - 1
        again = draw_transfers(sizes, range(last, last + 1), random_state=random_state)
        if not np.array_equal(sample[-BLOCK_SIZE:], again):
            raise RulecutError(
                f"drawn is not blocks 0 to {last}, in order, of these sizes and this random_state."
            )
    return sample.astype(np.int64)
