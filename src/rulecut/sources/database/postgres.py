"""PostgreSQL: how to connect, how to hold one moment, and what its types are in Arrow."""

import uuid
from typing import Any

import pyarrow as pa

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
            "host": ",".join(host for host, _ in address.hosts),
            "port": ",".join(port for _, port in address.hosts),
            "user": address.user,
            "password": address.password,
            "dbname": address.database,
        }
        settings: dict[str, Any] = {
            "application_name": "rulecut",
            "connect_timeout": CONNECT_SECONDS,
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
            # The snapshot waits while the rules are sought.
            "SET LOCAL idle_in_transaction_session_timeout = 0",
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
            "date": (pa.date32(), FINITE),
            "timestamp": (NAIVE, FINITE),
            "timestamptz": (ZONED, FINITE),
            "time": (pa.time64("us"), "{}"),
            "interval": (pa.duration("us"), MICROS),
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
