"""Numbers and names as the report writes them."""

import math
import re
import unicodedata
from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate

from rulecut.cluster.methods import METHODS
from rulecut.core.phrases import counted
from rulecut.present.segmentation import Segmentation, separated

INDEX_NAMES = {
    "jaccard": "Jaccard",
    "rand": "Rand",
    "adjusted_rand": "Adjusted Rand",
    "wallace": "Wallace",
    "lerman_normalized": "Lerman, normalised",
    "lerman": "Lerman, raw",
}
ABSENT = "–"
THRESHOLD = re.compile(
    r"(?:(?<=[≤≥<>] )|(?<=\d to ))-?\d{4,}(?=(\.\d+)?($| ))|^-?\d{4,}(?=(\.\d+)? ([<≤]|to) )"
)
"""The whole part of a large number that a condition compares with, or that ends a range."""


def fixed(value: float | None, digits: int = 1) -> str:
    if value is None or math.isnan(value):
        return ABSENT
    return f"{value:z,.{digits}f}".replace("-", "−")


def percent(share: float | None) -> str:
    """A share from 0 to 1, never rounded to none or all."""
    if share is None or math.isnan(share):
        return ABSENT
    share = round(share, 12)
    if 0 < share < 0.001:
        return "<0.1%"
    if 0.999 < share < 1:
        return ">99.9%"
    return f"{share:.1%}" if 0 < share < 0.01 or 0.99 < share < 1 else f"{share:.0%}"


def separated_threshold(number: re.Match[str]) -> str:
    return separated(number[0], number.string)


def source_line(shown: Segmentation) -> str:
    """What a page or a picture is of."""
    method = f"method: {METHODS[shown.method]}" + " (approximate)" * shown.score["approximate"]
    return " · ".join([shown.file, counted(shown.rows, "row"), method])


def level_text(text: str) -> str:
    """``column = level``, without the equals sign before a bin that has a sign of its own."""
    return re.sub(r" = (?=[≤>] )", " ", text, count=1)


def width(text: str) -> int:
    """The room that a text takes, in Latin letters."""
    if text.isascii():
        return len(text)
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in text)


@lru_cache(maxsize=10_000)
def shortened(text: str, most: int) -> str:
    """One printable line. A long text loses its middle, since a threshold comes at its end."""
    text = "".join(char if char.isprintable() else " " for char in text)
    if width(text) <= most:
        return text
    end = _within(text[::-1], most // 3)[::-1]
    return f"{_within(text, most - 1 - width(end))}…{end}"


def _within(text: str, most: int) -> str:
    return text[: bisect_right(list(accumulate(map(width, text[:most]))), most)]
