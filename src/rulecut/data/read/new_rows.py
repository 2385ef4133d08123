"""Reading new rows in the way that the training table was read."""

import os
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from rulecut.core.compute.threads import spread
from rulecut.core.errors import RulecutError
from rulecut.core.files import StrPath
from rulecut.core.notices import notify
from rulecut.core.options import option
from rulecut.core.phrases import choices, listing
from rulecut.data import notices
from rulecut.data.arrival import MATCHED, KnownLevels, as_in_training, locate
from rulecut.data.columns import Column, Level, declared_columns
from rulecut.data.names import match_name
from rulecut.data.options import FileOptions
from rulecut.data.read.files import load_grid, naming
from rulecut.data.read.grid.cells import Cells, Places
from rulecut.data.read.grid.delimited import TextLayout
from rulecut.data.read.grid.frames import as_frame, frame_grid
from rulecut.data.read.grid.untyped import Grid
from rulecut.data.read.ids import as_ids, as_text
from rulecut.data.read.kinds.conventions import Conventions
from rulecut.data.read.kinds.missing import given_missing
from rulecut.data.read.kinds.moments import as_dates
from rulecut.data.read.kinds.values import Values, as_numbers
from rulecut.data.table import TableLike
from rulecut.data.written.missing import VALUE_MARKS
from rulecut.data.written.spelling import tidy


def read_new_rows(
    source: StrPath | TableLike,
    columns: Sequence[Column],
    *,
    optional: Sequence[Column] = (),
    id: str | Literal[False] | None = None,
    renamed: Mapping[str, str] | None = None,
    layout: TextLayout | None = None,
    first_row: int = 0,
    **file_options: Any,
) -> pd.DataFrame:
    """Read ``columns`` from a file or a raw frame, with the names, kinds and levels of training.

    Binned columns come back as numbers, and levels not seen in training as they are written.
    The ``optional`` columns are left out if the source lacks them, and with a notice if they
    cannot be read.
    The index is the column ``id`` if the source has it, and row numbers otherwise. Columns are
    also found by the names that ``renamed`` says they had in the training file. For a batch of a
    large source, ``first_row`` counts the rows before it, and ``layout`` is its text file's.
    """
    path = source if isinstance(source, str | os.PathLike) else None
    with nullcontext() if path is None else naming(path):
        options = FileOptions.of(file_options)
        former = {name: old for name, old in (renamed or {}).items() if old}
        if path is None:
            grid = frame_grid(as_frame(source), {})
            grid.places, grid.source = Places(first=first_row), layout.source if layout else {}
        else:
            wanted = {column.name: column.label for column in [*columns, *optional]}
            wanted |= {former[name]: "" for name in former.keys() & wanted.keys()}
            grid = load_grid(path, options, wanted, id or None)
        found = _find(grid, columns, optional, {} if options.names else former)
        present = {c.name: c for c in [*columns, *optional] if c.name in found}.values()
        if isinstance(source, pd.DataFrame) and not source.attrs.get(MATCHED):
            declared = declared_columns(source)
            for column in present:
                name = found[column.name]
                grid.data[name] = as_in_training(grid.data[name], column, declared.get(name))
        conventions = Conventions.of(grid, options.decimal, options.dayfirst)

        def convert(column: Column) -> Values | RulecutError:
            try:
                return _convert(grid.cells(found[column.name]), column, conventions)
            except RulecutError as error:
                if column in columns:
                    return error
                return Values(None, notices=[notices.unreadable(column.name, str(error))])

        results = spread(convert, present, parallel=grid.rows > 50_000)
        grid.refuse(result for result in results if isinstance(result, RulecutError))
        converted = [result for result in results if isinstance(result, Values)]
        index: pd.Index = pd.RangeIndex(first_row, first_row + grid.rows, name="row")
        names = list(grid.data)
        if id and (id_name := match_name(former.get(id, id), names) or match_name(id, names)):
            index = as_ids(grid.cells(id_name)).rename(id)
    for notice in [*grid.notices, *(text for values in converted for text in values.notices)]:
        notify(notice)
    data = {c.name: v.data for c, v in zip(present, converted, strict=True) if v.data is not None}
    frame = pd.DataFrame(data, index, copy=False)
    frame.attrs[MATCHED] = True
    return frame


def _find(
    grid: Grid, needed: Sequence[Column], optional: Sequence[Column], former: Mapping[str, str]
) -> dict[str, str]:
    """The source's name for each column."""
    names, columns = list(grid.data), list({c.name: c for c in [*needed, *optional]}.values())
    found = locate(columns, names)
    old = {column.name: former[column.name] for column in columns if column.name in former}
    as_before = locate([replace(c, name=old[c.name]) for c in columns if c.name in old], names)
    if all(old[column.name] in as_before for column in needed if column.name in old):
        found |= {name: as_before[before] for name, before in old.items() if before in as_before}
    if absent := [column.name for column in needed if column.name not in found]:
        spare = [name for name in names if name not in found.values()]
        advice = choices(absent[0], spare or names).replace("Choose from", "The table has")
        if sheet := grid.source.get("sheet"):
            advice += f" The sheet {sheet!r} was read; {option('sheet')} chooses another."
        noun = "column" if len(absent) == 1 else "columns"
        grid.refuse([f"The rules need the missing {noun} {listing(absent)}. {advice}"])
    for column in needed:
        repeated = grid.about[found[column.name]].notation.repeated
        if repeated == found[column.name] and not column.notation.repeated:
            raise RulecutError(
                f"Duplicate header: several columns are called {repeated!r}, and training had "
                "one. Rename the others."
            )
    return found


def _convert(cells: Cells, column: Column, conventions: Conventions) -> Values:
    marks = column.notation.marks
    if marks is None and {mark.strip().lower() for mark in column.missing_marks} - VALUE_MARKS:
        marks = column.missing_marks
    if column.kind == "numeric" or (column.edges and not cells.is_category):
        return as_numbers(cells, marks, conventions, column.notation)
    if column.kind == "date":
        return as_dates(cells, marks, conventions, column.notation)
    missing = [*column.missing_marks, *(column.notation.marks or ())]
    if column.is_categorical:
        return Values(_known_levels(cells, column, missing))
    if column.kind == "id":
        return Values(as_ids(cells).array)
    return Values(as_text(cells, given_missing(cells, missing)))


def _known_levels(cells: Cells, column: Column, marks: list[str]) -> pd.Categorical:
    """New data in the levels of training. Levels never seen there stay as they are."""
    cells.merge_repeats()
    missing = given_missing(cells, marks)
    known = KnownLevels(column)
    whole = all(type(level) is int for level in column.levels)
    position: dict[Level, int] = {level: code for code, level in enumerate(column.levels)}
    codes = np.full(len(missing), -1, np.int32)
    texts = cells.raw.filter(~missing).to_pylist()
    for entry, text in zip(np.flatnonzero(~missing), texts, strict=True):
        if (code := known.by_text(text)) is None:
            level = int(text) if whole and text.isdecimal() else tidy(text)
            code = position.setdefault(level, len(position))
        codes[entry] = code
    return pd.Categorical.from_codes(codes[cells.codes], list(position))
