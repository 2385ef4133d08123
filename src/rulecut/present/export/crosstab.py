"""The client's table, as a frame and as a sheet."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from rulecut.assess.crosstab import TOTAL, tallied, tested
from rulecut.assess.words import FEWEST_QUOTED
from rulecut.core.errors import RulecutError
from rulecut.core.phrases import choices
from rulecut.data.derived import source_columns
from rulecut.pipeline.result import Record, Result
from rulecut.present.export.workbook import Styled, formatted
from rulecut.present.palette import PANEL, SHADES
from rulecut.present.segmentation import Segmentation
from rulecut.present.wording import separated

Cells = Literal["value", "index", "base", "mark"]
ABOUT = (
    "Crosstab has every column by segment. A percentage is a share of the segment's rows in which "
    "the column is known, and Base counts those rows. An amount with a few very large values also "
    "has its median: the value in the middle. Share of total is the segment's part of the sum.",
    "Index is the segment's figure if that of all rows is 100. So 150 is half as much again.",
    "▲ and ▼ mark a segment that is higher or lower than the other segments by more than chance "
    "(at 5% for the whole table, by Holm's method). Columns that formed the segments differ by "
    "design, and get no marks.",
)
_ROWS = {"mean": "Average", "median": "Median", "total": "Share of total"}
_MARKS = {1: ('" ▲"', SHADES[-3]), -1: ('" ▼"', SHADES[2])}


def tallies_of(result: Result, shown: Segmentation) -> pd.DataFrame:
    """`tallied` for the segments shown. A mean of items formed them if an item did, and back."""
    asked = shown.tree.columns if shown.tree else []
    columns = result.preparation.columns
    used = [*asked, *(column for column in columns if column.in_inertia and not shown.fidelity)]
    formed = {column.name for column in source_columns(used)}
    formed |= {shown.target.column.name} if shown.target else set()
    formed |= {c.name for c in result.columns if c.role == "class" and shown.fidelity}
    formed |= {c.name for c in columns if any(s.name in formed for s in source_columns([c]))}
    labels = result.labels(shown.method, [shown.k]).column(0).to_numpy()
    least = 1 if shown.discretion.show_rows else FEWEST_QUOTED
    return tallied(result.shown_frame, labels, formed=formed, least_rows=least)


def crosstab_frame(result: Result, shown: Segmentation, cells: Cells = "value") -> pd.DataFrame:
    """A row for each level or statistic of each column. A column for each segment, then Total."""
    if cells not in (kinds := ("value", "index", "base", "mark")):
        raise RulecutError(f"A crosstab has no cells called {cells!r}. {choices(cells, kinds)}")
    lines = list(_lines(tested(tallies_of(result, shown)), shown))
    return pd.DataFrame(
        [[cell[cells] for cell in line] for line in lines],
        pd.MultiIndex.from_arrays(
            [[line[0]["title"] for line in lines], [_row(line[0]) for line in lines]],
            names=["column", "row"],
        ),
        [*(segment.name for segment in shown.segments), "Total"],
    )


def crosstab_sheet(cells: pd.DataFrame, shown: Segmentation) -> Styled:
    """A mark is part of a cell's format, so the cell stays a number."""
    texts: list[tuple[str, str]] = []
    numbers: list[list[float]] = []
    styles: list[list[dict[str, Any]]] = []
    count = len(shown.segments)
    for _, own in groupby(_lines(cells, shown), lambda line: line[0]["column"]):
        lines = list(own)
        first = lines[0][0]
        texts.append((first["title"], "Base (formed the segments)" if first["formed"] else "Base"))
        numbers.append([*(cell["base"] for cell in lines[0]), *[np.nan] * count])
        styles.append([{"bold": True, "bg_color": PANEL, "num_format": "#,##0"}] * (3 + 2 * count))
        for line in lines:
            texts.append((first["title"], _row(line[0])))
            numbers.append([*map(itemgetter("value"), line), *map(itemgetter("index"), line[:-1])])
            look = _number_format(line)
            styles.append([{}, {}, *(_marked(look, cell["mark"]) for cell in line), *[{}] * count])
    names = [segment.name for segment in shown.segments]
    fields = [
        *(pa.field(name, pa.string()) for name in ("Column", "Row")),
        *(formatted(name, "General") for name in (*names, "Total")),
        *(formatted(f"Index: {name}", "0") for name in names),
    ]
    columns = [*zip(*texts, strict=True), *zip(*numbers, strict=True)] or [()] * len(fields)
    arrays = [pa.array(c, f.type, from_pandas=True) for c, f in zip(columns, fields, strict=True)]
    return Styled(pa.Table.from_arrays(arrays, schema=pa.schema(fields)), styles)


def _lines(cells: pd.DataFrame, shown: Segmentation) -> Iterator[list[Record]]:
    """The cells of each line: one for each segment that is shown, and last the total."""
    labels = [*(segment.label for segment in shown.segments), TOTAL]
    line: dict[int, Record] = {}
    for cell in pa.Table.from_pandas(cells).to_pylist():
        line[cell["cluster"]] = cell
        if cell["cluster"] == TOTAL:
            absent = cell | {"value": None, "index": None, "base": 0, "mark": 0}
            yield [line.get(label, absent) for label in labels]


def _row(cell: Record) -> str:
    return str(_ROWS.get(cell["statistic"], cell["level"]))


def _number_format(line: list[Record]) -> str:
    if line[0]["statistic"] in ("share", "total"):
        return "0.0%"
    size = max(abs(cell["value"] or 0) for cell in line)
    if size >= 1_000:
        return "#,##0" if "," in separated(f"{size:.0f}", line[0]["column"]) else "0"
    return "0.0" if size >= 10 else "0.00" if size >= 0.1 else "General"


def _marked(number_format: str, mark: int) -> dict[str, Any]:
    if not mark:
        return {"num_format": number_format}
    sign, colour = _MARKS[mark]
    return {"num_format": number_format + sign, "bg_color": colour}
