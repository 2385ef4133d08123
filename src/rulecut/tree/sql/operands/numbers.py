"""Numbers, durations and times of day."""

from collections.abc import Iterable
from decimal import Decimal

import numpy as np
from sqlglot import exp

from rulecut.core.errors import RulecutError
from rulecut.data.columns import Column, Level, number_text
from rulecut.data.series import marked_values
from rulecut.tree.sql.engines import Engine
from rulecut.tree.sql.nodes import (
    Check,
    Node,
    Type,
    binary,
    call,
    case,
    cast,
    either,
    number,
    string,
)
from rulecut.tree.sql.operands.base import Operand, blanks_of, filled, is_stray

_LARGEST_SINGLE = float(np.finfo(np.float32).max)


class Numbers(Operand):
    def __init__(
        self, engine: Engine, column: Column, stored: Node, *, typed: bool, flag: bool
    ) -> None:
        """A ``typed`` column is known to hold doubles, and a ``flag`` may hold booleans."""
        self.engine, self.column, self.stored = engine, column, stored
        self.checks = []
        self._double = column.notation.float32
        self._as_stored = not typed and column.notation.plain
        flag = flag and engine.has_booleans and column.notation.plain
        value = stored if typed else self._read(flag)
        marks = [self._equal(mark) for mark in marked_values(column)]
        super().__init__(engine, column, value, marks, self.checks)

    def _read(self, flag: bool) -> Node:
        engine, notation, stored = self.engine, self.column.notation, self.stored
        blanks = blanks_of(self.column)
        if any(isinstance(level, int) and abs(level) >= 2**53 for level in self.column.levels):
            return stored  # As doubles, two long codes could be one.
        if engine.converts and notation.time == "duration":
            self._check(is_stray(engine, self.column, stored), "no duration")
            return case([(filled(engine, stored, blanks), self._seconds())])
        cell = stored if notation.plain else self._undressed()
        if words := self._words(flag):
            text = call("LOWER", exp.Trim(this=engine.text(stored)))
            cell = case(words, engine.text(stored) if cell is stored else cell, of=text)
        if not (engine.converts or blanks or cell is not stored):
            self._check(engine.is_mistyped(stored))
            return stored
        cell, rewritten = engine.written(cell), cell is not stored
        value = cast(cell, Type.DOUBLE)
        if rewritten and (engine.prints_every_digit or flag):
            self._as_stored = False
        elif rewritten:
            bare = binary(exp.EQ, engine.exact(cell), engine.exact(engine.text(stored)))
            value = case([(bare, cast(stored, Type.DOUBLE))], value)
        present = filled(engine, stored, blanks, cell)
        if wrong := engine.is_no_number(cell):
            self._check(binary(exp.And, wrong, present))
        if engine.converts and (wrong or blanks or engine.lax_numbers):
            self._check(is_stray(engine, self.column, stored, cell))
        if blanks or engine.lax_numbers:
            return case([(present, value)])  # A NaN has no digit either.
        nan = cast(string("NaN"), Type.DOUBLE)
        return binary(exp.Nullif, value, nan) if engine.nan_equals_nan else value

    def _check(self, wrong: Node | None, what: str = "no number") -> None:
        if wrong is not None:
            self.checks.append(Check(wrong, f"{what} in {self.column.name}", self.stored))

    def _words(self, flag: bool) -> list[tuple[Node, Node]]:
        """The texts that stand for numbers: booleans, and the labels of codes."""
        numbers = dict(self.column.notation.codes)
        if flag:
            numbers |= {"true": 1, "false": 0}
        return [
            (self.engine.lowered(text.strip(" ")), string(number_text(value)))
            for text, value in numbers.items()
            if not isinstance(value, str) and self.engine.converts
        ]

    def _seconds(self) -> Node:
        seconds = self.engine.seconds(self.stored)
        if seconds is None:
            raise RulecutError(
                f"Column {self.column.name!r} holds durations, which the SQL for "
                f"{self.engine.title} cannot read. Turn it into seconds, and fit the rules again."
            )
        return seconds

    def _undressed(self) -> Node:
        """The text of a number without its currency, its thousands or its decimal comma."""
        engine, unit = self.engine, self.column.notation.unit
        swaps = [(" ", ""), ("(", "-"), (")", "")]
        if unit:
            swaps += [(f"{unit}-", "-0"), (unit, "")]  # An accountant's zero is a lone dash.
        text = engine.written(engine.replaced(engine.text(self.stored), swaps))

        def like(*patterns: str) -> Node:
            return either([binary(exp.Like, text, string(pattern)) for pattern in patterns])

        def refuse(other_way: Node) -> None:
            if words := [word for word, _ in self._words(False)]:
                lowered = call("LOWER", exp.Trim(this=engine.text(self.stored)))
                other_way = binary(exp.And, other_way, engine.among(lowered, words, negate=True))
            present = filled(engine, self.stored, blanks_of(self.column))
            self._check(binary(exp.And, other_way, present), "another decimal mark")

        if self.column.notation.decimal != ",":
            thousands = binary(exp.And, like("%,___", "%,___.%"), exp.Not(this=like("%.%,%")))
            refuse(binary(exp.And, like("%,%"), exp.Not(this=exp.Paren(this=thousands))))
            return engine.replaced(text, [(",", "")])

        refuse(like("%,%.%"))
        # The text 1.200 has a thousands mark, but the number 1.234 has decimals.
        grouped = binary(exp.And, like("%.___"), exp.Not(this=like("0.%", "-0.%", "%_____.___")))
        ways = [like("%,%", "%.%.%")]
        if (is_text := engine.is_text(self.stored)) is None:
            doubt = binary(exp.And, grouped, exp.Not(this=ways[0]))
            self._check(doubt, "a point that may mark thousands")
        else:
            ways.append(binary(exp.And, is_text, grouped))
        return case([(either(ways), engine.replaced(text, [(".", ""), (",", ".")]))], text)

    def bound(self, threshold: float, *, least: bool = False) -> Node:
        """A float of 4 bytes counts as the decimal that it prints as, unless training saw such."""
        if self._double or not abs(threshold) < _LARGEST_SINGLE:
            return number(threshold, double=self._double)
        sign = -1 if least else 1
        nearest, most = np.float32(sign * threshold), sign * threshold
        passes = float(str(nearest)) <= most
        if passes == (float(nearest) <= most):
            return number(threshold)
        last = nearest if passes else np.nextafter(nearest, np.float32(-np.inf))
        return self._by_precision(sign * float(last), threshold)

    def levels(self, codes: Iterable[int]) -> list[Node]:
        return [self._equal(self.column.levels[code]) for code in sorted(codes)]

    def _equal(self, value: Level) -> Node:
        assert not isinstance(value, str)
        if isinstance(value, int):
            return number(int(value))
        if abs(value) < _LARGEST_SINGLE and (single := float(np.float32(value))) != value:
            return self._by_precision(single, value)
        return number(value, double=self._double and not self.column.levels)

    def _by_precision(self, single: float, double: float) -> Node:
        is_single = self.engine.is_single(self.stored)
        if is_single is None or not self._as_stored:
            return number(double, double=self._double and not self.column.levels)
        return case([(is_single, number(single, double=True))], number(double))


class Clock(Operand):
    """A time of day as the number HHMMSS, which any database can get from its text."""

    def __init__(self, engine: Engine, column: Column, stored: Node) -> None:
        text = engine.written(engine.replaced(call("UPPER", engine.text(stored)), [(" ", "")]))

        def like(pattern: str) -> Node:
            return binary(exp.Like, text, string(pattern))

        self._is_time = like("%:%")  # Otherwise it holds seconds.
        digits = engine.replaced(text, [(word, "") for word in ("0DAYS", "AM", "PM", ":")])
        scale = case([(like("%:%:%"), number(1)), (self._is_time, number(100))], number(1))
        halves = [("12:%AM", -120000), ("12:%", 0), ("%PM", 120000)]
        half = case(((like(pattern), number(shift)) for pattern, shift in halves), number(0))
        value = binary(exp.Add, binary(exp.Mul, cast(digits, Type.DOUBLE), scale), half)
        present, checks = filled(engine, stored, blanks_of(column)), []
        if wrong := engine.is_no_number(engine.written(digits)):
            checks = [Check(binary(exp.And, wrong, present), f"no time in {column.name}", stored)]
        if engine.converts:
            checks += [Check(is_stray(engine, column, stored), f"no time in {column.name}", stored)]
        super().__init__(engine, column, case([(present, value)]), checks=checks)

    def bound(self, threshold: float, *, least: bool = False) -> Node:
        minutes, seconds = divmod(Decimal(str(threshold)), 60)
        digits = minutes // 60 * 10_000 + minutes % 60 * 100 + seconds
        return case([(self._is_time, number(float(digits)))], number(threshold))
