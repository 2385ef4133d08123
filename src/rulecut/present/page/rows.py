"""The few rows of a table that the page names: typical ones, and those that move."""

from datetime import datetime
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from rulecut.core import store
from rulecut.data.columns import Column, quantity_text
from rulecut.data.storage import load_ids
from rulecut.pipeline.result import Record
from rulecut.present.segmentation import Segmentations, separated
from rulecut.present.wording import shortened

_MOST_COLUMNS = 7
_MOST_MOVING = 25
_LONGEST_CELL = 60


class Rows:
    def __init__(self, results: Segmentations) -> None:
        self._results, self._folder = results, (folder := results.folder)
        self._columns = {column.name: column for column in folder.columns}
        views = [(method, k) for k, methods in results.scores.items() for method in methods]
        names = sorted({name for view in views for name in self._shown_columns(*view)})
        typical = (row for view in views for row in results.records("typical", *view))
        positions = sorted({row["position"] for row in typical})
        ids = folder.table["id"]
        rows = store.read_arrow(folder.file("table"), "table", [ids, *names]).take(positions)
        self._names = dict(zip(positions, map(_text, rows[ids].to_pylist()), strict=True))
        self._cells = {
            name: dict(zip(positions, self._texts(self._columns[name], rows[name]), strict=True))
            for name in names
        }

    def importance(self, method: str, k: int) -> list[Record]:
        rows = self._results.records("importance", method, k)
        return sorted(rows, key=lambda row: -round(row["separation"], 9))

    def typical(self, method: str, k: int) -> dict[str, Any]:
        """Each cluster's typical rows, in the columns that part the clusters most."""
        names = self._shown_columns(method, k)
        rows = [
            (
                row["cluster"] if row["rank"] == 1 else None,
                self._names[row["position"]],
                [self._cells[name][row["position"]] for name in names],
            )
            for row in self._results.records("typical", method, k)
        ]
        return {"id": self._folder.table["id_column"], "columns": names, "rows": rows}

    def moving(self, pair: Record) -> dict[str, Any]:
        """Where the rows that part two methods are marked and, if they are few, their ids."""
        column, ids = "{method_a}/{method_b}/k{k}".format_map(pair), []
        if 0 < pair["transfer"] <= _MOST_MOVING:
            ids = [_text(name) for name in self._ids.take(self._marked[column]).to_pylist()]
        file = self._folder.file("moves").relative_to(self._folder.layout.root).as_posix()
        return {"column": column, "ids": ids, "file": file}

    @cached_property
    def _marked(self) -> dict[str, np.ndarray]:
        moves = store.read_arrow(self._folder.file("moves"), "moves")
        return {
            name: np.flatnonzero(moves[name].to_numpy())[:_MOST_MOVING].copy()
            for name in moves.column_names[1:]
        }

    @cached_property
    def _ids(self) -> pa.ChunkedArray:
        return load_ids(self._folder.file("table"))[0]

    def _shown_columns(self, method: str, k: int) -> list[str]:
        names = (row["column"] for row in self.importance(method, k))
        return [name for name in names if name in self._columns][:_MOST_COLUMNS]

    def _texts(self, column: Column, stored: pa.ChunkedArray) -> list[str]:
        values = stored.to_pylist()
        if category := self._folder.table["categories"].get(column.name):
            return [_text(category[0][code] if code >= 0 else None) for code in values]
        return [
            separated(quantity_text(column, x if abs(x) >= 1e6 else float(f"{x:.7g}")), column.name)
            if isinstance(x, int | float) and x == x and abs(x) < 2**53
            else _text(x)
            for x in values
        ]


def _text(value: Any) -> str:
    if value is None or value != value:
        return "(missing)"
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return shortened(str(value), _LONGEST_CELL)
