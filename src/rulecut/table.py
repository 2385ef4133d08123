"""A table as the algorithms see it: one matrix of numbers, one of level codes, and weights."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types as dtypes

from rulecut.columns import USABLE_KINDS, Column, Kind, Level, declared_columns, named_like_id
from rulecut.compiled import spread
from rulecut.errors import MAX_COLUMNS, MAX_LEVELS, MAX_TOTAL_LEVELS, RulecutError, listing, notify

FORMING = ("active", "inertia_only", "rules_only")
_ROWS_TO_RECOGNISE_AN_ID = 20
_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal")


@dataclass(frozen=True)
class Table:
    """Columns in the user's units. Dates are microseconds since 1970, in UTC.

    A missing number is NaN, and a missing level has the code ``len(column.levels)``.
    """

    columns: tuple[Column, ...]
    numbers: np.ndarray
    codes: np.ndarray
    weights: np.ndarray
    inputs: tuple[str, ...]
    """The names of all the input's columns, used or not."""

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def numeric(self) -> list[Column]:
        return [column for column in self.columns if not column.is_categorical]

    @property
    def categorical(self) -> list[Column]:
        return [column for column in self.columns if column.is_categorical]

    def values(self, column: Column) -> np.ndarray:
        block, columns = (
            (self.codes, self.categorical)
            if column.is_categorical
            else (self.numbers, self.numeric)
        )
        return block[:, [other.name for other in columns].index(column.name)]

    def take(self, rows: np.ndarray) -> "Table":
        return replace(
            self, numbers=self.numbers[rows], codes=self.codes[rows], weights=self.weights[rows]
        )


def as_table(X: Any, sample_weight: Any = None, *, roles: Collection[str] = FORMING) -> Table:
    """The columns of a DataFrame or an array that have one of the ``roles``."""
    if isinstance(X, pd.Series):
        X = X.to_frame()
    if not isinstance(X, pd.DataFrame):
        numbers = as_matrix(X)
        _check_shape(*numbers.shape)
        names = tuple(f"x{i}" for i in range(numbers.shape[1]))
        notation = {"float32": True} if getattr(X, "dtype", None) == np.float32 else {}
        columns = tuple(Column(name, "numeric", notation=notation) for name in names)
        codes = np.empty((len(numbers), 0), np.int16)
        return Table(columns, numbers, codes, _weights(sample_weight, len(numbers)), names)

    declared = declared_columns(X)
    frame = with_text_names(X)
    for column in declared.values():
        if column.role == "weight" and sample_weight is None and column.name in frame:
            sample_weight = frame[column.name]
    wanted = [name for name in frame if declared.get(name, Column(name, "numeric")).role in roles]
    _check_shape(len(frame), len(wanted))
    typed = spread(
        lambda series: _typed(series, declared.get(series.name)),
        [frame[name] for name in wanted],
        parallel=len(frame) > 50_000,
    )
    for column, _ in typed:
        if column.kind == "id":
            notify(f"Column {column.name!r} names the rows, so it is left out.")
    typed = [(column, values) for column, values in typed if column.kind != "id"]
    columns = tuple(column for column, _ in typed)
    _check_levels(columns)
    numbers = _side_by_side([v for c, v in typed if not c.is_categorical], len(frame), np.float64)
    codes = _side_by_side([v for c, v in typed if c.is_categorical], len(frame), np.int16)
    return Table(columns, numbers, codes, _weights(sample_weight, len(frame)), tuple(frame))


def as_matrix(X: Any) -> np.ndarray:
    """An array as rows of floats, copied only if it has another layout."""
    try:
        numbers = np.require(X, np.float64, ["C", "A", "E"])
    except (TypeError, ValueError) as error:
        raise RulecutError(
            f"An array must hold numbers only; pass other data as a DataFrame ({error})."
        ) from error
    if numbers.ndim not in (1, 2):
        raise RulecutError(f"Expected rows and columns, but got {numbers.ndim} dimensions.")
    return numbers[:, None] if numbers.ndim == 1 else numbers


def with_text_names(frame: pd.DataFrame) -> pd.DataFrame:
    """The same data under text names, without attributes that pandas would copy at each step."""
    names = [str(name) for name in frame.columns]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise RulecutError(f"Column names must differ, but these repeat: {listing(repeated)}.")
    frame = frame.set_axis(names, axis=1)
    frame.attrs = {}
    return frame


def encode(column: Column, series: pd.Series) -> np.ndarray:
    """New values in a column's own terms. An unseen level has the code ``len(levels) + 1``."""
    if not column.is_categorical:
        return _floats(series, column)
    if column.edges and dtypes.is_numeric_dtype(series):
        values = _floats(series, column)
        return np.where(np.isnan(values), len(column.levels), np.searchsorted(column.edges, values))
    codes, seen = _factorize(series)
    return _recode(codes, seen, column)


def _floats(series: pd.Series, column: Column) -> np.ndarray:
    if column.missing_marks and not dtypes.is_numeric_dtype(series):
        series = series.astype(object).mask(series.isin(column.missing_marks))
    try:
        if column.kind == "date":
            if dtypes.is_numeric_dtype(series) and series.notna().any():
                raise ValueError("it holds numbers")
            moments = pd.to_datetime(series, utc=True, format="ISO8601").dt.tz_localize(None)
            micros = moments.to_numpy().astype("datetime64[us]")
            return np.where(np.isnat(micros), np.nan, micros.view(np.int64))
        if series.dtype.kind in "mM":
            raise ValueError("it holds times")
        values = series.to_numpy(np.float64, na_value=np.nan)
    except (TypeError, ValueError) as error:
        wanted = "dates" if column.kind == "date" else "numbers"
        cause = str(error).splitlines()[0]
        raise RulecutError(f"Column {column.name!r} must hold {wanted}: {cause}") from error
    marks = numeric_marks(column)
    return np.where(np.isin(values, marks), np.nan, values) if marks else values


def numeric_marks(column: Column) -> list[float]:
    """The column's missing marks that are numbers, such as -999."""
    if not column.missing_marks or column.kind == "date":
        return []
    marks = pd.to_numeric(pd.Series(column.missing_marks, dtype=object), errors="coerce")
    return sorted({float(mark) for mark in marks if np.isfinite(mark)})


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


def _typed(series: pd.Series, declared: Column | None) -> tuple[Column, np.ndarray]:
    """A column's description and its values. The dtype decides; ``declared`` adds what it can."""
    kind = _kind(series)
    column = Column(str(series.name), kind)
    if declared is not None:
        same = declared.kind == kind or declared.kind not in USABLE_KINDS
        column = replace(declared, kind=kind) if same else replace(column, role=declared.role)
    guess_id = declared is None and not isinstance(series.dtype, pd.CategoricalDtype)

    if not column.is_categorical:
        whole = dtypes.is_integer_dtype(series)
        if guess_id and whole and named_like_id(column.name) and series.is_unique:
            return replace(column, kind="id"), np.empty(0)
        notation = dict(column.notation)
        if str(series.dtype).lower() in ("float32", "float[pyarrow]"):
            notation["float32"] = True
        if isinstance(series.dtype, pd.DatetimeTZDtype):
            notation["timezone"] = True
        column = replace(column, notation=notation)
        return column, _floats(series, column)

    codes, seen = _factorize(series)
    recognisable = len(series) > _ROWS_TO_RECOGNISE_AN_ID or named_like_id(column.name)
    if guess_id and recognisable and len(seen) == len(series):
        return replace(column, kind="id"), np.empty(0)
    counts = np.bincount(codes + np.intp(1), minlength=len(seen) + 1)
    used = [level for level, count in zip(seen, counts[1:], strict=True) if count]
    if len(used) > MAX_LEVELS:
        raise RulecutError(
            f"Column {column.name!r} has {len(used):,} levels, and the limit is {MAX_LEVELS:,}. "
            "Group its levels or leave it out."
        )
    if len(used) < len(seen) and not column.edges:
        unused = [level for level, count in zip(seen, counts[1:], strict=True) if not count]
        notify(f"Column {column.name!r}: unused levels are left out ({listing(unused)}).")
    if column.edges and set(seen) <= set(column.levels):
        levels = list(column.levels)
    else:
        column = replace(column, edges=())
        levels = used if kind == "ordinal" else sorted(used, key=lambda v: (isinstance(v, str), v))
    column = replace(column, levels=tuple(dict.fromkeys(levels)), has_missing=bool(counts[0]))
    return column, _recode(codes, seen, column)


def _factorize(series: pd.Series) -> tuple[np.ndarray, list[Level]]:
    """Codes, with -1 for missing, and the levels as plain values."""
    if isinstance(series.dtype, pd.CategoricalDtype):
        codes, seen = series.cat.codes.to_numpy(), series.cat.categories
    else:
        try:
            codes, seen = pd.factorize(series)
        except (TypeError, NotImplementedError) as error:
            raise RulecutError(f"Column {series.name!r} must hold one value per cell.") from error
    plain = (value.item() if isinstance(value, np.generic) else value for value in seen.tolist())
    return codes, [value if isinstance(value, Level) else str(value) for value in plain]


def _recode(codes: np.ndarray, seen: list[Level], column: Column) -> np.ndarray:
    missing = len(column.levels)
    known: dict[Level, int] = dict.fromkeys(column.missing_marks, missing)
    for code, level in enumerate(column.levels):
        known.update(dict.fromkeys([str(level), *column.spellings.get(str(level), ())], code))
    known.update({level: code for code, level in enumerate(column.levels)})
    found = [known.get(level, known.get(str(level), missing + 1)) for level in seen]
    return np.array([*found, missing], np.int16)[codes]


def _side_by_side(columns: list[np.ndarray], rows: int, dtype: type) -> np.ndarray:
    matrix: np.ndarray = np.empty((rows, len(columns)), dtype)
    step = max(2048, 2**17 // max(1, len(columns)))  # Blocks that stay in the cache.
    for start in range(0, rows, step):
        for j, values in enumerate(columns):
            matrix[start : start + step, j] = values[start : start + step]
    return matrix


def _check_shape(rows: int, columns: int) -> None:
    if rows == 0:
        raise RulecutError("The table has no rows.")
    if columns > MAX_COLUMNS:
        raise RulecutError(f"The table has {columns:,} columns, and the limit is {MAX_COLUMNS:,}.")


def _check_levels(columns: tuple[Column, ...]) -> None:
    total = sum(len(column.levels) for column in columns)
    if total > MAX_TOTAL_LEVELS:
        widest = sorted(columns, key=lambda column: -len(column.levels))[:3]
        raise RulecutError(
            f"The columns have {total:,} levels in all, and the limit is {MAX_TOTAL_LEVELS:,}. "
            f"Group the levels of {listing(c.name for c in widest)}, or leave them out."
        )


def _weights(sample_weight: Any, rows: int) -> np.ndarray:
    if sample_weight is None:
        return np.ones(rows)
    try:
        weights = np.array(sample_weight, np.float64)
    except (TypeError, ValueError) as error:
        raise RulecutError(f"Weights must be numbers: {error}") from error
    if weights.ndim == 0:
        weights = np.full(rows, weights)
    if weights.shape != (rows,):
        raise RulecutError(
            f"Expected {rows:,} weights, one per row, but got shape {weights.shape}."
        )
    if len(bad := np.flatnonzero(~(np.isfinite(weights) & (weights >= 0)))):
        raise RulecutError(
            f"Weights must be finite and not negative, but row {bad[0]} has {weights[bad[0]]}."
        )
    if not weights.any():
        raise RulecutError("All weights are zero; at least one weight must be positive.")
    # Only ratios matter. A power of two keeps them exact, and their squares in range.
    return np.ldexp(weights, 1 - np.frexp(weights.max())[1])
