"""Keeping Numba's disk cache right when several processes fill it at once.

Numba numbers a kernel's files as they are saved. Two processes that save at once, for different
argument types or processors, can take one number, and then load each other's code. So they take
turns, from the end of a compilation until Numba lets go of its compiler.
"""

import gc
import threading
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock
from numba.core import event

_kernels: set[Any] = set()


class _Progress(threading.local):
    def __init__(self) -> None:
        self.scopes: list[ExitStack] = []
        """For each hold of the compiler, the innermost last: what to undo when it ends."""


_progress = _Progress()


class _Holds(event.Listener):
    def on_start(self, _: event.Event) -> None:
        _progress.scopes.append(ExitStack())

    def on_end(self, _: event.Event) -> None:
        if _progress.scopes:
            _progress.scopes.pop().close()


class _Compilations(event.Listener):
    def on_start(self, started: event.Event) -> None:
        if started.data["dispatcher"] in _kernels and _progress.scopes and gc.isenabled():
            gc.disable()  # Its passes over the compiler's objects are a tenth of the time.
            _progress.scopes[-1].callback(gc.enable)

    def on_end(self, ended: event.Event) -> None:
        kernel = ended.data["dispatcher"]
        if kernel in _kernels and _progress.scopes:
            lock = _lock(kernel.stats.cache_path)
            with suppress(OSError, NotImplementedError):  # Some network file systems have no locks.
                _progress.scopes[-1].enter_context(lock)


class _Refusal(event.Listener):
    def on_start(self, started: event.Event) -> None:
        if started.data["dispatcher"] in _kernels:
            raise RuntimeError("This kernel is not in the cache.")

    def on_end(self, _: event.Event) -> None:
        pass


@cache
def _lock(folder: str) -> BaseFileLock:
    return FileLock(Path(folder, "lock"))


event.register("numba:compiler_lock", _Holds())
event.register("numba:compile", _Compilations())


def watch(kernel: Any) -> Any:
    _kernels.add(kernel)
    return kernel


def only_load_kernels() -> None:
    """From now on, a call fails if its kernel could be cached and is not."""
    event.register("numba:compile", _Refusal())


def awaits_compiling(kernel: Any) -> bool:
    """Whether this kernel can be cached, and no process has yet saved it as its source stands."""
    pattern = f"*.{kernel.__qualname__}-*.nbc"
    return kernel in _kernels and not any(Path(kernel.stats.cache_path).glob(pattern))
