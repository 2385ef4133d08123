"""Tables whose columns already have types: DataFrames and Parquet files."""

from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from rulecut.core.errors import RulecutError
from rulecut.core.limits import check_bytes, check_cells
from rulecut.core.options import option
from rulecut.data import notices
from rulecut.data.names import match_name, name_key
from rulecut.data.options import FileOptions
from rulecut.data.read.grid.cells import About
from rulecut.data.read.grid.untyped import Grid, Wanted, check_width
from rulecut.data.read.header.layout import HEAD_ROWS
from rulecut.data.read.header.names import check_names, number_repeats
from rulecut.data.read.header.surveys import extra_rows
from rulecut.data.series import keep_integers, plain
from rulecut.data.table import framed
from rulecut.data.written.spelling import cell_text
from rulecut.data.written.times import time_kind

_SAMPLE = 2_000
_BATCH = 16_384


def as_frame(table: Any) -> pd.DataFrame:
    frame = framed(table)
    if not isinstance(frame, pd.DataFrame):
        raise RulecutError(f"Expected a DataFrame, not {type(table).__name__}.")
    return frame


def frame_grid(frame: pd.DataFrame, wanted: Wanted = None) -> Grid:
    """The frame's columns, after its index if that does more than count rows."""
    check_width(frame.shape[1], wanted)
    if not len(frame):
        raise RulecutError("The table has no rows.")
    grid = Grid({}, len(frame))
    about = [About(position) for position in range(frame.shape[1])]
    names = number_repeats(
        [str(name) for name in frame.columns], about, grid.notices if wanted is None else []
    )
    index = frame.index
    counts = index.dtype.kind in "iu" and (
        index.name is None or (index.name == "row" and index.equals(pd.RangeIndex(len(index))))
    )
    for level in range(0 if counts else index.nlevels):
        name = index.names[level]
        name = str(name) if name is not None else f"level_{level}" if level else "index"
        if name not in names:
            grid.data[name] = plain(pd.Series(index.get_level_values(level)))
    grid.row_names = next(iter(grid.data)) if index.nlevels == len(grid.data) == 1 else None
    frame = frame.copy(deep=False)
    frame.attrs = {}  # pandas would copy them into every column.
    for name, own in zip(names, about, strict=True):
        grid.data[name] = column = plain(frame.iloc[:, own.position])
        if column.dtype == object or column.dtype.kind == "m":
            own.note(time=time_kind({*map(type, column.dropna().iloc[:_SAMPLE])}))
        grid.about[name] = own
    if not grid.data:
        raise RulecutError("The table has no columns.")
    return grid


def header_rows_in(grid: Grid) -> int:
    """How many of a frame's first rows are a header that another reader took for data."""
    columns = [column.iloc[:HEAD_ROWS] for column in grid.data.values()]
    if any(column.dtype.kind != "O" and column.notna().iloc[0] for column in columns):
        return 0
    texts = [
        ["" if absent else cell_text(x) for x, absent in zip(column, column.isna(), strict=True)]
        for column in columns
    ]
    return extra_rows([list(grid.data), *map(list, zip(*texts, strict=True))], {}, sure=False)


def stored_grid(frame: pd.DataFrame, form: str, options: FileOptions, wanted: Wanted) -> Grid:
    """A frame from a file that has names and types of its own."""
    for name in ("skip_rows", "header_rows"):
        if (getattr(options, name) or 0) > (name == "header_rows") and wanted is None:
            raise RulecutError(f"{option(name)} does not apply to a {form} file.")
    present, names, renamed = [str(name) for name in frame.columns], options.names, {}
    if names and not (wanted and any(match_name(name, present) for name in wanted)):
        check_names(names, len(present), len(present))
        renamed = dict(zip(names, present, strict=True))
        frame.columns = list(names)
    grid = frame_grid(frame, wanted)
    grid.renamed = renamed
    grid.source = {"format": form.lower(), "header": True}
    return grid


def read_parquet(path: Path, options: FileOptions, wanted: Wanted, id_name: str | None) -> Grid:
    said = []
    try:
        with pq.ParquetFile(
            path, page_checksum_verification=True, coerce_int96_timestamp_unit="us"
        ) as file:
            present = file.schema_arrow.names
            check_width(len(present) - 1, wanted)  # One of them may be the index.
            keys = {name_key(name) for name in wanted or ()}
            needed = [name for name in present if name_key(name) in keys]
            complete = 0 < len(keys) <= len(set(needed)) and len(set(present)) == len(present)
            if id_name and (found := match_name(id_name, present)) and found not in needed:
                needed.append(found)
            check_cells(file.metadata.num_rows, len(needed if complete else present))
            batches, size = [], 0
            for batch in file.iter_batches(
                _BATCH,
                columns=needed if complete else None,
                use_threads=False,
                use_pandas_metadata=True,
            ):
                # A text that a file stores once may fill every row.
                check_bytes(size := size + sum(map(_text_bytes, batch.columns)))
                batches.append(batch)
            table = pa.Table.from_batches(batches, None if batches else file.schema_arrow)
    except MemoryError:
        raise
    except (pa.ArrowException, OSError) as error:
        raise RulecutError(f"The Parquet file is damaged or cut short ({error}).") from None
    try:
        frame = table.to_pandas(types_mapper=keep_integers, use_threads=False)
    except (ValueError, TypeError, LookupError, AttributeError, SyntaxError):
        frame = table.replace_schema_metadata().to_pandas(types_mapper=keep_integers)
        said.append(notices.damaged_metadata())
    grid = stored_grid(frame, "Parquet", options, wanted)
    grid.notices += said
    return grid


def _text_bytes(column: pa.Array) -> int:
    return 0 if pa.types.is_primitive(column.type) else column.nbytes
