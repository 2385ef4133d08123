"""A second process, for work that holds the interpreter and so gains nothing from threads.

A command starts its partner before it loads any library, so that both load theirs at once. Nothing
depends on it: a task that gives an error or a notice there, or finds it gone, is done here.
"""

import gc
import os
import pickle
import subprocess
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pkgutil import resolve_name
from typing import Any, Generic, TypeVar

from rulecut.core.compute.threads import spread, thread_count
from rulecut.core.errors import RulecutNotice

T = TypeVar("T")
R = TypeVar("R")

YOUNG_OBJECTS = 200_000
"""In a process of our own, garbage is collected after so many. Nearly all are the libraries'."""
_STARTED = b"rulecut: partner started\n"
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


class _Partner:
    """One thread hands it a task at a time, so a task that is still waiting can be taken back."""

    def __init__(self) -> None:
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(sys.path)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self._line = ThreadPoolExecutor(1)
        self._packed: dict[int, tuple[object, bytes]] = {}
        """By their ids, the functions that were offered. Held here, they keep those ids."""
        self._sent: set[int] = set()
        self._line.submit(self._await_start)

    def _await_start(self) -> None:
        """A site's start-up code may print before the partner can prevent it."""
        assert self._child.stdout
        for line in self._child.stdout:
            if line.endswith(_STARTED):
                return

    def load(self, names: Sequence[str]) -> None:
        """One at a time, so that each waits behind the tasks that have come meanwhile."""

        def go_on(step: Future[None]) -> None:
            if not step.cancelled():
                self.load(names[1:])

        if names:
            with suppress(RuntimeError):  # It has been ended.
                self.offer(_load, names[0]).add_done_callback(go_on)

    def offer(self, function: Callable[[T], R], task: T) -> Future[R]:
        """Both are packed at once: later, the caller may be in the middle of changing them."""
        if (key := id(function)) not in self._packed:
            self._packed[key] = function, pickle.dumps(function)
        return self._line.submit(self._ask, key, pickle.dumps(task))

    def _ask(self, key: int, task: bytes) -> Any:
        requests, answers = self._child.stdin, self._child.stdout
        assert requests and answers
        pickle.dump((key, None if key in self._sent else self._packed[key][1], task), requests)
        requests.flush()
        self._sent.add(key)
        return pickle.loads(pickle.load(answers))  # That of a task which failed is empty.

    def end(self) -> None:
        self._child.kill()
        self._line.shutdown(cancel_futures=True)
        with suppress(OSError):
            self._child.communicate()


_partner: ContextVar[_Partner | None] = ContextVar("partner", default=None)


@contextmanager
def partner(*loading: str) -> Iterator[None]:
    """For this block, if there is a second core and no partner yet.

    Whenever it has no task, it loads the next of these modules, or calls a ``module:function``.
    """
    started = None
    if thread_count() > 1 and sys.executable and not has_partner():
        with suppress(OSError):
            started = _Partner()
            started.load(loading)
    token = _partner.set(started or _partner.get())
    try:
        yield
    finally:
        _partner.reset(token)
        if started:
            started.end()


class Offer(Generic[R]):
    """A task that any partner begins as soon as it is free.

    The function is sent once, with all that it holds. That must be small, and only its caches may
    change afterwards.
    """

    def __init__(self, function: Callable[[T], R], task: T) -> None:
        self._here = cache(lambda: function(task))
        self._there: Future[R] | None = None
        if other := _partner.get():
            with suppress(RuntimeError):  # Another thread filled a cache of what was being packed.
                self._there = other.offer(function, task)

    def take_back(self) -> None:
        """Do it now, if it is still waiting for a partner."""
        if self._there and self._there.cancel():
            self._here()

    def result(self) -> R:
        there = self._there
        if there and not there.cancelled() and not there.exception():
            return there.result()
        return self._here()


def shared(function: Callable[[T], R], tasks: Iterable[T], *, parallel: bool = False) -> list[R]:
    """As `spread`, but any partner takes tasks too. ``parallel`` is for the cores that are left."""
    if not has_partner():
        return spread(function, tasks, parallel=parallel)
    offers = [Offer(function, task) for task in tasks]
    spread(Offer.take_back, offers, parallel=parallel and thread_count() > 2)
    return [offer.result() for offer in offers]


def has_partner() -> bool:
    return _partner.get() is not None


def _load(name: str) -> None:
    if callable(found := resolve_name(name)):
        found()


def _serve() -> None:
    """Until it is ended, or its requests do."""
    requests, answers = sys.stdin.buffer, os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    sys.stdout.flush()
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    answers.write(_STARTED)
    warnings.simplefilter("error", RulecutNotice)
    gc.set_threshold(YOUNG_OBJECTS)
    functions: dict[int, Any] = {}
    while True:
        answers.flush()
        key, function, task = pickle.load(requests)
        answer = b""
        with suppress(Exception):
            if function:
                functions[key] = pickle.loads(function)
            answer = pickle.dumps(functions[key](pickle.loads(task)))
        pickle.dump(answer, answers)


if __name__ == "__main__":
    _serve()
