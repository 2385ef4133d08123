"""The databases for which the SQL follows the manual, and was never run."""

from sqlglot import exp

from rulecut.tree.sql.engines.base import ZONED, Engine, Instants
from rulecut.tree.sql.nodes import Node, Type, binary, call, case, cast, either, number, string


class BigQuery(Instants):
    syntax, lax_numbers = "bigquery", True  # Its NaN equals nothing, but has no digit either.

    def _failure(self, message: Node) -> Node:
        return call("ERROR", message)

    def day(self, moment: Node) -> Node:
        return call("UNIX_DATE", call("DATE", moment))


class Snowflake(Engine):
    syntax, nan_equals_nan = "snowflake", True

    def _search(self, text: Node, pattern: str) -> Node:
        """Its patterns must match the whole text."""
        whole = ".*" * (pattern[0] != "^") + pattern + ".*" * (pattern[-1] != "$")
        return call("REGEXP_LIKE", text, string(whole))

    def moment(self, column: Node, fine: bool) -> Node:
        in_utc = exp.AtTimeZone(this=cast(column, Type.TIMESTAMPTZ), zone=string("UTC"))
        zoned = self._search(self.text(column), ZONED)
        return case([(zoned, cast(in_utc, Type.TIMESTAMPNTZ))], cast(column, Type.TIMESTAMPNTZ))


class SQLServer(Instants):
    syntax, lax_numbers, lax_text = "tsql", True, True
    has_booleans, padding = False, " "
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

    def is_iso(self, column: Node) -> Node:
        return binary(exp.Like, _converted("NVARCHAR(40)", column, 121), string("[0-9]___-%"))

    def is_year_last(self, column: Node) -> Node:
        starts = (string(start + "[-/.]%") for start in ("[0-9]", "[0-9][0-9]"))
        return either([binary(exp.Like, self.text(column), start) for start in starts])

    def reordered(self, column: Node, dayfirst: bool, daily: bool) -> Node:
        moment = _converted("DATETIME2", self.text(column), 103 if dayfirst else 101)
        texts = [_converted("NVARCHAR(40)", value, 121) for value in (moment, column)]
        return case([(self.is_year_last(column), texts[0])], texts[1])

    def day(self, moment: Node) -> Node:
        return call("DATEDIFF", exp.Var(this="DAY"), string("1970-01-01"), moment)


def _converted(kind: str, value: Node, style: int) -> Node:
    return call("CONVERT", exp.Var(this=kind), value, number(style))
