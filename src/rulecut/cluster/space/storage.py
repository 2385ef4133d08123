"""The encoded table as a file. Levels stay codes, so it is no larger than the table."""

from typing import Any

import numpy as np
import pyarrow as pa

from rulecut.cluster.space.space import Space
from rulecut.core import store
from rulecut.core.files import StrPath
from rulecut.data.columns import Column
from rulecut.data.table import Table


def save_space(path: StrPath, space: Space, **details: Any) -> None:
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


def load_space(path: StrPath) -> Space:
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
