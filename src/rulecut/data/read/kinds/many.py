"""Columns of many values that only the rest of the table shows to be labels, or too many."""

from dataclasses import replace

import numpy as np
import pandas as pd

from rulecut.core.errors import RulecutError
from rulecut.core.limits import MAX_LEVELS, MAX_TOTAL_LEVELS
from rulecut.core.options import option
from rulecut.core.phrases import listing
from rulecut.data.read.ids import are_round
from rulecut.data.read.kinds.column import Typed
from rulecut.data.read.kinds.infer import LISTS
from rulecut.data.read.kinds.values import Values

_MANY = 50
_FEWEST_PLACES = 10


def _is_free(item: Typed) -> bool:
    """Whether the reader may leave a column of levels out."""
    return item.column.kind == "nominal" and not (item.request.wanted or item.request.kind)


def with_second_ids(typed: list[Typed]) -> list[Typed]:
    """Levels that go one to one with an id, as customers' names do, are ids too."""
    many = [i for i, item in enumerate(typed) if _is_free(item) and len(item.column.levels) > _MANY]
    for other in [item for item in typed if many and item.column.kind == "id"]:
        codes, distinct = pd.factorize(pd.Series(other.values.data))
        for i in many:
            if 0.95 * len(distinct) <= len(typed[i].column.levels) <= len(distinct):
                pairs = pd.unique(codes * (MAX_LEVELS + 1) + typed[i].values.data.codes)
                if len(pairs) <= 1.05 * len(distinct):
                    typed[i] = typed[i].as_text("id", f"another name for {other.column.name!r}")
    return typed


def with_area_codes(typed: list[Typed]) -> list[Typed]:
    """Numbers of which each of many places has a stretch to itself are postcodes, by any name."""
    places = [
        item
        for item in typed
        if item.column.kind == "nominal" and len(item.column.levels) >= _FEWEST_PLACES
        if not any(letter.isdigit() for level in item.column.levels for letter in str(level))
    ]
    for i, item in enumerate(typed if places else ()):
        numbers = item.values.data
        if item.column.kind != "numeric" or item.request.wanted or item.request.kind:
            continue
        if not (np.nanmin(numbers) >= 100 and 1_000 <= np.nanmax(numbers) < 1e6):
            continue
        rows = np.argsort(numbers)[: np.count_nonzero(~np.isnan(numbers))]
        distinct = np.unique(numbers[rows])
        if (distinct % 1).any() or are_round(distinct):
            continue
        for place in places:
            stretches = np.count_nonzero(np.diff(place.values.data.codes[rows])) + 1
            if stretches <= 1.5 * len(place.column.levels) <= len(distinct) / 2:
                codes = replace(item, values=Values(pd.array(numbers, "Int64")))
                typed[i] = codes.as_text("id", f"codes of places within {place.column.name!r}")
    return typed


def within_limit(typed: list[Typed]) -> list[Typed]:
    def levels(item: Typed) -> int:
        return 0 if item.column.role == "ignore" else len(item.column.levels)

    if sum(map(levels, typed)) > MAX_TOTAL_LEVELS:
        typed = [t.as_text("text", LISTS) if t.column.notation.separator else t for t in typed]
    total, largest = sum(map(levels, typed)), sorted(typed, key=levels, reverse=True)
    left_out = {}
    for item in largest:
        if total > MAX_TOTAL_LEVELS and _is_free(item) and levels(item) > _MANY:
            total -= levels(item)
            left_out[item.column.name] = item.as_text("text", "too many different texts")
    if total > MAX_TOTAL_LEVELS:
        names = [item.column.name for item in largest if item.column.name not in left_out]
        raise RulecutError(
            f"The columns in use have more than {MAX_TOTAL_LEVELS:,} levels in all, which is the "
            f"limit. Leave some out with {option('ignore')}, such as {listing(names[:3])}."
        )
    return [left_out.get(item.column.name, item) for item in typed]
