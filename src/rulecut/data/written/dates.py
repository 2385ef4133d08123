"""Dates and times as people write them."""

import re
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rulecut.data.written.spelling import matches

_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_MONTH = "(?i:" + "|".join(f"{name}|{name[:3]}" for name in _MONTHS) + r"|sept)\.?"
_YEAR = r"(?:\d{4}|\d\d)"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
# With points and a short year, 1.2.10 is more likely a version than a day.
_YEAR_LAST = rf"\d\d?/\d\d?/{_YEAR}|\d\d?-\d\d?-{_YEAR}|\d\d?\. ?\d\d?\. ?\d{{4}}|\d\d\.\d\d\.\d\d"
_DATE = (
    rf"[12]\d{{3}}[-/.]\d\d?[-/.]\d\d?|\d{{4}}-\d\d-\d\d|{_YEAR_LAST}|(?:19|20)\d\d-(?:0[1-9]|1[0-2])"
    rf"|{_DAY}[-/ .]*{_MONTH}[-/ ,]*{_YEAR}|{_MONTH} {_DAY},? \d{{4}}|{_MONTH}[- ]\d{{4}}"
)
_ZONE = r"Z|UTC|GMT|[+-]\d\d(?::?\d\d)?"
_CLOCK = rf"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?i:[ap]m)? ?(?:{_ZONE})?"
_MOMENT = rf"(?P<date>{_DATE})(?:(?:T|,? +)(?P<clock>{_CLOCK}))?"
_ISO = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?)?"
_SHEET_EPOCH = np.datetime64("1899-12-30", "us")


def looks_like_date(texts: pa.Array) -> np.ndarray:
    return matches(texts, _MOMENT)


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


def read_dates(texts: pa.Array, dayfirst: bool) -> np.ndarray:
    """Datetimes, in UTC where a text gives its zone, and NaT where it is no date."""
    if not matches(texts, _ISO).all():
        parts = pc.extract_regex(texts, f"^(?:{_MOMENT})$")
        days = _each(pc.struct_field(parts, "date"), partial(_iso_date, dayfirst=dayfirst))
        clocks = _each(pc.struct_field(parts, "clock"), _iso_clock)
        texts = pc.binary_join_element_wise(days, clocks, "")
    moments = pd.to_datetime(texts.to_pandas(), format="ISO8601", utc=True, errors="coerce")
    values = moments.dt.tz_localize(None).to_numpy()
    return values if values.dtype == "datetime64[ns]" else values.astype("datetime64[us]")


def count_style(numbers: np.ndarray) -> str:
    """How numbers that the user calls dates count time."""
    if ((numbers >= 1000) & (numbers < 3000) & (numbers % 1 == 0)).all():
        return "year"
    if (numbers < 1e5).all():
        return "serial"
    return "digits" if (numbers < 1e8).all() else "unix"


def dates_from_numbers(numbers: np.ndarray, style: str) -> np.ndarray:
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


def _iso_date(text: str, dayfirst: bool) -> str:
    numbers = re.findall(r"\d+", text)
    if not numbers:
        return ""
    if name := re.search(_MONTH, text):
        month = str([month[:3] for month in _MONTHS].index(name[0][:3].lower()) + 1)
        day, year = ["1", *numbers][-2:]
    elif len(numbers[0]) == 4:
        year, month, day = [*numbers, "1"][:3]
    else:
        day, month, year = numbers if dayfirst else (numbers[1], numbers[0], numbers[2])
    if len(year) == 2:
        year = ("20" if year < "69" else "19") + year
    return f"{year}-{month:0>2}-{day:0>2}"


def _iso_clock(text: str) -> str:
    parts = re.fullmatch(r"(\d+)([\d:.,]+) ?([ap]m)? ?(.*)", text, re.IGNORECASE)
    if parts is None:
        return ""
    hour, rest, half, zone = parts.groups()
    if half and int(hour) <= 12:
        hour = int(hour) % 12 + 12 * (half.lower() == "pm")
    return f"T{hour:0>2}{rest.replace(',', '.')}{'Z' if zone.isalpha() else zone}"
