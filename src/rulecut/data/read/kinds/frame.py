"""From untyped columns and the user's options to a typed frame with its decisions attached."""

from dataclasses import replace

import pandas as pd

from rulecut.core.compute.threads import spread
from rulecut.core.errors import RulecutError
from rulecut.core.limits import MAX_TOTAL_LEVELS
from rulecut.core.options import option
from rulecut.core.phrases import listing
from rulecut.data.columns import ATTRS_KEY, USABLE_KINDS, Column
from rulecut.data.options import ColumnOptions
from rulecut.data.read.grid.untyped import Grid
from rulecut.data.read.ids import names_every_row
from rulecut.data.read.kinds.column import Typed, type_column
from rulecut.data.read.kinds.conventions import Conventions
from rulecut.data.read.kinds.notices import table_notices
from rulecut.data.read.kinds.requests import resolve

_ID_REASONS = (
    "set by",
    "the row names",
    "named like an id",
    "numbers the rows",
    "a different text in every row",
)
"""From the strongest claim to name the rows to the weakest."""
_ROLE_REASONS = {
    "inertia_only": "kept out of rules",
    "rules_only": "kept out of the inertia",
    "describe": "only describes the clusters",
    "class": "the known classes",
    "weight": "the row weights",
    "ignore": "left out",
}


def type_grid(grid: Grid, options: ColumnOptions) -> pd.DataFrame:
    names = list(grid.data)
    requests = resolve(options, names)
    conventions = Conventions.of(grid, options.decimal, options.dayfirst)

    def type_one(name: str) -> Typed:
        return type_column(
            grid.pop(name),
            requests[name],
            conventions,
            first=name == names[0] and len(names) > 1,
            row_names=name == grid.row_names,
            no_id=options.id is False,
        )

    typed = _within_limit(spread(type_one, names, parallel=grid.rows > 50_000))
    ids = None if options.id is False else _choose_id(typed)
    columns = [_explained(item, item is ids) for item in typed]
    _check_usable(columns, grid)
    index = (
        pd.RangeIndex(grid.rows, name="row")
        if ids is None
        else pd.Index(ids.values.data, name=ids.column.name)
    )
    data = {item.column.name: item.values.data for item in typed if item is not ids}
    frame = pd.DataFrame(data, index=index, copy=False)
    decimals = {column.notation.decimal for column in columns} - {None}
    decimal = conventions.decimal or (decimals.pop() if len(decimals) == 1 else None)
    frame.attrs[ATTRS_KEY] = {
        "columns": [column.to_json() for column in columns],
        "notices": [*grid.notices, *table_notices(typed, ids, grid.places)],
        "source": {**grid.source, "decimal": decimal},
    }
    return frame


def _within_limit(typed: list[Typed]) -> list[Typed]:
    def levels(item: Typed) -> int:
        return 0 if item.column.role == "ignore" else len(item.column.levels)

    if sum(map(levels, typed)) > MAX_TOTAL_LEVELS:
        typed = [t.as_lists() if t.column.notation.separator else t for t in typed]
    if sum(map(levels, typed)) > MAX_TOTAL_LEVELS:
        largest = [item.column.name for item in sorted(typed, key=levels, reverse=True)]
        raise RulecutError(
            f"The columns in use have more than {MAX_TOTAL_LEVELS:,} levels in all, which is the "
            f"limit. Leave some out with {option('ignore')}, such as {listing(largest[:3])}."
        )
    return typed


def _choose_id(typed: list[Typed]) -> Typed | None:
    ids = [item for item in typed if item.request.is_index] or [
        item
        for reason in _ID_REASONS
        for item in typed
        if item.column.kind == "id" and item.column.reason.startswith(reason)
    ]
    for item in ids:
        chosen = item.request.is_index or item.column.reason == "the row names"
        if chosen or names_every_row(pd.Index(item.values.data)):
            return item
    return None


def _explained(item: Typed, names_rows: bool) -> Column:
    """The column, with the cause of its role added to the cause of its kind."""
    column, reason = item.column, item.column.reason
    if names_rows:
        reason += "" if reason == "the row names" else "; names the rows"
    elif column.kind not in USABLE_KINDS or column.role == "active":
        return column
    elif item.request.role_option:
        reason += f"; {_ROLE_REASONS[column.role]} ({option(item.request.role_option)})"
    else:
        reason += f"; not listed in {option('use')}"
    return replace(column, reason=reason)


def _check_usable(columns: list[Column], grid: Grid) -> None:
    # A multi-select that is left as text can still be split into its choices.
    roles = {column.choice_role or column.role for column in columns}
    in_inertia, in_rules = roles & {"active", "inertia_only"}, roles & {"active", "rules_only"}
    if in_inertia and in_rules:
        return
    purpose = "for rules" if in_inertia else "for the inertia" if in_rules else "to form clusters"
    reasons = ", ".join(f"{column.name!r} ({column.reason})" for column in columns[:8])
    rest = f" and {len(columns) - 8:,} more" if len(columns) > 8 else ""
    advice = f"Set a column's kind with {option('kinds')}."
    if grid.rows == 1:
        advice = "The table has only one row."
    if sheet := grid.source.get("sheet"):
        advice += f" If the table is not on sheet {sheet!r}, pass {option('sheet')}."
    elif len(columns) == 1 and grid.rows > 1:
        advice += f" If the file has more columns, pass {option('separator')}."
    raise RulecutError(f"No usable column {purpose}: {reasons}{rest}. {advice}")
