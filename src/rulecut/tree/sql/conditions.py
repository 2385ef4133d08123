"""Conditions as SQL. Each is true for exactly the rows that `Condition.holds` passes."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from sqlglot import exp

from rulecut.core.errors import RulecutError
from rulecut.data.columns import Column, Level
from rulecut.data.derived import source_columns
from rulecut.tree.questions import Condition
from rulecut.tree.scope import Scope
from rulecut.tree.sql import Conjunctions
from rulecut.tree.sql.engines import Engine, engine_of
from rulecut.tree.sql.names import stored_name
from rulecut.tree.sql.nodes import Check, Node, binary, call, case, either, is_null, number
from rulecut.tree.sql.operands import operand
from rulecut.tree.sql.operands.base import Operand


class Writer:
    """Writes the rules of one tree for one database. The options are those of `case_sql`."""

    def __init__(
        self, dialect: str | None, columns: Mapping[str, str], fold: bool, *, typed: bool = False
    ) -> None:
        """The SQL itself made the columns if they are ``typed``."""
        self.engine = engine_of(dialect)
        if not isinstance(columns, Mapping) or not all(
            isinstance(name, str) for name in columns.values()
        ):
            raise RulecutError("columns must map the tree's names to those in the database.")
        self._dialect, self._columns, self._fold, self._typed = dialect, columns, fold, typed
        self._asked: dict[int, _Asked] = {}
        self._used: dict[Operand, None] = {}

    def case(
        self, clauses: Sequence[Conjunctions], labels: Sequence[Level] | None, scope: Scope | None
    ) -> str:
        """With a line for each label, after those for cells that stop it and rows left out."""
        write = self.engine.write
        lines = [
            f"  WHEN {write(self.rule(rule))} THEN {write(self._literal(label))}"
            for rule, label in zip(clauses, labels or range(len(clauses)), strict=True)
            if rule
        ]
        if scope:
            outside = binary(exp.EQ, counted(self.scope(scope)), number(0))
            lines.insert(0, f"  WHEN {write(outside)} THEN NULL")
        if not self._typed and (stop := self.stop()):
            why = "Stops at a value that it would misread." + self.engine.advice
            lines.insert(0, f"  /* {why} */ WHEN {write(stop)} = 1 THEN NULL")
        return "\n".join(["CASE", *lines, "END"])

    def stop(self) -> Node | None:
        """An expression that is never 1, and fails at a cell that the SQL so far would misread."""
        text = _stop_text(tuple(side for side in self._used if side.checks))
        return exp.Var(this=text) if text else None

    def rule(self, conjunctions: Conjunctions) -> Node:
        always = binary(exp.EQ, number(1), number(1))
        ways = [
            binary(exp.And, *map(self.condition, conditions)) if conditions else always
            for conditions in conjunctions
        ]
        if len(ways) > 1:
            ways = [exp.Paren(this=way) for way in ways]
        return either(ways)

    def scope(self, scope: Scope) -> Node:
        parts = [self.scope(p) if isinstance(p, Scope) else self.condition(p) for p in scope.parts]
        if scope.least == len(parts):
            return binary(exp.And, *parts)
        if scope.least == 1:
            return either(parts)
        return binary(exp.GTE, binary(exp.Add, *map(counted, parts)), number(scope.least))

    def condition(self, condition: Condition) -> Node:
        ends = (condition.low, condition.high, *condition.column.edges)
        side = self.operand(condition.column, tuple(filter(math.isfinite, ends)))
        passing = (*ends[:2], condition.codes, condition.missing, condition.unseen)
        return exp.Var(this=_condition_text(side, *passing))

    def operand(self, column: Column, bounds: tuple[float, ...] | None = None) -> Operand:
        if id(column) not in self._asked:
            names = tuple((c.name, self._name(c)) for c in source_columns([column]))
            self._asked[id(column)] = _Asked(self.engine, names, self._typed, repr(column), column)
        side = _operand(self._asked[id(column)], None if column.derived else bounds)
        self._used[side] = None
        return side

    def stored(self, column: Column) -> Node:
        return self.engine.name(self._name(column))

    def _name(self, column: Column) -> str:
        return self._columns.get(column.name) or stored_name(column, self._dialect, self._fold)

    def _literal(self, label: Level) -> Node:
        if isinstance(label, str):
            return self.engine.string(label)
        return exp.Boolean(this=label) if isinstance(label, bool) else number(label)


def counted(test: Node) -> Node:
    """1 where it holds, and 0 where it does not or is NULL."""
    return case([(test, number(1))], number(0))


@dataclass(frozen=True)
class _Asked:
    """A column in one database. It is a key, because the trees of a report share their parts."""

    engine: Engine
    names: tuple[tuple[str, str], ...]
    """Each source's name in the tree and in the database."""
    typed: bool
    described: str
    column: Column = field(compare=False)


@lru_cache(maxsize=1024)
def _operand(asked: _Asked, bounds: tuple[float, ...] | None) -> Operand:
    engine, names = asked.engine, dict(asked.names)
    return operand(
        engine, asked.column, lambda c: engine.name(names[c.name]), bounds, typed=asked.typed
    )


@lru_cache(maxsize=256)
def _stop_text(sides: tuple[Operand, ...]) -> str:
    if not sides:
        return ""
    checks = {text: check for side in sides for text, check in _checks_by_text(side).items()}
    return sides[0].engine.write(sides[0].engine.stop(list(checks.values())))


@lru_cache(maxsize=1024)
def _checks_by_text(side: Operand) -> dict[str, Check]:
    return {side.engine.write(check.wrong): check for check in side.checks}


@lru_cache(maxsize=2048)
def _condition_text(
    side: Operand, low: float, high: float, codes: frozenset[int], missing: bool, unseen: bool
) -> str:
    return side.engine.write(_test(side, Condition(side.column, low, high, codes, missing, unseen)))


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
    bounds = []
    ends = ((condition.low, exp.GT, exp.GTE), (condition.high, exp.LTE, exp.LT))
    for end, usual, shifted in ends:
        if math.isfinite(end):
            least = side.column.kind == "date" or _round(end) != end
            end = end if side.column.kind == "date" else _round(end)
            bounds.append(binary(shifted if least else usual, value, side.bound(end, least=least)))
    return binary(exp.And, *bounds) if bounds else is_null(value, negate=True)


def _round(end: float) -> float:
    """The next number up if that is much shorter, since > 29.999999999999996 means >= 30."""
    above = math.nextafter(end, math.inf) + 0.0
    return above if len(repr(above)) + 3 < len(repr(end)) else end


def _levels(side: Operand, condition: Condition) -> list[Node]:
    """List the levels that pass or, where new levels pass too, those that do not."""
    negate = condition.unseen
    listed = side.levels(condition.other_codes if negate else condition.codes)
    if condition.missing != negate:
        listed += side.marks()
    if listed:
        return [side.engine.among(side.value, listed, negate=negate)]
    return [is_null(side.nullable, negate=True)] if negate else []
