"""From untyped columns and the user's options to a typed frame with its decisions attached."""

from dataclasses import replace

import pandas as pd

from rulecut.core.compute.threads import spread
from rulecut.core.errors import RulecutError
from rulecut.core.options import option
from rulecut.data.columns import ATTRS_KEY, USABLE_KINDS, Column
from rulecut.data.options import ColumnOptions
from rulecut.data.read.codebook import for_columns, load_codebook, load_scales, titles
from rulecut.data.read.grid.untyped import Grid
from rulecut.data.read.ids import ROW_NAMES, names_every_row
from rulecut.data.read.kinds.column import Typed, type_column
from rulecut.data.read.kinds.conventions import Conventions
from rulecut.data.read.kinds.doubts import table_notices
from rulecut.data.read.kinds.many import with_area_codes, with_second_ids, within_limit
from rulecut.data.read.kinds.requests import Request, resolve
from rulecut.data.scales.vocabulary import languages_of

_ROLE_REASONS = {
    "inertia_only": "kept out of rules",
    "rules_only": "kept out of the inertia",
    "describe": "only describes the clusters",
    "class": "the known classes",
    "weight": "the row weights",
}


def type_grid(grid: Grid, options: ColumnOptions) -> pd.DataFrame:
    names = list(grid.data)
    try:
        requests = _requests(grid, options)
    except RulecutError as error:
        grid.refuse([error])
    conventions = Conventions.of(grid, options.decimal, options.dayfirst)

    def type_one(name: str) -> Typed | RulecutError:
        try:
            return type_column(
                grid.pop(name),
                requests[name],
                conventions,
                first=name == names[0] and len(names) > 1,
                row_names=name == grid.row_names,
                no_id=options.id is False,
            )
        except RulecutError as error:
            return error

    results = spread(type_one, names, parallel=grid.rows > 50_000)
    grid.refuse(result for result in results if isinstance(result, RulecutError))
    typed = [result for result in results if isinstance(result, Typed)]
    typed = within_limit(with_area_codes(with_second_ids(typed)))
    ids = None if options.id is False else _choose_id(typed)
    columns = [_explained(item, item is ids) for item in typed]
    _check_usable(columns, grid)
    index = (
        pd.RangeIndex(grid.rows, name="row")
        if ids is None
        else pd.Index(ids.values.data, name=ids.column.name)
    )
    kept = [item for item in typed if item is not ids and not item.column.is_dropped]
    frame = pd.DataFrame({x.column.name: x.values.data for x in kept}, index=index, copy=False)
    decimals = {column.notation.decimal for column in columns} - {None}
    decimal = conventions.decimal or (decimals.pop() if len(decimals) == 1 else None)
    frame.attrs[ATTRS_KEY] = {
        "columns": [column.to_json() for column in columns],
        "notices": table_notices(grid, typed, ids),
        "source": {**grid.source, "decimal": decimal},
    }
    return frame


def _requests(grid: Grid, options: ColumnOptions) -> dict[str, Request]:
    requests = resolve(options, list(grid.data))
    codebook = for_columns(load_codebook(options.codebook or {}), list(requests))
    named = titles(codebook, {name: grid.about[name] for name in requests})
    scales = languages_of(load_scales(options.scales or {}))
    for name, request in requests.items():
        request.title, request.scales = named.get(name, ""), scales
        request.labels = codebook.get(name, {}).get("levels", {})
    return requests


def _choose_id(typed: list[Typed]) -> Typed | None:
    ids = [item for item in typed if item.request.is_index] or sorted(
        (item for item in typed if item.column.kind == "id"), key=lambda item: -item.claim
    )
    for item in ids:
        chosen = item.request.is_index or item.column.reason == ROW_NAMES
        if chosen or names_every_row(pd.Index(item.values.data, copy=False)):
            return item
    return None


def _explained(item: Typed, names_rows: bool) -> Column:
    """The column, with the cause of its role added to the cause of its kind."""
    column, reason = item.column, item.column.reason
    if names_rows:
        reason += "" if reason == ROW_NAMES else "; names the rows"
    elif column.is_dropped:
        reason = f"left out ({option('ignore')})"
    elif column.kind not in USABLE_KINDS or column.role == "active":
        return column
    elif column.role != item.request.role:
        reason += f"; {_ROLE_REASONS[column.role]}"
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
    grid.refuse([f"No usable column {purpose}: {reasons}{rest}. {advice}"])
