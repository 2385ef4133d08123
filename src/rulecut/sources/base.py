"""A table that is read in passes, each a map over Arrow batches whose results add up."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Generator, Hashable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from contextvars import copy_context
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self, TypeVar

import pyarrow as pa

from rulecut.core.compute.threads import thread_count
from rulecut.core.errors import RulecutError
from rulecut.sources.checksums import MODULUS, Digest, checksum

if TYPE_CHECKING:
    from rulecut.data.read import TextLayout

T = TypeVar("T")
Progress = Callable[[str, int, int | None], None]
"""Is told what a pass is for, the rows done, and the rows in all if they are known."""

_BATCH_CELLS = 2**21
_MOST_THREADS = 8


@dataclass(frozen=True)
class Batch:
    rows: pa.RecordBatch
    start: int
    """The position of its first row in its part."""
    part: int = 0
    """Only a source that is read by several machines has more than one."""


class Source(ABC):
    """A table that can be read many times. A new kind needs `read`, and maybe `version`."""

    ordered = False
    """Whether every pass gives the rows in one order, which the user knows."""
    layout: "TextLayout | None" = None
    """For a text file, how it is written."""

    def __init__(self, name: str, schema: pa.Schema, rows: int | None = None) -> None:
        self.name = name
        """What messages call it. It never holds a password."""
        self.schema = schema
        self.rows = rows
        """The number of rows, which is known after the first pass at the latest."""
        self.passes = 0
        self.progress: Progress | None = None
        self.digest: Digest | None = None
        """Of the columns given to `watch`, once a pass has ended."""
        self._watched: list[str] = []
        self._expected = False
        self._versions: list[Hashable] = []

    @abstractmethod
    def read(self, columns: Sequence[str]) -> Iterator[pa.RecordBatch]:
        """Every row once, in batches of about `batch_rows`, with the types of ``schema``."""

    def version(self) -> Hashable:
        """Something that changes when the rows do. A snapshot needs none."""
        return None

    def watch(self, columns: Sequence[str]) -> None:
        """Have each later pass work out the `digest` of these columns."""
        if list(columns) != self._watched:
            self._watched, self.digest = list(columns), None

    def expect(self, digest: Digest) -> None:
        """Have each later pass end in an error unless the rows are those that gave ``digest``."""
        self._watched, self.digest, self._expected = digest["columns"], digest, True
        if self.rows not in (None, digest["rows"]) or set(self._watched) - set(self.schema.names):
            raise self._stale()
        self.rows = digest["rows"]

    def close(self) -> None:  # noqa: B027
        """Let go of a connection or a snapshot."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def batches(
        self, columns: Sequence[str] | None = None, purpose: str = "Reading"
    ) -> Generator[Batch, None, None]:
        """One pass, which ends in an error if the rows are not those of the other passes."""
        self._check_version()
        self.passes += 1
        done, total, wanted = 0, 0, list(self.schema.names if columns is None else columns)
        for rows in self.read(list(dict.fromkeys([*wanted, *self._watched]))):
            if len(rows):
                total += checksum(rows[name] for name in self._watched)
                yield Batch(rows.select(wanted), done)
                done += len(rows)
                if self.progress:
                    self.progress(purpose, done, self.rows)
        self._check_version()
        self._check_rows(done, total)

    def map(
        self,
        task: Callable[[Batch], T],
        columns: Sequence[str] | None = None,
        purpose: str = "Reading",
    ) -> Iterator[T]:
        """One pass: ``task`` of each batch, in order. Threads work a few batches ahead."""
        threads = min(thread_count(), _MOST_THREADS)
        with closing(self.batches(columns, purpose)) as batches:
            if threads == 1:
                yield from map(task, batches)
                return
            with ThreadPoolExecutor(threads) as pool:
                running: deque[Future[T]] = deque()
                for batch in batches:
                    running.append(pool.submit(copy_context().run, task, batch))
                    if len(running) > threads:
                        yield running.popleft().result()
                while running:
                    yield running.popleft().result()

    def fold(
        self,
        task: Callable[[Batch], T],
        merge: Callable[[T, T], T],
        columns: Sequence[str] | None = None,
        purpose: str = "Reading",
    ) -> T:
        """One pass: ``task`` of each batch, merged. ``merge`` may change and give its first.

        Both may run on other machines, so they must pickle, and keep nothing of their own.
        """
        results = self.map(task, columns, purpose)
        total = next(results)  # A table without rows is an error.
        for result in results:
            total = merge(total, result)
        return total

    def changed(self) -> RulecutError:
        return RulecutError(
            f"{self.name} changed while it was being read, so no result is given. Run again when "
            "nothing writes to it, or on a copy."
        )

    def _check_version(self) -> None:
        self._versions = [*self._versions[:1], self.version()]
        if self._versions[0] != self._versions[-1]:
            raise self.changed()

    def _stale(self) -> RulecutError:
        return RulecutError(f"{self.name} has changed since the segments were made.")

    def _check_rows(self, rows: int, total: int) -> None:
        """At the end of a pass, with the checksum of the columns that are watched."""
        found = Digest(columns=self._watched, rows=rows, checksum=f"{total % MODULUS:016x}")
        if self.rows not in (None, rows) or self.digest not in (None, found):
            raise self._stale() if self._expected else self.changed()
        if not rows:
            raise RulecutError(f"{self.name} has no rows.")
        self.rows, self.digest = rows, found if self._watched else None


def batch_rows(columns: int) -> int:
    """The rows in a batch: enough to make each call worth its cost, and a few megabytes."""
    return max(2**10, min(2**17, _BATCH_CELLS // max(1, columns)))


def joined(batches: Iterable[pa.RecordBatch], size: int) -> Iterator[pa.RecordBatch]:
    """Small batches put together, since each is worth a set of sums only from ``size`` rows."""
    waiting: list[pa.RecordBatch] = []
    for batch in batches:
        waiting.append(batch)
        if sum(map(len, waiting)) >= size:
            yield pa.concat_batches(waiting)
            waiting = []
    if sum(map(len, waiting)):
        yield pa.concat_batches(waiting)
