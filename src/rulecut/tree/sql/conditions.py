"""Conditions as SQL. Each is true for exactly the rows that `Condition.holds` passes."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from sqlglot import exp

from rulecut.core.errors import RulecutError
from rulecut.data.columns import Column
from rulecut.data.derived import source_columns
from rulecut.tree.questions import Condition
from rulecut.tree.sql import Conjunctions
from rulecut.tree.sql.engines import Engine, engine_of
from rulecut.tree.sql.names import stored_name
from rulecut.tree.sql.nodes import Node, binary, call, either, is_null, number
from rulecut.tree.sql.operands import Operand, operand


class Writer:
    """Writes the rules of one tree for one database. The options are those of `case_sql`."""

    def __init__(self, dialect: str | None, columns: Mapping[str, str], fold: bool) -> None:
        self.engine = engine_of(dialect)
        if not isinstance(columns, Mapping) or not all(
            isinstance(name, str) for name in columns.values()
        ):
            raise RulecutError("columns must map the tree's names to those in the database.")
        self._dialect, self._columns, self._fold = dialect, columns, fold
        self._asked: dict[str, _Asked] = {}

    def case(self, clauses: Sequence[Conjunctions], names: Sequence[str] | None) -> str:
        """With a line for each label."""
        engine = self.engine
        values = map(engine.string, names) if names else map(number, range(len(clauses)))
        lines = [
            f"  WHEN {engine.write(self.rule(rule))} THEN {engine.write(value)}"
            for rule, value in zip(clauses, values, strict=True)
            if rule
        ]
        return "\n".join(["CASE", *lines, "END"])

    def rule(self, conjunctions: Conjunctions) -> Node:
        always = binary(exp.EQ, number(1), number(1))
        ways = [
            binary(exp.And, *map(self._condition, conditions)) if conditions else always
            for conditions in conjunctions
        ]
        if len(ways) > 1:
            ways = [exp.Paren(this=way) for way in ways]
        return either(ways)

    def _condition(self, condition: Condition) -> Node:
        column, low, high = condition.column, condition.low, condition.high
        if column.name not in self._asked:
            names = tuple((c.name, self._name(c)) for c in source_columns([column]))
            self._asked[column.name] = _Asked(self.engine, names, repr(column), column)
        passing = (low, high, condition.codes, condition.missing, condition.unseen)
        return exp.Var(this=_condition_text(self._asked[column.name], *passing))

    def _name(self, column: Column) -> str:
        return self._columns.get(column.name) or stored_name(column, self._dialect, self._fold)


@dataclass(frozen=True)
class _Asked:
    """A column in one database. It is a key, because the trees of a report share their parts."""

    engine: Engine
    names: tuple[tuple[str, str], ...]
    """Each source's name in the tree and in the database."""
    described: str
    column: Column = field(compare=False)


@lru_cache(maxsize=512)
def _operand(asked: _Asked, fine: bool) -> Operand:
    engine, names = asked.engine, dict(asked.names)
    return operand(engine, asked.column, lambda c: engine.name(names[c.name]), fine=fine)


@lru_cache(maxsize=2048)
def _condition_text(
    asked: _Asked, low: float, high: float, codes: frozenset[int], missing: bool, unseen: bool
) -> str:
    fine = asked.column.kind == "date" and any(x % 10**6 for x in (low, high) if math.isfinite(x))
    condition = Condition(asked.column, low, high, codes, missing, unseen)
    return asked.engine.write(_test(_operand(asked, fine), condition))


def _test(side: Operand, condition: Condition) -> Node:
    column, low, high = condition.column, condition.low, condition.high
    if column.edges:
        ways = [_range(side, side.value, run) for run in condition.bins()]
    elif column.is_categorical:
        ways = _levels(side, condition)
    elif column.derived and condition.missing and low < high and math.isfinite(min(-low, high)):
        # A mean is long, so a missing one takes a value that passes, and is written once.
        passing = high if high < math.inf else float(math.ceil(math.nextafter(low, high)))
        return _range(side, call("COALESCE", side.value, number(passing)), condition)
    else:
        ways = [_range(side, side.value, condition)] if low < high else []
    return either([*ways, is_null(side.nullable)] if condition.missing else ways)


def _range(side: Operand, value: Node, condition: Condition) -> Node:
    signs = (exp.GTE, exp.LT) if side.column.kind == "date" else (exp.GT, exp.LTE)
    bounds = [
        binary(sign, value, side.bound(bound))
        for sign, bound in zip(signs, (condition.low, condition.high), strict=True)
        if math.isfinite(bound)
    ]
    return binary(exp.And, *bounds) if bounds else is_null(value, negate=True)


def _levels(side: Operand, condition: Condition) -> list[Node]:
    """List the levels that pass or, where new levels pass too, those that do not."""
    negate = condition.unseen
    listed = side.levels(condition.other_codes if negate else condition.codes)
    if condition.missing != negate:
        listed += side.marks()
    if listed:
        return [side.engine.among(side.value, listed, negate=negate)]
    return [is_null(side.nullable, negate=True)] if negate else []
