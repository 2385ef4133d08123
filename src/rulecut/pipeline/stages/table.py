"""Read a file into typed columns."""

from typing import Any

import pandas as pd

from rulecut.core import store
from rulecut.core.files import StrPath
from rulecut.data.read import read_table
from rulecut.data.storage import row_ids, table_details
from rulecut.pipeline.kinds import Outputs, Stored, load


def table(source: StrPath, *, file: str, recipe: dict[str, Any]) -> Outputs:
    """``file`` is the name that people know. Rows that rulecut kept are typed already."""
    if store.kind_of(source) == "table" and not recipe:
        return {"table": load("table", source)}
    return {"table": typed_table(read_table(source, **recipe), file)}


def typed_table(frame: pd.DataFrame, file: str) -> Stored:
    return Stored(frame, table_details(frame, file))


def ids_of(table: Stored) -> Stored:
    """The part of a table that ``load("ids", path)`` gives."""
    return Stored(row_ids(table.data), table.details)
