"""The names of months and of units of time in many languages, from Babel."""

import re
import unicodedata
from functools import cache

from babel.dates import get_month_names
from babel.units import format_unit

_LANGUAGES = (
    *("en", "de", "de_AT", "fr", "es", "pt", "it", "nl", "sv", "da", "nb", "fi", "pl", "cs", "sk"),
    *("hu", "ro", "tr", "el", "ru", "uk", "id", "ja", "zh", "ko"),
)
"""Where two of them give one word different meanings, the earlier wins."""
_SECONDS = {"second": 1, "minute": 60, "hour": 3_600, "day": 86_400, "week": 604_800}
_SECONDS |= {"month": 2_628_000, "year": 31_536_000}


def folded(text: str) -> str:
    """A text without case and accents."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))


def words_of(text: str) -> str:
    """The words of a text, without case, accents and punctuation."""
    return " ".join(re.findall(r"[^\W_]+", folded(text)))


@cache
def month_number(name: str) -> int | None:
    """
    >>> month_number("März"), month_number("janv."), month_number("Sept"), month_number("Store")
    (3, 1, 9, None)
    """
    key = words_of(name)
    return next((months[key] for months in map(_months, _LANGUAGES) if key in months), None)


@cache
def _months(language: str) -> dict[str, int]:
    return {
        words_of(name): number
        for width in ("wide", "abbreviated")
        for context in ("format", "stand-alone")
        for number, name in get_month_names(width, context, language).items()
    }


@cache
def time_units() -> dict[str, float]:
    """The seconds in each unit, by every form of its name."""
    units: dict[str, float] = {"h": 3_600, "hrs": 3_600, "mins": 60, "yr": _SECONDS["year"]}
    for language in _LANGUAGES:
        for unit, seconds in _SECONDS.items():
            for length in ("long", "short"):
                for count in (1, 2, 5):
                    text = format_unit(count, f"duration-{unit}", length, locale=language)
                    word = words_of(text.replace(str(count), ""))
                    if len(word) > 2 or not word.isascii() or length == "long":
                        units.setdefault(word, seconds)
    return units
