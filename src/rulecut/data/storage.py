"""Typed tables and their labels, as the files that pass between stages."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import pyarrow as pa

from rulecut.core import store
from rulecut.core.files import StrPath
from rulecut.data.columns import ATTRS_KEY, declared_columns
from rulecut.data.table import with_text_names

_RESERVED = ("cluster", "flag")


def id_name(index: pd.Index, taken: Sequence[str] = ()) -> str:
    """A name for the column of row ids that no column of labels, nor one of ``taken``, has."""
    name = str(index.name)
    while name in taken or name in _RESERVED or (name[:1] == "k" and name[1:].isdigit()):
        name += "_id"
    return name


def row_ids(frame: pd.DataFrame) -> pa.Table:
    return pa.table({id_name(frame.index, list(frame.columns)): pa.array(frame.index)})


def table_details(frame: pd.DataFrame, file: str) -> dict[str, Any]:
    """What the reader decided about a frame, and how its rows are named."""
    read = {name for name, column in declared_columns(frame).items() if not column.is_dropped}
    return frame.attrs[ATTRS_KEY] | {
        "rows": len(frame),
        "id": id_name(frame.index, list(frame.columns)),
        "id_column": frame.index.name if frame.index.name in read - set(frame) else None,
        "file": file,
    }


def save_table(path: StrPath, frame: pd.DataFrame, file: str) -> None:
    """Write a frame from `read_table`. Levels are stored as codes, so they keep their types."""
    ids, categories = row_ids(frame), {}
    data = {ids.column_names[0]: ids[0]}
    for column, values in with_text_names(frame).reset_index(drop=True).items():
        if isinstance(values.dtype, pd.CategoricalDtype):
            categories[column] = [values.cat.categories.tolist(), bool(values.cat.ordered)]
            values = values.cat.codes
        data[str(column)] = pa.array(values)
    store.write(path, "table", pa.table(data), **table_details(frame, file), categories=categories)


def load_table(path: StrPath, columns: Sequence[str] | None = None) -> pd.DataFrame:
    details = store.details(path, "table")
    name = details["id"]
    frame = store.read(path, "table", None if columns is None else [name, *columns])
    for column, (levels, ordered) in details["categories"].items():
        if column in frame:
            frame[column] = pd.Categorical.from_codes(frame[column], levels, ordered)
    frame = frame.set_index(name).rename_axis(details["id_column"] or name)
    frame.attrs[ATTRS_KEY] = {key: details[key] for key in ("columns", "notices", "source")}
    return frame


def load_ids(path: StrPath) -> pa.Table:
    """The id column of a table file."""
    return store.read_arrow(path, "table", [store.details(path, "table")["id"]])
