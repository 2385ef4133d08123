"""What the rest of a table says about a column whose numbers or dates read two ways."""

from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa

from rulecut.data.read.grid.cells import Cells
from rulecut.data.read.grid.untyped import Grid
from rulecut.data.written.dates import order_evidence
from rulecut.data.written.numbers import read_numbers

_SAMPLE = 1_000


@dataclass
class Conventions:
    decimal: str | None
    """The user's choice, as is ``dayfirst``."""
    dayfirst: bool | None
    source: dict[str, object]
    samples: list[Cells]

    @classmethod
    def of(cls, grid: Grid, decimal: str | None, dayfirst: bool | None) -> "Conventions":
        samples = [grid.cells(name, _SAMPLE) for name in grid.data]
        return cls(decimal, dayfirst, grid.source, [s for s in samples if s.native is None])

    @cached_property
    def decimals_seen(self) -> set[str]:
        """The decimal marks that columns of numbers prove."""
        readings = [read_numbers(texts) for texts in self._texts]
        return {mark for r in readings if r.readable.all() and (mark := r.evidence())}

    @cached_property
    def orders_seen(self) -> set[bool]:
        """For each column of dates that proves it, whether the day comes first."""
        return {order for texts in self._texts if (order := order_evidence(texts)) is not None}

    @property
    def point_is_usual(self) -> bool:
        """Whether the source is of a sort in which 1.234 is not a thousand."""
        if self.source.get("format") == "workbook":
            return False
        return self.source.get("separator") in (None, ",", " ", "whitespace")

    @cached_property
    def _texts(self) -> list[pa.Array]:
        return [s.without(s.no_value | s.stored) for s in self.samples]
