"""How the CPU time of `segment` grows with ten times the columns, levels, items or segments."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import rulecut
from benchmarks.measure import Row, duration, row

Job = tuple[pd.DataFrame, dict[str, Any]]


def _numbers(rows: int, columns: int) -> pd.DataFrame:
    """Columns that follow five factors in turn."""
    rng = np.random.default_rng(0)
    factors = rng.normal(size=(rows, 5))[:, np.arange(columns) % 5]
    return pd.DataFrame(factors + rng.normal(size=(rows, columns))).add_prefix("x")


def columns(count: int) -> Job:
    return _numbers(300, count), {}


def levels(count: int) -> Job:
    table = _numbers(5_000, 10)
    return table.assign(kind=pd.qcut(table["x0"] + table["x1"], count, False).astype(str) + "k"), {}


def items(count: int) -> Job:
    return _numbers(1_000, count).round().clip(-2, 2) + 3, {}


def segments(count: int) -> Job:
    return _numbers(200, 5), {"k": count, "min_cluster_size": 1}


def tenfold(job: Callable[[int], Job], count: int) -> Iterator[Row]:
    def seconds(count: int) -> float:
        table, options = job(count)
        start = time.process_time()
        rulecut.segment(table, **options)
        return time.process_time() - start

    rulecut.segment(_numbers(50, 3))  # Loads the kernels.
    small, large = seconds(count), seconds(10 * count)
    work, against = f"{10 * count:,} {job.__name__}", f"{duration(small)} (for {count})"
    yield row(work, duration(large), against, f"{large / small:.1f}×", "≤ 10×", large <= 10 * small)


CASES = {
    job.__name__: partial(tenfold, job, count)
    for job, count in ((columns, 200), (levels, 50), (items, 30), (segments, 20))
}
