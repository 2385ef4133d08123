"""Numbers and names as the report writes them."""

import re
import unicodedata
from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING

from rulecut.assess.words import DOUBTFUL, STABLE
from rulecut.cluster.methods import METHODS
from rulecut.core.phrases import counted, percent

if TYPE_CHECKING:
    from rulecut.present.segmentation import Segmentation

INDEX_NAMES = {
    "jaccard": "Jaccard",
    "rand": "Rand",
    "adjusted_rand": "Adjusted Rand",
    "wallace": "Wallace",
    "lerman_normalized": "Lerman, normalised",
    "lerman": "Lerman, raw",
}
TRUST = {
    "stable": f"at least {percent(STABLE)} the same rows",
    "doubtful": f"{percent(DOUBTFUL)} to {percent(STABLE)} the same rows",
    "unstable": f"under {percent(DOUBTFUL)} the same rows",
}
"""What a segment has, on average, when the segments are made again from a random draw of rows."""
_YEAR = re.compile(r"(?i:year|yr)(?![a-z])")
THRESHOLD = re.compile(
    r"(?:(?<=[≤≥<>] )|(?<=\d to ))-?\d{4,}(?=(\.\d+)?($|[ )]))"
    r"|(?:^|(?<=\()|(?<=and )|(?<=or ))-?\d{4,}(?=(\.\d+)? ([<≤]|to) )"
)
"""The whole part of a large number that a condition compares with, or that ends a range."""


def separated(text: str, about: str) -> str:
    """A number with commas between its thousands. A year, and any other text, stays as it is."""
    number = re.fullmatch(r"(-?[1-9]\d{3,})(\.\d+)?", text)
    if not number or (len(number[1]) == 4 and _YEAR.search(about) and 1800 < float(text) < 2200):
        return text
    return f"{int(number[1]):,}{number[2] or ''}"


def separated_threshold(number: re.Match[str]) -> str:
    return separated(number[0], number.string)


def source_line(shown: "Segmentation") -> str:
    """What a page or a picture is of."""
    method = f"method: {METHODS[shown.method]}" + " (approximate)" * shown.score["approximate"]
    rows = counted(shown.rows, "row")
    if shown.tree and (rollup := shown.tree.rollup):
        rows += f", one for each {rollup.columns[0].title}"
    return " · ".join([shown.file, rows, method])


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
