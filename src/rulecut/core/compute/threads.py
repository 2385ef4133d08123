"""Work spread over threads.

Kernels are single-threaded and release the GIL. Callers cut the work into tasks whose results do
not depend on which thread runs them, so that no result depends on the number of threads.
"""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from contextvars import copy_context
from functools import cache
from importlib import import_module
from operator import call
from typing import TypeVar

from threadpoolctl import ThreadpoolController

T = TypeVar("T")
R = TypeVar("R")

MANY_ROWS = 20_000
"""With fewer, tasks that are partly in Python only take turns at the interpreter, and lose time."""
REFIT_ROWS = 1_000
"""The same for tasks that fit a sample again and again, and so spend longer in kernels."""


def thread_count() -> int:
    """The cores open to this process, capped by OMP_NUM_THREADS and NUMBA_NUM_THREADS."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    caps = (os.environ.get(name, "") for name in ("OMP_NUM_THREADS", "NUMBA_NUM_THREADS"))
    return max(1, min([cores or 1, *(int(cap) for cap in caps if cap.isdigit())]))


def exact_sums() -> AbstractContextManager[object]:
    """NumPy's linear algebra on one thread. Threaded sums would differ in their last digits."""
    return _libraries().limit(limits=1)


@cache
def _libraries() -> ThreadpoolController:
    """Looking for them takes longer than most of the blocks that need them."""
    import_module("numpy")
    return ThreadpoolController()


def spread(function: Callable[[T], R], tasks: Iterable[T], *, parallel: bool = True) -> list[R]:
    """``function`` of each task, in order. Pass ``parallel=False`` for work too small to share."""
    several = len(tasks := list(tasks)) > 1 and parallel
    return _on_threads(function, tasks, min(thread_count(), len(tasks)) if several else 1)


def by_blocks(function: Callable[[slice], R], rows: int, size: int = 2**15) -> list[R]:
    """``function`` of each block of rows, which stays in the cache for all that is done to it."""
    return spread(function, [slice(start, start + size) for start in range(0, rows, size)])


def together(jobs: Sequence[Callable[[], object]], *, parallel: bool) -> None:
    """A thread for each of a few jobs that spend much of their time waiting."""
    _on_threads(call, jobs, len(jobs) if parallel and thread_count() > 1 else 1)


def _on_threads(function: Callable[[T], R], tasks: Sequence[T], threads: int) -> list[R]:
    if threads <= 1:
        return [function(task) for task in tasks]
    with ThreadPoolExecutor(threads) as pool:
        # The caller's context goes with each task, so that its notices reach the caller.
        running = [pool.submit(copy_context().run, function, task) for task in tasks]
        try:
            return [future.result() for future in running]
        finally:
            pool.shutdown(cancel_futures=True)
