"""Reading a table to learn from, from a file or from memory."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import pandas as pd

from rulecut.errors import RulecutError, notify
from rulecut.files import StrPath
from rulecut.read.conventions import Conventions
from rulecut.read.formats import load_grid, naming
from rulecut.read.frames import frame_grid
from rulecut.read.options import ColumnOptions, FileOptions, refuse_unknown
from rulecut.read.table import type_grid
from rulecut.table.columns import ATTRS_KEY


def read_table(
    path: StrPath,
    *,
    sheet: str | int | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    skip_rows: int | None = None,
    names: Sequence[str] | None = None,
    dayfirst: bool | None = None,
    id: str | Literal[False] | None = None,
    kinds: Mapping[str, str] | None = None,
    orders: Mapping[str, Sequence[Any]] | None = None,
    bins: Mapping[str, Sequence[float] | int] | None = None,
    missing: Mapping[str, Sequence[Any]] | None = None,
    weight: str | None = None,
    use: Sequence[str] | None = None,
    ignore: Sequence[str] = (),
    describe: Sequence[str] = (),
    inertia_only: Sequence[str] = (),
    rules_only: Sequence[str] = (),
    class_column: str | None = None,
    **unknown: Any,
) -> pd.DataFrame:
    """Read delimited text, a workbook or Parquet into typed columns.

    Whatever is left as None is worked out from the file. The decisions, with their reasons, are
    in ``frame.attrs["rulecut"]``; ``rulecut.table.columns.declared_columns`` reads them.

    Parameters
    ----------
    sheet
        A sheet's name, or its position from 1.
    separator, encoding, decimal, header, skip_rows, dayfirst
        How the file is written. The separator ``"whitespace"`` is any run of blanks.
    names
        Names for all the columns. The first row is then data, unless ``header`` is true.
    id
        The column that becomes the index, or False for row numbers.
    kinds
        By column: numeric, date, nominal, ordinal, id or text. ``"*"`` covers the others in use.
    orders
        By column: the levels of an ordinal, from lowest to highest.
    bins
        By column: edges to cut a number at, or a count of quantile bins.
    missing
        By column, or ``"*"``: the marks of a missing value, in place of the usual ones.
    use, ignore
        The only columns that form clusters, and columns that are left out.
    weight, class_column, describe
        Row weights, known classes, and columns that describe clusters without forming them.
    inertia_only, rules_only
        Columns that may not appear in rules, and columns that do not count toward inertia.

    Examples
    --------
    >>> read_table("customers.csv", orders={"size": ["S", "M", "L"]})  # doctest: +SKIP
    """
    with naming(path):
        refuse_unknown(unknown, FileOptions, ColumnOptions)
        file = FileOptions(sheet, separator, encoding, decimal, header, skip_rows, names, dayfirst)
        options = ColumnOptions(
            id=id,
            kinds=kinds,
            orders=orders,
            bins=bins,
            missing=missing,
            weight=weight,
            use=use,
            ignore=ignore,
            describe=describe,
            inertia_only=inertia_only,
            rules_only=rules_only,
            class_column=class_column,
        )
        grid = load_grid(path, file)
        frame = type_grid(grid, options, Conventions.of(grid, decimal, dayfirst))
    for notice in frame.attrs[ATTRS_KEY]["notices"]:
        notify(notice)
    return frame


def type_columns(
    frame: pd.DataFrame, *, decimal: str | None = None, dayfirst: bool | None = None, **options: Any
) -> pd.DataFrame:
    """Type a copy of ``frame`` as ``read_table`` would, with its options from ``id`` onwards.

    An index that has a name, or holds anything but integers, is taken as the id.
    """
    if not isinstance(frame, pd.DataFrame):
        raise RulecutError(f"Expected a DataFrame, not {type(frame).__name__}.")
    refuse_unknown(options, ColumnOptions)
    file = FileOptions(decimal=decimal, dayfirst=dayfirst)
    grid = frame_grid(frame)
    conventions = Conventions.of(grid, file.decimal, file.dayfirst)
    typed = type_grid(grid, ColumnOptions(**options), conventions)
    for notice in typed.attrs[ATTRS_KEY]["notices"]:
        notify(notice)
    return typed
