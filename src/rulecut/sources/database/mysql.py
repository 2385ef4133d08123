"""MySQL: how to connect, how to hold one moment, and what its types are in Arrow."""

import os
import ssl
import uuid
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import pyarrow as pa

from rulecut.core.errors import RulecutError
from rulecut.core.phrases import choices, listing
from rulecut.sources.database.connection import (
    CONNECT_SECONDS,
    NAIVE,
    ZONED,
    Connection,
    Field,
    exact_number,
)

_MODES = ("DISABLED", "PREFERRED", "REQUIRED", "VERIFY_CA", "VERIFY_IDENTITY")
_SWITCHES = {
    "ssl_disabled": "DISABLED",
    "ssl_verify_cert": "VERIFY_CA",
    "ssl_verify_identity": "VERIFY_IDENTITY",
}
_FILES = ("ssl_ca", "ssl_capath", "ssl_cert", "ssl_key")
_OPTIONS = ("ssl_mode", *_FILES, "ssl_key_password", *_SWITCHES, "unix_socket", "charset")
_ON, _OFF = ("TRUE", "1", "YES", "ON", "REQUIRED"), ("FALSE", "0", "NO", "OFF", "NONE")
_ROW_KEY = "(rulecut_row BIGINT UNSIGNED AUTO_INCREMENT /*!80023 INVISIBLE */ PRIMARY KEY)"


class MySQL(Connection):
    quote_mark = "`"
    unusual = "{} REGEXP '[^-0-9.: ]'"
    catalogue = """SELECT table_schema, table_name, table_schema <=> DATABASE(),
        table_type = 'BASE TABLE' FROM information_schema.tables
        WHERE table_schema NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys')"""
    schemas = "SHOW DATABASES"

    def connect(self) -> Any:
        try:
            import pymysql
        except ImportError:
            raise self.missing_driver("pymysql") from None
        address = self.address
        options = _checked(address.options)
        self._streaming = pymysql.cursors.SSCursor
        self._unread: Any = None
        settings: dict[str, Any] = {
            "user": address.user or None,
            "password": (address.password or os.environ.get("MYSQL_PWD", "")).encode(),
            "database": address.database or None,
            "unix_socket": options.get("unix_socket"),
            "charset": "utf8mb4",
            "connect_timeout": CONNECT_SECONDS,
            "autocommit": True,
            **_encryption(options),
        }
        *spares, last = (
            {"host": h or "localhost", "port": int(p or 3306)} for h, p in address.hosts
        )
        for server in spares:
            with suppress(pymysql.OperationalError):
                return pymysql.connect(**server, **settings)
        return pymysql.connect(**last, **settings)

    def opening(self) -> list[str]:
        """CREATE TABLE reads a snapshot at READ COMMITTED, and would lock every row above it."""
        level = "READ COMMITTED" if self.writing else "REPEATABLE READ"
        return [
            "SET time_zone = '+00:00', timestamp = UNIX_TIMESTAMP(NOW(6)), net_write_timeout = 3600"
            ", wait_timeout = 28800, sql_mode = REPLACE(@@sql_mode, 'NO_BACKSLASH_ESCAPES', '')",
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
            TYPE.DATETIME: (NAIVE, "{}", False),
            TYPE.TIMESTAMP: (ZONED, "{}", False),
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
        key = _ROW_KEY if self.run("SELECT @@sql_require_primary_key")[0][0] else ""
        try:
            self.run(f"CREATE TABLE {new} {key} AS {select}")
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


def _checked(given: Mapping[str, str]) -> dict[str, str]:
    """A mistyped option must not pass for one that is off."""
    options = {key.lower().replace("-", "_"): value for key, value in given.items()}
    for key, value in options.items():
        if key not in _OPTIONS:
            raise RulecutError(f"A MySQL URL has no option {key!r}. {choices(key, _OPTIONS)}")
        known = _MODES if key == "ssl_mode" else _ON + _OFF if key in _SWITCHES else ()
        if not value or (known and value.upper() not in known):
            raise RulecutError(f"The option {key} takes {listing(known, 10) or 'a value'}.")
    return options


def _encryption(options: Mapping[str, str]) -> dict[str, Any]:
    """PyMySQL's keywords for the strongest protection that any option asks for."""
    asked = {mode for key, mode in _SWITCHES.items() if options.get(key, "").upper() in _ON}
    asked |= {options["ssl_mode"].upper()} if "ssl_mode" in options else set()
    authority = options.get("ssl_ca"), options.get("ssl_capath")
    if any(authority) and options.get("ssl_verify_cert", "").upper() not in _OFF:
        asked.add("VERIFY_CA")
    if options.keys() & _FILES:
        asked.add("REQUIRED")
    mode = max(asked, key=_MODES.index, default="PREFERRED")
    if "DISABLED" in asked and mode != "DISABLED":
        raise RulecutError("The URL both turns encryption off and asks for it. Keep one of them.")
    if mode in ("DISABLED", "PREFERRED"):
        return {"ssl_disabled": mode == "DISABLED"}
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = mode == "VERIFY_IDENTITY"
    if mode == "REQUIRED":
        context.verify_mode = ssl.CERT_NONE
    elif any(authority):
        context.load_verify_locations(*authority)
    else:
        context.load_default_certs()
    if "ssl_cert" in options:
        key, password = options.get("ssl_key"), options.get("ssl_key_password")
        context.load_cert_chain(options["ssl_cert"], key, password)
    return {"ssl": context}
