"""A sheet of an Excel or OpenDocument workbook."""

import zlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile, is_zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from rulecut.core.errors import RulecutError
from rulecut.core.phrases import choices
from rulecut.data import notices
from rulecut.data.options import FileOptions
from rulecut.data.read.grid.cells import Places
from rulecut.data.read.grid.merged import filled_rows, header_block, joined_names, merges_of
from rulecut.data.read.grid.ods import merged_ranges
from rulecut.data.read.grid.untyped import Grid, Row, Wanted
from rulecut.data.read.grid.xlsx import Xlsx
from rulecut.data.read.header.body import make_grid
from rulecut.data.read.header.layout import HEAD_ROWS, find_layout
from rulecut.data.written.spelling import PADDING, cell_text, text_key
from rulecut.data.written.times import time_kind

_BATCH = 10_000


def read_workbook(path: Path, options: FileOptions, wanted: Wanted) -> Grid:
    try:
        with path.open("rb") as file, path.open("rb") as zipped:
            archive = ZipFile(zipped) if is_zipfile(zipped) and file.peek(2)[:2] == b"PK" else None
            xlsx = Xlsx(archive) if archive else None
            with CalamineWorkbook.from_filelike(file) as book:
                sheet, others = _choose_sheet(book, xlsx, options.sheet)
            percent = xlsx.percent_columns(sheet.name) if xlsx else set()
            spans = merged_ranges(archive, sheet.name) if archive else ()
            merges = merges_of(sheet, sheet.merged_cell_ranges or spans)
    except (CalamineError, BadZipFile, ParseError, zlib.error, RuntimeError) as error:
        raise RulecutError(
            f"The file cannot be opened as a workbook ({error}). It may be damaged, protected by "
            "a password, or a zip archive that has to be unpacked first."
        ) from None
    skipped = min(options.skip_rows or 0, sheet.total_height + 1)
    head = _texts(islice(sheet.iter_rows(), skipped + HEAD_ROWS))
    block = header_block(head, merges, skipped) if merges and options.header is not False else ()
    if joined := len(block) > 1 and options.header_rows in (None, len(block)):
        names = joined_names(_texts(islice(filled_rows(sheet, merges), block[0], block[-1] + 1)))
        second = next(filter(None, head[block[1]]), "")
        head[block[0] : block[-1] + 1] = [*[[""] * sheet.width] * (len(block) - 1), names]
    layout = find_layout(
        head[skipped:], replace(options, header_rows=1) if joined else options, wanted
    )
    if joined and second and not options.header_rows:
        layout.notices.append(notices.tall_header(len(block), second))
    above = skipped + layout.end
    below = [merge for merge in merges if merge.rows.start >= above]
    columns = [_SheetColumn() for _ in range(sheet.width)]
    rows = _without_last_blanks(islice(filled_rows(sheet, below), above, None), [""] * sheet.width)
    while batch := list(islice(rows, _BATCH)):
        for column, cells in zip(columns, zip(*batch, strict=True), strict=True):
            column.extend(cells)
    texts = [pa.chunked_array(column.texts, pa.string()) for column in columns]
    grid = make_grid(texts, layout, Places("row", np.arange(len(texts[0])) + above + 1), wanted)
    for about in grid.about.values():
        column = columns[about.position]
        about.stored = pa.concat_arrays(column.numbers)
        about.note(time=time_kind(column.types))
        if sheet.start and about.position + sheet.start[1] in percent:
            about.note(fraction=True)
    if any(bool in column.types for column in columns):
        _restore_booleans(grid)
    if others:
        grid.notices.insert(0, notices.sheet_read(sheet.name, others))
    covered = {j for merge in below for j in merge.columns}
    if filled := [name for name, about in grid.about.items() if about.position in covered]:
        grid.notices.append(notices.merged_cells(filled))
    grid.source = {
        "format": "workbook",
        "sheet": sheet.name,
        "header": layout.header is not None,
        "skip_rows": skipped + layout.start,
    }
    return grid


def _texts(rows: Iterator[list[Any]]) -> list[Row]:
    return [[cell_text(cell) for cell in row] for row in rows]


class _SheetColumn:
    def __init__(self) -> None:
        self.texts: list[pa.Array] = []
        self.numbers: list[pa.Array] = []
        """The texts of the cells that hold numbers."""
        self.types: set[type] = set()

    def extend(self, cells: tuple[Any, ...]) -> None:
        texts = pa.array([x if type(x) is str else cell_text(x) for x in cells], pa.string())
        self.texts.append(texts)
        self.numbers.append(texts.filter([type(cell) in (int, float) for cell in cells]))
        self.types.update(map(type, cells))


def _without_last_blanks(rows: Iterator[list[Any]], empty: list[str]) -> Iterator[list[Any]]:
    blanks = []
    for row in rows:
        if row == empty:
            blanks.append(empty)
        elif all(type(cell) is str and not cell.strip(PADDING) for cell in row):
            blanks.append(row)
        else:
            yield from [*blanks, row]
            blanks.clear()


def _choose_sheet(
    book: CalamineWorkbook, xlsx: Xlsx | None, asked: str | int | None
) -> tuple[CalamineSheet, list[str]]:
    """The sheet to read, and the others that the user may have meant."""
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if asked is None:
        names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    else:
        names = [_find_sheet(asked, [sheet.name for sheet in sheets])]
    for least in (2, 1):  # A sheet of one row is a cover, if another sheet holds more.
        others = list(names)
        for name in names:
            copy = xlsx.trimmed(name) if xlsx else None
            sheet = (CalamineWorkbook.from_filelike(copy) if copy else book).get_sheet_by_name(name)
            if sheet.start is None:
                others.remove(name)
            elif sheet.height >= least:
                others.remove(name)
                return sheet, others
    raise RulecutError("The workbook is empty." if asked is None else f"Sheet {asked!r} is empty.")


def _find_sheet(asked: str | int, names: list[str]) -> str:
    for name in names:
        if text_key(name) == text_key(asked):
            return name
    if str(asked).isdecimal() and 1 <= int(asked) <= len(names):
        return names[int(asked) - 1]
    raise RulecutError(f"There is no sheet {asked!r}. {choices(asked, names)}")


def _restore_booleans(grid: Grid) -> None:
    truth = {"True": True, "False": False, "": None}
    for name, column in grid.data.items():
        if {""} != set(column.unique().to_pylist()) <= set(truth):
            grid.data[name] = pd.Series([truth[x] for x in column.to_pylist()], dtype="boolean")
