"""Compiling the search's kernels in a second process, on the first run after an install.

Numba compiles on one core. So another core puts some kernels in the cache while this process
compiles the others, which take about as long. Nothing depends on that second process.
"""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from rulecut.cluster.grow.search.coding import coded_problem
from rulecut.cluster.grow.search.optimizer import Optimizer
from rulecut.cluster.grow.search.refine_kernels import refine
from rulecut.cluster.grow.search.simplify import simplified
from rulecut.cluster.space.points import Points
from rulecut.core.compute.cache import awaits_compiling
from rulecut.core.compute.threads import thread_count
from rulecut.data.table import as_table
from rulecut.partitions.matching import matched_totals


@contextmanager
def compiling_ahead(progress: Callable[[str], None] = lambda step: None) -> Iterator[None]:
    """For a block that will run the search. It costs nothing once the kernels are cached."""
    if needed := awaits_compiling(refine):
        progress("Compiling, on the first run only")
    if thread_count() < 2 or not sys.executable or not needed:
        yield
        return
    env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OMP_NUM_THREADS": "1"}
    command, silent = [sys.executable, "-P", "-m", __name__], subprocess.DEVNULL
    with subprocess.Popen(command, env=env, stdin=silent, stdout=silent, stderr=silent) as child:
        try:
            yield
        finally:
            child.kill()


def call_late_kernels() -> None:
    """Those that every table needs, but only after about as many others."""
    table, rows = as_table(np.arange(8.0).reshape(4, 2)), np.arange(4)
    points = Points(table.numbers, table.codes, np.ones(2), table.weights)
    optimizer = Optimizer(coded_problem(table, points, table.weights, 1.0), None)
    optimizer.refine(None)
    halves = (rows // 2).astype(np.int32)
    simplified(optimizer, optimizer.separating(rows, halves, 0, np.random.default_rng(0), 0))
    matched_totals(np.ones((1, 2, 2), np.int64))


if __name__ == "__main__":
    call_late_kernels()
