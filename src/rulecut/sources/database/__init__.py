"""Tables in SQLite, DuckDB, PostgreSQL and MySQL. Importing this loads nothing heavy."""

from typing import TYPE_CHECKING, Any

from rulecut.sources import url_scheme

if TYPE_CHECKING:
    from rulecut.sources.base import Source

SCHEMES = {
    "sqlite": "sqlite",
    "duckdb": "duckdb",
    "postgresql": "postgres",
    "postgres": "postgres",
    "mysql": "mysql",
}
"""The dialect of SQL for each way in which a URL may begin."""


def dialect_of(url: Any) -> str | None:
    """A driver's name in the scheme, as in ``postgresql+psycopg2``, is passed over."""
    return SCHEMES.get(url_scheme(url).partition("+")[0])


def is_database(url: Any) -> bool:
    return dialect_of(url) is not None


def open_database(url: str, *, table: str | None = None, query: str | None = None) -> "Source":
    """The rows of a table, a view or a query, as they are now, however often they are read."""
    from rulecut.sources.database.source import DatabaseSource

    return DatabaseSource(url, table, query)
