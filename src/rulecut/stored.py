"""Typed tables, their spaces and their labels, as the files that pass between stages."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa

from rulecut import store
from rulecut.columns import ATTRS_KEY, Column, declared_columns
from rulecut.files import StrPath

if TYPE_CHECKING:
    from rulecut.space import Space

_RESERVED = ("cluster", "flag")


def id_name(index: pd.Index, taken: Sequence[str] = ()) -> str:
    """A name for the column of row ids that no column of labels, nor one of ``taken``, has."""
    name = str(index.name)
    while name in taken or name in _RESERVED or (name[:1] == "k" and name[1:].isdigit()):
        name += "_id"
    return name


def save_table(path: StrPath, frame: pd.DataFrame, file: str) -> None:
    """Write a frame from `read_table`. Levels are stored as codes, so they keep their types."""
    name = id_name(frame.index, list(frame.columns))
    declared = declared_columns(frame)
    data = {name: pa.array(frame.index)}
    categories = {}
    for column, values in frame.items():
        if isinstance(values.dtype, pd.CategoricalDtype):
            categories[column] = [values.cat.categories.tolist(), bool(values.cat.ordered)]
            values = values.cat.codes
        data[str(column)] = pa.array(values)
    store.write(
        path,
        "table",
        pa.table(data),
        **frame.attrs[ATTRS_KEY],
        categories=categories,
        rows=len(frame),
        id=name,
        id_column=frame.index.name if frame.index.name in declared.keys() - set(frame) else None,
        file=file,
    )


def load_table(path: StrPath, columns: Sequence[str] | None = None) -> pd.DataFrame:
    details = store.details(path, "table")
    name = details["id"]
    frame = store.read(path, "table", None if columns is None else [name, *columns])
    for column, (levels, ordered) in details["categories"].items():
        if column in frame:
            frame[column] = pd.Categorical.from_codes(frame[column], levels, ordered)
    frame = frame.set_index(name)
    frame.attrs[ATTRS_KEY] = {key: details[key] for key in ("columns", "notices", "source")}
    return frame


def load_ids(path: StrPath) -> pa.Table:
    """The id column of a table file."""
    return store.read_arrow(path, "table", [store.details(path, "table")["id"]])


def save_space(path: StrPath, space: "Space", **details: Any) -> None:
    """Write numbers, level codes and weights, with what turns them into coordinates."""
    table = space.table
    data = {f"x{j}": table.values(column) for j, column in enumerate(table.columns)}
    store.write(
        path,
        "space",
        pa.table(data | {"weight": table.weights}),
        columns=[column.to_json() for column in table.columns],
        inputs=table.inputs,
        centre=space.centre.tolist(),
        deviation=space.deviation.tolist(),
        frequency=space.frequency.tolist(),
        standardise=space.standardise,
        **details,
    )


def load_space(path: StrPath) -> "Space":
    from rulecut.space import Space
    from rulecut.table import Table

    details, data = store.details(path, "space"), store.read_arrow(path, "space")
    columns = tuple(Column.from_json(entry) for entry in details["columns"])

    def block(categorical: bool, dtype: type) -> np.ndarray:
        places = [j for j, column in enumerate(columns) if column.is_categorical == categorical]
        matrix: np.ndarray = np.empty((len(data), len(places)), dtype)
        start = 0
        for batch in data.select(places).to_batches(8192) if places else ():
            matrix[start : start + len(batch)] = np.column_stack(batch.columns)
            start += len(batch)
        return matrix

    weights = np.array(data["weight"], np.float64)
    inputs = tuple(details["inputs"])
    table = Table(columns, block(False, np.float64), block(True, np.int16), weights, inputs)
    moments = (np.array(details[key], np.float64) for key in ("centre", "deviation", "frequency"))
    centre, deviation, frequency = moments
    return Space(table, centre, deviation, frequency, details["standardise"])


def save_labels(
    path: StrPath, ids: pa.Table, labels: Mapping[int, np.ndarray], **details: Any
) -> None:
    data = ids
    for k, column in labels.items():
        data = data.append_column(f"k{k}", pa.array(column, pa.int32()))
    store.write(path, "labels", data, id=ids.column_names[0], **details)


def load_labels(path: StrPath) -> pd.DataFrame:
    """The columns k2, k3, …, indexed by the rows' ids."""
    return store.read(path, "labels").set_index(store.details(path, "labels")["id"])
