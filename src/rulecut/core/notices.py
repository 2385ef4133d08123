"""Notices: what rulecut decided, left out or approximated, as data with one wording each.

A package words all its notices in its own ``notices`` module, a function for each. Code that must
recognise a notice reads its ``code``, ``columns`` and ``values``, and never its text.
"""

import inspect
import json
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, ParamSpec

from rulecut.core.errors import RulecutNotice

P = ParamSpec("P")

_MARK = "$notice"
_collected: ContextVar[list[str] | None] = ContextVar("collected", default=None)


class Notice(str):
    """A sentence that knows what it is about. Those of formats 1 and 2 have only their text."""

    code: str
    columns: tuple[str, ...]
    values: dict[str, Any]
    urgent: bool
    """Whether the user may have to act on it. The terminal shows these, and the report all."""
    shared: str
    """The sentence for pages that are passed on, without what it quotes of single rows."""

    def __new__(cls, text: str, code: str = "", **facts: Any) -> "Notice":
        self = super().__new__(cls, text)
        self.code, self.columns = code, tuple(facts.get("columns", ()))
        self.values, self.urgent = facts.get("values", {}), facts.get("urgent", False)
        self.shared = facts.get("shared", text)
        return self


def notice(
    *, urgent: bool = False, quotes: tuple[str, ...] = ()
) -> Callable[[Callable[P, str]], Callable[P, Notice]]:
    """Declare a notice by the function that words it. Its name is the code.

    An argument called ``column`` or ``columns`` gives the columns, and the others the values.
    ``quotes`` names those that hold cells or ids of single rows.

    Examples
    --------
    >>> @notice(quotes=("cell",))
    ... def unread(column: str, cell: str) -> str:
    ...     return f"{column!r} holds {cell!r}."
    >>> found = unread("age", "old")
    >>> found, found.code, found.columns, found.shared
    ("'age' holds 'old'.", 'unread', ('age',), "'age' holds '…'.")
    """

    def declare(wording: Callable[P, str]) -> Callable[P, Notice]:
        signature = inspect.signature(wording)

        @wraps(wording)
        def worded(*args: P.args, **kwargs: P.kwargs) -> Notice:
            values = dict(signature.bind(*args, **kwargs).arguments)
            masked: Any = values | {name: _masked(values[name]) for name in values.keys() & quotes}
            columns = [values.pop("column")] if "column" in values else values.pop("columns", ())
            return Notice(
                wording(*args, **kwargs),
                wording.__name__,
                columns=map(str, columns),
                values=json.loads(json.dumps(values, default=_plain)),
                urgent=urgent,
                shared=wording(*(), **masked),  # type: ignore[call-arg]
            )

        return worded

    return declare


def notify(message: str) -> None:
    """Give a notice to whoever collects them in this thread, or else as a warning."""
    notices = _collected.get()
    if notices is None:
        warnings.warn(message, RulecutNotice, stacklevel=3)
    elif message not in notices:
        notices.append(as_notice(message))


@contextmanager
def collect_notices() -> Iterator[list[str]]:
    """Hold back the notices of a block, without repeats. Other threads' notices are untouched."""
    notices: list[str] = []
    token = _collected.set(notices)
    try:
        yield notices
    finally:
        _collected.reset(token)


def as_notice(text: str) -> Notice:
    return text if isinstance(text, Notice) else Notice(text)


def encoded(value: Any) -> Any:
    """For JSON, which would keep only the text of the notices within ``value``."""
    if isinstance(value, Notice):
        return {_MARK: str(value), **vars(value)} if value.code else str(value)
    if isinstance(value, Mapping):
        return {key: encoded(item) for key, item in value.items()}
    return [encoded(item) for item in value] if isinstance(value, list | tuple) else value


def decoded(entry: dict[str, Any]) -> Any:
    """The ``object_hook`` that undoes `encoded`."""
    return Notice(entry.pop(_MARK), **entry) if isinstance(entry.get(_MARK), str) else entry


def _masked(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {"…": "…"} if value else {}
    return ["…"] * bool(value) if isinstance(value, list | tuple) else "…"


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)
