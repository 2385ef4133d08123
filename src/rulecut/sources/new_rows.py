"""New rows from anywhere, as frames that are typed like the training table.

A table in memory or a small file is one batch, and so is a log once it has been rolled up.
"""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any, Protocol, TypeVar

import numpy as np
import pandas as pd

from rulecut.core.errors import RulecutError
from rulecut.core.notices import as_notice, collect_notices, notify
from rulecut.core.options import option
from rulecut.data.columns import Column
from rulecut.data.derived import source_columns
from rulecut.data.read import read_new_rows
from rulecut.sources import is_large
from rulecut.sources.base import Batch, Source
from rulecut.sources.batch_reader import BatchReader
from rulecut.sources.opening import Steps, reader_options, refuse_database_options, watched
from rulecut.tree.tree import Tree

T = TypeVar("T")
Task = Callable[[pd.DataFrame], T]


class NewRows(Protocol):
    """Each frame is indexed by the rows' ids, or else by their numbers."""

    @property
    def id(self) -> str | None:
        """The name of the ids, if the rows have any."""

    def map(self, task: Task[T], purpose: str) -> Iterator[T]:
        """``task`` of each frame, in order."""

    def fold(self, task: Task[T], merge: Callable[[T, T], T], purpose: str) -> T:
        """As `Source.fold`."""


@dataclass(frozen=True)
class OneBatch:
    frame: pd.DataFrame
    id: str | None

    def map(self, task: Task[T], purpose: str) -> Iterator[T]:
        yield task(self.frame)

    def fold(self, task: Task[T], merge: Callable[[T, T], T], purpose: str) -> T:
        return task(self.frame)


@dataclass(frozen=True)
class Batches:
    """A notice that many batches give is given once, when the pass ends."""

    source: Source
    columns: Sequence[str]
    typed: Callable[[Batch], pd.DataFrame]
    id: str | None = None

    def map(self, task: Task[T], purpose: str) -> Iterator[T]:
        told: list[str] = []
        for more, result in self.source.map(partial(_run, self.typed, task), self.columns, purpose):
            told = _distinct(told, more)
            yield result
        for notice in told:
            notify(notice)

    def fold(self, task: Task[T], merge: Callable[[T, T], T], purpose: str) -> T:
        told, result = self.source.fold(
            partial(_run, self.typed, task),
            lambda a, b: (_distinct(a[0], b[0]), merge(a[1], b[1])),
            self.columns,
            purpose,
        )
        for notice in told:
            notify(notice)
        return result


@contextmanager
def new_rows(
    tree: Tree,
    X: Any,
    *,
    optional: Sequence[Column] = (),
    id: str | None = None,
    training: Mapping[str, Any] | None = None,
    options: Mapping[str, Any] | None = None,
    progress: Steps | None = None,
) -> Iterator[NewRows]:
    """The columns that the tree needs, and those of ``optional`` and ``id`` that ``X`` has.

    If the tree has a roll-up, ``X`` is a log, and the frames are for `Tree.of_customers`.
    ``training`` is the reader's note of how the training file was written. Only names carry over
    from it, since a new file may be saved in another way. ``options`` are the user's, of
    which ``as_of`` is for the caller to give to `Tree.on`.
    """
    options = {name: value for name, value in (options or {}).items() if name != "as_of"}
    needed = tree.of_customers().needs
    if isinstance(X, np.ndarray | list):
        X = _named(X, tree.inputs)
    read = partial(_read, X, training or {}, options, progress)
    if not tree.rollup:
        with read(needed, optional, id) as rows:
            yield rows
        return
    rollup, asked = tree.rollup, [column.name for column in needed]
    wanted = {column.name: rollup.only([column.name]).sources for column in optional}
    spare = source_columns(chain(*wanted.values()))
    with read(rollup.only(asked).sources, spare, None) as log:
        lines = log.map(lambda frame: frame, "Rolling up the log")
        first = next(lines)
        asked += [name for name, own in wanted.items() if all(c.name in first for c in own)]
        customers = rollup.only(asked).apply(chain([first], lines))
    yield OneBatch(customers, rollup.per)


@contextmanager
def _read(
    X: Any,
    training: Mapping[str, Any],
    options: dict[str, Any],
    progress: Steps | None,
    needed: Sequence[Column],
    optional: Sequence[Column],
    id: str | None,
) -> Iterator[NewRows]:
    names, renamed = {column.name for column in needed}, training.get("renamed")
    optional = [column for column in optional if column.name not in names]
    headless = training.get("header") is False and options.get("header") is None
    layout: dict[str, Any] = {"names": training.get("names"), "header": False} if headless else {}
    asked = options.pop("id", None)
    id = asked or id

    def checked(rows: NewRows) -> NewRows:
        if asked and not rows.id:
            raise RulecutError(f"{option('id')} names {asked!r}, which is no column.")
        return rows

    if is_large(X):
        with watched(X, options, progress, layout) as source:
            own = options | {"id": id}
            reading = BatchReader.of(source, needed, own, optional=optional, renamed=renamed)
            typed = partial(_advised, bool(layout and source.layout), reading.frame)
            yield checked(Batches(source, reading.names, typed, id if reading.id else None))
    else:
        refuse_database_options(options)
        layout = layout if isinstance(X, str | os.PathLike) else {}
        given = layout | reader_options(options)
        read = partial(
            read_new_rows, columns=needed, optional=optional, id=id, renamed=renamed, **given
        )
        frame = _advised(bool(layout), read, X)
        yield checked(OneBatch(frame, id if frame.index.name == id else None))


def _advised(headless: bool, read: Callable[[Any], pd.DataFrame], rows: Any) -> pd.DataFrame:
    try:
        return read(rows)
    except RulecutError as error:
        if not headless:
            raise
        advice = f"If this one has, pass {option('skip_rows', 1)}."
        raise RulecutError(f"{error} The training file had no header. {advice}") from None


def _named(X: Any, names: Sequence[str]) -> pd.DataFrame:
    if np.ndim(cells := np.asanyarray(X, object if isinstance(X, list) else None)) not in (1, 2):
        raise RulecutError(f"Expected rows and columns, but got {cells.ndim} dimensions.")
    frame = pd.DataFrame(cells).infer_objects()
    if frame.shape[1] != len(names):
        raise RulecutError(f"The tree was fitted on {len(names)} columns, not {frame.shape[1]}.")
    return frame.set_axis(names, axis=1)


def _run(
    typed: Callable[[Batch], pd.DataFrame], task: Task[T], batch: Batch
) -> tuple[list[str], T]:
    with collect_notices() as notices:
        return notices, task(typed(batch))


def _distinct(told: list[str], more: list[str]) -> list[str]:
    """Notices quote examples, so that each batch might word the same one anew."""
    known = {(notice.code, notice.columns) for notice in map(as_notice, told)}
    return told + [n for n in map(as_notice, more) if (n.code, n.columns) not in known]
