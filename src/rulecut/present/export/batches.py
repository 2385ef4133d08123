"""Writing rows that come a frame at a time. The file appears only once it is complete."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import pandas as pd
from pyarrow import csv

from rulecut.core import store
from rulecut.core.errors import RulecutError
from rulecut.core.files import replacing
from rulecut.core.notices import notify
from rulecut.core.phrases import counted
from rulecut.present.export.delimited import defused
from rulecut.present.export.formats import SEPARATORS, write_frame
from rulecut.present.export.notices import apostrophes
from rulecut.present.export.workbook import MAX_ROWS


def write_frames(frames: Iterable[pd.DataFrame], path: Path) -> None:
    """As `write_frame` of them all, of which only a workbook is held whole."""
    suffix, changed = path.suffix.lower(), 0
    if suffix == ".xlsx":
        write_frame(pd.concat(_for_a_sheet(frames)), path)
        return
    tables = (store.as_arrow(frame).replace_schema_metadata() for frame in frames)
    with replacing(path) as partial, partial.open("wb") as file:
        first = next(tables)
        if suffix in SEPARATORS:
            for table in chain([first], tables):
                options = csv.WriteOptions(
                    include_header=table is first, delimiter=SEPARATORS[suffix]
                )
                safe, count = defused(table)
                csv.write_csv(safe, file, options)
                changed += count
        else:
            with store.writer(file, "predictions", first.schema) as writer:
                for table in chain([first], tables):
                    writer.write_table(table)
    if changed:
        notify(apostrophes(path.name, changed))


def _for_a_sheet(frames: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    rows = 0
    for frame in frames:
        if (rows := rows + len(frame)) > MAX_ROWS:
            raise RulecutError(
                f"A sheet holds at most {counted(MAX_ROWS, 'row')}, and the table has more. "
                "Give an --out that ends in .csv or .parquet."
            )
        yield frame
