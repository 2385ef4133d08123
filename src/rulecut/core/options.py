"""How a message names an option: as the flag, Python keyword or config key that its reader uses."""

import json
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal

Form = Literal["keyword", "flag", "config"]

# Only the spellings that do not follow from the keyword.
_FLAGS = {
    "kinds": "--kind",
    "orders": "--order",
    "column_weights": "--column-weight",
    "means": "--mean",
    "random_state": "--seed",
    "k": "-k",
}
_OFF_FLAGS = {"dayfirst": "--monthfirst"}
_CONFIG_KEYS = {"random_state": "seed"}

_form: ContextVar[Form] = ContextVar("form", default="keyword")


@contextmanager
def option_form(form: Form) -> Iterator[None]:
    """Within the block, messages name options in this form. Outside any, as Python keywords."""
    token = _form.set(form)
    try:
        yield
    finally:
        _form.reset(token)


def option(keyword: str, value: object = None) -> str:
    """An option in the caller's form. With a value, it is ready to paste.

    Examples
    --------
    >>> option("missing", {"age": [-9, 99]})
    "missing={'age': [-9, 99]}"
    >>> with option_form("flag"):
    ...     option("missing", {"age": [-9, 99]}), option("header", False), option("kinds")
    ('--missing age=-9,99', '--no-header', '--kind')
    >>> with option_form("config"):
    ...     option("ignore", ["age"])
    '`ignore: ["age"]`'
    """
    form = _form.get()
    if form == "keyword":
        return f"{keyword}={'…' if value is None else repr(value)}"
    if form == "config":
        key = _CONFIG_KEYS.get(keyword, keyword)
        setting = "" if value is None else f": {json.dumps(value, ensure_ascii=False, default=str)}"
        return f"`{key}{setting}`"
    if value is None or isinstance(value, bool):
        return flag_name(keyword, off=value is False)
    if isinstance(value, Mapping):
        words = [f"{_quoted(column, '=')}={_listed(item)}" for column, item in value.items()]
    else:
        words = [_listed(value)]
    flag = flag_name(keyword)
    return " ".join(f"{flag}{'=' if w.startswith('-') else ' '}{shlex.quote(w)}" for w in words)


def flag_name(keyword: str, *, off: bool = False) -> str:
    """The flag for a keyword or, with ``off``, the flag that sets it to False."""
    words = keyword.replace("_", "-")
    return _OFF_FLAGS.get(keyword, f"--no-{words}") if off else _FLAGS.get(keyword, f"--{words}")


def _listed(value: object) -> str:
    if isinstance(value, list | tuple):
        return ",".join(_quoted(item, ",") for item in value)
    return str(value)


def _quoted(item: object, mark: str) -> str:
    text = str(item)
    return '"' + text.replace('"', '""') + '"' if text.startswith('"') or mark in text else text
