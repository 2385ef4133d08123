"""A roll-up as SQL: the steps from a log's lines to its orders, tallies and customers.

It computes what `rulecut.tree.rollup.tallying` and `Rollup.apply` do, in the same arithmetic.
"""

import re
import unicodedata
from collections.abc import Mapping

from sqlglot import exp

from rulecut.data.columns import Column
from rulecut.tree.questions import Condition, known
from rulecut.tree.rollup import Rollup
from rulecut.tree.rollup.measures import NO_DAY, OTHER, Measure, Tally, stamp_base
from rulecut.tree.rollup.tallying import no_ids
from rulecut.tree.sql.conditions import Writer, counted
from rulecut.tree.sql.nodes import Node, Type, binary, call, case, cast, number

CUSTOMER, CUSTOMERS = "customer", "rulecut_customers"


class RollupWriter:
    """The user's texts come in only through ``writer``. All other names are made here."""

    def __init__(self, writer: Writer, rollup: Rollup) -> None:
        self._writer, self._rollup, self._columns = writer, rollup, rollup.by_name
        self._engine, self._write = writer.engine, writer.engine.write
        self._lines: dict[str, str] = {}
        """The name of each expression that is worked out once for each line."""
        self._tallies = {tally: f"tally_{i}" for i, tally in enumerate(rollup.tallies, 1)}
        self.names = {
            measure.column.name: _plain_name(measure.column.name, i)
            for i, measure in enumerate(rollup.measures, 1)
        }
        """What each measure is called in the last step."""

    def write(self, table: str) -> str:
        rollup, tallies = self._rollup, self._tallies
        values = {tally: self._value(tally) for tally in tallies}
        order = self._order() if any(tally.once for tally in tallies) else None
        source, steps = "rulecut_lines", {}
        if order:
            own = {
                name: f"{'MAX' if tally.once else tally.reduce.upper()}({values[tally]})"
                for tally, name in tallies.items()
            }
            steps["rulecut_orders"] = _select(own, f"{source}\n  GROUP BY {CUSTOMER}, {order}")
            source, values = "rulecut_orders", tallies
        own = {name: f"{tally.reduce.upper()}({values[tally]})" for tally, name in tallies.items()}
        steps["rulecut_tallies"] = _select(own, f"{source}\n  GROUP BY {CUSTOMER}")
        source = "rulecut_tallies"
        if rollup.counts_days and not rollup.fixed:
            last = f"MAX({tallies[rollup.last_day]})"
            day = f"CASE WHEN {last} > {rollup.day} THEN {last} ELSE {rollup.day} END"
            source += f"\n  CROSS JOIN (SELECT {day} AS last_day FROM {source}) AS rulecut_day"
        own = {self._name(measure): self._measure(measure) for measure in rollup.measures}
        steps = {"rulecut_lines": self._first_step(table), **steps, CUSTOMERS: _select(own, source)}
        return "WITH " + ", ".join(f"{name} AS (\n{step}\n)" for name, step in steps.items())

    def _first_step(self, table: str) -> str:
        per, stop = self._rollup.columns[0], self._writer.stop()
        id, has_id = self._id(per)
        if self._rollup.numbered:
            id = self._writer.stored(per)
        where = self._write(has_id)
        if stop:
            where += (
                f"\n    /* Stops at a value that it would misread. */ AND {self._write(stop)} <> 1"
            )
        own = {name: value for value, name in self._lines.items()}
        return _select(own, f"{table}\n  WHERE {where}", f"{self._write(id)} AS {CUSTOMER}")

    def _id(self, column: Column) -> tuple[Node, Node]:
        """An id as exact text, and whether there is one."""
        engine = self._engine
        text = exp.Trim(this=engine.text(self._writer.stored(column)))
        blanks = [engine.string(blank) for blank in sorted(no_ids(column))]
        return text, engine.among(text, blanks, negate=True)

    def _order(self) -> str | None:
        """Lines without an order's id are one order if they have the same moment."""
        rollup, keys = self._rollup, []
        if rollup.order:
            id, has_id = self._id(self._columns[rollup.order])
            keys.append(case([(has_id, id)]))
        if rollup.date:
            keys.append(self._engine.text(self._writer.stored(self._columns[rollup.date])))
        if not keys:
            return None
        return self._line("order", call("COALESCE", *keys) if keys[1:] else keys[0])

    def _line(self, what: str, value: Node) -> str:
        return self._lines.setdefault(self._write(value), f"{what}_{len(self._lines) + 1}")

    def _value(self, tally: Tally) -> str:
        rollup, value, tests = self._rollup, self._plain_value(tally), []
        returned = "0"
        if rollup.returns and (tally.net or tally.lines != "all"):
            returned = self._line("returned", counted(self._writer.scope(rollup.returns)))
            if tally.net:
                value = f"CASE WHEN {returned} = 1 THEN -ABS({value}) ELSE {value} END"
        if tally.lines == "returned" or (tally.lines == "bought" and rollup.returns):
            tests.append(f"{returned} = {int(tally.lines == 'returned')}")
        if tally.level:
            tests.append(f"{self._code(tally.level[0])} = {tally.level[1]}")
        if tests:
            otherwise = " ELSE 0" if tally.reduce == "sum" else ""
            value = f"CASE WHEN {' AND '.join(tests)} THEN {value}{otherwise} END"
        if scope := rollup.counted:
            counts = self._line("counts", counted(self._writer.scope(scope)))
            value = f"CASE WHEN {counts} = 1 THEN {value} END"
        return value

    def _plain_value(self, tally: Tally) -> str:
        if tally.value == "one":
            return "1"
        if tally.value == "day":
            return self._day(tally.columns[0])
        if tally.value == "stamp":
            (name,), date = tally.columns, self._rollup.date
            day = f"COALESCE({self._day(date)}, {NO_DAY})" if date else str(NO_DAY)
            return f"{day} * {stamp_base(self._columns[name])} + {self._code(name)}"
        factors = [self._number(self._columns[name]) for name in tally.columns]
        units = binary(exp.Mul, *factors, number(10.0**tally.decimals, double=True))
        whole = call("FLOOR", binary(exp.Add, units, number(0.5, double=True)))
        amount = self._line("amount", whole)
        return (
            amount if tally.value == "amount" else f"CASE WHEN {amount} IS NULL THEN 0 ELSE 1 END"
        )

    def _number(self, column: Column) -> Node:
        value = self._writer.operand(column, () if column.flag else None).value
        return value if self._engine.converts else cast(value, Type.DOUBLE)

    def _day(self, name: str) -> str:
        return self._line("day", self._engine.day(self._writer.operand(self._columns[name]).value))

    def _code(self, name: str) -> str:
        """As `encode` gives it, but NULL for a missing level."""
        column, writer = self._columns[name], self._writer
        codes = range(len(column.levels))
        if column.edges:
            tests = (writer.condition(Condition(column, codes=frozenset([c]))) for c in codes)
            return self._line("level", case(zip(tests, map(number, codes), strict=True)))
        side = writer.operand(column)
        unseen = case([(writer.condition(known(column)), number(len(codes) + 1))])
        found = [(literal, number(code)) for code in codes for literal in side.levels([code])]
        return self._line("level", case(found, unseen, of=side.value))

    def _name(self, measure: Measure) -> str:
        return self._write(self._engine.name(self.names[measure.column.name]))

    def _measure(self, measure: Measure) -> str:
        tally, column = self._tallies[measure.tally], measure.column
        value = self._write(cast(exp.Var(this=tally), Type.DOUBLE))
        if measure.how == "days":
            return f"{self._rollup.day if self._rollup.fixed else 'last_day'} - {value}"
        if measure.how == "level":
            base, levels = stamp_base(column), dict(enumerate(map(str, column.levels)))
            levels |= {} if column.kind == "ordinal" else {len(levels) + 1: OTHER}
            found = [(number(code), self._engine.string(level)) for code, level in levels.items()]
            code = exp.Var(this=f"{tally} - FLOOR({value} / {base}) * {base}")
            return self._write(case(found, of=code))
        value += f" * {measure.times}" * (measure.times != 1)
        below = [f"{measure.over}e0"] * (measure.over != 1)
        if measure.base:
            below.insert(0, f"NULLIF({self._tallies[measure.base]}, 0)")
        return f"{value} / ({' * '.join(below)})" if below else value


def _select(values: Mapping[str, str], source: str, first: str = CUSTOMER) -> str:
    columns = [first, *(f"{value} AS {name}" for name, value in values.items())]
    return "  SELECT\n    " + ",\n    ".join(columns) + f"\n  FROM {source}"


def _plain_name(name: str, place: int) -> str:
    """One that every database allows, and that no other measure has."""
    words = re.findall("[a-z0-9]+", unicodedata.normalize("NFKD", name).lower())
    return "_".join(words)[:40].lstrip("0123456789_") + f"_{place}"
