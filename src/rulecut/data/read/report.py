"""What was decided about each column, why, and how to decide otherwise."""

from collections.abc import Sequence

import pandas as pd

from rulecut.core.dtypes import TEXT
from rulecut.core.options import option
from rulecut.data.columns import Column
from rulecut.data.read.ids import COUNTER, SERIALS
from rulecut.data.read.kinds.requests import ROLE_OPTIONS


def column_report(columns: Sequence[Column]) -> pd.DataFrame:
    """One row for each column. ``override`` is empty where no option would change anything."""
    rows = [(c.name, c.kind, c.role, c.reason, _override(c)) for c in columns]
    return pd.DataFrame(rows, columns=["column", "kind", "role", "reason", "override"], dtype=TEXT)


def _override(column: Column) -> str:
    name = column.name
    if column.is_dropped:
        return f"drop it from {option('ignore')}"
    if column.kind == "constant":
        return ""
    if column.kind == "id" and column.reason.startswith((COUNTER, SERIALS)):
        return option("kinds", {name: "numeric"})
    if column.kind in ("id", "text"):
        return option("kinds", {name: "nominal"})
    if column.role == "ignore" and "role" not in column.given:
        return f"add it to {option('use')}"
    if column.role == "describe" and "role" not in column.given:
        return option("kinds", {name: "nominal"})
    if column.role in ROLE_OPTIONS:
        return f"drop it from {option(ROLE_OPTIONS[column.role])}"
    if column.kind != "nominal":
        return option("kinds", {name: "nominal"})
    if column.edges:
        return option("kinds", {name: "ordinal"})
    if all(str(level).isdecimal() for level in column.levels):
        return option("kinds", {name: "numeric"})
    return option("ignore", [name])
