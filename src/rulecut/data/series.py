"""One pandas column as floats or level codes: described in training, and matched afterwards."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api import types as dtypes

from rulecut.core.dtypes import iso_moments
from rulecut.core.errors import RulecutError
from rulecut.core.limits import MAX_LEVELS
from rulecut.core.notices import notify
from rulecut.core.phrases import listing
from rulecut.data import notices
from rulecut.data.arrival import (
    MATCHED,
    KnownLevels,
    as_in_training,
    locate,
    written_dates,
    written_numbers,
)
from rulecut.data.columns import (
    USABLE_KINDS,
    Column,
    Kind,
    Level,
    declared_columns,
    level_key,
    named_like_id,
)
from rulecut.data.written.spelling import PADDING

_ROWS_TO_RECOGNISE_AN_ID = 10
_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal")


def describe(series: pd.Series, declared: Column | None) -> tuple[Column, np.ndarray]:
    """A column's description and its values. The dtype decides; ``declared`` adds what it can."""
    series = plain(series)
    kind = _kind(series)
    column = Column(str(series.name), kind)
    if declared is not None:
        same = declared.kind == kind or declared.kind not in USABLE_KINDS
        column = (
            replace(declared, kind=kind)
            if same
            else replace(column, role=declared.role, alias=declared.alias)
        )
    inferred = declared is None and not isinstance(series.dtype, pd.CategoricalDtype)
    return (_as_levels if column.is_categorical else _as_numbers)(series, column, inferred)


def match_columns(frame: pd.DataFrame, columns: Sequence[Column]) -> pd.DataFrame:
    """The ``columns`` of a raw frame under their names, for `encode`. Absent ones are left out."""
    declared, names = declared_columns(frame), [str(name) for name in frame.columns]
    found = locate(columns, names)
    if repeated := [name for name in found.values() if names.count(name) > 1]:
        raise RulecutError(f"Column names must differ, but these repeat: {listing(repeated)}.")
    done = frame.attrs.get(MATCHED)
    frame = frame.set_axis(names, axis=1).reset_index(drop=True)
    frame.attrs = {}
    data = {
        column.name: frame[name]
        if done
        else as_in_training(frame[name], column, declared.get(name))
        for column in columns
        if (name := found.get(column.name)) is not None
    }
    matched = pd.DataFrame(data, frame.index, copy=False)
    matched.attrs[MATCHED] = True
    return matched


def encode(column: Column, series: pd.Series) -> np.ndarray:
    """New values in a column's own terms. An unseen level has the code ``len(levels) + 1``."""
    series = plain(series)
    if not column.is_categorical:
        return _floats(series, column)
    if column.edges and (dtypes.is_numeric_dtype(series) or not series.isin(column.levels).any()):
        values = _floats(series, column)
        return np.where(np.isnan(values), len(column.levels), np.searchsorted(column.edges, values))
    return _recode(*_factorize(series), column)


def plain(series: pd.Series) -> pd.Series:
    """The same values in one of pandas' everyday types. A period becomes its first moment."""
    if isinstance(series.dtype, pd.SparseDtype):
        return series.sparse.to_dense()
    if isinstance(series.dtype, pd.PeriodDtype):
        return series.dt.to_timestamp()
    if isinstance(series.dtype, pd.ArrowDtype):
        return pa.array(series.array).to_pandas(types_mapper=keep_integers).rename(series.name)
    return series


def keep_integers(kind: pa.DataType) -> pd.Int64Dtype | None:
    """For Arrow's ``types_mapper``: a gap must not turn long ids into rounded floats."""
    return pd.Int64Dtype() if pa.types.is_signed_integer(kind) else None


def marked_values(column: Column) -> list[float]:
    """The column's missing marks that are numbers, such as -999, or dates, such as 9999-12-31."""
    marks = column.all_marks
    return list(_marked(marks, column.kind == "date")) if marks else []


@lru_cache(maxsize=256)
def _marked(marks: tuple[str, ...], dates: bool) -> tuple[float, ...]:
    texts = pd.Series(marks, dtype=object)
    if dates:
        values = _micros(texts.where(texts.str.match(r"\d{4}-\d\d-\d\d")), strict=False)
    else:
        values = pd.to_numeric(texts, errors="coerce")
    return tuple(sorted({float(value) for value in values if np.isfinite(value)}))


def _kind(series: pd.Series) -> Kind:
    if isinstance(series.dtype, pd.CategoricalDtype):
        return "ordinal" if series.dtype.ordered else "nominal"
    content = dtypes.infer_dtype(series, skipna=True)
    if content in _NUMBERS:
        return "numeric"
    if content in ("datetime64", "datetime", "date"):
        return "date"
    if content in ("timedelta64", "timedelta", "complex"):
        raise RulecutError(
            f"Column {series.name!r} holds {content} values. Convert it to plain numbers."
        )
    return "nominal"


def _as_numbers(series: pd.Series, column: Column, inferred: bool) -> tuple[Column, np.ndarray]:
    notation = column.notation
    if str(series.dtype).lower() == "float32":
        notation = replace(notation, float32=True)
    if column.kind == "date" and any(getattr(x, "tzinfo", None) for x in series.dropna()[:1]):
        notation = replace(notation, timezone=True)
    column = replace(column, notation=notation)
    values = _floats(series, column)
    if inferred and column.kind == "numeric" and named_like_id(column.name):
        known = series.dropna()
        if len(known) and known.is_unique and not (np.modf(values)[0] ** 2 > 0).any():
            return replace(column, kind="id"), np.empty(0)
    beyond_floats = dtypes.is_integer_dtype(series) and np.nanmax(abs(values), initial=0) >= 2**53
    if beyond_floats and pd.Series(values).nunique() < series.nunique():
        notify(notices.beyond_floats(column.name))
    return column, values


def _as_levels(series: pd.Series, column: Column, inferred: bool) -> tuple[Column, np.ndarray]:
    codes, seen = _factorize(series)
    counts = np.bincount(codes + np.intp(1), minlength=len(seen) + 1)
    if inferred and not named_like_id(column.name):
        _note_untyped(column.name, seen)
    if inferred and _names_rows(column.name, len(seen), len(series) - counts[0]):
        return replace(column, kind="id"), np.empty(0)
    if len({isinstance(level, str) for level in seen}) > 1:
        notify(notices.mixed_types(column.name))
        seen = [str(level) for level in seen]
    used = dict.fromkeys(level for level, count in zip(seen, counts[1:], strict=True) if count)
    if len(used) > MAX_LEVELS:
        raise RulecutError(
            f"Column {column.name!r} has {len(used):,} levels, and the limit is {MAX_LEVELS:,}. "
            "Group its levels or leave it out. If it holds numbers or dates, convert it first."
        )
    if inferred and len({level_key(level) for level in used}) < len(used):
        notify(notices.spellings_apart(column.name))
    if not (column.edges and set(seen) <= set(column.levels)):
        if unused := [level for level in seen if level not in used]:
            notify(notices.unused_levels(column.name, unused))
        levels = _order(column, seen, list(used)) if column.kind == "ordinal" else sorted(used)
        absent = tuple(code for code, level in enumerate(levels) if level not in used)
        column = replace(column, edges=(), levels=tuple(levels), unused=absent)
    # A frame may have been edited since it was read: what it holds outranks what the file wrote.
    texts = {str(level) for level in column.levels}
    column = replace(
        column,
        has_missing=bool(counts[0]),
        missing_marks=tuple(mark for mark in column.missing_marks if mark not in texts),
        spellings={
            level: [other for other in others if other not in texts]
            for level, others in column.spellings.items()
            if level in texts
        },
    )
    return column, _recode(codes, seen, column)


def _order(column: Column, seen: list[Level], used: list[Level]) -> Sequence[Level]:
    """An ordinal's levels. Unused ones keep their place, so that ``≤`` holds for new rows too."""
    stated = column.order
    kept = set(seen)
    order = stated if [level for level in stated if level in kept] == seen else seen
    return list(dict.fromkeys(order)) if len(order) <= MAX_LEVELS else used


def _names_rows(name: str, distinct: int, filled: int) -> bool:
    if named_like_id(name):
        return distinct > 0.8 * filled
    return distinct == filled >= _ROWS_TO_RECOGNISE_AN_ID


def _note_untyped(name: str, seen: list[Level]) -> None:
    texts = pd.Series([str(level) for level in seen[:200]], dtype=object)
    many = len(seen) >= _ROWS_TO_RECOGNISE_AN_ID
    for noun, found in (
        ("numbers", pd.to_numeric(texts, errors="coerce").notna() & many),
        ("dates", texts.str.match(r"\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{4}")),
    ):
        if found.mean() >= 0.8:
            notify(notices.untyped(name, noun))


def _floats(series: pd.Series, column: Column) -> np.ndarray:
    try:
        values = _moments(series, column) if column.kind == "date" else _numbers(series, column)
    except (TypeError, ValueError, OverflowError) as error:
        form = "in ISO 8601 form" if column.notation.dayfirst is None else "as training did"
        wanted = f"dates {form}" if column.kind == "date" else "numbers"
        raise RulecutError(f"Column {column.name!r} must hold {wanted}: {error}") from error
    marks = marked_values(column)
    return np.where(np.isin(values, marks), np.nan, values) if marks else values


def _numbers(series: pd.Series, column: Column) -> np.ndarray:
    if series.dtype.kind == "m" and column.notation.time:
        series = series.dt.total_seconds()
    if series.dtype.kind in "cmM":
        raise ValueError(f"its type is {series.dtype}")
    if series.dtype.kind in "iufb" or dtypes.infer_dtype(series) in _NUMBERS:
        return series.to_numpy(np.float64, na_value=np.nan)
    return written_numbers(series, column)


def _moments(series: pd.Series, column: Column) -> np.ndarray:
    if not (column.notation.counted_in or column.notation.swapped):
        if dtypes.is_numeric_dtype(series) and series.notna().any():
            raise ValueError("it holds numbers")
        with suppress(ValueError):
            return _micros(series)
    return _micros(series if series.dtype.kind == "M" else written_dates(series, column))


def _micros(series: pd.Series, *, strict: bool = True) -> np.ndarray:
    if isinstance(series.dtype, pd.CategoricalDtype):
        series = series.astype(object)
    micros = iso_moments(series, strict=strict).astype("datetime64[us]")
    return np.where(np.isnat(micros), np.nan, micros.view(np.int64))


def _factorize(series: pd.Series) -> tuple[np.ndarray, list[Level]]:
    """Codes, with -1 for missing, and the levels as plain values."""
    if isinstance(series.dtype, pd.CategoricalDtype):
        codes, seen = series.cat.codes.to_numpy(), series.cat.categories
    else:
        try:
            codes, seen = pd.factorize(series)
        except (TypeError, NotImplementedError) as error:
            raise RulecutError(f"Column {series.name!r} must hold one value per cell.") from error
    values = (value.item() if isinstance(value, np.generic) else value for value in seen.tolist())
    return codes, [value if isinstance(value, Level) else str(value) for value in values]


def _recode(codes: np.ndarray, seen: list[Level], column: Column) -> np.ndarray:
    missing, unseen = len(column.levels), len(column.levels) + 1
    known: dict[Level, int] = dict.fromkeys(column.all_marks, missing)
    if not column.has_text_levels:
        known.update(dict.fromkeys(marked_values(column), missing))
    levels = KnownLevels(column)
    known.update(levels.exact)
    marks = {"", *(mark.strip(PADDING) for mark in column.all_marks)}
    # In a column that the reader did not type, text is compared exactly, as SQL compares it.
    strict = column.has_text_levels and not column.notation.codes

    def find(value: Level) -> int:
        # One gap in a column of whole numbers makes pandas hold them all as floats.
        whole = str(int(value)) if isinstance(value, float) and value.is_integer() else value
        code = next((known[form] for form in (value, str(value), whole) if form in known), None)
        if code is None and column.loose and isinstance(value, str):
            code = missing if value.strip(PADDING) in marks else levels.by_text(value)
        elif code is None and not (strict and isinstance(value, str)):
            code = levels.by_value(value)
        return unseen if code is None else code

    return np.array([*map(find, seen), missing], np.int16)[codes]
