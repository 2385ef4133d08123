"""What was decided about each column, why, and how to decide otherwise."""

from collections.abc import Sequence

import pandas as pd

from rulecut.read.spelling import flag
from rulecut.table.columns import Column


def column_report(columns: Sequence[Column]) -> pd.DataFrame:
    """One row for each column. ``override`` is empty where no option would change anything."""
    rows = [(c.name, c.kind, c.role, c.reason, _override(c)) for c in columns]
    return pd.DataFrame(rows, columns=["column", "kind", "role", "reason", "override"], dtype="str")


def _override(column: Column) -> str:
    name = column.name
    if column.kind == "constant":
        return ""
    if column.kind == "id" and column.reason.startswith("numbers the rows"):
        return flag("--kind", name, "numeric")
    if column.kind in ("id", "text"):
        return flag("--kind", name, "nominal")
    if column.reason.endswith("not listed in --use"):
        return "add it to --use"
    if column.role != "active":
        option = "class-column" if column.role == "class" else column.role.replace("_", "-")
        return f"drop it from --{option}"
    if column.kind != "nominal":
        return flag("--kind", name, "nominal")
    if column.edges:
        return flag("--kind", name, "ordinal")
    if all(str(level).isdecimal() for level in column.levels):
        return flag("--kind", name, "numeric")
    return flag("--ignore", name)
