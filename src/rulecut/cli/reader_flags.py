"""The options of `read_table`, as flags."""

import argparse
import csv
from collections.abc import Callable
from typing import Any

from rulecut.errors import RulecutError

_FILE_OPTIONS = ("sheet", "separator", "encoding", "decimal", "header", "skip_rows", "dayfirst")
_COLUMN_LISTS = {
    "use": "the only columns that form clusters",
    "ignore": "columns to leave out",
    "describe": "columns that describe clusters without forming them",
    "inertia_only": "columns that count, but may not appear in rules",
    "rules_only": "columns that may appear in rules, but do not count",
}


def add_file_flags(command: argparse.ArgumentParser) -> None:
    group = command.add_argument_group("how the file is written (worked out unless given)")
    add = group.add_argument
    add("--sheet", type=_sheet, help="a sheet's name, or its position from 1")
    add("--separator", metavar="CHAR", help="one character, 'tab' or 'whitespace'")
    add("--encoding", metavar="NAME", help="such as utf-8 or cp1252")
    add("--decimal", metavar="CHAR", help="'.' or ','")
    add("--header", action=argparse.BooleanOptionalAction, help="whether the first row holds names")
    add("--skip-rows", type=int, metavar="N", help="lines above the table")
    add("--names", nargs="+", action="extend", metavar="COL", help="names for all the columns")
    add("--dayfirst", action="store_true", default=None, help="01/02/2024 is 1 February")
    add("--monthfirst", dest="dayfirst", action="store_false", default=None, help="it is 2 January")


def add_column_flags(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group(
        "columns (lists take spaces or commas; flags repeat)"
    ).add_argument
    add("--id", metavar="COL", help="the column that names the rows")
    add("--no-id", dest="id", action="store_false", default=None, help="number the rows instead")
    for name, text in _COLUMN_LISTS.items():
        add(f"--{name.replace('_', '-')}", nargs="+", action="extend", metavar="COL", help=text)
    add("--class-column", metavar="COL", help="known classes to compare the clusters with")
    add("--weight", metavar="COL", help="row weights")
    for flag, name, form, text in (
        ("--kind", "kinds", "COL=KIND", "numeric, date, nominal, ordinal, id or text"),
        ("--order", "orders", "COL=A,B,C", "make a column ordinal"),
        ("--bins", "bins", "COL=30,60", "cut a number at edges, or with COL=4 into quantiles"),
        ("--missing", "missing", "COL=A,B", "the marks of a missing value; * is every column"),
    ):
        add(flag, dest=name, action="append", type=_pair, metavar=form, help=text)


def file_options(args: argparse.Namespace) -> dict[str, Any]:
    options = {name: getattr(args, name) for name in _FILE_OPTIONS} | {"names": listed(args.names)}
    return {name: value for name, value in options.items() if value is not None}


def column_options(args: argparse.Namespace) -> dict[str, Any]:
    options = {name: getattr(args, name) for name in ("id", "class_column", "weight")}
    options |= {name: listed(getattr(args, name)) for name in _COLUMN_LISTS}
    readers: dict[str, Callable[[str], Any]] = {
        "kinds": str.lower,
        "orders": _split,
        "bins": _bins,
        "missing": _split,
    }
    for name, read in readers.items():
        for column, text in getattr(args, name) or ():
            value = read(text)
            if options.setdefault(name, {}).setdefault(column, value) != value:
                raise RulecutError(f"The {name} of column {column!r} are given twice. Keep one.")
    return {name: value for name, value in options.items() if value is not None}


def listed(words: list[str] | None) -> list[str] | None:
    """One list from words that may each hold several items."""
    return None if words is None else [item for word in words for item in _split(word)]


def _split(text: str) -> list[str]:
    """At commas, but for those within double quotes."""
    return next(csv.reader([text], skipinitialspace=True))


def _pair(text: str) -> tuple[str, str]:
    column, sign, value = text.partition("=")
    if text.startswith('"') and '"=' in text:
        column, sign, value = text[1:].partition('"=')
        column = column.replace('""', '"')
    if not (column and sign):
        raise argparse.ArgumentTypeError(f"expected COLUMN=VALUE, not {text!r}")
    return column, value


def _bins(text: str) -> int | list[float]:
    try:
        return int(text) if text.isdecimal() else [float(edge) for edge in _split(text) if edge]
    except ValueError:
        raise RulecutError(f"--bins takes a count, or edges such as 30,60, not {text!r}.") from None


def _sheet(text: str) -> str | int:
    """A year is likelier a sheet's name than its position."""
    return int(text) if text.isdecimal() and len(text) < 3 else text
