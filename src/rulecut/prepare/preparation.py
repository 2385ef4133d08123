"""What was decided about a table's columns, and its application to any rows."""

import json
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

import numpy as np
import pandas as pd

from rulecut.cluster.space.space import Space, usable_space
from rulecut.core.compute.threads import MANY_ROWS, spread
from rulecut.core.errors import RulecutError
from rulecut.core.notices import as_notice
from rulecut.core.phrases import listing
from rulecut.data.columns import ATTRS_KEY, Column, Role, declared_columns
from rulecut.data.copies import Transform
from rulecut.data.derived import column_values, source_columns
from rulecut.data.table import FORMING, Table, assembled, weight_column, with_text_names
from rulecut.prepare.decision import Decision


@dataclass(frozen=True)
class Theme:
    """Prepared columns that go together."""

    title: str
    columns: tuple[str, ...]
    strength: float
    """The mean over its columns of the closest relation to another of them, from 0 to 1."""


@dataclass(frozen=True)
class Preparation:
    """The columns that form clusters, as `prepare` left them."""

    columns: tuple[Column, ...]
    """As a person knows them: derived columns and those set aside too, but no copies."""
    transforms: Mapping[str, Transform]
    """By column, what the embedding sees in its place."""
    decisions: tuple[Decision, ...]
    inputs: tuple[str, ...]
    themes: tuple[Theme, ...] = ()
    """First those whose columns share most. They may overlap, and none holds every column."""

    @property
    def basis(self) -> list[str]:
        """The user's own columns that count when rows are compared, in the table's order."""
        counted = {c.name for c in source_columns(c for c in self.columns if c.in_inertia)}
        return [name for name in self.inputs if name in counted]

    @property
    def barred(self) -> set[str]:
        """The columns that no rule may ask about unbidden: leaks, and those of many levels."""
        return {n for d in self.decisions if d.code in ("leak", "many_levels") for n in d.columns}

    def on(self, basis: Collection[str]) -> "Preparation":
        """Only these prepared columns count. Rules ask about them and about ``rules_only`` ones."""
        usable = {c.name for c in self.columns if c.in_inertia or c.role == "aside"}
        if unknown := [name for name in basis if name not in usable]:
            raise RulecutError(f"These columns cannot form segments: {listing(unknown)}.")

        askable = any(column.role == "active" for column in self.columns)

        def cast(column: Column) -> Column:
            if column.same_as:
                column = replace(column, same_as=tuple(x for x in column.same_as if x[1] in basis))
            if column.name in basis:
                role: Role = "active" if askable else "inertia_only"
                return column if column.in_inertia else replace(column, role=role)
            return replace(column, role="aside") if column.in_inertia else column

        columns = tuple(map(cast, self.columns))
        if not any(column.in_rules for column in columns):
            asked = {column.name for column in self.columns if column.in_rules}
            columns = tuple(
                replace(c, role="rules_only") if c.name in asked else c for c in columns
            )
        return replace(self, columns=columns)

    def table(self, frame: pd.DataFrame) -> Table:
        """Any rows that are typed like the training frame, with its columns, levels and codes."""
        forming = [column for column in self.columns if column.role in FORMING]
        rows, taken = _with_sources(frame, forming), {column.name for column in self.columns}
        typed, copies = [], []
        large = len(rows) >= MANY_ROWS
        found = spread(lambda column: column_values(column, rows), forming, parallel=large)
        for column, values in zip(forming, found, strict=True):
            if column.in_inertia and (transform := self.transforms.get(column.name)):
                for copy, embedded in transform.copies(column, values):
                    name = free_name(f"{column.name} (embedded)", taken)
                    taken.add(name)
                    copies.append((replace(copy, name=name), embedded))
                if column.in_rules:
                    typed.append((replace(column, role="rules_only"), values))
            else:
                typed.append((column, values))
        return assembled(typed + copies, len(frame), weight_column(frame), self.inputs)

    def space(self, frame: pd.DataFrame, *, scale: bool = True) -> Space:
        """What the methods are fitted on."""
        return usable_space(self.table(frame).without_unseen(), scale=scale)

    def shown(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The frame for profiles: codes read as missing, scales in order, derived columns added."""
        present = [c for c in self.columns if c.role != "describe" or c.derived or c.name in frame]
        rows, declared = _with_sources(frame, present), declared_columns(frame)
        data = dict(rows.reset_index(drop=True).items())
        for column in present:
            own = declared.get(column.name)
            if column.derived or own is None or _read_as(own) != _read_as(column):
                data[column.name] = _series(column, rows)
            declared[column.name] = column
        shown = pd.DataFrame(data, copy=False).set_axis(rows.index)
        columns = [column.to_json() for column in declared.values()]
        shown.attrs[ATTRS_KEY] = {**frame.attrs.get(ATTRS_KEY, {}), "columns": columns}
        return shown

    def answers(self, notice: str) -> bool:
        """Whether the reader's notice warns of something that a decision has dealt with."""
        warning = as_notice(notice)
        if warning.code == "possible_codes":
            codes = set(warning.values["codes"])
            dealt_with = {
                name
                for decision in self.decisions
                if decision.code == "missing_codes" and codes <= set(decision.values["codes"])
                for name in decision.columns
            }
            return dealt_with.issuperset(warning.columns)
        prepared = {column.name for column in self.columns if column.prepared}
        return warning.code == "many_levels" and prepared.issuperset(warning.columns)

    def decision_frame(self) -> pd.DataFrame:
        """The decisions as the user is shown them, one to a row."""
        shown = ["step", "columns", "action", "reason", "override"]
        return pd.DataFrame(map(asdict, self.decisions), columns=shown)

    def to_json(self) -> dict[str, Any]:
        return json.loads(json.dumps(self, default=_fields))

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Preparation":
        return cls(
            tuple(map(Column.from_json, data["columns"])),
            {name: Transform.from_json(entry) for name, entry in data["transforms"].items()},
            tuple(map(Decision.from_json, data["decisions"])),
            tuple(data["inputs"]),
            tuple(Theme(**t | {"columns": tuple(t["columns"])}) for t in data.get("themes", ())),
        )


def free_name(name: str, taken: Collection[str]) -> str:
    names = (f"{name} {number}" if number > 1 else name for number in range(1, len(taken) + 2))
    return next(each for each in names if each not in taken)


def _fields(value: Any) -> dict[str, Any]:
    return {each.name: getattr(value, each.name) for each in fields(value)}


def _with_sources(frame: pd.DataFrame, columns: Collection[Column]) -> pd.DataFrame:
    rows = with_text_names(frame)
    if absent := [column.name for column in source_columns(columns) if column.name not in rows]:
        raise RulecutError(f"The table lacks columns that form the clusters: {listing(absent)}.")
    return rows


def _read_as(column: Column) -> tuple[object, ...]:
    return column.kind, column.levels, column.missing_marks


def _series(column: Column, frame: pd.DataFrame) -> Any:
    if column.kind == "date":
        return frame[column.name].array
    values = column_values(column, frame)
    if not column.is_categorical:
        return values
    codes = np.where(values < len(column.levels), values, -1)
    levels = pd.Categorical.from_codes(codes, pd.Index(column.levels), column.kind == "ordinal")
    return levels.remove_unused_categories()
