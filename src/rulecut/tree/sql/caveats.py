"""What a user must know before running a tree's SQL, lest it stop with an error."""

import re
from collections.abc import Mapping, Sequence

from rulecut.core.notices import Notice
from rulecut.data.columns import Column
from rulecut.data.derived import source_columns
from rulecut.tree import notices
from rulecut.tree.sql import DIALECT_TITLES
from rulecut.tree.sql.names import FORBIDDEN, stored_name

NOT_RUN = ("bigquery", "snowflake", "tsql")


def caveats(
    needs: Sequence[Column],
    dialect: str | None,
    *,
    columns: Mapping[str, str] | None = None,
    fold_names: bool = False,
) -> list[Notice]:
    """About the SQL of a tree that ``needs`` these columns. The options are `Tree.to_sql`'s."""
    needs, found = source_columns(needs), []
    database = DIALECT_TITLES.get(dialect or "", "")
    if dialect in NOT_RUN:
        found.append(notices.sql_never_run(database))
    if names := [column.name for column in needs if _has_other_dates(column, dialect)]:
        found.append(notices.sql_needs_dates(names))
    if dialect is None and (names := [c.name for c in needs if c.notation.time == "duration"]):
        found.append(notices.sql_needs_seconds(names))
    unnamed = [column for column in needs if column.name not in (columns or {})]
    for column in unnamed:
        written, folded = (stored_name(column, dialect, fold) for fold in (fold_names, True))
        if written != folded:
            found.append(notices.sql_folds_names(written, database, folded))
            break
    pattern = FORBIDDEN.get(dialect or "")
    if names := [c.name for c in unnamed if pattern and re.search(pattern, c.header or c.name)]:
        likely = [re.sub(r"\W", "_", name)[:64] for name in names]
        found.append(notices.sql_forbids_names(names, database, likely))
    if dialect == "mysql" and any(column.notation.timezone for column in needs):
        found.append(notices.sql_needs_utc())
    return found


def _has_other_dates(column: Column, dialect: str | None) -> bool:
    notation = column.notation
    read = notation.plain or (dialect is not None and notation.dayfirst is not None)
    return column.kind == "date" and (not read or notation.swapped or bool(notation.counted_in))
