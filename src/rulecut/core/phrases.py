"""Pieces of sentences for messages."""

import math
import textwrap
from collections.abc import Iterable
from difflib import get_close_matches

ABSENT = "–"


def percent(share: float | None) -> str:
    """A share from 0 to 1, never rounded to none or all.

    Examples
    --------
    >>> [percent(share) for share in (0, 0.0004, 0.004, 0.5, 0.998, 1)]
    ['0%', '<0.1%', '0.4%', '50%', '99.8%', '100%']
    """
    if share is None or math.isnan(share):
        return ABSENT
    share = round(share, 12)
    if 0 < share < 0.001:
        return "<0.1%"
    if 0.999 < share < 1:
        return ">99.9%"
    return f"{share:.1%}" if 0 < share < 0.01 or 0.99 < share < 1 else f"{share:z.0%}"


def fixed(value: float | None, digits: int = 1) -> str:
    """A number with that many decimals, and commas between its thousands."""
    if value is None or math.isnan(value):
        return ABSENT
    return f"{value:z,.{digits}f}".replace("-", "−")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def joined(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def listing(names: Iterable[object], most: int = 8) -> str:
    """Quote the first few names, and count the rest."""
    quoted = [repr(name) for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def choices(name: object, known: Iterable[str]) -> str:
    """A sentence that points from an unknown name to the known ones."""
    known = list(known)
    close = get_close_matches(str(name), known, n=1)
    return f"Did you mean {close[0]!r}?" if close else f"Choose from {listing(known, 20)}."


def wrapped(text: str, bullet: str = "") -> str:
    """A paragraph in lines that fit a terminal."""
    return textwrap.fill(
        text,
        100,
        initial_indent=bullet,
        subsequent_indent=" " * len(bullet),
        break_long_words=False,
        break_on_hyphens=False,
    )
