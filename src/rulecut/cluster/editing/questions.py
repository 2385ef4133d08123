"""Questions as a person gives them: a column, and a number, a date or levels."""

import math
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from rulecut.core.errors import RulecutError
from rulecut.core.phrases import choices
from rulecut.data.columns import Column, level_key, number_text, quantity_text
from rulecut.data.written.times import read_seconds
from rulecut.tree.questions import Question, moment_text, next_period

_GROUPED = re.compile(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
"""A number as the report prints it."""


def question_at(column: Column, at: Any) -> Question:
    """Is it at most that number or ordered level, before that date, or among those levels?"""
    if not column.is_categorical:
        return Question(column, _threshold(column, at))
    if column.kind == "ordinal":
        return Question(column, codes=frozenset(range(_ordinal_code(column, at) + 1)))
    levels = at if isinstance(at, list | tuple) else [at]
    if isinstance(at, str) and level_key(at) not in map(level_key, column.levels):
        levels = at.split(",")
    return Question(column, codes=frozenset(_code(column, level) for level in levels))


def place_text(question: Question) -> str:
    """Where a question cuts its column, as `question_at` takes it."""
    column = question.column
    if column.is_categorical:
        return str(column.levels[max(question.codes)])
    if column.kind == "date":
        return moment_text(question.threshold)
    return quantity_text(column, question.threshold)


def rounder(question: Question, digits: int) -> Iterator[float]:
    """The thresholds on either side with so many digits, the nearer first.

    For a date, one digit is a year and two are a month; for a time, an hour and a quarter. Nothing
    comes if it is that round already.
    """
    value = question.threshold
    if question.column.is_categorical or not math.isfinite(value) or value == 0:
        return
    if question.column.notation.time:
        seconds = (3_600, 900)[digits - 1]
        ends = [value // seconds * seconds, (value // seconds + 1) * seconds]
    elif question.column.kind == "date":
        start = np.datetime64(int(value), "us").astype(f"datetime64[{'YM'[digits - 1]}]")
        ends = np.array([start, next_period(start)]).astype("datetime64[us]").astype(float).tolist()
    else:
        exact = Decimal(repr(value))
        step = Decimal(1).scaleb(exact.adjusted() + 1 - digits)
        below = math.floor(exact / step) * step
        ends = [float(below), float(below + step)]
    if value not in ends:
        yield from sorted(ends, key=lambda end: abs(end - value))


def _threshold(column: Column, at: Any) -> float:
    try:
        if isinstance(at, bool | list):
            raise TypeError
        if column.kind == "date":
            moment = pd.to_datetime(str(at), utc=True, format="ISO8601").tz_localize(None)
            value = float(moment.to_datetime64().astype("datetime64[us]").astype(np.int64))
        elif column.notation.time and isinstance(at, str):
            value = float(read_seconds(pa.array([at]))[0])
        else:
            value = float(at.replace(",", "") if _GROUPED.fullmatch(str(at)) else at)
        if math.isfinite(value):
            return value
    except (TypeError, ValueError):
        pass
    wanted = "a date such as 2024-03-31" if column.kind == "date" else "a number such as 1250.5"
    raise RulecutError(f"A threshold of {column.name!r} must be {wanted}, not {at!r}.")


def _ordinal_code(column: Column, at: Any) -> int:
    if column.edges and at not in column.levels:
        edge = _threshold(Column(column.name, "numeric"), at)
        if edge not in column.edges:
            edges = ", ".join(map(number_text, column.edges))
            raise RulecutError(f"{column.name!r} is in bins, so it can be cut only at {edges}.")
        return column.edges.index(edge)
    return _code(column, at)


def _code(column: Column, level: Any) -> int:
    def number(value: Any) -> Any:
        return pd.to_numeric(str(value), errors="coerce")

    for form in (str, level_key, number):
        found = [code for code, known in enumerate(column.levels) if form(known) == form(level)]
        if len(found) == 1:
            return found[0]
    known = map(str, column.levels)
    raise RulecutError(f"{column.name!r} has no level {level!r}. {choices(level, known)}")
