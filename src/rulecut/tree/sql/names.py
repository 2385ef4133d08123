"""What a column is called in a database."""

import re

from rulecut.data.columns import Column

FOLDS = {
    "postgres": lambda name: re.sub("[A-Z]+", lambda capitals: capitals[0].lower(), name),
    "snowflake": str.upper,
}
"""What the databases in which case matters do to a name that is given without quotes."""
FORBIDDEN = {"bigquery": r'[!"$()*,./;?@\[\\\]^`{}~\n]|(?s:.){301}', "mysql": r"(?s:.){65}"}
"""Patterns for the names that a database does not allow."""


def stored_name(column: Column, dialect: str | None, fold: bool) -> str:
    """The file's own header or, with ``fold``, what it becomes in a table made without quotes."""
    if fold and dialect in FOLDS and re.fullmatch(r"[^\W\d][\w$]*", column.name):
        return FOLDS[dialect](column.name)
    return column.header or column.name
