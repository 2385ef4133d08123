"""The connection for a URL."""

from rulecut.sources.database.address import parse
from rulecut.sources.database.connection import Connection
from rulecut.sources.database.embedded import DuckDB, SQLite
from rulecut.sources.database.mysql import MySQL
from rulecut.sources.database.postgres import PostgreSQL


def connect(url: str, *, writing: bool = False) -> Connection:
    address = parse(url)
    kinds = {"sqlite": SQLite, "duckdb": DuckDB, "postgres": PostgreSQL, "mysql": MySQL}
    return kinds[address.dialect](address, writing=writing)  # type: ignore[abstract]
