"""What each database needs beyond its syntax, which is sqlglot's business.

A tree does not know the types that its columns were given in the database. So each engine says how
to read a column of any likely type as a double, as exact text, and as a moment in UTC.
"""

import re
from collections.abc import Sequence
from functools import cache
from typing import ClassVar

import numpy as np
from sqlglot import Dialect, exp

from rulecut.core.errors import RulecutError
from rulecut.core.phrases import choices
from rulecut.tree.questions import moment_text
from rulecut.tree.sql import DIALECT_TITLES
from rulecut.tree.sql.nodes import Node, Type, binary, call, case, cast, either, number, string

_ZONED = ":[0-9.]+ ?(Z|UTC|[+-][0-9][0-9])"


class Engine:
    """Standard SQL, which trusts each column to have the type of its values."""

    syntax: ClassVar[str] = "postgres"
    """sqlglot's name for the dialect."""
    converts: ClassVar[bool] = False
    """Whether columns are converted, so that their types do not matter."""
    nan_equals_nan: ClassVar[bool] = False
    lax_numbers: ClassVar[bool] = False
    """Whether a cell without a number, such as a blank, can pass for one without an error."""
    lax_text: ClassVar[bool] = False
    """Whether a column of words may have a type or a collation that compares them its own way."""
    prints_every_digit: ClassVar[bool] = False
    """Whether a number is still the same after it was turned into text."""
    yes_is_true: ClassVar[bool] = False
    """Whether a file's Yes and No may have been loaded as booleans."""
    cut_at: ClassVar[str] = ""
    """A pattern for the places at which a string must be cut, or the database would change it."""

    def __init__(self) -> None:
        self._dialect = Dialect.get_or_raise(self.syntax)

    @property
    def title(self) -> str:
        return DIALECT_TITLES[self.syntax] if self.converts else "Standard SQL"

    def write(self, node: Node) -> str:
        return self._dialect.generate(node, copy=False)

    def written(self, node: Node) -> Node:
        """The same expression, written once however often it is used."""
        return exp.Var(this=self.write(node))

    def name(self, name: str) -> Node:
        if "\0" in name or (self.cut_at and re.search(self.cut_at, name)):
            raise RulecutError(f"{self.title} cannot name the column {name!r}. Rename it.")
        return self.written(exp.Identifier(this=name, quoted=True))

    def string(self, text: str) -> Node:
        if "\0" in text:
            raise RulecutError(f"SQL cannot hold {text!r}, because it has a NUL character.")
        parts = re.split(self.cut_at, text) if self.cut_at else [text]
        literals = [self._literal(part) for part in parts]
        return exp.Paren(this=binary(exp.DPipe, *literals)) if parts[1:] else literals[0]

    def _literal(self, text: str) -> Node:
        return string(text)

    def among(self, value: Node, listed: Sequence[Node], *, negate: bool = False) -> Node:
        if len(listed) == 1:
            return binary(exp.NEQ if negate else exp.EQ, value, listed[0])
        # sqlglot would write NOT x IN (...).
        subject = exp.Var(this=f"{self.write(value)} NOT") if negate else value
        return exp.In(this=subject, expressions=list(listed))

    def text(self, column: Node) -> Node:
        return cast(column, Type.TEXT)

    def exact(self, text: Node) -> Node:
        """A text in the form that is equal to `level` of the same characters, and of no others."""
        return text

    def level(self, text: str) -> Node:
        return self.string(text)

    def has_digit(self, value: Node) -> Node:
        return self._search(self.text(value), "[0-9]")

    def _search(self, text: Node, pattern: str) -> Node:
        return binary(exp.RegexpLike, text, string(pattern))

    def is_single(self, column: Node) -> Node | None:
        """Whether a column holds floats of 4 bytes. None if the database has no such type."""
        return None

    def seconds(self, column: Node) -> Node | None:
        """A duration, or its text. None if the database has no such type."""
        return None

    def moment(self, column: Node, fine: bool) -> Node:
        """A date, a time with or without a zone, or their ISO text. ``fine`` asks for fractions."""
        in_utc = exp.AtTimeZone(this=cast(column, Type.TIMESTAMPTZ), zone=string("UTC"))
        zoned = self._search(self.text(column), _ZONED)
        return case([(zoned, in_utc)], cast(column, Type.TIMESTAMPNTZ))

    def moment_literal(self, micros: float, fine: bool) -> Node:
        """What `moment` gives for microseconds since 1970."""
        return cast(string(moment_text(micros)), Type.TIMESTAMPNTZ)


class SQLite(Engine):
    syntax, converts, lax_numbers = "sqlite", True, True

    def name(self, name: str) -> Node:
        """In backticks, because a name in double quotes that no column has becomes a string."""
        super().name(name)
        return exp.Var(this=exp.Identifier(this=name, quoted=True).sql("mysql"))

    def has_digit(self, value: Node) -> Node:
        no_text = binary(exp.NEQ, call("TYPEOF", value), string("text"))  # Much the quicker test.
        return either([no_text, binary(exp.Glob, value, string("*[0-9]*"))])

    def moment(self, column: Node, fine: bool) -> Node:
        """DATETIME rounds fractions of a second, so they go around it."""
        rest = call("SUBSTR", column, number(20))
        zone = call("LTRIM", rest, string(".0123456789"))
        start = call("SUBSTR", column, number(1), number(19))
        seconds = call("DATETIME", binary(exp.DPipe, start, zone))
        if not fine:
            return seconds
        fraction = call("PRINTF", string("%.6f"), binary(exp.DPipe, string("0"), rest))
        return exp.Paren(this=binary(exp.DPipe, seconds, call("SUBSTR", fraction, number(2))))

    def moment_literal(self, micros: float, fine: bool) -> Node:
        return string(_clock_text(micros)[: None if fine else 19])


class _LikePostgreSQL(Engine):
    converts = nan_equals_nan = prints_every_digit = yes_is_true = True

    def seconds(self, column: Node) -> Node:
        return call("DATE_PART", string("epoch"), cast(self.text(column), "INTERVAL"))


class DuckDB(_LikePostgreSQL):
    syntax = "duckdb"

    def is_single(self, column: Node) -> Node:
        return _has_type(column, "FLOAT")


class PostgreSQL(_LikePostgreSQL):
    syntax, lax_text = "postgres", True

    def is_single(self, column: Node) -> Node:
        return binary(exp.EQ, self.text(call("PG_TYPEOF", column)), string("real"))


class MySQL(Engine):
    syntax, converts, lax_numbers, lax_text = "mysql", True, True, True

    def name(self, name: str) -> Node:
        """No column's name can end with a space."""
        return super().name(name.rstrip(" \t\r\n") or name)

    def text(self, column: Node) -> Node:
        text = cast(column, "CHAR CHARACTER SET utf8mb4")
        return binary(exp.Collate, text, exp.Var(this="utf8mb4_0900_bin"))

    def has_digit(self, value: Node) -> Node:
        no_text = binary(exp.EQ, call("CHARSET", value), string("binary"))  # Much the quicker test.
        return either([no_text, self._search(cast(value, Type.TEXT), "[0-9]")])

    def is_single(self, column: Node) -> Node:
        """Only a FLOAT loses digits as text. One that loses none needs no care."""
        through_text = cast(cast(column, Type.TEXT), Type.DOUBLE)
        return binary(exp.NEQ, through_text, cast(column, Type.DOUBLE))

    def seconds(self, column: Node) -> Node:
        span = cast(column, "TIME(6)")
        micros = call("TIMESTAMPDIFF", exp.Var(this="MICROSECOND"), cast(number(0), "TIME"), span)
        return binary(exp.Div, micros, number(1e6, double=True))

    def moment(self, column: Node, fine: bool) -> Node:
        return cast(column, "DATETIME(6)")

    def moment_literal(self, micros: float, fine: bool) -> Node:
        return self.moment(string(moment_text(micros)), fine)


class _Instants(Engine):
    """A database whose moments are compared as instants, and not on the clock of UTC."""

    converts = True

    def moment(self, column: Node, fine: bool) -> Node:
        return cast(column, Type.TIMESTAMPTZ)

    def moment_literal(self, micros: float, fine: bool) -> Node:
        text = _clock_text(micros).removesuffix(".000000")
        return cast(string(f"{text}+00:00"), Type.TIMESTAMPTZ)


class Spark(_Instants):
    syntax, nan_equals_nan, prints_every_digit = "spark", True, True
    cut_at = r"(?<=\$)(?=\{)"  # Spark puts a variable's value in the place of ${name}.

    def is_single(self, column: Node) -> Node:
        return _has_type(column, "float")

    def moment(self, column: Node, fine: bool) -> Node:
        zoned = either([_has_type(column, "timestamp"), self._search(self.text(column), _ZONED)])
        in_utc = binary(exp.DPipe, self.text(cast(column, Type.TIMESTAMPNTZ)), string("Z"))
        return case([(zoned, cast(column, Type.TIMESTAMPTZ))], cast(in_utc, Type.TIMESTAMPTZ))


class BigQuery(_Instants):
    syntax, lax_numbers = "bigquery", True  # Its NaN equals nothing, but has no digit either.


class Snowflake(Engine):
    syntax, converts, nan_equals_nan = "snowflake", True, True

    def _search(self, text: Node, pattern: str) -> Node:
        """Its patterns must match the whole text."""
        return call("REGEXP_LIKE", text, string(f".*{pattern}.*"))

    def moment(self, column: Node, fine: bool) -> Node:
        in_utc = exp.AtTimeZone(this=cast(column, Type.TIMESTAMPTZ), zone=string("UTC"))
        zoned = self._search(self.text(column), _ZONED)
        return case([(zoned, cast(in_utc, Type.TIMESTAMPNTZ))], cast(column, Type.TIMESTAMPNTZ))


class SQLServer(_Instants):
    syntax, lax_numbers, lax_text = "tsql", True, True
    cut_at = r"(?<=\\)(?=[\r\n])"  # A backslash joins two lines, even inside quotes.

    def _literal(self, text: str) -> Node:
        return exp.National(this=text)

    def text(self, column: Node) -> Node:
        text = cast(column, "NVARCHAR(MAX)")
        return binary(exp.Collate, text, exp.Var(this="Latin1_General_100_BIN2"))

    def exact(self, text: Node) -> Node:
        """Every collation overlooks spaces at the end, so a bar follows them."""
        return exp.Paren(this=binary(exp.DPipe, text, self.string("|")))

    def level(self, text: str) -> Node:
        return self.string(f"{text}|")

    def has_digit(self, value: Node) -> Node:
        return binary(exp.Like, cast(value, Type.TEXT), string("%[0-9]%"))

    def is_single(self, column: Node) -> Node:
        """Whole numbers and short texts have 4 bytes too, but lose nothing as a REAL, or differ."""
        single, double = (
            exp.TryCast(this=column, to=exp.DataType(this=Type.USERDEFINED, kind=kind))
            for kind in ("REAL", "FLOAT")
        )
        four_bytes = binary(exp.EQ, call("DATALENGTH", column), number(4))
        return binary(exp.And, four_bytes, binary(exp.EQ, single, double))


_ENGINES: dict[str | None, type[Engine]] = {None: Engine} | {
    engine.syntax: engine
    for engine in (SQLite, DuckDB, PostgreSQL, MySQL, Spark, BigQuery, Snowflake, SQLServer)
}


def engine_of(dialect: str | None) -> Engine:
    if not isinstance(dialect, str | None) or dialect not in _ENGINES:
        known = choices(dialect, DIALECT_TITLES)
        raise RulecutError(f"There is no SQL dialect {dialect!r}. {known}")
    return _started(dialect)


@cache
def _started(dialect: str | None) -> Engine:
    return _ENGINES[dialect]()


def _has_type(column: Node, name: str) -> Node:
    return binary(exp.EQ, call("TYPEOF", column), string(name))


def _clock_text(micros: float) -> str:
    return str(np.datetime64(int(micros), "us")).replace("T", " ")
