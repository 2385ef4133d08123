"""SQLite and DuckDB, whose databases are files."""

import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import pyarrow as pa

from rulecut.core.errors import RulecutError
from rulecut.sources.base import batch_rows
from rulecut.sources.database.address import Address
from rulecut.sources.database.connection import (
    CONNECT_SECONDS,
    FINITE,
    MICROS,
    NAIVE,
    ZONED,
    Connection,
    Field,
    exact_number,
)


def _file(address: Address) -> Path:
    """The drivers would create a file that is not there."""
    path = Path(address.database).expanduser()
    if not path.is_file():
        raise RulecutError(
            f"There is no database file {address.database!r}. A relative path follows three "
            f"slashes, and a full one four: {address.dialect}:////home/me/shop.db."
        )
    return path.resolve()


class SQLite(Connection):
    ignores_case = True
    catalogue = """SELECT 'main', name, 1, type = 'table' FROM sqlite_master
        WHERE type IN ('table', 'view') AND substr(name, 1, 7) <> 'sqlite_'"""
    schemas = "SELECT 'main'"

    def connect(self) -> Any:
        writable = self.writing and self.address.options.get("mode") != "ro"
        uri = f"{_file(self.address).as_uri()}?mode={'rw' if writable else 'ro'}"
        return sqlite3.connect(
            uri, timeout=CONNECT_SECONDS, isolation_level=None, check_same_thread=False, uri=True
        )

    def opening(self) -> list[str]:
        return ["BEGIN IMMEDIATE" if self.writing else "BEGIN"]

    def fields(self, relation: str) -> list[Field]:
        """Any cell may have any type, whatever its column declares, so all are looked at."""
        names = [column[0] for column in self.describe(relation)]
        widest = ", ".join(
            f"MAX(CASE TYPEOF({self.quoted(name)}) WHEN 'null' THEN 0 WHEN 'integer' THEN 1 "
            "WHEN 'real' THEN 2 ELSE 3 END)"
            for name in names
        )
        (ranks,) = self.run(f"SELECT {widest} FROM {relation}")
        kinds = {1: (pa.int64(), "{}"), 2: (pa.float64(), "CAST({} AS REAL)")}
        return [
            Field(name, *kinds.get(rank, (pa.string(), "{}")))
            for name, rank in zip(names, ranks, strict=True)
        ]


class DuckDB(Connection):
    ignores_case = True
    catalogue = """SELECT table_schema, table_name, table_schema = current_schema(),
        table_type = 'BASE TABLE' FROM information_schema.tables
        WHERE table_catalog = current_database()"""
    schemas = """SELECT schema_name FROM information_schema.schemata
        WHERE catalog_name = current_database()"""

    def connect(self) -> Any:
        try:
            import duckdb
        except ImportError:
            raise self.missing_driver("duckdb") from None
        path, settings = _file(self.address), dict[str, Any](self.address.options)
        self._limited = False
        if not self.writing:
            # It would keep all that it has read, in up to 80% of the machine's memory. If this
            # process has the file open already, it must be opened in the same way.
            with suppress(duckdb.ConnectionException):
                link = duckdb.connect(
                    path, read_only=True, config={"memory_limit": "512MB"} | settings
                )
                self._limited = "memory_limit" not in settings
                return link
        return duckdb.connect(path, config=settings)

    def relation(self, table: str | None, query: str | None) -> str:
        """A query or a view may need all the memory that DuckDB would take by itself."""
        relation = super().relation(table, query)
        if self._limited and not (table and self.find(table).is_table):
            self.run("RESET memory_limit")
        return relation

    def opening(self) -> list[str]:
        return [
            "SET enable_progress_bar = false",
            "SET TimeZone = 'UTC'",
            "BEGIN TRANSACTION" if self.writing else "BEGIN TRANSACTION READ ONLY",
        ]

    def _executed(self, sql: str) -> Any:
        """A cursor would be another connection, outside the transaction."""
        return self.link.execute(sql)

    def quoted(self, *names: str) -> str:
        """With the file's own name before a schema, which might otherwise be taken for it."""
        database = self.run("SELECT current_database()")[0] if len(names) > 1 else ()
        return super().quoted(*database, *names)

    def fields(self, relation: str) -> list[Field]:
        described = [column[:2] for column in self.describe(relation)]
        return [self._field(name, str(kind)) for name, kind in described]

    @staticmethod
    def _field(name: str, kind: str) -> Field:
        if kind.startswith("DECIMAL(") and kind.endswith(")"):
            digits, scale = map(int, kind[8:-1].split(","))
            return exact_number(name, digits, scale, "DOUBLE")
        if kind in ("HUGEINT", "UBIGINT"):
            return Field(name, pa.decimal128(38, 0), "CAST({} AS DECIMAL(38, 0))")
        if kind.removeprefix("U") in ("TINYINT", "SMALLINT", "INTEGER", "BIGINT"):
            return Field(name, pa.int64())
        if kind in ("TIMESTAMP", "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS"):
            return Field(name, NAIVE, FINITE.replace("ELSE {}", "ELSE CAST({} AS TIMESTAMP)"))
        known = {
            "BOOLEAN": (pa.bool_(), "{}"),
            "FLOAT": (pa.float32(), "{}"),
            "DOUBLE": (pa.float64(), "{}"),
            "DATE": (pa.date32(), FINITE),
            "TIMESTAMP WITH TIME ZONE": (ZONED, FINITE),
            "TIME": (pa.time64("us"), "{}"),
            "INTERVAL": (pa.duration("us"), MICROS),
        }
        return Field(name, *known.get(kind, (pa.string(), "CAST({} AS TEXT)")))

    def batches(self, sql: str, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
        result = self.attempt(self.link.sql, sql)
        reader = iter(self.attempt(result.to_arrow_reader, batch_rows(len(schema))))
        while (batch := self.attempt(next, reader, None)) is not None:
            yield batch.rename_columns(schema.names).cast(schema)
