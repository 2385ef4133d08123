"""A preparation in the making: the columns as they stand, and a sample to judge them on."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from rulecut.core.compute.seeds import stream
from rulecut.data.columns import Column, Role
from rulecut.data.copies import Transform
from rulecut.data.derived import column_values, source_columns
from rulecut.data.table import FORMING, described, row_weights, weight_column, with_text_names
from rulecut.prepare.decision import Decision, override
from rulecut.prepare.names import natural
from rulecut.prepare.preparation import Preparation, Theme, free_name

RARE = 0.02
"""A smaller share of the rows forms no segment."""
FEWEST_ROWS = 30
"""In fewer, no shape and no relation can be told from chance."""
_SAMPLE_ROWS = 20_000


class Draft:
    """Each step reads the columns that the steps before it left, and records what it changes."""

    def __init__(self, frame: pd.DataFrame, seed: int | None) -> None:
        self.columns = {c.name: c for c, _ in described(frame, (*FORMING, "describe"))}
        self.frame = with_text_names(frame)
        self.weights = row_weights(weight_column(frame), len(frame))
        self.transforms: dict[str, Transform] = {}
        self.decisions: list[Decision] = []
        self.as_is: set[str] = set()
        self.wanted = {name for name, column in self.columns.items() if "role" in column.given}
        """Those that the user insists on, or gave a role or a weight, are never set aside."""
        rows = np.flatnonzero(self.weights)
        size = _SAMPLE_ROWS * 100 // max(100, len(self.columns))
        if len(rows) > size:
            rows = np.sort(stream(seed, "prepare").choice(rows, size, replace=False))
        self.sample = self.frame if len(rows) == len(frame) else self.frame.take(rows)
        self._sampled: dict[str, np.ndarray] = {}

    def sort_columns(self) -> None:
        """By name. No tie, here or in a search, then depends on the file's order."""
        self.columns = {name: self.columns[name] for name in sorted(self.columns, key=natural)}

    def open(self, *kinds: str) -> list[Column]:
        """The columns in the inertia that may be changed, of these kinds or of any."""
        return [
            column
            for column in self.columns.values()
            if column.in_inertia and column.name not in self.as_is
            if column.kind in kinds or not kinds
        ]

    def values(self, column: Column) -> np.ndarray:
        """In every row of positive weight."""
        values = column_values(column, self.frame)
        return values if self.weights.all() else values[self.weights > 0]

    def sampled(self, column: Column) -> np.ndarray:
        if column.name not in self._sampled:
            self._sampled[column.name] = column_values(column, self.sample)
        return self._sampled[column.name]

    def numbers(self, column: Column) -> np.ndarray:
        """The sampled values, with levels as 1, 2, 3… and NaN for a gap."""
        values = self.sampled(column)
        if not column.is_categorical:
            return values
        if (transform := self.transform(column)).merged:
            values = transform(values)
        # In a box to tick, the gap is the other answer.
        return np.where(values < max(len(column.levels), 2), values + 1.0, np.nan)

    def transform(self, column: Column) -> Transform:
        return self.transforms.get(column.name, Transform())

    def revise(self, column: Column) -> Column:
        self.columns[column.name] = column
        self._sampled.pop(column.name, None)
        return column

    def derive(self, column: Column, before: str) -> Column:
        """Add a column, under another name if its own is taken."""
        column = replace(column, name=free_name(column.name, {*self.frame, *self.columns}))
        columns = list(self.columns.values())
        columns.insert(list(self.columns).index(before), column)
        self.columns = {each.name: each for each in columns}
        return column

    def cast(self, names: Collection[str], role: Role) -> None:
        for name in names:
            self.columns[name] = replace(self.columns[name], role=role)

    def set_aside(
        self, names: Sequence[str], wording: Callable[[list[str]], Decision], role: Role = "aside"
    ) -> None:
        """Those that the user did not ask for, unless the others could form no clusters."""
        protected = self.as_is | self.wanted
        names = [name for name in names if not {name, *self._own_names([name])} & protected]
        names = [name for name in names if self.columns[name].in_inertia]
        rest = [column for column in self.columns.values() if column.name not in names]
        if names and any(c.in_inertia for c in rest) and any(c.in_rules for c in rest):
            self.cast(names, role)
            self.decide(wording(names), "insist")

    def decide(self, decision: Decision, prevented_by: str = "as_is") -> None:
        if not decision.override:
            own, everyone = self._own_names(decision.columns), list(self.frame)
            decision = replace(decision, override=override(prevented_by, own, everyone))
        self.decisions.append(decision)

    def preparation(self, themes: Sequence[Theme]) -> Preparation:
        # SQL for a prepared tree also reads numbers that a database holds as text.
        columns = tuple(
            column if column.name in self.as_is else replace(column, prepared=True)
            for column in self.columns.values()
        )
        decisions, inputs = tuple(self.decisions), tuple(self.frame)
        return Preparation(columns, self.transforms, decisions, inputs, tuple(themes))

    def _own_names(self, names: Sequence[str]) -> list[str]:
        return [column.name for column in source_columns(self.columns[name] for name in names)]


def is_answer_scale(values: np.ndarray) -> bool:
    """Whether numbers lie on at most 11 evenly spaced points, as 1 to 5 and 0 to 10 do."""
    distinct = np.unique(values[np.isfinite(values)])
    if not 1 < len(distinct) <= 11:
        return False
    step = np.diff(distinct).min()
    if distinct[-1] - distinct[0] > 10.5 * step:
        return False
    places = (distinct - distinct[0]) / step
    return bool(np.allclose(places, places.round()))
