"""The notices of rules, their SQL and roll-ups."""

from collections.abc import Sequence

from rulecut.core.notices import notice
from rulecut.core.options import option
from rulecut.core.phrases import counted, listing


@notice(urgent=True, quotes=("levels",))
def unseen_levels(column: str, count: int, rows: int, levels: Sequence[str]) -> str:
    return (
        f"Column {column!r} has levels unseen in training, in {count:,} of {rows:,} rows: "
        f"{listing(levels)}. tree.rules(complete=True) states their branch."
    )


@notice(urgent=True)
def sql_never_run(database: str) -> str:
    return (
        f"The SQL for {database} follows its manual, and was never run there. Check the "
        "segments' sizes the first time that you use it."
    )


@notice(urgent=True)
def sql_needs_dates(columns: Sequence[str]) -> str:
    return (
        f"The file wrote the dates in {listing(columns)} in a way that this SQL may not read. If "
        "it stops with an error, load them into the database as dates."
    )


@notice(urgent=True)
def sql_needs_seconds(columns: Sequence[str]) -> str:
    return f"The SQL expects {listing(columns)} in seconds. A dialect converts them."


@notice(urgent=True)
def sql_folds_names(column: str, database: str, folded: str) -> str:
    return (
        f"If the table was created without quotes, {database} calls {column!r} {folded!r}, and "
        f"will not find it. Then write the SQL with {option('fold_names', True)}."
    )


@notice(urgent=True)
def sql_forbids_names(columns: Sequence[str], database: str, likely: Sequence[str]) -> str:
    return (
        f"{database} allows no column to be called {listing(columns)}. Give the names in your "
        f"table, as in {option('columns', dict(zip(columns, likely, strict=True)))}."
    )


@notice(urgent=True)
def sql_needs_utc() -> str:
    return "The rules' times are in UTC, so the SQL stops unless SET time_zone = '+00:00' was run."


@notice(urgent=True)
def looks_like_log(column: str, rows: int, customers: int) -> str:
    return (
        f"This table looks like a log: its {rows:,} rows are {customers:,} customers, by "
        f"{column!r}. To segment the customers and not the rows, pass {option('per', column)}."
    )


@notice()
def rolled_up(column: str, order: str, date: str) -> str:
    same = f"Lines with the same {order or date!r} count as one order"
    return (
        f"The log is rolled up to one row for each {column!r}. "
        f"{same if order or date else 'Each line counts as an order'}."
    )


@notice(urgent=True)
def once_an_order(columns: Sequence[str]) -> str:
    return f"All lines of an order have the same {listing(columns)}, so it is added once an order."


@notice()
def returns(condition: str) -> str:
    return f"Lines with {condition} are returns. They lower the totals, and count as no order."


@notice()
def not_rolled_up(columns: Sequence[str]) -> str:
    return f"The roll-up makes no use of {listing(columns, 20)}."


@notice(urgent=True)
def counted_from(column: str, day: str, fixed: bool) -> str:
    why = "the day that was set" if fixed else f"the last {column!r} seen"
    return f"Days since an order count back from {day}, {why}. {option('as_of')} sets another."


@notice(urgent=True)
def other_span(column: str, days: int, planned: int) -> str:
    return (
        f"By {column!r}, this log covers {counted(days, 'day')}, and the rules were made on "
        f"{planned:,}. Orders and totals grow with time, so give it a log of the same length."
    )


@notice(urgent=True)
def lines_without_customer(column: str, lines: int) -> str:
    return f"The roll-up leaves out {counted(lines, 'line')} with no {column!r}."


@notice(urgent=True)
def lines_left_out(condition: str, lines: int) -> str:
    return f"Only lines with {condition} count, which leaves out {counted(lines, 'line')}."
