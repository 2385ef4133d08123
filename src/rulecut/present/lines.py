"""The lines of the comparison: a mean, or the share of one level, in every segment."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rulecut.assess.words import average_text, leads
from rulecut.core.phrases import ABSENT, percent
from rulecut.data.columns import Column
from rulecut.pipeline.result import Record
from rulecut.present.wording import separated
from rulecut.tree.questions import Condition
from rulecut.tree.text import condition_text


class Cell(NamedTuple):
    value: float | None
    """None where no row has a value, or too few for it to be shared."""
    text: str
    difference: float
    """From the whole table, in its standard deviations."""
    known: float = 0
    """The effective number of rows behind the value."""


@dataclass
class Line:
    label: str
    key: str
    """The label with the column's own name and level, which a program can rely on."""
    column: Column
    kind: str
    overall: float
    overall_text: str
    cells: list[Cell]

    @property
    def describes(self) -> bool:
        """Whether it is of an outcome, which took no part in forming the segments."""
        return leads(self.column)


def line_of(column: Column, across: Sequence[Record]) -> Line:
    """From the stored cells of one line, a cell for each segment."""
    first = across[0]

    def text(value: float | None) -> str:
        if value is None or value != value:
            return ABSENT
        if first["kind"] == "share":
            return percent(value)
        return separated(average_text(column, value, first["deviation"]), column.name)

    cells = [Cell(c["value"], text(c["value"]), c["difference"], c["known"]) for c in across]
    label, key = (_label(column, first, titled=titled) for titled in (True, False))
    return Line(label, key, column, first["kind"], first["overall"], text(first["overall"]), cells)


def _label(column: Column, cell: Record, *, titled: bool) -> str:
    name, level = column.title if titled else column.name, cell["level"]
    if titled and column.is_box:
        return f"{name} is {'not ' * (level is None)}ticked"
    if level is None:
        return name if cell["kind"] == "mean" else f"{name} is missing"
    if column.derived and column.derived.how == "choice":  # It reads as it does in rules.
        code = list(map(str, column.levels)).index(level)
        return condition_text(Condition(column, codes=frozenset({code})))
    if column.edges and level.startswith(("≤", ">")):
        return f"{name} {level}"
    return f"{name} {cell['sign']} {column.level_title(level) if titled else level}"
