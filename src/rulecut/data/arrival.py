"""New rows as they arrive: under other spellings of their names, and with cells of other types.

One file gives different frames to our reader, pandas and Polars. All must get the same labels.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rulecut.core.notices import notify
from rulecut.data import notices
from rulecut.data.columns import Column, Level, Notation
from rulecut.data.names import match_name
from rulecut.data.written import dates
from rulecut.data.written.missing import usually_missing
from rulecut.data.written.numbers import percent_scale, read_numbers, rescaled
from rulecut.data.written.spelling import PADDING, among, cell_text, is_number, mask, text_key
from rulecut.data.written.times import read_seconds

MATCHED = "rulecut_matched"
"""The key of ``attrs`` on a frame that is in the terms of training already."""
_TRUTH_VALUES = (("no", "yes"), ("n", "y"), ("f", "t"))
_PANDAS_MISSING = ("NA", "N/A", "n/a", "None", "NULL", "null", "NaN", "nan", "<NA>", "#N/A", "#NA")


def locate(columns: Sequence[Column], names: Sequence[str]) -> dict[str, str]:
    """For each column that a table has, its name there."""
    own = {column.name for column in columns} & set(names)
    if len(own) == len(columns):
        return {name: name for name in own}
    free = [name for name in names if name not in own]
    found = {}
    for column in columns:
        exact = next((name for name in _other_names(column, names) if name in names), None)
        if (name := exact if exact is not None else match_name(column.name, free)) is not None:
            found[column.name] = name
    return found


def _other_names(column: Column, names: Sequence[str]) -> list[str]:
    """What the file, pandas or Polars may call a column, from the likeliest."""
    others = [column.header, column.name] if column.header else [column.name]
    position = column.notation.position
    if column.name.startswith("column_") and column.name[7:].isdecimal():
        position = int(column.name[7:]) - 1
    if position is not None:
        others += [f"Unnamed: {position}", *[str(position)] * ("0" in names)]
    first = column.notation.repeated or column.name
    if first != column.name:
        others.append(f"{first}_duplicated_{int(column.name.rpartition('.')[2]) - 1}")
    return others


def as_in_training(series: pd.Series, column: Column, declared: Column | None) -> pd.Series:
    """Undo what an earlier reading did to a column. ``declared`` is what our reader said of it."""
    if declared is not None:
        return _scaled(series, percent_scale(declared.notation, column.notation))
    if column.notation.unit == "%" and series.dtype.kind == "f" and series.abs().max() <= 1:
        notify(notices.percent_signs_gone(column.name, 0.12))
    lost = [level for level in column.levels if level in _PANDAS_MISSING]
    raw = column.reason and not isinstance(series.dtype, pd.CategoricalDtype)
    if not (lost and raw and series.hasnans) or series.isin(lost).any():
        return series
    restored = not column.has_missing and len(lost) == 1
    notify(notices.level_lost(column.name, str(lost[0]), restored))
    return series.astype(object).fillna(lost[0]) if restored else series


def _scaled(series: pd.Series, scale: float) -> pd.Series:
    if scale == 1 or series.dtype.kind not in "iuf":
        return series
    return pd.Series(rescaled(series.to_numpy(float, na_value=np.nan), scale), series.index)


class KnownLevels:
    """The code of each level of training, by its text and by the value that it spells."""

    def __init__(self, column: Column) -> None:
        self.exact: dict[Level, int] = {}
        for code, level in enumerate(column.levels):
            self.exact |= dict.fromkeys([str(level), *column.spellings.get(str(level), ())], code)
        self.exact |= {level: code for code, level in enumerate(column.levels)}
        self._values: dict[object, set[int]] = defaultdict(set)
        for text, code in self.exact.items():
            self._values[_value(text)].add(code)
        self._by_key = by_key = {text_key(level): code for code, level in enumerate(column.levels)}
        for no, yes in _TRUTH_VALUES:
            if by_key.keys() == {no, yes}:  # A database stores such a column as booleans.
                self._values[False], self._values[True] = {by_key[no]}, {by_key[yes]}
        for label, stored in column.notation.codes.items():
            # Labels stand for the codes of an SPSS or Stata file, and the other way round.
            if text_key(label) in by_key:
                self._values[_value(stored)] = {by_key[text_key(label)]}
            elif _value(stored) in self._values:
                self._values[_value(label)] = self._values[_value(stored)]

    def by_text(self, text: str) -> int | None:
        """The level that a text is, also with case and spacing set aside, or as a value."""
        found = self.exact.get(text, self._by_key.get(text_key(text)))
        return self.by_value(text) if found is None else found

    def by_value(self, cell: Level) -> int | None:
        """The one level that is the same value: TRUE or Yes for True, or 007 for 7."""
        codes = self._values.get(_value(cell), ())
        return next(iter(codes)) if len(codes) == 1 else None


def _value(cell: Level) -> object:
    text = str(cell).strip(PADDING).removesuffix(" 00:00:00")
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    for number in (int, float):
        try:
            return number(text.replace("_", "?"))
        except ValueError:
            continue
    return text


def written_numbers(series: pd.Series, column: Column) -> np.ndarray:
    """Cells of any type as numbers, in the notation of training. Raises ValueError."""
    codes, cells, texts, missing = _distinct(series, column)
    notation = column.notation
    labelled = notation.codes
    cells = [labelled.get(cell, cell) if isinstance(cell, str) else cell for cell in cells]
    held = np.array([is_number(cell) or isinstance(cell, bool | np.bool_) for cell in cells], bool)
    written = texts.filter(~missing & ~held)
    readings = read_numbers(written)
    decimal = readings.evidence() or notation.decimal
    numbers = readings.under(decimal or ".")
    if decimal is None:
        doubtful = readings.two_ways & mask(pc.match_substring_regex(written, "^[^$£]*,[^$£]*$"))
        _refuse(written, doubtful, "could have a decimal comma or a thousands mark")
    if readings.units is not None:
        percent = mask(pc.equal(readings.units, "%"))
        unit = "%" if notation.fraction else notation.unit
        other = ~among(readings.units, {unit, ""}) if unit else percent
        _refuse(written, other & (numbers != 0), "is not in the unit of training")
        numbers = np.where(
            percent, rescaled(numbers, percent_scale(Notation(unit="%"), notation)), numbers
        )
    if notation.time:
        numbers = np.where(np.isnan(numbers), read_seconds(written), numbers)
    _refuse(written, np.isnan(numbers), "is not one")
    entries = np.full(len(cells) + 1, np.nan)
    entries[:-1][~missing & ~held] = numbers
    entries[:-1][held] = [float(cell) for cell, own in zip(cells, held, strict=True) if own]
    return entries[codes]


def written_dates(series: pd.Series, column: Column) -> pd.Series:
    """Cells of any type as moments, in the notation of training. Raises ValueError."""
    codes, _, texts, missing = _distinct(series, column)
    written, notation = texts.filter(~missing), column.notation
    moments = dates.read_dates(written, notation)
    if notation.dayfirst is None:
        by_day = dates.read_dates(written, replace(notation, dayfirst=True))
        either = dates.year_last(written) & (moments != by_day)
        _refuse(written, either, "may have the day or the month first")
    moments, mended = dates.swapped_back(written, moments, notation.swapped)
    if mended is not None:
        notify(notices.dates_swapped(column.name, mended))
    _refuse(written, np.isnat(moments), "is not one")
    entries = np.full(len(texts) + 1, np.datetime64("NaT", "us"), moments.dtype)
    entries[:-1][~missing] = moments
    return pd.Series(entries[codes])


def _distinct(series: pd.Series, column: Column) -> tuple[np.ndarray, list, pa.Array, np.ndarray]:
    """Each row's entry or -1, the entries, their texts, and which of them are missing."""
    codes, distinct = pd.factorize(series)
    cells = list(distinct.tolist())
    texts = pc.utf8_trim(pa.array([cell_text(cell) for cell in cells], pa.string()), PADDING)
    marks = {
        mark.strip(PADDING) for mark in (*column.missing_marks, *(column.notation.marks or ()))
    }
    return codes, cells, texts, usually_missing(texts) | among(texts, marks)


def _refuse(texts: pa.Array, wrong: np.ndarray, problem: str) -> None:
    if wrong.any():
        raise ValueError(f"{texts.filter(wrong)[0].as_py()[:60]!r} {problem}.")
