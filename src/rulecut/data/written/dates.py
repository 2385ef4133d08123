"""Dates and times as people write them."""

import datetime
import re
import unicodedata
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rulecut.core.dtypes import iso_moments
from rulecut.data.columns import Notation
from rulecut.data.written.languages import month_number
from rulecut.data.written.spelling import matches

_WORD = r"[A-Za-z\x{c0}-\x{1fff}]{3,}"  # The class of all letters is slow to compile.
_MONTH = rf"{_WORD}\.?"
_YEAR = r"(?:\d{4}|\d\d)"
_DAY = r"\d\d?(?:st|nd|rd|th|er|º)?"
# With points and a short year, 1.2.10 is more likely a version than a day.
_YEAR_LAST = rf"\d\d?/\d\d?/{_YEAR}|\d\d?-\d\d?-{_YEAR}|\d\d?\. ?\d\d?\. ?\d{{4}}|\d\d\.\d\d\.\d\d"
_DATE = (
    rf"[12]\d{{3}}[-/.]\d\d?[-/.]\d\d?|\d{{4}}-\d\d-\d\d|{_YEAR_LAST}|(?:19|20)\d\d-(?:0[1-9]|1[0-2])"
    r"|\d{4}[年년] ?\d\d?[月월] ?\d\d?[日일]"
    rf"|{_DAY}[-/ .]*(?:de )?{_MONTH}(?: de)?[-/ ,]*{_YEAR}"
    rf"|{_MONTH} {_DAY},? \d{{4}}|{_MONTH}(?: de)?[- ](?:19|20)\d\d"
)
_ZONE = r"Z|UTC|GMT|[+-]\d\d(?::?\d\d)?"
_CLOCK = rf"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?i:[ap]m)? ?(?:{_ZONE})?"
_MOMENT = rf"(?P<date>{_DATE})(?:(?:T|,? +)(?P<clock>{_CLOCK}))?"
_ISO = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?)?"
COUNT = r"\d+(?:\.\d+)?"
DAY_NUMBER = r"[1-7]\d{4}(?:\.\d+)?"
"""As a spreadsheet counts the days from 1927 to 2119."""
_SHEET_EPOCH = np.datetime64("1899-12-30", "us")


def looks_like_date(texts: pa.Array) -> np.ndarray:
    found = matches(texts, _MOMENT)
    if found.any() and (named := found & matches(texts, f".*{_WORD}.*")).any():
        found[named] = pc.not_equal(_iso_days(texts.filter(named), Notation()), "")
    return found


def year_last(texts: pa.Array) -> np.ndarray:
    """The texts in which either the day or the month could come first."""
    return matches(texts, rf"(?:{_YEAR_LAST})(?:[T, ].*)?")


def short_year(texts: pa.Array) -> np.ndarray:
    return matches(texts, rf"\d\d?[-/. ]*(?:\d\d?[-/.]|{_MONTH}[-/ ,]*)\d\d(?:[T, ].*)?")


def zoned(texts: pa.Array) -> np.ndarray:
    return matches(texts, rf".*:\d\d(?:[.,]\d+)? ?(?i:[ap]m)? ?(?:{_ZONE})")


def order_evidence(texts: pa.Array) -> bool | None:
    """Whether the day comes first, if a number above 12 shows it."""
    texts = texts.filter(year_last(texts))
    day = r"(?:1[3-9]|2\d|3[01])\D.*"
    first, second = matches(texts, day).sum(), matches(texts, rf"\d+\D+{day}").sum()
    return None if not first and not second else bool(first >= second)


def short_year_span(texts: pa.Array) -> tuple[int, int]:
    """The first and last of some years of two digits, in the centuries that suit them best.

    The years of one column lie close together, and more often in the past than in the future.
    """
    digits = pc.extract_regex(texts, r"^\d\d?[-/. ]*(?:\d\d?|\D+)\W*(?P<year>\d\d)(?:[T, ].*)?$")
    years = [int(year) for year in pc.struct_field(digits, "year").unique().to_pylist()]
    now = datetime.date.today().year
    spans = [
        (min(read := [_in_century(year, first) for year in years]), max(read))
        for first in range(now - 125, now + 1)
    ]
    return min(spans, key=lambda s: s[1] - s[0] + max(2 * (s[1] - now), (now - s[1]) / 2))


def century_around(first: int, last: int) -> int:
    """The first of a hundred years that hold these, with room for those of new rows."""
    middle = (first + last) // 2 - 49
    return min(first, max(middle, datetime.date.today().year - 99))


def read_dates(texts: pa.Array, notation: Notation) -> np.ndarray:
    """Datetimes, in UTC where a text gives its zone, and NaT where it is no date."""
    iso = texts
    if not matches(texts, _ISO).all():
        clocks = pc.struct_field(pc.extract_regex(texts, f"^(?:{_MOMENT})$"), "clock")
        iso = pc.binary_join_element_wise(_iso_days(texts, notation), _each(clocks, _iso_clock), "")
    values = iso_moments(iso.to_pandas())
    values = values if values.dtype == "datetime64[ns]" else values.astype("datetime64[us]")
    if notation.counted_in and (counts := matches(texts, COUNT)).any():
        numbers = pc.cast(texts.filter(counts), pa.float64()).to_numpy()
        values = values.astype("datetime64[us]")
        values[counts] = _from_counts(numbers, notation.counted_in)
    return values


def swapped_back(
    texts: pa.Array, moments: np.ndarray, expected: bool
) -> tuple[np.ndarray, bool | None]:
    """Undo what a spreadsheet does to dates in the other order than its own.

    It converts 04/05/2023 to the wrong day, and leaves 04/25/2023 as text. The second result is
    True if that was mended, False if it may have happened, and None if nothing suggests it.
    ``expected`` says that it happened in training.
    """
    left = year_last(texts)
    if not (left.any() or expected) or np.isnat(moments).any():
        return moments, None
    converted = matches(texts, f"{_ISO}|{DAY_NUMBER}")
    months = moments.astype("datetime64[M]")
    day, month = (moments.astype("datetime64[D]") - months).astype(int), months.astype(int) % 12
    telling = converted & (day != month)
    if not telling.any() or (day[converted] >= 12).any() or (day[left] < 12).any():
        return moments, None
    if not left.any():
        return moments, False
    start = (months + (day - month)).astype("datetime64[D]") + month
    other = np.where(converted, start + (moments - moments.astype("datetime64[D]")), moments)
    slack = np.timedelta64(31, "D")
    low, high = moments[left].min() - slack, moments[left].max() + slack
    now, then = (((low <= x) & (x <= high))[telling].sum() for x in (moments, other))
    mended = bool(then > now or (then == now and (expected or telling.sum() >= 5)))
    return other if mended else moments, mended


def count_style(numbers: np.ndarray) -> str:
    """How numbers that the user calls dates count time."""
    if ((numbers >= 1000) & (numbers < 3000) & (numbers % 1 == 0)).all():
        return "year"
    if (numbers < 1e5).all():
        return "serial"
    return "digits" if (numbers < 1e8).all() else "unix"


def _from_counts(numbers: np.ndarray, style: str) -> np.ndarray:
    """Years, spreadsheet day numbers, YYYYMMDD or Unix seconds as datetimes."""
    if style in ("year", "digits"):
        form, low, high = ("%Y", 1e3, 1e4) if style == "year" else ("%Y%m%d", 1e7, 1e8)
        valid = (numbers >= low) & (numbers < high) & (numbers % 1 == 0)
        texts = np.where(valid, numbers, 0).astype(np.int64).astype(str)
        return pd.to_datetime(texts, format=form, errors="coerce").to_numpy("datetime64[us]")
    epoch, seconds = (
        (_SHEET_EPOCH, numbers * 86_400) if style == "serial" else (np.datetime64(0, "us"), numbers)
    )
    valid = (seconds >= 0) & (seconds < 1e10)
    return epoch + np.where(valid, np.round(seconds * 1e3), np.nan).astype("timedelta64[ms]")


def _each(texts: pa.Array, rewrite: Callable[[str], str]) -> pa.Array:
    encoded = texts.dictionary_encode()
    rewritten = [rewrite(text) for text in encoded.dictionary.to_pylist()]
    return pa.array(rewritten, pa.string()).take(encoded.indices)


def _iso_days(texts: pa.Array, notation: Notation) -> pa.Array:
    days = pc.struct_field(pc.extract_regex(texts, f"^(?:{_MOMENT})$"), "date")
    return _each(days, partial(_iso_day, notation=notation))


def _iso_day(text: str, notation: Notation) -> str:
    numbers = re.findall(r"\d+", text)
    if name := re.search(r"[^\W\d]{3,}", unicodedata.normalize("NFC", text)):
        month, (day, year) = str(month_number(name[0]) or ""), ["1", *numbers][-2:]
    elif not numbers:
        return ""
    elif len(numbers[0]) == 4:
        year, month, day = [*numbers, "1"][:3]
    else:
        day, month, year = numbers if notation.dayfirst else (numbers[1], numbers[0], numbers[2])
    if len(year) == 2:
        year = _in_century(int(year), notation.first_year)
    return f"{year}-{month:0>2}-{day:0>2}" if month else ""


def _in_century(short_year: int, first_year: int) -> int:
    return first_year + (short_year - first_year) % 100


def _iso_clock(text: str) -> str:
    parts = re.fullmatch(r"(\d+)([\d:.,]+) ?([ap]m)? ?(.*)", text, re.IGNORECASE)
    if parts is None:
        return ""
    hour, rest, half, zone = parts.groups()
    if half and int(hour) <= 12:
        hour = int(hour) % 12 + 12 * (half.lower() == "pm")
    return f"T{hour:0>2}{rest.replace(',', '.')}{'Z' if zone.isalpha() else zone}"
