"""Real databases, each of which loads an Arrow table and runs SQL. Imports nothing from rulecut."""

import datetime
import os
import sqlite3
import uuid
from urllib.parse import unquote, urlsplit

import duckdb
import pyarrow as pa
import pytest

ZONE = "Asia/Tokyo"
"""The connections' time zone, on which no label may depend."""
PLACE = "place"


class Engine:
    """``types`` names the columns' types by Arrow's; ``mark`` stands for a parameter."""

    quote, mark = '"', "%s"

    def name(self, name):
        return self.quote + name.replace(self.quote, 2 * self.quote) + self.quote

    def run(self, sql):
        cursor = self.connection.cursor()
        cursor.execute(sql)
        return [tuple(row) for row in cursor.fetchall()] if cursor.description else None

    def type(self, field):
        if pa.types.is_decimal(field.type):
            return f"DECIMAL({field.type.precision}, {field.type.scale})"
        if pa.types.is_timestamp(field.type):
            return self.types["zoned" if field.type.tz else "timestamp"]
        return self.types[str(field.type).removeprefix("large_").split("[")[0]]

    def cell(self, value):
        return value

    def load(self, table, name="t"):
        """Replace a table. Its rows are numbered in the column `PLACE`."""
        table = table.add_column(0, PLACE, pa.array(range(len(table))))
        fields = ", ".join(f"{self.name(field.name)} {self.type(field)}" for field in table.schema)
        self.run(f"DROP TABLE IF EXISTS {self.name(name)}")
        self.run(f"CREATE TABLE {self.name(name)} ({fields})")
        columns = ([self.cell(value) for value in column.to_pylist()] for column in table.columns)
        target = self.name(name).replace("%", "%%" if self.mark == "%s" else "%")
        marks = ", ".join([self.mark] * table.num_columns)
        rows = list(zip(*columns, strict=True))
        self.connection.cursor().executemany(f"INSERT INTO {target} VALUES ({marks})", rows)

    def labels(self, sql):
        return [label for (label,) in self.run(f"SELECT {sql} FROM t ORDER BY {PLACE}")]

    def close(self):
        self.connection.close()


TYPES = {
    "double": "DOUBLE PRECISION",
    "float": "REAL",
    "int64": "BIGINT",
    "bool": "BOOLEAN",
    "string": "TEXT",
    "date32": "DATE",
    "timestamp": "TIMESTAMP",
    "zoned": "TIMESTAMPTZ",
    "time64": "TIME",
    "duration": "INTERVAL",
}


class SQLite(Engine):
    dialect, mark, types = "sqlite", "?", TYPES

    def __init__(self, folder):
        self.url = f"sqlite:///{folder}/tests.db"
        self.connection = sqlite3.connect(folder / "tests.db", isolation_level=None)
        self.run("PRAGMA synchronous = OFF")
        self.run("PRAGMA journal_mode = WAL")

    def cell(self, value):
        plain = isinstance(value, int | float | str | None)
        return value if plain else str(value)


class DuckDB(Engine):
    dialect = "duckdb"

    def __init__(self, folder):
        self.url = f"duckdb:///{folder}/tests.duckdb"
        self.path = folder / "tests.duckdb"
        self.open()

    def open(self):
        self.connection = duckdb.connect(self.path)
        self.run("SET threads = 1")
        self.run(f"SET TimeZone = '{ZONE}'")

    def run(self, sql):
        return self.connection.execute(sql).fetchall()

    def load(self, table, name="t"):
        self.connection.register("given", table.add_column(0, PLACE, pa.array(range(len(table)))))
        self.run(f"CREATE OR REPLACE TABLE {self.name(name)} AS SELECT * FROM given")
        self.connection.unregister("given")


class PostgreSQL(Engine):
    dialect, types = "postgres", TYPES

    def __init__(self, folder):
        server = address("RULECUT_TEST_POSTGRES")
        self.driver = pytest.importorskip("psycopg")
        self.server, self.database = server.geturl(), f"tests_{uuid.uuid4().hex}"
        with self.driver.connect(self.server, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {self.database}")
        self.url = server._replace(path=self.database).geturl()
        self.connection = self.driver.connect(self.url, autocommit=True)
        self.run(f"SET TIME ZONE '{ZONE}'")

    def drop_other_connections(self):
        self.run(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
            "WHERE datname = current_database() AND pid <> pg_backend_pid()"
        )

    def close(self):
        super().close()
        with self.driver.connect(self.server, autocommit=True) as connection:
            connection.execute(f"DROP DATABASE {self.database} WITH (FORCE)")


class MySQL(Engine):
    dialect, quote, collation = "mysql", "`", "utf8mb4_0900_ai_ci"
    types = TYPES | {
        "float": "FLOAT",
        "timestamp": "DATETIME(6)",
        "zoned": "DATETIME(6)",
        "time64": "TIME(6)",
        "duration": "TIME(6)",
    }

    def __init__(self, folder):
        server = address("RULECUT_TEST_MYSQL")
        self.connection = pytest.importorskip("pymysql").connect(
            host=server.hostname,
            port=server.port,
            user=server.username,
            password=unquote(server.password),
            autocommit=True,
        )
        self.database = f"tests_{uuid.uuid4().hex}"
        self.run(f"CREATE DATABASE {self.database} COLLATE {self.collation}")
        self.run(f"USE {self.database}")
        self.url = server._replace(path=self.database).geturl()

    def name(self, name):
        return super().name(name.rstrip())

    def cell(self, value):
        """It has no NaN, and no type that keeps a zone."""
        if isinstance(value, datetime.datetime):
            return str(value.astimezone(datetime.UTC) if value.tzinfo else value).split("+")[0]
        return None if value != value else value

    def labels(self, sql):
        """Through a table, because MySQL then takes for an error what it would only warn of."""
        self.run("DROP TEMPORARY TABLE IF EXISTS labels")
        self.run(f"CREATE TEMPORARY TABLE labels AS SELECT {PLACE}, {sql} AS label FROM t")
        return [label for (label,) in self.run(f"SELECT label FROM labels ORDER BY {PLACE}")]

    def drop_other_connections(self):
        for (other,) in self.run(
            "SELECT id FROM performance_schema.processlist "
            "WHERE db = DATABASE() AND id <> CONNECTION_ID()"
        ):
            self.run(f"KILL {other}")

    def close(self):
        self.run(f"DROP DATABASE {self.database}")
        super().close()


class OlderMySQL(MySQL):
    """With the collation that also overlooks spaces at the end."""

    collation = "utf8mb4_unicode_ci"


class Spark:
    dialect, quote = "spark", "`"

    def __init__(self, session):
        self.session = session.newSession()
        self.session.conf.set("spark.sql.session.timeZone", ZONE)

    def run(self, sql):
        return [tuple(row) for row in self.session.sql(sql).collect()]

    def load(self, table):
        from pyspark.sql.pandas.types import from_arrow_schema

        schema = from_arrow_schema(table.schema, prefer_timestamp_ntz=True)
        self.session.createDataFrame(table, schema).createOrReplaceTempView("t")

    def labels(self, sql):
        return [label for (label,) in self.session.sql(f"SELECT {sql} FROM t").collect()]


def address(variable):
    if not os.environ.get(variable):
        pytest.skip(f"{variable} is not set: see .ci/servers")
    return urlsplit(os.environ[variable])


def each(*kinds):
    """Parameters for a fixture. Those that need a server are slow."""
    return [
        pytest.param(k, id=k.__name__, marks=[] if k in (SQLite, DuckDB) else [pytest.mark.slow])
        for k in kinds
    ]
