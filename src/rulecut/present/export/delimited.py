"""CSV and TSV that a spreadsheet can open without running anything."""

import codecs
from datetime import time, timezone
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from rulecut.core.files import replacing

# A sign before nothing but digits and punctuation, as in a telephone number, can call nothing.
_FORMULA = r"(?s)^\s*([=@]|[+-].*[^0-9 ().,/+-])"


def write_delimited(table: pa.Table, path: Path, *, separator: str = ",", bom: bool = False) -> int:
    """Write UTF-8 with every text in quotes. Returns how many cells were given an apostrophe."""
    table, changed = defused(table)
    with replacing(path) as partial, partial.open("wb") as file:
        file.write(codecs.BOM_UTF8 if bom else b"")
        csv.write_csv(table, file, csv.WriteOptions(delimiter=separator))
    return changed


def defused(table: pa.Table) -> tuple[pa.Table, int]:
    """The table with an apostrophe before each formula among its names and texts, and how many."""
    names, changed = _defused(pa.array(table.column_names, pa.string()))
    columns = []
    for column in table.columns:
        if pa.types.is_dictionary(column.type):
            column = column.cast(column.type.value_type)
        if pa.types.is_timestamp(column.type) and column.type.tz:
            column = _zoned_texts(column)
        elif pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
            column, count = _defused(column)
            changed += count
        columns.append(column)
    return pa.table(columns, names.to_pylist()), changed


def _zoned_texts(moments: pa.ChunkedArray) -> pa.Array:
    """On Windows, Arrow may have no database of time zones, while pandas brings its own."""
    zoned = moments.to_pandas()
    clock = zoned.dt.tz_localize(None)
    codes, shifts = pd.factorize(clock - zoned.dt.tz_convert(None))
    zones = [f"{time(tzinfo=timezone(shift)):%z}" for shift in shifts.to_pytimedelta()]
    zones = ["Z"] if moments.type.tz == "UTC" else zones
    ends = pa.array(zones, pa.string()).take(pa.array(codes, mask=codes < 0))
    return pc.binary_join_element_wise(pa.array(clock).cast(pa.string()), ends, "")


def _defused(texts: pa.Array) -> tuple[pa.Array, int]:
    formulas = pc.match_substring_regex(texts, _FORMULA)
    count = pc.sum(formulas).as_py() or 0
    if count:
        texts = pc.if_else(formulas, pc.utf8_replace_slice(texts, 0, 0, "'"), texts)
    return texts, count
