"""How kernels are compiled, cached and spread over threads.

Kernels are single-threaded and release the GIL. Callers cut the work into tasks whose results do
not depend on which thread runs them, so that no result depends on the number of threads.
"""

import hashlib
import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")
R = TypeVar("R")

int64 = cast(Callable[[Any], int], np.int64)
"""Numba's cast to a plain integer, which `int` is not: it keeps a narrow type or a literal."""


def compiler(*callees: str, **options: Any) -> Callable[[F], F]:
    """A decorator for kernels that call into the source files ``callees``.

    Numba's cache misses changes in other files, so their digest joins the cached name.
    """
    digest = hashlib.sha256(b"".join(Path(file).read_bytes() for file in (__file__, *callees)))
    settings = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **options}

    def decorate(function: F) -> F:
        import numba  # Not at the top: `spread` also serves code that compiles nothing.

        from rulecut.kernel_cache import KernelCache

        function.__qualname__ += "_" + digest.hexdigest()[:8]
        dispatcher = numba.njit(**settings)(function)
        if not settings.get("no_cpython_wrapper"):  # A helper is cached as part of its callers.
            with suppress(RuntimeError):  # Neither the install nor the user's cache is writable.
                dispatcher._cache = KernelCache(function)
        return cast(F, dispatcher)

    return decorate


kernel = compiler()


def lean_compiler(*callees: str, **options: Any) -> Callable[[F], F]:
    """As `compiler`, for kernels that allocate nothing and so need count no references."""
    return compiler(*callees, _nrt=False, **options)


def helper_compiler(**options: Any) -> Callable[[F], F]:
    """For lean functions that only kernels call.

    Each set of argument types is compiled anew, and a literal has a type of its own. So callers
    pass whole numbers through `int64`.
    """
    return lean_compiler(no_cpython_wrapper=True, **options)


helper = helper_compiler()
inlined = helper_compiler(forceinline=True)
summing = helper_compiler(forceinline=True, fastmath={"reassoc", "contract"})


def thread_count() -> int:
    """The cores open to this process, capped by OMP_NUM_THREADS and NUMBA_NUM_THREADS."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    caps = (os.environ.get(name, "") for name in ("OMP_NUM_THREADS", "NUMBA_NUM_THREADS"))
    return max(1, min([cores or 1, *(int(cap) for cap in caps if cap.isdigit())]))


def spread(function: Callable[[T], R], tasks: Iterable[T], *, parallel: bool = True) -> list[R]:
    """``function`` of each task, in order. Pass ``parallel=False`` for work too small to share."""
    tasks = list(tasks)
    threads = min(thread_count(), len(tasks)) if parallel else 1
    if threads <= 1:
        return [function(task) for task in tasks]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(function, tasks))
