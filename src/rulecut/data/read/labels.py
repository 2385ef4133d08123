"""Reading a partition: one label for each row, by id where the file has ids."""

import os
import re
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from rulecut.core.errors import RulecutError
from rulecut.core.files import StrPath
from rulecut.core.notices import notify
from rulecut.core.options import option
from rulecut.core.phrases import listing
from rulecut.data import notices
from rulecut.data.names import find_name, name_key
from rulecut.data.naming import named_like_label
from rulecut.data.options import FileOptions
from rulecut.data.read.files import load_grid, naming
from rulecut.data.read.grid.cells import Cells
from rulecut.data.read.grid.untyped import Grid
from rulecut.data.read.ids import as_ids, distinct_count
from rulecut.data.read.kinds.levels import as_levels

_BY_K = r"(?:[a-z][a-z_]*_)?k(\d+)"
"""``k4`` in a file of labels, and ``ward_k4`` in an export."""
_OUR_LABELS = re.compile(rf"{_BY_K}(?:_name)?|cluster|flag")
_PREDICTED = (["cluster", "flag"], ["cluster", "name", "flag"])
_LABEL_NAMES = re.compile(r"k\d+|(?:cluster|label|class|segment|group)(?:id|s)?")


def read_labels(
    path: StrPath,
    *,
    column: str | None = None,
    k: int | None = None,
    id: str | Literal[False] | None = None,
    **file_options: Any,
) -> pd.Series:
    """The labels of a file, indexed by its ids, or by an unnamed RangeIndex if it has none.

    ``column`` and ``id`` are needed only where the file leaves a doubt. ``k`` chooses among the
    columns k2, k3, … of a file that has them.
    """
    with naming(path):
        grid = load_grid(path, FileOptions.of(file_options))
        grid.refuse()
        names = list(grid.data)
        if column is None and k is not None:
            column = _column_for(k, names)
        if column is not None:
            column = find_name(column, names, "column")
        if id is None:
            id_name = _find_id(grid, column)
        else:
            id_name = None if id is False else find_name(id, names, "id")
        if column is None:
            column = _only_label([name for name in names if name != id_name])
        elif column == id_name:
            raise RulecutError(
                f"Column {column!r} is given both {option('column')} and {option('id')}."
            )
        cells = _unescaped(grid, column)
        labels = as_levels(cells, None, limited=False)
        if (absent := labels.data.isna()).any():
            raise cells.error(int(np.argmax(absent)), "the label is missing. Every row needs one.")
        index = (
            pd.RangeIndex(grid.rows) if id_name is None else _unique_ids(_unescaped(grid, id_name))
        )
    for notice in [*grid.notices, *labels.notices]:
        notify(notices.in_file(os.fspath(path), notice))
    return pd.Series(labels.data.categories.take(labels.data.codes), index, name=column)


def _unescaped(grid: Grid, name: str) -> Cells:
    """A column without the apostrophe that our CSV files put before a possible formula."""
    if grid.source["format"] == "text":
        grid.data[name] = pc.replace_substring_regex(grid.data[name], r"^'(\s*[=@+-])", r"\1")
    return grid.cells(name)


def _column_for(k: int, names: list[str]) -> str | None:
    """In rulecut's own labels or exports, the column for K. None for any other file."""
    ks = {name: int(match[1]) for name in names if (match := re.fullmatch(_BY_K, name))}
    if ks and k not in ks.values():
        raise RulecutError(
            f"It has labels for K = {min(ks.values())} to {max(ks.values())}, not {k}."
        )
    return _only_label([name for name in ks if ks[name] == k]) if ks else None


def _find_id(grid: Grid, column: str | None) -> str | None:
    first, *others = names = list(grid.data)
    if not others:
        return None
    ours = others in _PREDICTED or (
        others != ["cluster"] and all(map(_OUR_LABELS.fullmatch, others))
    )
    if ours and first != column and not _OUR_LABELS.fullmatch(first):
        return first
    possible = [n for n in names if n != column and not _LABEL_NAMES.fullmatch(name_key(n))]
    if grid.row_names in possible:
        return grid.row_names
    for name in possible:
        if named_like_label(name):
            return name
    if first in possible and distinct_count(as_ids(grid.cells(first))) > 0.7 * grid.rows:
        return first
    return None


def _only_label(names: list[str]) -> str:
    if any(names[-len(ending) :] == ending for ending in _PREDICTED):
        return "cluster"
    if not names:
        raise RulecutError("The file has ids but no column of labels.")
    if len(names) > 1:
        raise RulecutError(
            f"The labels could be in any of {listing(names, 20)}. Choose one with "
            f"{option('column')}."
        )
    return names[0]


def _unique_ids(cells: Cells) -> pd.Index:
    ids = as_ids(cells)
    if ids.hasnans:
        raise cells.error(int(np.argmax(ids.isna())), "the id is missing.")
    if (repeats := ids.duplicated()).any():
        row = int(np.argmax(repeats))
        earlier = cells.places(int(np.argmax(ids == ids[row])))
        raise cells.error(
            row,
            f"the id {str(ids[row])!r} is repeated from {earlier}. Each row needs its own; "
            f"{option('id', False)} pairs rows by position.",
        )
    return ids
