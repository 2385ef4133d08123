"""For each database: how to connect, how to hold one moment, and what its types are in Arrow."""

import os
import sqlite3
import uuid
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pyarrow as pa

from rulecut.core.errors import RulecutError
from rulecut.core.phrases import listing
from rulecut.sources.database.address import Address, parse
from rulecut.sources.database.connection import Connection, Field, exact_number
from rulecut.sources.sources import batch_rows

_NAIVE, _ZONED = pa.timestamp("us"), pa.timestamp("us", "UTC")
_CONNECT_SECONDS = 15


def connect(url: str, *, writing: bool = False) -> Connection:
    address = parse(url)
    kinds = {"sqlite": SQLite, "duckdb": DuckDB, "postgres": PostgreSQL, "mysql": MySQL}
    return kinds[address.dialect](address, writing=writing)  # type: ignore[abstract]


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
        uri = f"{_file(self.address).as_uri()}?mode={'rw' if self.writing else 'ro'}"
        return sqlite3.connect(
            uri, _CONNECT_SECONDS, isolation_level=None, check_same_thread=False, uri=True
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
        path = _file(self.address)
        if not self.writing:
            # It would keep all that it has read, in up to 80% of the machine's memory. If this
            # process has the file open already, it must be opened in the same way.
            with suppress(duckdb.ConnectionException):
                return duckdb.connect(path, read_only=True, config={"memory_limit": "512MB"})
        return duckdb.connect(path)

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
            return Field(name, _NAIVE, _FINITE.replace("ELSE {}", "ELSE CAST({} AS TIMESTAMP)"))
        known = {
            "BOOLEAN": (pa.bool_(), "{}"),
            "FLOAT": (pa.float32(), "{}"),
            "DOUBLE": (pa.float64(), "{}"),
            "DATE": (pa.date32(), _FINITE),
            "TIMESTAMP WITH TIME ZONE": (_ZONED, _FINITE),
            "TIME": (pa.time64("us"), "{}"),
            "INTERVAL": (pa.duration("us"), _MICROS),
        }
        return Field(name, *known.get(kind, (pa.string(), "CAST({} AS TEXT)")))

    def batches(self, sql: str, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
        result = self.attempt(self.link.sql, sql)
        reader = iter(self.attempt(result.to_arrow_reader, batch_rows(len(schema))))
        while (batch := self.attempt(next, reader, None)) is not None:
            yield batch.rename_columns(schema.names).cast(schema)


_FINITE = (
    "CASE WHEN {} = 'infinity' THEN '9999-12-31' WHEN {} = '-infinity' THEN '0001-01-02' "
    "ELSE {} END"
)
_MICROS = "CAST(DATE_PART('epoch', {}) * 1000000 AS BIGINT)"


class PostgreSQL(Connection):
    catalogue = """SELECT nspname, relname, pg_table_is_visible(c.oid), relkind IN ('r', 'p')
        FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
        WHERE relkind IN ('r', 'p', 'v', 'm', 'f')
        AND nspname <> 'information_schema' AND nspname !~ '^pg_'"""
    schemas = "SELECT nspname FROM pg_namespace"

    def connect(self) -> Any:
        try:
            import psycopg
        except ImportError:
            raise self.missing_driver("psycopg") from None
        address = self.address
        given = {
            "host": address.host,
            "port": address.port,
            "user": address.user,
            "password": address.password,
            "dbname": address.database,
        }
        settings: dict[str, Any] = {
            "application_name": "rulecut",
            "connect_timeout": _CONNECT_SECONDS,
            "keepalives_idle": 30,  # A server that vanishes is noticed within about a minute.
            "keepalives_interval": 5,
            **{key: value for key, value in given.items() if value},
            **address.options,
            "client_encoding": "UTF8",
        }
        link = psycopg.connect(psycopg.conninfo.make_conninfo(**settings), autocommit=True)
        link.prepare_threshold = None
        return link

    def opening(self) -> list[str]:
        return [
            f"BEGIN ISOLATION LEVEL REPEATABLE READ{'' if self.writing else ' READ ONLY'}",
            "SET LOCAL TimeZone = 'UTC'",
            "SET LOCAL DateStyle = ISO",
            "SET LOCAL extra_float_digits = 3",
            "SET LOCAL standard_conforming_strings = on",
            # Rows then come in one order in every pass, so a seed draws the same sample.
            "SET LOCAL synchronize_seqscans = off",
        ]

    def is_lost(self) -> bool:
        return bool(self.link.closed)

    def cursor(self) -> Any:
        return self.link.cursor(name=f"rulecut_{uuid.uuid4().hex}", binary=True)

    def fields(self, relation: str) -> list[Field]:
        known = {
            **dict.fromkeys(["int2", "int4", "int8"], (pa.int64(), "{}")),
            "bool": (pa.bool_(), "{}"),
            "float4": (pa.float32(), "{}"),
            "float8": (pa.float64(), "{}"),
            "date": (pa.date32(), _FINITE),
            "timestamp": (_NAIVE, _FINITE),
            "timestamptz": (_ZONED, _FINITE),
            "time": (pa.time64("us"), "{}"),
            "interval": (pa.duration("us"), _MICROS),
        }
        found = []
        for column in self.describe(relation):
            name, kind = column.name, column.type_display.partition("(")[0]
            if column.type_display.endswith("[]"):
                kind = "array"
            if kind == "numeric":
                found.append(exact_number(name, column.precision, column.scale, "FLOAT8"))
            elif kind == "money":
                double = "CAST(CAST({} AS NUMERIC) AS FLOAT8)"
                found.append(Field(name, pa.float64(), double, foreign=True))
            else:
                found.append(Field(name, *known.get(kind, (pa.string(), "CAST({} AS TEXT)"))))
        return found


class MySQL(Connection):
    quote_mark = "`"
    unusual = "{} REGEXP '[^-0-9.: ]'"
    catalogue = """SELECT table_schema, table_name, table_schema <=> DATABASE(),
        table_type = 'BASE TABLE' FROM information_schema.tables
        WHERE table_schema NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys')"""
    schemas = "SHOW DATABASES"
    _texts = ("ssl_ca", "ssl_cert", "ssl_key", "ssl_key_password", "unix_socket")
    _switches = ("ssl_disabled", "ssl_verify_cert", "ssl_verify_identity")

    def connect(self) -> Any:
        try:
            import pymysql
        except ImportError:
            raise self.missing_driver("pymysql") from None
        address = self.address
        options = {key: value for key, value in address.options.items() if key != "charset"}
        if set(options) - {*self._texts, *self._switches}:
            raise RulecutError(
                f"The options of a MySQL URL are {listing([*self._texts, *self._switches])}."
            )
        self._streaming = pymysql.cursors.SSCursor
        self._unread: Any = None
        settings: dict[str, Any] = {
            key: value if key in self._texts else value.lower() in ("true", "1", "yes")
            for key, value in options.items()
        }
        return pymysql.connect(
            host=address.host or "localhost",
            port=address.port or 3306,
            user=address.user or None,
            password=(address.password or os.environ.get("MYSQL_PWD", "")).encode(),
            database=address.database or None,
            charset="utf8mb4",
            connect_timeout=_CONNECT_SECONDS,
            autocommit=True,
            **settings,
        )

    def opening(self) -> list[str]:
        """CREATE TABLE reads a snapshot at READ COMMITTED, and would lock every row above it."""
        level = "READ COMMITTED" if self.writing else "REPEATABLE READ"
        return [
            "SET time_zone = '+00:00', timestamp = UNIX_TIMESTAMP(NOW(6)), net_write_timeout = 3600"
            ", sql_mode = REPLACE(@@sql_mode, 'NO_BACKSLASH_ESCAPES', '')",
            f"SET SESSION TRANSACTION ISOLATION LEVEL {level}",
            *([] if self.writing else ["START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY"]),
        ]

    def is_lost(self) -> bool:
        return not self.link.open

    def cursor(self) -> Any:
        if self._unread is not None:
            self._unread.close()
        self._unread = self.link.cursor(self._streaming)
        return self._unread

    def release(self, cursor: Any) -> None:
        """Closing a cursor reads all its rows, so that waits until another one is needed."""

    def fields(self, relation: str) -> list[Field]:
        from pymysql.constants import FIELD_TYPE as TYPE

        whole = (TYPE.TINY, TYPE.SHORT, TYPE.INT24, TYPE.LONG, TYPE.LONGLONG, TYPE.YEAR)
        known = {
            **dict.fromkeys(whole, (pa.int64(), "{}", False)),
            TYPE.BIT: (pa.int64(), "{} + 0", True),
            TYPE.FLOAT: (pa.float32(), "CAST({} AS DOUBLE)", False),  # Its text has 6 digits.
            TYPE.DOUBLE: (pa.float64(), "{}", False),
            TYPE.DATE: (pa.date32(), "{}", False),
            TYPE.DATETIME: (_NAIVE, "{}", False),
            TYPE.TIMESTAMP: (_ZONED, "{}", False),
            TYPE.TIME: (pa.duration("us"), "{}", False),
        }
        found = []
        for name, kind, _, _, width, scale, _ in self.describe(relation):
            if kind == TYPE.LONGLONG:
                # An unsigned BIGINT shows only in that it takes a DECIMAL to hold it and -1.
                either = f"COALESCE({self.quoted(name)}, -1)"
                kind, width = self.describe(relation, either)[0][1], 21
            if kind == TYPE.NEWDECIMAL:
                found.append(exact_number(name, width, scale, "DOUBLE"))
            else:
                found.append(Field(name, *known.get(kind, (pa.string(), "{}", False))))
        return found

    def array(self, cells: Sequence[Any], kind: pa.DataType) -> pa.Array:
        """The date 0000-00-00 comes as text, and is a missing one."""
        if pa.types.is_temporal(kind):
            cells = [None if isinstance(cell, str) else cell for cell in cells]
        return super().array(cells, kind)

    def create(self, target: Sequence[str], select: str, replacing: bool) -> None:
        """Making a table ends a transaction here. So it gets its name only once it is whole."""
        new, old = (self.quoted(*target[:-1], f"rulecut_{uuid.uuid4().hex}") for _ in range(2))
        name, own_id = self.quoted(*target), self.link.thread_id()
        aside = f"{name} TO {old}, " if replacing else ""
        try:
            self.run(f"CREATE TABLE {new} AS {select}")
            self.run(f"RENAME TABLE {aside}{new} TO {name}")
        except BaseException as error:
            with suppress(RulecutError), MySQL(self.address, writing=True) as other:
                if isinstance(error, KeyboardInterrupt):  # The server would carry on.
                    with suppress(RulecutError):
                        other.run(f"KILL {own_id}")
                other.run(f"DROP TABLE IF EXISTS {new}")
            raise
        if replacing:
            self.run(f"DROP TABLE {old}")

    def close(self) -> None:
        # PyMySQL has no public way to give up on unread rows. It would read them all when the
        # cursor is collected, and print a traceback because the connection is closed.
        if result := getattr(self._unread, "_result", None):
            result.unbuffered_active = False
        super().close()
