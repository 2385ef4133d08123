"""A preparation in the making: the columns as they stand, and a sample to judge them on."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from rulecut.core.compute.seeds import stream
from rulecut.core.options import option
from rulecut.core.phrases import joined, listing
from rulecut.data.columns import Column
from rulecut.data.copies import Transform
from rulecut.data.derived import column_values, source_columns
from rulecut.data.table import FORMING, described, row_weights, weight_column, with_text_names
from rulecut.prepare.preparation import Decision, Preparation, Theme, free_name

RARE = 0.02
SAMPLE_ROWS = 20_000
_SAMPLE_CELLS = 2_000_000
_MOST_NAMES = 6
_SHOWN = (*FORMING, "describe")


class Plan:
    """Each step reads the columns that the steps before it left, and records what it changes."""

    def __init__(self, frame: pd.DataFrame, seed: int | None) -> None:
        self.columns = {column.name: column for column, _ in described(frame, _SHOWN)}
        self.frame = with_text_names(frame)
        self.weights = row_weights(weight_column(frame), len(frame))
        self.transforms: dict[str, Transform] = {}
        self.decisions: list[Decision] = []
        self.as_is: set[str] = set()
        self.wanted = {name for name, column in self.columns.items() if given(column, "role")}
        """Columns that the user gave a role or a weight, which are never set aside."""
        rows = np.flatnonzero(self.weights)
        size = min(SAMPLE_ROWS, _SAMPLE_CELLS // max(1, len(self.columns)))
        if len(rows) > size:
            rows = np.sort(stream(seed, "prepare").choice(rows, size, replace=False))
        self.sample = self.frame if len(rows) == len(frame) else self.frame.take(rows)
        self._sampled: dict[str, np.ndarray] = {}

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

    def with_extremes(self, column: Column) -> np.ndarray:
        """The sampled numbers, and those of the other rows that lie beyond them all."""
        sampled = self.sampled(column)
        if self.sample is self.frame or np.isnan(sampled).all():
            return sampled
        values = self.values(column)
        beyond = (values < np.nanmin(sampled)) | (values > np.nanmax(sampled))
        return np.append(sampled, values[beyond])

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

    def may_set_aside(self, name: str) -> bool:
        column = self.columns[name]
        protected = {name, *self.own_names([name])} & (self.as_is | self.wanted)
        return column.role == "active" and not protected

    def those_to_set_aside(self, names: Sequence[str]) -> list[str]:
        """Those that may be, or none if the others could not form clusters."""
        names = [name for name in names if self.may_set_aside(name)]
        rest = [column for column in self.columns.values() if column.name not in names]
        return names if any(c.in_inertia for c in rest) and any(c.in_rules for c in rest) else []

    def set_aside(self, names: Collection[str]) -> None:
        for name in names:
            self.columns[name] = replace(self.columns[name], role="aside")

    def leave_out(self, step: str, names: Sequence[str], reason: str) -> None:
        """Set columns aside and say so. An edit, or `explain`, may still ask about them."""
        self.set_aside(names)
        action = f"{named(names)} {verb(names, 'does', 'do')} not count when rows are compared."
        self.decide(step, names, action, reason)

    def own_names(self, names: Sequence[str]) -> list[str]:
        """The user's columns behind these."""
        return [column.name for column in source_columns(self.columns[name] for name in names)]

    def decide(
        self, step: str, names: Sequence[str], action: str, reason: str, override: str = ""
    ) -> None:
        own = _as_patterns(self.own_names(names), list(self.frame))
        others = " and likewise for the others" if len(own) > 2 * _MOST_NAMES else ""
        shown = own[:1] if others else own
        override = override or f"To prevent this, pass {option('as_is', shown)}{others}."
        self.decisions.append(Decision(step, tuple(names), action, reason, override))

    def finished(self, themes: Sequence[Theme]) -> Preparation:
        # SQL for a prepared tree also reads numbers that a database holds as text.
        columns = tuple(
            column
            if column.name in self.as_is
            else replace(column, notation=column.notation | {"prepared": True})
            for column in self.columns.values()
        )
        decisions, inputs = tuple(self.decisions), tuple(self.frame)
        return Preparation(columns, self.transforms, decisions, inputs, tuple(themes))


def _as_patterns(names: list[str], everyone: list[str]) -> list[str]:
    """``q*`` for q1, q2 and q3, if no other column begins so."""
    shorter = {name: name for name in names}
    for stem in {name.rstrip("0123456789") for name in names}:
        alike = [name for name in everyone if name.startswith(stem)]
        if len(alike) > 2 and set(alike) <= shorter.keys() and re.fullmatch(r"[\w .-]+", stem):
            shorter |= {name: min(shorter[name], f"{stem}*") for name in alike}
    return list(dict.fromkeys(shorter.values()))


def given(column: Column, *options: str) -> bool:
    """Whether the user set the column's kind, order, role or missing marks."""
    return any(option in column.notation.get("given", ()) for option in options)


def named(names: Sequence[object]) -> str:
    """The names as the subject of a sentence."""
    return (
        joined([repr(name) for name in names]) if len(names) <= _MOST_NAMES else listing(names, 4)
    )


def verb(names: Collection[object], one: str, several: str) -> str:
    return one if len(names) == 1 else several
