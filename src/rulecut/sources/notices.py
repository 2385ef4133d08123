"""What sources and the labelling of new rows have to tell."""

from collections.abc import Sequence

from rulecut.core.notices import notice
from rulecut.core.phrases import counted, listing


@notice(urgent=True)
def flagged_rows(count: int, rows: int, flags: Sequence[str]) -> str:
    return (
        f"Flagged in {count:,} of {rows:,} rows: {listing(flags, 4)}. `rulecut rules --complete` "
        "states the branch that they follow."
    )


@notice()
def rows_outside(count: int, scope: str) -> str:
    return f"{count:,} of the rows got no segment, since the segments are of those where {scope}."


@notice()
def numbered_rows(table: str, column: str) -> str:
    return f"{table} has no column {column!r}, so its rows are numbered from 0."


@notice(urgent=True)
def column_taken(column: str, name: str) -> str:
    return f"The rows have a column {column!r} already, so the new one is {name!r}."


@notice()
def blank_rows_left_out(table: str, count: int) -> str:
    return f"{table}: left out {counted(count, 'row')} with no value in any cell."


@notice()
def damaged_pandas_notes() -> str:
    return "What pandas noted in the files is damaged, so the columns are read without it."


@notice()
def uncommitted_files(table: str, count: int) -> str:
    return (
        f"{table}: passed over {counted(count, 'file')} that Databricks has replaced or never "
        "committed."
    )


@notice(urgent=True, quotes=("levels",))
def unseen_in_database(column: str, count: int, levels: Sequence[str]) -> str:
    return (
        f"Column {column!r} has levels unseen in training, in {counted(count, 'row')}: "
        f"{listing(levels)}. `rulecut rules --complete` states the branch that they follow."
    )


@notice()
def too_many_levels(columns: Sequence[str], most: int) -> str:
    return f"Left out, for having more than {most:,} levels in the whole table: {listing(columns)}."
