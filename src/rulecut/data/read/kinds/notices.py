"""What the user should know about the columns of a typed table."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from rulecut.core.options import option
from rulecut.core.phrases import counted, listing
from rulecut.data.columns import Column, quantity_text
from rulecut.data.read.grid.cells import Places
from rulecut.data.read.ids import distinct_count
from rulecut.data.read.kinds.column import Typed
from rulecut.data.suspects import missing_codes, outliers

_MANY_LEVELS = 10
_MOST_NAMED = 3


def table_notices(typed: list[Typed], index: Typed | None, places: Places) -> list[str]:
    notices = []
    left_out: dict[str, list[str]] = defaultdict(list)
    marked: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for item in typed:
        column, request = item.column, item.request
        if item is index:
            notices += _id_notices(column, pd.Index(item.values.data))
        elif column.role != "ignore":
            notices += item.values.notices
            marks = tuple(sorted({mark.strip() for mark in item.values.missing_marks} - {""}))
            if marks and request.missing is None:
                marked[marks].append(column.name)
        elif column.notation.separator:
            notices.append(
                f"{column.name!r} lists choices in too many combinations to be levels. `segment` "
                "asks about each choice, and without its preparation the column is left out."
            )
        elif request.role != "ignore" and not column.reason.startswith("set by"):
            left_out[column.reason].append(column.name)
        if request.role == "weight" and (zeros := int((item.values.data == 0).sum())):
            notices.append(
                f"The weight is 0 in {counted(zeros, 'row')}. Such rows get a label, but have no "
                "say in the clusters and are not counted in their sizes."
            )
    notices += _dominance_notices([item.column for item in typed])
    notices += _suspect_notices(typed, index, places)
    notices += [f"Read as missing in {listing(n)}: {listing(m)}." for m, n in marked.items()]
    notices += [f"Left out ({reason}): {listing(names)}." for reason, names in left_out.items()]
    return notices


def _dominance_notices(columns: list[Column]) -> list[str]:
    """A standardised number brings one unit of inertia, and a category its levels less one."""
    units = {
        column.name: len(column.levels) + column.has_missing - 1 if column.is_categorical else 1
        for column in columns
        if column.in_inertia
    }
    total = sum(units.values())
    return [
        f"{name!r} has so many levels that it weighs as much as {own:,} numeric columns, against "
        f"{total - own:,} for all the others, so clusters will mostly follow it. To prevent that, "
        f"pass {option('describe', [name])}."
        for name, own in units.items()
        if own >= _MANY_LEVELS and total > own > total / 2
    ]


def _id_notices(column: Column, ids: pd.Index) -> list[str]:
    notices = []
    if not column.reason.startswith("set by"):
        notices.append(f"{column.name!r} names the rows and stays out of rules ({column.reason}).")
    if ids.hasnans:
        notices.append(f"The id {column.name!r} is empty in {counted(ids.isna().sum(), 'row')}.")
    if not column.reason.startswith(("set by", "the row names")):
        return notices
    if distinct_count(present := ids.dropna()) < len(present):
        repeated = present[present.duplicated()].unique().tolist()
        notices.append(f"The id {column.name!r} repeats {listing(repeated, 3)}. Every row is kept.")
    return notices


def _suspect_notices(typed: list[Typed], index: Typed | None, places: Places) -> list[str]:
    """One notice for each set of missing codes, and one for all the outliers."""

    def where(row: int) -> str:
        return places(row) + ("" if index is None else f", id {str(index.values.data[row])!r}")

    coded: dict[tuple[float, ...], dict[str, list[Any]]] = defaultdict(dict)
    far = []
    for item in typed:
        column, values = item.column, item.values.data
        whole_levels = column.kind == "ordinal" and all(type(x) is int for x in column.levels)
        if column.role in ("ignore", "weight") or not (column.kind == "numeric" or whole_levels):
            continue
        values = np.asarray(values, float) if whole_levels else values
        settled = item.request.missing is not None or column.notation.time
        if not settled and (codes := missing_codes(values)):
            # The option replaces the usual marks, so the advice keeps those that are in use.
            marks = dict.fromkeys(filter(None, (x.strip() for x in item.values.missing_marks)))
            coded[tuple(codes)][column.name] = [*codes, *marks]
            values = np.where(np.isin(values, np.array(codes, values.dtype)), np.nan, values)
        if len(rows := outliers(values)):
            shown = (
                f"{quantity_text(column, values[row])} at {where(row)}"
                for row in rows[:_MOST_NAMED]
            )
            rest = f" and {len(rows) - _MOST_NAMED} more" if len(rows) > _MOST_NAMED else ""
            far.append(f"in {column.name!r}, {' and '.join(shown)}{rest}")
    notices = [
        f"Possible missing codes in {listing(marks)}: {listing(codes)}. If they mean no answer, "
        f"pass {option('missing', dict(list(marks.items())[:_MOST_NAMED]))}"
        f"{' and so on, or a pattern such as q* for the names' * (len(marks) > _MOST_NAMED)}."
        for codes, marks in coded.items()
    ]
    if far:
        rest = f"; and in {counted(len(far) - 8, 'other column')}" if len(far) > 8 else ""
        notices.append(
            f"Far from all other values: {'; '.join(far[:8])}{rest}. Such a value can outweigh "
            f"all the others. If it is a mistake, correct it, or let {option('missing')} name it."
        )
    return notices
