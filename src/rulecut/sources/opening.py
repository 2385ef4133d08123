"""The source for whatever the user passed."""

from collections.abc import Callable, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

import pyarrow.dataset as ds
from pyarrow import fs

from rulecut.core.errors import RulecutError
from rulecut.core.files import StrPath
from rulecut.core.options import option
from rulecut.core.phrases import counted
from rulecut.data.options import FileOptions
from rulecut.sources import is_dataset, is_spark, url_scheme
from rulecut.sources.base import Source
from rulecut.sources.buckets import located, reading, without_secrets
from rulecut.sources.database import is_database, open_database
from rulecut.sources.database.address import parse
from rulecut.sources.datasets import DatasetSource, parquet_source
from rulecut.sources.text import FetchedText, TextSource

DATABASE_OPTIONS = ("table", "query")
_ROWS_A_STEP = 10**7
_WHOLE_FORMATS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"$FL2", b"$FL3", b"<sta")
_BUCKETS = ("s3", "file")
_LAYOUT_OPTIONS = {field.name for field in fields(FileOptions)} - {"decimal", "dayfirst"}


Steps = Callable[[str], None]
"""Is told each step of the work, in words."""


def open_source(
    X: Any, options: Mapping[str, Any] | None = None, assumed: Mapping[str, Any] | None = None
) -> Source:
    """For anything that `is_large` accepts. Use it as a context manager.

    Of the ``options``, it heeds a database's ``table`` or ``query``, and a text file's layout.
    ``assumed`` is the layout to start from, should ``X`` be a text file.
    """
    given = {name: value for name, value in (options or {}).items() if value is not None}
    layout = {name: given[name] for name in given if name in _LAYOUT_OPTIONS}
    if not is_database(X):
        refuse_database_options(given)
    if not (is_dataset(X) or is_database(X)):
        return _open_files(X, layout, assumed or {})
    _refuse(layout, "a text file")
    if isinstance(X, Source):
        return X
    if isinstance(X, ds.Dataset):
        return DatasetSource(X)
    if is_spark(X):
        from rulecut.sources.spark import SparkSource

        return SparkSource(X)
    return open_database(X, table=given.get("table"), query=given.get("query"))


def _open_files(X: StrPath, layout: Mapping[str, Any], assumed: Mapping[str, Any]) -> Source:
    name = public(X)  # Its scheme is checked before Arrow goes anywhere.
    system, place = located(X)
    if place.is_file:
        with reading(name), system.open_input_file(place.path) as file:
            start = file.read(4)
        if start.startswith(_WHOLE_FORMATS):
            raise RulecutError(
                f"{name} is a workbook or a file of SPSS or Stata, which cannot be read in parts "
                "or from a bucket. Give it as a file on this machine, or save it as CSV or Parquet."
            )
        if start != b"PAR1" and isinstance(system, fs.LocalFileSystem):
            return TextSource(place.path, {**assumed, **layout}, name)
        if start != b"PAR1":
            return FetchedText(system, place, {**assumed, **layout}, name)
    _refuse(layout, "a text file")
    return parquet_source(system, place, name)


def watched(
    X: Any,
    options: Mapping[str, Any],
    progress: Steps | None,
    assumed: Mapping[str, Any] | None = None,
) -> Source:
    """The source, which reports each tenth of a pass, or its rows if their number is unknown."""
    if progress is None:
        return open_source(X, options, assumed)

    def tell(purpose: str, done: int, total: int | None) -> None:
        if total:
            progress(f"{purpose}: {10 * done // total * 10}% of {counted(total, 'row')}")
        else:
            steps = done // _ROWS_A_STEP
            progress(f"{purpose}: over {steps * _ROWS_A_STEP:,} rows" if steps else purpose)

    progress(f"Opening {short_name(X, options)}")
    source = open_source(X, options, assumed)
    source.progress = tell
    return source


def short_name(X: Any, options: Mapping[str, Any]) -> str:
    """What people call it: the database's table, or the file or folder."""
    if is_dataset(X):
        return "table"
    if is_database(X):
        return str(options.get("table") or "query")
    return Path(public(X).partition("?")[0] if url_scheme(X) else X).absolute().name


def public(place: Any) -> str:
    """A path or URL as it may be saved: without a password. An unknown scheme is refused."""
    if is_database(place):
        return parse(place).saved
    if (scheme := url_scheme(place)) and scheme not in _BUCKETS:
        raise RulecutError(
            f"A URL that begins with {scheme}:// cannot be read. It may begin with s3://, "
            "sqlite://, duckdb://, postgresql:// or mysql://."
        )
    return without_secrets(place)


def reader_options(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name not in DATABASE_OPTIONS}


def refuse_database_options(options: Mapping[str, Any]) -> None:
    """For a table that is in no database."""
    given = [name for name in DATABASE_OPTIONS if options.get(name) is not None]
    _refuse(given, "a database's URL, such as sqlite:///shop.db")


def _refuse(names: Any, needed: str) -> None:
    for name in sorted(names):
        raise RulecutError(f"{option(name)} applies only to {needed}.")
