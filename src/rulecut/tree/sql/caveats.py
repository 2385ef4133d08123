"""What a user must know before running a tree's SQL."""

from collections.abc import Sequence

from rulecut.core.options import option
from rulecut.core.phrases import listing
from rulecut.data.columns import Column
from rulecut.data.derived import source_columns
from rulecut.tree.sql import DIALECT_TITLES
from rulecut.tree.sql.names import stored_name

NOT_RUN = ("bigquery", "snowflake", "tsql")


def caveats(
    columns: Sequence[Column], dialect: str | None, *, fold_names: bool = False
) -> list[str]:
    """Sentences about the SQL of a tree that asks about ``columns``. Most trees need none."""
    columns, found = source_columns(columns), []
    if dialect in NOT_RUN:
        found.append(
            f"The SQL for {DIALECT_TITLES[dialect]} follows its manual, and was never run there. "
            "Check the segments' sizes the first time that you use it."
        )
    if names := [column.name for column in columns if _spelled_its_own_way(column)]:
        found.append(
            f"The SQL compares real numbers and dates, and the file spelled {listing(names)} in "
            "its own way. Load them into the database as numbers or ISO dates."
        )
    if dialect is None and (names := [c.name for c in columns if _needs_seconds(c)]):
        found.append(f"The SQL expects {listing(names)} in seconds. A dialect converts them.")
    folded = {stored_name(c, dialect, True): stored_name(c, dialect, fold_names) for c in columns}
    if dialect and (changed := [(kept, name) for name, kept in folded.items() if name != kept]):
        found.append(
            f"If the table was created without quotes, {DIALECT_TITLES[dialect]} calls "
            f"{changed[0][0]!r} {changed[0][1]!r}, and will not find it. Then write the SQL with "
            f"{option('fold_names', True)}."
        )
    if dialect == "mysql" and any(column.notation.get("timezone") for column in columns):
        found.append("The rules' times are in UTC. Run SET time_zone = '+00:00' before the SQL.")
    return found


def _needs_seconds(column: Column) -> bool:
    time = column.notation.get("time")
    return time == "duration" or (time == "clock" and not column.notation.get("prepared"))


def _spelled_its_own_way(column: Column) -> bool:
    """Whether the file's numbers or dates were not in the form that databases read."""
    return column.notation.get("plain") is False or bool(column.notation.get("counted_in"))
