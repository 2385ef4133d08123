"""The few rows of a table that the page names if it may: typical ones, and those that move."""

from datetime import datetime
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from rulecut.data.columns import Column, quantity_text
from rulecut.pipeline.result import Record
from rulecut.present.segmentation import Segmentation, Segmentations
from rulecut.present.wording import separated, shortened

_MOST_COLUMNS = 7
_MOST_MOVING = 25
_LONGEST_CELL = 60


class Rows:
    def __init__(self, results: Segmentations) -> None:
        self._results, self._folder = results, results.folder
        self._columns = {column.name: column for column in self._folder.columns}

    def typical(self, shown: Segmentation, importance: list[Record]) -> dict[str, Any] | None:
        """Each cluster's typical rows, in the columns that part the clusters most."""
        if not shown.discretion.show_rows:
            return None
        names = [row["column"] for row in importance if row["column"] in self._columns]
        columns = [self._columns[name] for name in names[:_MOST_COLUMNS]]
        typical = self._results.records("typical", shown.method, shown.k)
        at = [row["position"] for row in typical]
        cells = [[_cell(c, x) for x in self._rows[c.name].iloc[at].tolist()] for c in columns]
        rows = [
            (row["cluster"] if row["rank"] == 1 else None, _text(name), own)
            for row, name, *own in zip(typical, self._rows.index[at], *cells, strict=True)
        ]
        titles = [column.title for column in columns]
        return {"id": self._folder.table["id_column"], "columns": titles, "rows": rows}

    def moving(self, pair: Record) -> dict[str, Any]:
        """Where the rows that part two methods are marked and, if they are few, their ids."""
        column, ids = "{method_a}/{method_b}/k{k}".format_map(pair), []
        if self._results.discretion.show_rows and 0 < pair["transfer"] <= _MOST_MOVING:
            marked = np.flatnonzero(self._moves[column].to_numpy())
            ids = list(map(_text, self._moves[0].take(marked).to_pylist()))
        return {"column": column, "ids": ids}

    @cached_property
    def _moves(self) -> Any:
        return self._folder.arrow("moves")

    @cached_property
    def _rows(self) -> pd.DataFrame:
        rows = self._folder.frame.copy(deep=False)
        rows.attrs = {}  # pandas would copy them for every column that is taken.
        return rows


def _cell(column: Column, value: Any) -> str:
    if pd.isna(value):
        return _text(value)
    if column.is_categorical or column.level_aliases:
        return _text(column.level_title(value))
    if isinstance(value, int | float) and abs(value) < 2**53:
        value = value if abs(value) >= 1e6 else float(f"{value:.7g}")
        return separated(quantity_text(column, value), column.name)
    return _text(value)


def _text(value: Any) -> str:
    if pd.isna(value):
        return "(missing)"
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0")
    return shortened(str(value), _LONGEST_CELL)
