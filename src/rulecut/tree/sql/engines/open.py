"""The databases in which the tests run the SQL."""

from collections.abc import Sequence
from typing import ClassVar

from sqlglot import exp

from rulecut.tree.questions import moment_text
from rulecut.tree.sql.engines.base import ZONED, Engine, Instants, clock_text, has_type
from rulecut.tree.sql.nodes import (
    Check,
    Node,
    Type,
    binary,
    call,
    case,
    cast,
    either,
    is_null,
    number,
    string,
)


class Standard(Engine):
    """SQL that SQLite, DuckDB and PostgreSQL share. It checks a column's type, and converts none.

    Each check casts to TEXT, which fails in the databases that take a quoted name for a string.
    """

    converts, lowers_only_ascii, padding = False, True, " "
    advice = " If it does, name a dialect."

    def stop(self, checks: Sequence[Check]) -> Node:
        """An overflow is the one error that all three can be made to raise."""
        wrong = case([(binary(exp.Or, *(check.wrong for check in checks)), number(1))], number(0))
        return call("ABS", binary(exp.Sub, number(1 - 2**63), wrong))

    def is_absent(self, column: Node, name: str) -> Node:
        return binary(exp.EQ, self.text(column), self.string(name))

    def is_no_number(self, cell: Node) -> Node:
        rest = call("LTRIM", self.text(cell), string("0123456789.eE+- "))
        return binary(exp.NEQ, rest, string(""))

    def is_mistyped(self, column: Node) -> Node:
        """In SQLite, the sign keeps text from being compared as a number."""
        text = binary(
            exp.NEQ, exp.Var(this=f"+{self.write(column)}"), binary(exp.Add, column, number(0))
        )
        return binary(exp.Or, text, binary(exp.EQ, call("LOWER", self.text(column)), string("nan")))

    def is_iso(self, column: Node) -> Node:
        forms = (string(form) for form in ("____-__-__", "____-__-__ %"))
        return binary(exp.Or, *(binary(exp.Like, self.text(column), form) for form in forms))

    def day(self, moment: Node) -> Node:
        """Written in a way that SQLite refuses, since it would subtract the years."""
        return binary(exp.Sub, cast(moment, Type.DATE), exp.Var(this="DATE '1970-01-01'"))


class SQLite(Engine):
    syntax, has_booleans, padding = "sqlite", False, " \t\r\n\xa0"
    lax_numbers = lax_dates = lowers_only_ascii = True

    def name(self, name: str) -> Node:
        """In backticks, because a name in double quotes that no column has becomes a string."""
        super().name(name)
        return exp.Var(this=exp.Identifier(this=name, quoted=True).sql("mysql"))

    def has_digit(self, value: Node) -> Node:
        no_text = binary(exp.NEQ, call("TYPEOF", value), string("text"))  # Much the quicker test.
        return either([no_text, binary(exp.Glob, value, string("*[0-9]*"))])

    def _trimmed(self, text: Node) -> Node:
        return call("TRIM", text, call("CHAR", *(number(ord(space)) for space in self.padding)))

    def _failure(self, message: Node) -> Node:
        return call("JSON_EXTRACT", string("{}"), message)

    def is_no_number(self, cell: Node) -> Node:
        """The comparison turns text into a number only if all of it is one."""
        return binary(exp.NEQ, cast(cell, "NUMERIC"), cell)

    def is_text(self, column: Node) -> Node:
        return has_type(column, "text")

    def is_iso(self, column: Node) -> Node:
        """SQLite takes 31 February for a date, which moves on to March once it is added to."""
        day = call("SUBSTR", column, number(1), number(10))
        exists = binary(exp.EQ, call("DATE", day, string("+0 days")), day)
        return binary(exp.And, binary(exp.Like, column, string("____-__-__%")), exists)

    def is_year_last(self, column: Node) -> Node:
        return binary(exp.Glob, call("SUBSTR", column, number(1), number(3)), string("*[-/.]*"))

    def reordered(self, column: Node, dayfirst: bool, daily: bool) -> Node:
        """%d takes the number with which a text begins."""
        parts = [column]
        for _ in range(2):
            parts.append(
                call("LTRIM", call("LTRIM", parts[-1], string("0123456789")), string("-/. "))
            )
        first, second, year = parts
        day_and_month = (second, first) if dayfirst else (first, second)
        text = call("PRINTF", string("%.4s-%02d-%02d"), year, *day_and_month)
        if not daily:
            time = self.written(call("LTRIM", call("SUBSTR", year, number(5)), string(", ")))
            gap = case([(binary(exp.Like, time, string("_:%")), string(" 0"))], string(" "))
            text = binary(exp.DPipe, text, gap, time)
        return case([(self.is_year_last(column), text)], column)

    def day(self, moment: Node) -> Node:
        return binary(exp.Sub, call("JULIANDAY", call("DATE", moment)), number(2440587.5))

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
        return string(clock_text(micros)[: None if fine else 19])


class _LikePostgreSQL(Engine):
    nan_equals_nan = prints_every_digit = True

    def _substituted(self, text: Node, pattern: str, replacement: str) -> Node:
        return call("REGEXP_REPLACE", text, string(pattern), string(replacement), string("g"))

    def seconds(self, column: Node) -> Node:
        return call("DATE_PART", string("epoch"), cast(self.text(column), "INTERVAL"))


class DuckDB(_LikePostgreSQL):
    syntax = "duckdb"

    def is_single(self, column: Node) -> Node:
        return has_type(column, "FLOAT")

    def is_text(self, column: Node) -> Node:
        return has_type(column, "VARCHAR")


class PostgreSQL(_LikePostgreSQL):
    syntax, lax_text, lowers_only_ascii = "postgres", True, True

    def is_text(self, column: Node) -> Node:
        texts = map(string, ("text", "character varying", "character"))
        return self.among(self.text(call("PG_TYPEOF", column)), list(texts))

    def is_single(self, column: Node) -> Node:
        return binary(exp.EQ, self.text(call("PG_TYPEOF", column)), string("real"))


class MySQL(Engine):
    syntax, has_booleans, group, zone = "mysql", False, "$", "Z|[+-][0-9][0-9]:[0-9][0-9]"
    lax_numbers = lax_text = lax_dates = True
    bits: ClassVar[dict[str, Node]] = {bit: exp.Var(this=f"_utf8mb4 X'0{bit}'") for bit in "01"}

    def name(self, name: str) -> Node:
        """No column's name can end with a space."""
        return super().name(name.rstrip(" \t\r\n") or name)

    def text(self, column: Node) -> Node:
        text = cast(column, "CHAR CHARACTER SET utf8mb4")
        return binary(exp.Collate, text, exp.Var(this="utf8mb4_0900_bin"))

    def has_digit(self, value: Node) -> Node:
        no_text = binary(exp.EQ, call("CHARSET", value), string("binary"))  # Much the quicker test.
        return either([no_text, self._search(cast(value, Type.TEXT), "[0-9]")])

    def _failure(self, message: Node) -> Node:
        return call("UUID_TO_BIN", message)

    def is_no_number(self, cell: Node) -> Node:
        pattern = r"^\s*[-+]?[0-9]*[.]?[0-9]*([eE][-+]?[0-9]+)?\s*$"
        whole = self._search(cast(cell, Type.TEXT), pattern)
        return binary(exp.And, self.is_text(cell), exp.Not(this=whole))

    def is_text(self, column: Node) -> Node:
        return binary(exp.NEQ, call("CHARSET", column), string("binary"))

    def in_other_zone(self, column: Node, zoned: bool) -> Node:
        """A day in winter and one in summer show the connection's zone. Views cannot ask for it."""
        days = (call("UNIX_TIMESTAMP", string(day)) for day in ("2024-01-01", "2024-07-01"))
        elsewhere = binary(exp.NEQ, binary(exp.Add, *days), number(1704067200 + 1719792000))
        shifts = is_null(column, negate=True) if zoned else self._search(self.text(column), ZONED)
        return binary(exp.And, elsewhere, shifts)

    def day(self, moment: Node) -> Node:
        return call("DATEDIFF", moment, string("1970-01-01"))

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


class Spark(Instants):
    syntax, nan_equals_nan, prints_every_digit = "spark", True, True
    group, lax_dates = "$", True
    cut_at = r"(?<=\$)(?=\{)"  # Spark puts a variable's value in the place of ${name}.

    def is_single(self, column: Node) -> Node:
        return has_type(column, "float")

    def _failure(self, message: Node) -> Node:
        return call("RAISE_ERROR", message)

    def is_no_number(self, cell: Node) -> Node:
        """Before Spark 4, a cast that fails gives NULL."""
        return is_null(call("TRY_CAST", exp.Var(this=f"{self.write(cell)} AS DOUBLE")))

    def is_text(self, column: Node) -> Node:
        return has_type(column, "string")

    def day(self, moment: Node) -> Node:
        return call("FLOOR", binary(exp.Div, call("UNIX_SECONDS", moment), number(86_400)))

    def moment(self, column: Node, fine: bool) -> Node:
        zoned = either([has_type(column, "timestamp"), self._search(self.text(column), ZONED)])
        in_utc = binary(exp.DPipe, self.text(cast(column, Type.TIMESTAMPNTZ)), string("Z"))
        return case([(zoned, cast(column, Type.TIMESTAMPTZ))], cast(in_utc, Type.TIMESTAMPTZ))
