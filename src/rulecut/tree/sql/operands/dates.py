"""Dates and times: as types, as ISO text, or as text such as 31/01/2024."""

from sqlglot import exp

from rulecut.data.columns import Column
from rulecut.data.series import marked_values
from rulecut.tree.questions import moment_text
from rulecut.tree.sql.engines import Engine
from rulecut.tree.sql.nodes import Check, Node, binary, case, either, is_null, string
from rulecut.tree.sql.operands.base import Operand, blanks_of, filled, is_stray

_DAY = 86_400e6


class Dates(Operand):
    def __init__(self, engine: Engine, column: Column, stored: Node, bounds: list[float]) -> None:
        """The ``bounds`` show how much of the time of day matters."""
        self.engine, self.column = engine, column
        marks, blanks = marked_values(column), blanks_of(column)
        self._fine = any(moment % 10**6 for moment in [*bounds, *marks])
        daily = not (column.notation.timezone or any(x % _DAY for x in [*bounds, *marks]))
        value, present = stored, is_null(stored, negate=True)
        if engine.converts or blanks:
            present = filled(engine, stored, blanks)
        readable, checks = engine.is_iso(stored), []
        if engine.converts:
            value, dayfirst = engine.moment(stored, self._fine), column.notation.dayfirst
            if column.notation.swapped:  # Its text has ISO dates with day and month swapped.
                if is_text := engine.is_text(stored):
                    readable = exp.Not(this=exp.Paren(this=is_text))
            elif dayfirst is not None:
                reordered = engine.written(engine.reordered(stored, dayfirst, daily))
                year_last = engine.is_year_last(stored)
                value = case([(year_last, engine.moment(reordered, self._fine))], value)
                readable = engine.is_iso(reordered)
            if other_zone := engine.in_other_zone(stored, column.notation.timezone):
                message = f"no UTC in {column.name}, without SET time_zone = '+00:00'"
                checks.append(Check(other_zone, message, stored))
        ways: list[Node] = [exp.Not(this=exp.Paren(this=readable))]
        if engine.lax_dates:
            ways.append(is_null(value))
        wrong = binary(exp.And, present, either(ways))
        if engine.converts:
            wrong = either([wrong, is_stray(engine, column, stored)])
        checks.append(Check(wrong, f"no date in {column.name}", stored))
        literals = [self.bound(mark) for mark in marks]
        if not engine.converts:
            # SQLite holds dates as text, in which midnight may or may not be written.
            texts = (self._text(mark) for mark in marks)
            literals += [string(f"{text} 00:00:00") for text in texts if " " not in text]
        value = case([(present, value)]) if engine.converts or blanks else value
        super().__init__(engine, column, value, literals, checks)

    def bound(self, threshold: float, *, least: bool = False) -> Node:
        if self.engine.converts:
            return self.engine.moment_literal(threshold, self._fine)
        return string(self._text(threshold))

    def _text(self, micros: float) -> str:
        text = moment_text(micros)
        if not self.column.notation.timezone:
            return text
        return f"{text}{'' if ' ' in text else ' 00:00:00'}+00:00"
