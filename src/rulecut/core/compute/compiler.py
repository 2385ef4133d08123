"""How kernels are compiled. A kernel is called from Python, and a helper only from kernels."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import register_jitable

from rulecut.core.compute.cache import watch

F = TypeVar("F", bound=Callable[..., Any])

int64 = cast(Callable[[Any], int], np.int64)
"""Numba's cast to a plain integer, which `int` is not: it keeps a narrow type."""


def compiler(*callees: str) -> Callable[[F], F]:
    """A decorator for kernels that call into the source files ``callees``.

    Numba's cache misses changes in other files, and writes a new index before the code that it
    points to. So a digest of all that the code depends on joins the cached name.
    """

    def decorate(function: F) -> F:
        digest = hashlib.sha256(numba.__version__.encode())
        for file in (__file__, function.__code__.co_filename, *callees):
            digest.update(Path(file).read_bytes())
        function.__qualname__ += "_" + digest.hexdigest()[:8]
        try:
            return watch(numba.njit(function, nogil=True, error_model="numpy", cache=True))
        except RuntimeError:  # Neither the install nor the user's cache is writable.
            return cast(F, numba.njit(function, nogil=True, error_model="numpy"))

    return decorate


kernel = compiler()


def helper(function: F, **options: Any) -> F:
    """A helper allocates nothing, so it need count no references.

    Each set of argument types is compiled anew, so callers pass whole numbers through `int64`.
    """
    # This is the form that `register_jitable` documents for turning the counting off.
    return cast(F, register_jitable(_nrt=False, error_model="numpy", **options)(function))


def inlined(function: F) -> F:
    return helper(function, forceinline=True)
