"""Which notices a typed table calls for."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from rulecut.core.notices import as_notice
from rulecut.data import notices
from rulecut.data.columns import Column, quantity_text
from rulecut.data.read.grid.cells import Places
from rulecut.data.read.grid.untyped import Grid
from rulecut.data.read.ids import ROW_NAMES, distinct_count
from rulecut.data.read.kinds.column import Typed
from rulecut.data.suspects import missing_codes, outliers

_MANY_LEVELS = 10
_MOST_NAMED = 3


def table_notices(grid: Grid, typed: list[Typed], index: Typed | None) -> list[str]:
    dropped = {item.column.name for item in typed if item.column.is_dropped}
    said = [_without(dropped, text) for text in grid.notices]
    left_out: dict[str, list[str]] = defaultdict(list)
    marked: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for item in typed:
        column, request = item.column, item.request
        if item is index:
            said += _about_ids(item)
        elif column.role != "ignore":
            said += [*item.values.notices, *_suspects(item, index, grid.places)]
            if (marks := _marks(item)) and request.missing is None:
                marked[marks].append(column.name)
        elif column.notation.separator:
            said.append(notices.long_lists(column.name))
        elif request.role != "ignore" and (column.kind == "constant" or not request.kind):
            left_out[column.reason].append(column.name)
        if request.role == "weight" and (zeros := int((item.values.data == 0).sum())):
            said.append(notices.zero_weights(column.name, zeros))
    said += _dominant([item.column for item in typed])
    said += [notices.read_as_missing(names, marks) for marks, names in marked.items()]
    return said + [notices.left_out(names, reason) for reason, names in left_out.items()]


def _without(dropped: set[str], text: str) -> str:
    """The notice without any word that it quotes from an ignored column."""
    if (said := as_notice(text)).code != "not_utf8":
        return text
    words = {word: name for word, name in said.values["words"].items() if name not in dropped}
    return notices.not_utf8(said.values["encoding"], words)


def _marks(item: Typed) -> tuple[str, ...]:
    return tuple(sorted({mark.strip() for mark in item.values.missing_marks} - {""}))


def _dominant(columns: list[Column]) -> list[str]:
    """A standardised number brings one unit of inertia, and a category its levels less one."""
    units = {
        column.name: len(column.levels) + column.has_missing - 1 if column.is_categorical else 1
        for column in columns
        if column.in_inertia
    }
    total = sum(units.values())
    return [
        notices.many_levels(name, own, total - own)
        for name, own in units.items()
        if own >= _MANY_LEVELS and total > own > total / 2
    ]


def _about_ids(item: Typed) -> Iterator[str]:
    column, ids = item.column, pd.Index(item.values.data)
    if not item.request.kind:
        yield notices.names_rows(column.name, column.reason)
    if ids.hasnans:
        yield notices.empty_ids(column.name, int(ids.isna().sum()))
    unchecked = item.request.kind or column.reason == ROW_NAMES
    if unchecked and distinct_count(present := ids.dropna()) < len(present):
        repeated = present[present.duplicated()].unique()[:_MOST_NAMED]
        yield notices.repeated_ids(column.name, repeated.tolist())


def _suspects(item: Typed, index: Typed | None, places: Places) -> Iterator[str]:
    """Possible missing codes, and values far from the rest."""
    column, values = item.column, item.values.data
    whole_levels = column.kind == "ordinal" and all(type(x) is int for x in column.levels)
    if column.role == "weight" or not (column.kind == "numeric" or whole_levels):
        return
    values = np.asarray(values, float) if whole_levels else values
    settled = item.request.missing is not None or column.notation.time
    if not settled and (codes := missing_codes(values)):
        yield notices.possible_codes(column.name, codes, _marks(item))
        values = np.where(np.isin(values, np.array(codes, values.dtype)), np.nan, values)
    if len(rows := outliers(values)):
        cells = [
            f"{quantity_text(column, values[row])} at {places(row)}"
            + ("" if index is None else f", id {str(index.values.data[row])!r}")
            for row in rows[:_MOST_NAMED]
        ]
        yield notices.far_values(column.name, cells, len(rows) - len(cells))
