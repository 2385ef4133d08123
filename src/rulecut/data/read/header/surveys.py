"""Recognising the rows that survey tools write between the names and the answers."""

import math
import re
from collections import Counter
from collections.abc import Mapping

import pyarrow as pa

from rulecut.data.read.grid.untyped import Row
from rulecut.data.written.dates import looks_like_date
from rulecut.data.written.missing import VALUE_MARKS
from rulecut.data.written.numbers import looks_like_number
from rulecut.data.written.spelling import text_key

_CHANCE = 1e-3


def is_import_id(cell: str) -> bool:
    """Qualtrics' third row."""
    return re.match(r"""\{\s*["']ImportId["']""", cell) is not None


def is_placeholder(cell: str) -> bool:
    """What SurveyMonkey writes below a question that has one column."""
    return cell in ("Response", "Open-Ended Response")


def is_unnamed(cell: str) -> bool:
    """A gap in the header, also after pandas has saved it."""
    return re.fullmatch(r"(?:Unnamed: \d+)?", cell) is not None


def value_flags(rows: list[Row]) -> list[list[bool]]:
    """For each cell, whether it is a number or a date."""
    texts = pa.array(list({cell for row in rows for cell in row}), pa.string())
    found = set(texts.filter(looks_like_number(texts) | looks_like_date(texts)).to_pylist())
    return [[cell in found for cell in row] for row in rows]


def extra_rows(rows: list[Row], labels: Mapping[str, str], *, sure: bool) -> int:
    """How many rows below the first belong to the header.

    ``labels`` are those of training, by name. With ``sure``, the first row looks like a title,
    so only the marks of a survey tool count.
    """
    for count, row in enumerate(rows[1:3], 1):
        if sum(map(is_import_id, row)) > sum(map(bool, row)) / 2:
            return 0 if sure else count
    if len(rows) < 3:
        return 0
    top = rows[0]
    second, *body = ((row + [""] * len(top))[: len(top)] for row in rows[1:])
    columns = [[row[j] for row in body if any(row)] for j in range(len(top))]
    if not columns[0] or not any(second) or any(value_flags([top])[0][:1]):
        return 0
    if _lists_choices(top, second, columns, sure):
        return 1
    known = [
        text_key(labels[name]) == text_key(cell)
        for name, cell in zip(top, second, strict=True)
        if labels.get(name)
    ]
    return int(not sure and (all(known) if known else _describes(second, columns)))


def _lists_choices(top: Row, second: Row, columns: list[Row], sure: bool) -> bool:
    """SurveyMonkey's second row: blank below the ids, then a placeholder or a choice."""
    cells = list(zip(top, second, columns, strict=True))
    # Every respondent has an id and a start date, and this row has neither.
    lacked = [column for name, cell, column in cells if name and not cell and all(column)]
    blank_id = len(lacked) > 1 or any(len(set(column)) == len(column) for column in lacked)
    placeholders = [cell not in column for _, cell, column in cells if is_placeholder(cell)]
    if placeholders and all(placeholders) and (blank_id or len(placeholders) > 1):
        return True
    spanned = [
        j for j, name in enumerate(top) if is_unnamed(name) and (second[j] or any(columns[j]))
    ]
    if not spanned or not top[0] or not blank_id or not all(second[j] for j in spanned):
        return False
    # One name above a full row of names, or above one with a gap for the rows' names, is a title.
    if sure and sum(not is_unnamed(name) for name in top) < 2:
        return False
    named = [j for j, cell in enumerate(second) if cell and j not in spanned]
    others = [j for j in named if j + 1 not in spanned]
    numbers = value_flags([second])[0]
    ticked = all(set(columns[j]) <= {"", second[j]} for j in spanned)
    new = not any(numbers[j] or second[j] in columns[j] for j in spanned)
    return (ticked or new) and not any(numbers[j] or second[j] in columns[j] for j in others)


def _describes(second: Row, columns: list[Row]) -> bool:
    """Whether a row holds questions or units: words that are like nothing below them."""
    columns = [[x for x in column if x.lower() not in VALUE_MARKS] for column in columns]
    numbers, *below = value_flags([second, *columns])
    above_values, chance, like_data, worded = set(), 1.0, 0, []
    for cell, is_value, column, values in zip(second, numbers, columns, below, strict=True):
        if cell.lower() in VALUE_MARKS:
            continue
        counts = Counter(map(text_key, column))
        if is_value or text_key(cell) in counts:
            like_data += 1
        elif column and all(values):
            above_values.add(cell)
        else:
            # How often a row of this column holds a level that no other row has.
            chance *= (sum(count == 1 for count in counts.values()) + 1) / (len(column) + 1)
        longest = max(map(len, column), default=math.inf)
        worded.append(cell.endswith(("?", ":")) or len(cell) > 2 * longest)
    if like_data:
        return len(above_values) > 3 * like_data
    signs = len(above_values) + (chance < _CHANCE) + (sum(worded) > max(1, len(worded) / 2))
    return signs > 1
