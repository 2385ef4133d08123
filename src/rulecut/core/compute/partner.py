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
from functools import partial
from pkgutil import resolve_name
from typing import Any, TypeVar

from rulecut.core.compute.threads import spread, thread_count
from rulecut.core.errors import RulecutNotice

T = TypeVar("T")
R = TypeVar("R")

YOUNG_OBJECTS = 200_000
"""In a process of our own, garbage is collected after so many. Nearly all are the libraries'."""


class _Partner:
    """One thread hands it a task at a time, so a task that is still waiting can be taken back."""

    def __init__(self) -> None:
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OMP_NUM_THREADS": "1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self._line = ThreadPoolExecutor(1)
        self._known: dict[int, object] = {}
        """By their ids, the functions that it has. Held here, they keep those ids."""

    def load(self, names: Sequence[str]) -> None:
        with suppress(RuntimeError):  # It has been ended.
            for name in names[:1]:
                self.offer(_load, name).add_done_callback(lambda _: self.load(names[1:]))

    def offer(self, function: Callable[[T], R], task: T) -> Future[R]:
        return self._line.submit(self._ask, function, task)

    def _ask(self, function: Callable[[T], R], task: T) -> R:
        requests, answers, key = self._child.stdin, self._child.stdout, id(function)
        assert requests and answers
        requests.write(pickle.dumps((key, None if key in self._known else function, task)))
        requests.flush()
        self._known[key] = function
        (result,) = pickle.load(answers)  # There is none if the task failed.
        return result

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
    if thread_count() > 1 and sys.executable and not _partner.get():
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


def shared(function: Callable[[T], R], tasks: Iterable[T], *, parallel: bool = False) -> list[R]:
    """As `spread`, but any partner takes tasks too. ``parallel`` is for the cores that are left.

    The function is sent once, with all that it holds. That must be small, and change only in caches.
    """
    if not (other := _partner.get()):
        return spread(function, tasks, parallel=parallel)
    offers = [(task, other.offer(function, task)) for task in tasks]
    own = spread(
        lambda offer: [function(offer[0])] if offer[1].cancel() else [],
        offers,
        parallel=parallel and thread_count() > 2,
    )
    return [
        done[0] if done else _result(function, *offer)
        for done, offer in zip(own, offers, strict=True)
    ]


def delegated(
    function: Callable[[T], R], tasks: Iterable[T], *, parallel: bool = False
) -> Callable[[], list[R]]:
    """Any partner begins at once and does every task, so that only it loads what they need.

    What is returned gives the results. Without a partner, it is `spread`.
    """
    if not (other := _partner.get()):
        return partial(spread, function, tasks, parallel=parallel)
    offers = [(task, other.offer(function, task)) for task in tasks]
    return lambda: [_result(function, *offer) for offer in offers]


def _result(function: Callable[[T], R], task: T, offer: Future[R]) -> R:
    return function(task) if offer.exception() else offer.result()


def _load(name: str) -> None:
    if callable(found := resolve_name(name)):
        found()


def _serve() -> None:
    """Until it is ended, or its requests do."""
    requests, answers, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    warnings.simplefilter("error", RulecutNotice)
    gc.set_threshold(YOUNG_OBJECTS)
    functions: dict[int, Any] = {}
    while True:
        key, function, task = pickle.load(requests)
        function = functions.setdefault(key, function)
        try:
            answer = pickle.dumps([function(task)])
        except Exception:
            answer = pickle.dumps([])
        answers.write(answer)
        answers.flush()


if __name__ == "__main__":
    _serve()
