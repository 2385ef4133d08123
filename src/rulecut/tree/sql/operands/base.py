"""What all operands share."""

import re
from collections.abc import Iterable, Sequence

from sqlglot import exp

from rulecut.data.columns import Column
from rulecut.tree.sql.engines import Engine
from rulecut.tree.sql.nodes import Check, Node, binary, call, case, is_null, number

_USUAL_MARKS = ("", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-", ".")
"""The commonest texts that the reader takes for no value, in a column of numbers or dates."""


class Operand:
    """Numbers, or levels that are numbers, of which the subclasses say where they come from."""

    def __init__(
        self,
        engine: Engine,
        column: Column,
        value: Node,
        marks: Sequence[Node] = (),
        checks: Sequence[Check] = (),
    ) -> None:
        """``marks`` are the values that stand for a missing one."""
        self.engine, self.column, self.checks = engine, column, list(checks)
        self.unmarked = self.value = engine.written(value)
        self.present = is_null(self.value, negate=True)
        """True where `unmarked` is a value."""
        if marks:
            self.present = engine.written(engine.among(self.unmarked, marks, negate=True))
            one = binary(exp.Nullif, self.unmarked, marks[0])
            self.value = engine.written(case([(self.present, self.unmarked)]) if marks[1:] else one)
        self.nullable = self.value
        """The shortest expression that is NULL where `value` is."""

    def bound(self, threshold: float, *, least: bool = False) -> Node:
        """The most that passes ``<=`` or, with ``least``, the least that passes ``>=``."""
        return number(threshold)

    def levels(self, codes: Iterable[int]) -> list[Node]:
        """All that `value` can be for these levels."""
        return [number(code) for code in sorted(codes)]

    def marks(self) -> list[Node]:
        """What else than NULL `value` can be for a missing level."""
        return []


def blanks_of(column: Column) -> list[str]:
    """The missing marks that are no number or date, without the spaces around them."""
    value = r"(?!0000)\d{4}-\d\d-\d\d.*" if column.kind == "date" else r"[-+]?\.?\d[-+\d.eE]*"
    marks = (mark.strip(" ") for mark in column.all_marks)
    return list(dict.fromkeys(mark for mark in marks if not re.fullmatch(value, mark)))


def is_stray(engine: Engine, column: Column, stored: Node, cell: Node | None = None) -> Node:
    """True for text that `filled` takes for missing, although nothing says that it is."""
    usual = _USUAL_MARKS if column.notation.marks is None else ("", "nan")
    marks = dict.fromkeys([*usual, *(b.lower() if b.isascii() else b for b in blanks_of(column))])
    text = call("LOWER", exp.Trim(this=engine.text(stored)))
    unknown = engine.among(text, [engine.lowered(mark) for mark in marks], negate=True)
    return binary(exp.And, exp.Not(this=exp.Paren(this=engine.has_digit(cell or stored))), unknown)


def filled(engine: Engine, stored: Node, blanks: list[str], cell: Node | None = None) -> Node:
    """False for text that is one of the ``blanks``, or whose ``cell`` has no digit."""
    tests = []
    if engine.converts:
        tests.append(engine.has_digit(cell or stored))
        blanks = [blank for blank in blanks if re.search("[0-9]", blank)]
    else:
        blanks = list(dict.fromkeys(["", *blanks]))
    if blanks:
        trimmed = exp.Trim(this=engine.text(stored))
        tests.append(engine.among(trimmed, list(map(engine.string, blanks)), negate=True))
    return engine.written(binary(exp.And, *tests))
