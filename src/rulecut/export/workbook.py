"""Excel workbooks whose cells hold exactly what they were given."""

import io
import math
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from xlsxwriter import Workbook

from rulecut.errors import RulecutError
from rulecut.files import replacing

MAX_ROWS = 1_048_575  # Below the header.
MAX_CHARACTERS = 32_767
_MAX_DIGITS = 15
_WIDEST = 80


def write_workbook(sheets: Mapping[str, pa.Table], path: Path, *, overflow: str = "") -> None:
    """Text too long for a cell is an error, unless ``overflow`` is given to stand in for it."""
    for table in sheets.values():
        if len(table) > MAX_ROWS:
            raise RulecutError(
                f"{path.name}: an Excel sheet holds {MAX_ROWS:,} rows below its header, not "
                f"{len(table):,}. Write a .csv or .parquet file."
            )
    content = io.BytesIO()
    with Workbook(content, {"constant_memory": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # The same bytes on every run.
        for name, table in sheets.items():
            _write_sheet(book, name, table, overflow)
    with replacing(path) as partial:
        partial.write_bytes(content.getvalue())


def _write_sheet(book: Workbook, name: str, table: pa.Table, overflow: str) -> None:
    sheet = book.add_worksheet(name)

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

    def write_float(row: int, place: int, value: float) -> None:
        (sheet.write_number if math.isfinite(value) else write_text)(row, place, value)

    writers = []
    style: dict[str, Any]
    for place, (title, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
        if pa.types.is_boolean(column.type):
            writer, style = sheet.write_boolean, {}
        elif pa.types.is_floating(column.type):
            writer, style = write_float, {}
        elif pa.types.is_integer(column.type) and _survives_as_number(column):
            writer, style = sheet.write_number, {"num_format": "0"}
        else:
            writer, style = write_text, {"num_format": "@", "text_wrap": True}
        writers.append(writer)
        longest = max(len(str(value)) for value in [title, *column[:200].to_pylist()])
        width = min(longest + 3, _WIDEST)
        sheet.set_column(place, place, width, book.add_format({**style, "valign": "top"}))
        write_text(0, place, title, book.add_format({"bold": True, "bottom": 1}))
    sheet.freeze_panes(1, 0)

    row = 0
    for batch in table.to_batches(50_000):
        for values in zip(*(column.to_pylist() for column in batch.columns), strict=True):
            row += 1
            for place, value in enumerate(values):
                if value is not None:
                    writers[place](row, place, value)


def _survives_as_number(integers: pa.ChunkedArray) -> bool:
    ends = pc.min_max(integers).as_py().values()
    return all(abs(end or 0) < 10**_MAX_DIGITS for end in ends)
