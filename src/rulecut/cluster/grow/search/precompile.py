"""Loading the search's kernels in a partner, which compiles them on the first run.

Numba compiles on one core. So the partner puts some kernels in the cache while this process
compiles the others, which take about as long.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext

import numpy as np

from rulecut.cluster.baselines.lloyd import lloyd
from rulecut.cluster.grow.nodes import Grower
from rulecut.cluster.grow.search.coding import coded_problem
from rulecut.cluster.grow.search.optimizer import Optimizer
from rulecut.cluster.grow.search.refine_kernels import refine
from rulecut.cluster.grow.search.simplify import simplified
from rulecut.cluster.space.points import Points
from rulecut.cluster.space.space import embed
from rulecut.core.compute.cache import awaits_compiling, only_load_kernels
from rulecut.core.compute.partner import partner
from rulecut.data.table import as_table
from rulecut.partitions.matching import matched_totals


def compiling_ahead(
    progress: Callable[[str], None] = lambda step: None,
) -> AbstractContextManager[None]:
    """For a block that will run the search. It costs nothing once the kernels are cached."""
    if not awaits_compiling(refine):
        return nullcontext()
    progress("Compiling, on the first run only")
    return partner(f"{__name__}:compile_share")


@contextmanager
def numba_starting() -> Iterator[None]:
    """Its start-up, on a thread. The block must load neither SciPy nor a module of kernels."""
    with ThreadPoolExecutor(1) as thread:
        thread.submit(embed, as_table(np.eye(2)))
        yield


def compile_share() -> None:
    """For a partner. A task that needs any other kernel goes back, so only one compiles that."""
    call_late_kernels()
    only_load_kernels()


def call_late_kernels() -> None:
    """Those that every table needs, but only after others. Most are then ready in time."""
    table, rows = as_table(np.arange(8.0).reshape(4, 2)), np.arange(4)
    points = Points(table.numbers, table.codes, np.ones(2), table.weights)
    lloyd(points, table.numbers, 0)
    optimizer = Optimizer(coded_problem(table, points, table.weights, 1.0), None)
    optimizer.refine(None)
    halves = (rows // 2).astype(np.int32)
    simplified(optimizer, optimizer.separating(rows, halves, 0, np.random.default_rng(0), 0))
    grower = Grower(embed(table))
    grower.divide_at(grower.root, table.columns[0], 0.0, False)
    matched_totals(np.ones((1, 2, 2), np.int64))
