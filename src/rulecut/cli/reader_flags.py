"""The options of `read_table`, as flags."""

import argparse
import csv
from collections.abc import Iterable
from dataclasses import Field
from functools import partial
from typing import Any

from rulecut.core.errors import RulecutError
from rulecut.core.options import flag_name
from rulecut.data.options import COLUMN_OPTIONS, FILE_OPTIONS, Shape


def add_file_flags(command: argparse.ArgumentParser) -> None:
    _add(command, "how the file is written (worked out unless given)", FILE_OPTIONS)


def add_column_flags(command: argparse.ArgumentParser) -> None:
    title = "columns (lists take spaces or commas; flags repeat; 'q*' names several)"
    _add(command, title, COLUMN_OPTIONS)


def file_options(args: argparse.Namespace) -> dict[str, Any]:
    return _given(args, FILE_OPTIONS)


def column_options(args: argparse.Namespace) -> dict[str, Any]:
    return _given(args, COLUMN_OPTIONS)


def listed(words: list[str] | None) -> list[str] | None:
    """One list from words that may each hold several items."""
    return None if words is None else [item for word in words for item in _split(word)]


def column_pair(text: str) -> tuple[str, str]:
    """The two sides of COL=VALUE. A name that holds = stands in double quotes."""
    column, sign, value = text.partition("=")
    if text.startswith('"') and '"=' in text:
        column, sign, value = text[1:].partition('"=')
        column = column.replace('""', '"')
    if not (column and sign):
        raise argparse.ArgumentTypeError(f"expected COLUMN=VALUE, not {text!r}")
    return column, value


def _add(command: argparse.ArgumentParser, title: str, options: Iterable[Field[Any]]) -> None:
    group = command.add_argument_group(title)
    for declared in options:
        name, about = declared.name, declared.metadata
        shape, metavar = about["shape"], about["metavar"]
        add = partial(group.add_argument, flag_name(name), dest=name, help=about["help"])
        if not metavar:
            add(action="store_true", default=None)
        elif shape.each:
            add(action="append", type=column_pair, metavar=metavar)
        elif _is_list(shape):
            add(action="extend", nargs="+", metavar=metavar)
        else:
            add(type=shape.from_text, metavar=metavar)
        if about["off"]:
            off = flag_name(name, off=True)
            group.add_argument(
                off, dest=name, action="store_false", default=None, help=about["off"]
            )


def _given(args: argparse.Namespace, options: Iterable[Field[Any]]) -> dict[str, Any]:
    given: dict[str, Any] = {}
    for declared in options:
        name, shape = declared.name, declared.metadata["shape"]
        if (value := getattr(args, name)) is None:
            continue
        if shape.each:
            value = _by_column(name, shape.each, value)
        given[name] = listed(value) if _is_list(shape) else value
    return given


def _by_column(name: str, shape: Shape, pairs: list[tuple[str, str]]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for column, text in pairs:
        try:
            value = shape.from_text(_split(text) if _is_list(shape) else text)
        except ValueError:
            raise RulecutError(f"{flag_name(name)} takes {shape.words}, not {text!r}.") from None
        if values.setdefault(column, value) != value:
            raise RulecutError(f"The {name} of column {column!r} are given twice. Keep one.")
    return values


def _is_list(shape: Shape) -> bool:
    return "array" in shape.schema["type"]


def _split(text: str) -> list[str]:
    """At commas, but for those within double quotes."""
    return next(csv.reader([text], skipinitialspace=True))
