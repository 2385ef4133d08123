"""Excel workbooks whose cells hold exactly what they were given."""

import io
import math
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from datetime import datetime
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import wrap
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from rulecut.core.errors import RulecutError
from rulecut.core.files import write_bytes

MAX_ROWS = 1_048_575  # Below the header.
MAX_CHARACTERS = 32_767
CREATED = datetime(2000, 1, 1)
"""The date of every workbook and deck. It keeps their bytes the same, and marks them as ours."""
_MAX_DIGITS = 15
_WIDEST, _WIDEST_NUMBER = 80, 18
_LINE_HEIGHT, _MOST_HEADER_LINES = 15, 8
_CELLS_IN_MEMORY = 20_000
"""A larger workbook passes through temporary files."""
_FORMAT = b"format"


class Styled(NamedTuple):
    """A table with XlsxWriter's format properties for each cell, beside those of its column."""

    table: pa.Table
    styles: Sequence[Sequence[dict[str, Any]]] = ()


Sheets = Mapping[str, pa.Table | Styled]


def write_workbook(sheets: Sheets, path: Path, *, overflow: str = "") -> None:
    """Text too long for a cell is an error, unless ``overflow`` is given to stand in for it."""
    for table, _ in map(_styled, sheets.values()):
        if len(table) > MAX_ROWS:
            raise RulecutError(
                f"{path.name}: an Excel sheet holds {MAX_ROWS:,} rows below its header, not "
                f"{len(table):,}. Write a .csv or .parquet file."
            )
    try:
        write_bytes(path, workbook_bytes(sheets, overflow=overflow))
    except OSError as error:
        raise RulecutError(
            f"{path} cannot be written: {error.strerror or error}. Make room or access, there and "
            "in the folder for temporary files, and run again."
        ) from error


def workbook_bytes(sheets: Sheets, *, overflow: str = "") -> bytes:
    """The same bytes on every run. A float column takes its Excel format from `formatted`."""
    content, styled = io.BytesIO(), {name: _styled(sheet) for name, sheet in sheets.items()}
    with ExitStack() as stack:
        options: dict[str, Any] = {"in_memory": True}
        if sum(len(table) * table.num_columns for table, _ in styled.values()) > _CELLS_IN_MEMORY:
            options = {"constant_memory": True, "tmpdir": stack.enter_context(TemporaryDirectory())}
        book = Workbook(content, options)
        book.set_properties({"created": CREATED})
        for name, sheet in styled.items():
            _write_sheet(book, name, sheet, overflow)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None
    return content.getvalue()


def formatted(name: str, number_format: str) -> pa.Field:
    """A column of floats that Excel shows in a format such as ``0.0%``."""
    return pa.field(name, pa.float64(), metadata={_FORMAT: number_format})


def _styled(sheet: pa.Table | Styled) -> Styled:
    return sheet if isinstance(sheet, Styled) else Styled(sheet)


def _write_sheet(book: Workbook, name: str, styled: Styled, overflow: str) -> None:
    sheet, (table, styles) = book.add_worksheet(name), styled

    def write_text(row: int, place: int, value: Any, style: Any = None) -> None:
        text = str(value)
        if len(text.encode("utf-16-le")) > 2 * MAX_CHARACTERS:
            if not overflow:
                raise RulecutError(
                    f"Column {table.column_names[place][:80]!r}, row {row:,}: an Excel cell holds "
                    f"{MAX_CHARACTERS:,} characters. Write a .csv or .parquet file."
                )
            text = overflow
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter would take it for markup of its own, and copy it unescaped.
            sheet.write_rich_string(row, place, text[0], text[1], text[2:])
        else:
            sheet.write_string(row, place, text, style)

    def write_float(row: int, place: int, value: float, style: Any = None) -> None:
        (sheet.write_number if math.isfinite(value) else write_text)(row, place, value, style)

    look = cache(lambda **style: book.add_format({**style, "valign": "top"}))
    writers, usual, lines = [], [], 1
    style: dict[str, Any]
    for place, (title, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
        if pa.types.is_boolean(column.type):
            writer, style = sheet.write_boolean, {}
        elif pa.types.is_floating(column.type):
            number_format = (table.field(place).metadata or {}).get(_FORMAT, b"General")
            writer, style = write_float, {"num_format": number_format.decode()}
        elif pa.types.is_integer(column.type) and _survives_as_number(column):
            writer, style = sheet.write_number, {"num_format": "0"}
        else:
            writer, style = write_text, {"num_format": "@", "text_wrap": True}
        writers.append(writer)
        usual.append(style)
        values = [] if table.field(place).metadata else column[:200].to_pylist()
        longest = max(len(str(value)) for value in [title, *values, "0,000.00"])
        width = min(longest + 3, _WIDEST_NUMBER if table.field(place).metadata else _WIDEST)
        sheet.set_column(place, place, width, look(**style))
        side, lines = (
            "left" if writer is write_text else "right",
            max(lines, len(wrap(title, width - 3))),
        )
        write_text(0, place, title, look(bold=True, bottom=1, text_wrap=True, align=side))
    if lines > 1:
        sheet.set_row(0, _LINE_HEIGHT * min(lines, _MOST_HEADER_LINES))
    sheet.freeze_panes(1, 2 if styles else 0)

    row = 0
    for batch in table.to_batches(50_000):
        for values in zip(*(column.to_pylist() for column in batch.columns), strict=True):
            row += 1
            for place, value in enumerate(values):
                if styles and (own := styles[row - 1][place]):
                    write = sheet.write_blank if value is None else writers[place]
                    write(row, place, value, look(**usual[place] | own))
                elif value is not None:
                    writers[place](row, place, value)


def _survives_as_number(integers: pa.ChunkedArray) -> bool:
    ends = pc.min_max(integers).as_py().values()
    return all(abs(end or 0) < 10**_MAX_DIGITS for end in ends)
