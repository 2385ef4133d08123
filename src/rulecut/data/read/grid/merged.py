"""A sheet's merged cells, which hold their value in the top left corner only."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from python_calamine import CalamineSheet

from rulecut.data.read.grid.untyped import Row
from rulecut.data.read.header.layout import is_header
from rulecut.data.read.header.surveys import is_placeholder

Corners = tuple[tuple[int, int], tuple[int, int]]
"""The row and column of a range's first cell, and of its last."""


@dataclass(frozen=True)
class Merge:
    rows: range
    columns: range


def merges_of(sheet: CalamineSheet, ranges: Iterable[Corners]) -> list[Merge]:
    """By the rows of the sheet and the columns of its table. Titles are not among them."""
    first = sheet.start[1] if sheet.start else 0
    merges = [
        Merge(range(top, bottom + 1), range(left - first, min(right - first + 1, sheet.width)))
        for (top, left), (bottom, right) in ranges
        if left >= first
    ]
    return [merge for merge in merges if 0 < len(merge.columns) < max(2, sheet.width)]


def filled_rows(sheet: CalamineSheet, merges: list[Merge]) -> Iterator[list[Any]]:
    """The rows, with a merged cell's value in every cell that it covers."""
    starting = defaultdict(list)
    for merge in merges:
        starting[merge.rows.start].append(merge)
    held: list[tuple[Merge, Any]] = []
    for i, row in enumerate(sheet.iter_rows()):
        if held or i in starting:
            held = [(merge, value) for merge, value in held if i in merge.rows]
            held += [(merge, row[merge.columns.start]) for merge in starting.get(i, ())]
            for merge, value in held:
                row[merge.columns.start : merge.columns.stop] = [value] * len(merge.columns)
        yield row


def header_block(head: list[Row], merges: list[Merge], start: int) -> range:
    """The rows of a header in which merged cells name groups of columns. Empty if there is none.

    ``head`` has the merged values in their corners only, and ``start`` rows are skipped.
    """
    # A text alone at the left is a title.
    top = bottom = next((i for i in range(start, len(head)) if any(head[i][1:])), len(head))
    for merge in sorted(merges, key=lambda merge: merge.rows.start):
        if top <= merge.rows.start <= bottom:
            bottom = max(bottom, merge.rows.stop - (len(merge.columns) == 1))
    if not top < bottom < len(head) - 1:
        return range(0)
    last = head[bottom]
    return (
        range(top, bottom + 1) if not any(last) or is_header(last, head[bottom + 1 :]) else range(0)
    )


def joined_names(rows: list[Row]) -> Row:
    """One name for each column of a header of several filled rows, such as "Spring - spend"."""
    parts = ([cell.strip() for cell in column] for column in zip(*rows, strict=True))
    return [
        " - ".join(dict.fromkeys(x for x in own if x and not is_placeholder(x))) for own in parts
    ]
