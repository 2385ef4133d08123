"""Work spread over threads.

Kernels are single-threaded and release the GIL. Callers cut the work into tasks whose results do
not depend on which thread runs them, so that no result depends on the number of threads.
"""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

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


def spread(function: Callable[[T], R], tasks: Iterable[T], *, parallel: bool = True) -> list[R]:
    """``function`` of each task, in order. Pass ``parallel=False`` for work too small to share."""
    tasks = list(tasks)
    threads = min(thread_count(), len(tasks)) if parallel and len(tasks) > 1 else 1
    if threads <= 1:
        return [function(task) for task in tasks]
    with ThreadPoolExecutor(threads) as pool:
        # The caller's context goes with each task, so that its notices reach the caller.
        running = [pool.submit(copy_context().run, function, task) for task in tasks]
        try:
            return [future.result() for future in running]
        finally:
            pool.shutdown(cancel_futures=True)
