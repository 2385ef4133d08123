"""The terms in which an assessment's figures are given, declared once for every summary."""

import math
from typing import Literal

from rulecut.data.columns import Column, number_text, quantity_text
from rulecut.tree.questions import moment_text

Kind = Literal["separate", "overlapping", "cloud"]

DESCRIBING = ("class", "describe")
"""The roles of the columns that take no part in forming segments."""

FEWEST_QUOTED = 5
"""What is made for sharing quotes no level, and no average, of fewer rows."""

_MANY_LEVELS = 10
_MAX_DECIMALS = 9
_MICROS = (86_400_000_000, 60_000_000, 1_000_000, 1_000, 1)

STABLE, DOUBTFUL = 0.75, 0.6
"""The usual bars for a cluster's mean Jaccard coefficient."""


def leads(column: Column) -> bool:
    """Whether it is shown first. Postcodes and the like describe only for want of another use."""
    unasked = column.role == "describe" and "role" not in column.given
    return column.role in DESCRIBING and not (unasked and len(column.levels) > _MANY_LEVELS)


def trust(jaccard: float) -> str:
    """The word for a mean Jaccard coefficient, as it is printed: to two decimals."""
    if math.isnan(jaccard):
        return "not measured"
    shown = round(jaccard, 2)
    return "stable" if shown >= STABLE else "doubtful" if shown >= DOUBTFUL else "unstable"


def average_text(column: Column, value: float, deviation: float, *, padded: bool = True) -> str:
    """A mean in the user's units, as precise as the ``deviation`` of its column calls for.

    If ``padded``, it keeps its trailing zeros, and does without the last of many decimals.

    Examples
    --------
    >>> [average_text(Column("x", "numeric"), 665.04, spread) for spread in (2_000, 20, 0.2)]
    ['665', '665.0', '665.04']
    """
    if math.isnan(value):
        return ""
    if column.kind == "date":
        step = next((step for step in _MICROS if 2 * step < deviation), 1)
        return moment_text(round(value / step) * step)
    if column.notation.time and deviation > 600:
        return quantity_text(column, 60 * round(value / 60))
    digits = max(0, 2 - math.floor(math.log10(deviation or abs(value) or 1)))
    digits -= padded and digits > 2
    value = round(round(value, digits + 6), digits)  # So that the order of summing decides no half.
    if column.notation.time:
        return quantity_text(column, value)
    if padded and digits <= _MAX_DECIMALS and abs(value) < 1e15:
        return f"{value:z.{digits}f}"
    return number_text(value)
