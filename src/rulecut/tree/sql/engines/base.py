"""What holds for most databases."""

import re
from collections.abc import Iterable, Sequence
from typing import ClassVar

import numpy as np
from sqlglot import Dialect, exp

from rulecut.core.errors import RulecutError
from rulecut.tree.questions import moment_text
from rulecut.tree.sql import DIALECT_TITLES
from rulecut.tree.sql.nodes import Check, Node, Type, binary, call, case, cast, number, string

ZONED = ":[0-9.]+ ?(Z|UTC|[+-][0-9][0-9])"
_CLOCK = "[0-9][0-9]?:[0-9][0-9](:[0-9.]+)?"


class Engine:
    """A database. Its methods build expressions, and its attributes say which are needed."""

    syntax: ClassVar[str] = "postgres"
    """sqlglot's name for the dialect."""
    converts: ClassVar[bool] = True
    """Whether columns are converted, so that their types do not matter."""
    nan_equals_nan: ClassVar[bool] = False
    lax_numbers: ClassVar[bool] = False
    """Whether a cell without a number, such as a blank, can pass for one without an error."""
    lax_dates: ClassVar[bool] = False
    """Whether text that is no date becomes NULL without an error."""
    lax_text: ClassVar[bool] = False
    """Whether a column of words may have a type or a collation that compares them its own way."""
    prints_every_digit: ClassVar[bool] = False
    """Whether a number is still the same after it was turned into text."""
    has_booleans: ClassVar[bool] = True
    """Whether true and false are a type of their own, and not the numbers 1 and 0."""
    lowers_only_ascii: ClassVar[bool] = False
    """Whether LOWER may leave other letters than A to Z as they are."""
    bits: ClassVar[dict[str, Node]] = {}
    """What else the texts 1 and 0 can be in a column of bits."""
    group: ClassVar[str] = "\\"
    """What comes before a group's number in the replacement of a pattern."""
    zone: ClassVar[str] = " ?(Z|UTC|[+-][0-9][0-9](:?[0-9][0-9])?)"
    """A pattern for the time zones that it reads."""
    padding: ClassVar[str] = ""
    """In a database without patterns, the characters that it trims."""
    advice: ClassVar[str] = ""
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

    def lowered(self, text: str) -> Node:
        """A literal as LOWER gives it. Databases differ on letters such as İ."""
        if text.isascii():
            return self.string(text.lower())
        return call("LOWER", self.text(self.string(text)))

    def squeezed(self, text: Node) -> Node:
        """Without spaces at its ends, and with one space between words."""
        if self.padding:
            return self.replaced(self._trimmed(text), [("  ", " ")] * 2)
        return exp.Trim(this=self._substituted(text, r"[ \t\r\n\xa0]+", " "))

    def squeezed_text(self, text: str) -> str:
        """What `squeezed` makes of a text."""
        if self.padding:
            return text.strip(self.padding).replace("  ", " ").replace("  ", " ")
        return re.sub(r"[ \t\r\n\xa0]+", " ", text).strip(" ")

    def _trimmed(self, text: Node) -> Node:
        return exp.Trim(this=text)

    def replaced(self, text: Node, swaps: Iterable[tuple[str, str]]) -> Node:
        for old, new in swaps:
            text = call("REPLACE", text, self.string(old), self.string(new))
        return text

    def _substituted(self, text: Node, pattern: str, replacement: str) -> Node:
        return call("REGEXP_REPLACE", text, string(pattern), string(replacement))

    def stop(self, checks: Sequence[Check]) -> Node:
        """0, or an error that says which check a cell failed."""
        failures = []
        for wrong, message, cell in checks:
            words = binary(exp.DPipe, self.string(f"rulecut found {message}: "), self.text(cell))
            failures.append((wrong, cast(self._failure(words), Type.INT)))
        return case(failures, number(0))

    def _failure(self, message: Node) -> Node:
        """Something that cannot be had as a whole number."""
        return message

    def is_absent(self, column: Node, name: str) -> Node | None:
        """Whether a name that no column has was taken for a text. None if that is an error."""
        return None

    def is_mistyped(self, column: Node) -> Node | None:
        """Whether a column that is not converted holds text or NaN, where it should numbers."""
        return None

    def is_no_number(self, cell: Node) -> Node | None:
        """Whether a cell is more than a number, as 12 kg is. None if a cast fails at that."""
        return None

    def is_text(self, column: Node) -> Node | None:
        """Whether a column's type is text. None if SQL cannot ask."""
        return None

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
        zoned = self._search(self.text(column), ZONED)
        return case([(zoned, in_utc)], cast(column, Type.TIMESTAMPNTZ))

    def moment_literal(self, micros: float, fine: bool) -> Node:
        """What `moment` gives for microseconds since 1970."""
        return cast(string(moment_text(micros)), Type.TIMESTAMPNTZ)

    def is_iso(self, column: Node) -> Node:
        """Whether `moment` can read it. Databases guess at other dates, each in its own way."""
        date = "[0-9]{4}-[0-9][0-9]?-[0-9][0-9]?"
        return self._search(self.text(column), f"^ *{date}([T ] *{_CLOCK}({self.zone})?)? *$")

    def is_year_last(self, column: Node) -> Node:
        return self._search(self.text(column), "^ *[0-9][0-9]?[-/.]")

    def reordered(self, column: Node, dayfirst: bool, daily: bool) -> Node:
        """31/01/2024 as ISO text, and without its time if ``daily``. Other text stays as it is."""
        date = "^ *([0-9][0-9]?)[-/.] ?([0-9][0-9]?)[-/.] ?([0-9]{4}),?"
        time = f"( +{_CLOCK} ?([AaPp][Mm])?)? *$" if daily else ""
        order = "-".join(self.group + place for place in ("321" if dayfirst else "312"))
        return self._substituted(self.text(column), date + time, order)

    def in_other_zone(self, column: Node, zoned: bool) -> Node | None:
        """Whether `moment` is on the connection's clock, and that is not UTC. None if never."""
        return None

    def day(self, moment: Node) -> Node:
        """The days from 1970 to what `moment` gives."""
        return binary(exp.Sub, cast(moment, Type.DATE), cast(string("1970-01-01"), Type.DATE))


class Instants(Engine):
    """A database whose moments are compared as instants, and not on the clock of UTC."""

    def moment(self, column: Node, fine: bool) -> Node:
        return cast(column, Type.TIMESTAMPTZ)

    def moment_literal(self, micros: float, fine: bool) -> Node:
        text = clock_text(micros).removesuffix(".000000")
        return cast(string(f"{text}+00:00"), Type.TIMESTAMPTZ)


def has_type(column: Node, name: str) -> Node:
    return binary(exp.EQ, call("TYPEOF", column), string(name))


def clock_text(micros: float) -> str:
    return str(np.datetime64(int(micros), "us")).replace("T", " ")
