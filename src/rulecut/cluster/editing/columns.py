"""The columns that an edit may ask about: those that formed the clusters, and all the others."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from rulecut.cluster.space.space import Space, embed
from rulecut.core.errors import RulecutError
from rulecut.core.phrases import choices
from rulecut.data.columns import USABLE_KINDS, Column, declared_columns, level_key
from rulecut.data.derived import column_values, source_columns
from rulecut.data.series import describe


def named_columns(name: str, space: Space, frame: pd.DataFrame) -> list[Column]:
    """The column of that name. A list of choices stands for the columns of its single choices."""
    inside = {column.name: column for column in space.table.visible}
    known = list(dict.fromkeys([*inside, *map(str, frame.columns)]))
    alike = [other for other in known if level_key(other) == level_key(name)]
    if name not in known and len(alike) != 1:
        raise RulecutError(f"The table has no column {name!r}. {choices(name, known)}")
    name = name if name in known else alike[0]
    if name in inside:
        return [inside[name]]
    derived = [c for c in inside.values() if name in (s.name for s in source_columns([c]))]
    if single := [c for c in derived if c.derived and c.derived.how == "choice"]:
        return single
    items = [source for source in source_columns(derived) if source.name == name]
    declared = declared_columns(frame).get(name)
    if not items and declared is not None and declared.kind not in USABLE_KINDS:
        raise RulecutError(f"A rule cannot ask about {name!r}, which is read as {declared.kind}.")
    column = items[0] if items else describe(frame[name], declared)[0]
    return [replace(column, has_missing=column.has_missing or bool(frame[name].isna().any()))]


def choice_column(known: Sequence[Column], choice: object) -> Column:
    """The column for one choice of a list, even if it formed no clusters as ``known`` ones did."""
    if not isinstance(choice, str):
        raise RulecutError(f"Name one of the column's choices, not {choice!r}.")
    for column in known:
        if column.derived and level_key(choice) in map(level_key, column.derived.spellings):
            return column
    assert known[0].derived
    derivation = replace(known[0].derived, spellings=(choice,))
    return replace(known[0], name=f"{derivation.sources[0].name}: {choice}", derived=derivation)


def with_columns(space: Space, frame: pd.DataFrame, columns: Iterable[Column]) -> Space:
    """The same embedding, with the values of further columns that count for nothing in it."""
    table = space.table
    present = {column.name for column in table.columns}
    added = [replace(c, role="ignore") for c in {c.name: c for c in columns}.values()]
    if not (added := [column for column in added if column.name not in present]):
        return space

    def widened(block: np.ndarray, categorical: bool) -> np.ndarray:
        new = [column_values(c, frame) for c in added if c.is_categorical == categorical]
        return np.ascontiguousarray(np.column_stack([block, *new]), block.dtype)

    wider = replace(
        table,
        columns=(*table.columns, *added),
        numbers=widened(table.numbers, False),
        codes=widened(table.codes, True),
    )
    return embed(wider, scale=space.standardise)


def asking_only(space: Space, columns: Iterable[Column]) -> Space:
    """The same embedding, in which questions may be about these columns alone."""
    asked = {column.name for column in columns}

    def role(column: Column) -> Column:
        if column.name in asked:
            return replace(column, role="active" if column.in_inertia else "rules_only")
        return replace(column, role="inertia_only" if column.in_inertia else "ignore")

    return replace(space, table=replace(space.table, columns=tuple(map(role, space.table.columns))))


def asking_all(space: Space, frame: pd.DataFrame) -> Space:
    """The same embedding, in which questions may also be about columns that preparing set aside."""
    allowed = [c for c in declared_columns(frame).values() if c.in_rules and c.name in frame]
    usable = (c.name for c in allowed if c.kind in USABLE_KINDS)
    own = [column for name in usable for column in named_columns(name, space, frame)]
    space = with_columns(space, frame, own)
    return asking_only(space, [*own, *(c for c in space.table.columns if c.in_rules)])
