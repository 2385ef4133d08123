"""The columns that an edit may ask about: those that formed the clusters, and all the others."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from rulecut.cluster.space.space import Space, embed
from rulecut.core.errors import RulecutError
from rulecut.core.phrases import choices, listing
from rulecut.data.columns import USABLE_KINDS, Column, Role, declared_columns, level_key
from rulecut.data.derived import column_values, source_columns
from rulecut.data.series import describe
from rulecut.tree.tree import Tree


def named_columns(name: str, space: Space, frame: pd.DataFrame) -> list[Column]:
    """The column of that name. A list of choices stands for the columns of its single choices."""
    inside = {column.name: column for column in space.table.visible}
    known = list(dict.fromkeys([*inside, *map(str, frame.columns)]))
    columns = declared_columns(frame) | inside
    alike = [
        c.name for c in columns.values() if level_key(name) in map(level_key, (c.name, c.title))
    ]
    if name not in known and len(alike) != 1:
        raise RulecutError(f"The table has no column {name!r}. {choices(name, known)}")
    name = name if name in known else alike[0]
    if name not in known:
        raise RulecutError(f"A rule cannot ask about {name!r}, which is an id or was ignored.")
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
    """The same embedding, with the values of further columns that count for nothing in it.

    A kept tree may read a column otherwise than these rows were read. Questions then follow the
    tree, and the embedding keeps its own column under another name.
    """
    table, own = space.table, {column.name: column for column in space.table.columns}
    added = []
    for name, column in {column.name: column for column in columns}.items():
        if name not in own:
            added.append(replace(column, role="ignore"))
        elif _reading(present := own[name]) != _reading(column):
            added.append(replace(column, role="rules_only" if present.in_rules else "ignore"))
            role: Role = "inertia_only" if present.in_inertia else "ignore"
            own[name] = replace(present, name=f"{name} (as read)", role=role, copy_of=name)
    if not added:
        return space

    def widened(block: np.ndarray, categorical: bool) -> np.ndarray:
        new = [column_values(c, frame) for c in added if c.is_categorical == categorical]
        return np.ascontiguousarray(np.column_stack([block, *new]), block.dtype)

    wider = replace(
        table,
        columns=(*own.values(), *added),
        numbers=widened(table.numbers, False),
        codes=widened(table.codes, True),
    )
    return embed(wider.without_unseen(), scale=space.standardise)


def on_rows(tree: Tree, frame: pd.DataFrame) -> Tree:
    """The same questions, on columns that know these rows' new levels and gaps.

    A new level answers no, as it does in `Tree.predict`.
    """
    if absent := [
        column.name for column in source_columns(tree.columns) if column.name not in frame
    ]:
        raise RulecutError(
            f"Your edited segments ask about {listing(absent)}, which the table now lacks or "
            "ignores. Put that back, or drop the edits with `rulecut edit` and --reset."
        )
    known = {column.name: _knowing(column, frame) for column in tree.columns}
    questions = (replace(s.question, column=known[s.question.column.name]) for s in tree.splits)
    splits = (replace(s, question=q) for s, q in zip(tree.splits, questions, strict=True))
    return replace(tree, splits=tuple(splits))


def _knowing(column: Column, frame: pd.DataFrame) -> Column:
    values, count = column_values(column, frame), len(column.levels)
    gaps = values == count if column.is_categorical else np.isnan(values)
    column = replace(column, has_missing=column.has_missing or bool(gaps.any()))
    if column.kind != "nominal" or column.derived or not (unseen := values > count).any():
        return column
    new = sorted(frame[column.name][unseen].unique().tolist(), key=str)
    return replace(column, levels=(*column.levels, *new))


def _reading(column: Column) -> tuple[object, ...]:
    derived = column.derived and replace(column.derived, sources=())
    sources = [_reading(source) for source in column.derived.sources] if column.derived else ()
    return column.name, column.kind, column.levels, column.edges, derived, sources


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
