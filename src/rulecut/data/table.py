"""A table as the algorithms see it: one matrix of numbers, one of level codes, and weights."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike

from rulecut.core.compute.threads import by_blocks, spread
from rulecut.core.errors import RulecutError
from rulecut.core.limits import MAX_COLUMNS, MAX_TOTAL_LEVELS
from rulecut.core.notices import notify
from rulecut.core.phrases import listing
from rulecut.data import notices
from rulecut.data.columns import Column, Notation, declared_columns
from rulecut.data.copies import is_copy
from rulecut.data.series import describe, keep_integers

FORMING = ("active", "inertia_only", "rules_only")


class ArrowTable(Protocol):
    """A table that hands over its rows in Arrow's format, as Polars' and PyArrow's do."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


TableLike: TypeAlias = pd.DataFrame | pd.Series | ArrowTable | ArrayLike
"""Rows and columns: a pandas, Polars or Arrow table, or an array or nested list of numbers."""


class _NotNumbers(RulecutError, TypeError):
    """Also a TypeError, which is what scikit-learn expects of an estimator."""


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

    @property
    def visible(self) -> list[Column]:
        """The columns that a person may be told of: all but the embedding's own copies."""
        return [column for column in self.columns if not is_copy(column)]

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

    def without_unseen(self) -> "Table":
        """The table with levels that training did not have read as missing, as kernels need."""
        missing = np.array([len(column.levels) for column in self.categorical], np.int16)
        return replace(self, codes=np.minimum(self.codes, missing))


def as_table(
    X: TableLike, sample_weight: ArrayLike | None = None, *, roles: Collection[str] = FORMING
) -> Table:
    """The columns of a DataFrame or an array that have one of the ``roles``."""
    X = framed(X)
    if not isinstance(X, pd.DataFrame):
        numbers = as_matrix(X)
        _check_shape(*numbers.shape)
        names = tuple(f"x{i}" for i in range(numbers.shape[1]))
        notation = Notation(float32=bool(getattr(X, "dtype", None) == np.float32))
        columns = tuple(Column(name, "numeric", notation=notation) for name in names)
        codes = np.empty((len(numbers), 0), np.int16)
        return Table(columns, numbers, codes, row_weights(sample_weight, len(numbers)), names)

    typed, inputs = described(X, roles), tuple(map(str, X.columns))
    if not typed and inputs:
        raise RulecutError(
            f"The table has no usable column: each of {listing(inputs)} names the rows, or was "
            "left out when the table was read."
        )
    if sample_weight is None:
        sample_weight = weight_column(X)
    return assembled(typed, len(X), sample_weight, inputs)


def described(X: pd.DataFrame, roles: Collection[str] = FORMING) -> list[tuple[Column, np.ndarray]]:
    """The description and the values of each column that has one of the ``roles``."""
    declared = declared_columns(X)
    frame = with_text_names(X)
    for column in list(declared.values()):
        if column.kind == "constant" and column.name in frame and frame[column.name].nunique() > 1:
            del declared[column.name]  # It has been given new values since it was read.
    _note_renamed(declared, frame)
    wanted = [name for name in frame if declared.get(name, Column(name, "numeric")).role in roles]
    _check_shape(len(frame), len(wanted))
    typed = spread(
        lambda series: describe(series, declared.get(series.name)),
        [frame[name] for name in wanted],
        parallel=len(frame) > 50_000,
    )
    for column, _ in typed:
        if column.kind == "id":
            notify(notices.id_left_out(column.name))
    return [(column, values) for column, values in typed if column.kind != "id"]


def _note_renamed(declared: dict[str, Column], frame: pd.DataFrame) -> None:
    apart = (name for name, c in declared.items() if c.role in ("describe", "class", "ignore"))
    gone = [name for name in apart if name not in frame and name != frame.index.name]
    gone = [name for name in gone if not declared[name].is_dropped]
    if gone and (new := [name for name in frame if name not in declared]):
        notify(notices.columns_renamed(gone, new))


def weight_column(frame: pd.DataFrame) -> pd.Series | None:
    """The column that the reader was told holds the rows' weights."""
    for column in declared_columns(frame).values():
        if column.role == "weight":
            if column.name in frame:
                return frame[column.name]
            notify(notices.weight_gone(column.name))
    return None


def assembled(
    typed: Sequence[tuple[Column, np.ndarray]],
    rows: int,
    sample_weight: ArrayLike | None,
    inputs: tuple[str, ...],
) -> Table:
    columns = tuple(column for column, _ in typed)
    _check_levels([column for column in columns if not is_copy(column)])
    numbers = _side_by_side([v for c, v in typed if not c.is_categorical], rows, np.float64)
    codes = _side_by_side([v for c, v in typed if c.is_categorical], rows, np.int16)
    return Table(columns, numbers, codes, row_weights(sample_weight, rows), inputs)


def framed(X: Any) -> Any:
    """A DataFrame for whatever names its columns, such as a Polars or Arrow table; else ``X``."""
    if isinstance(X, pd.DataFrame):
        return X
    if isinstance(X, pd.Series):
        return X.to_frame()
    if hasattr(X, "__arrow_c_stream__") and hasattr(X, "schema"):
        return pa.table(X).to_pandas(types_mapper=keep_integers)
    return X


def as_matrix(X: Any) -> np.ndarray:
    """An array as rows of floats, copied only if it has another layout."""
    try:
        if np.ma.isMaskedArray(X):
            X = np.ma.filled(X.astype(np.float64), np.nan)
        if hasattr(X, "toarray"):
            raise TypeError("it is sparse: call its toarray()")
        X = np.asarray(X)
        if X.dtype.kind in "cmMV":
            raise TypeError(f"its type is {X.dtype}")
        if X.dtype.kind == "O":
            X = np.where(pd.isna(X), np.nan, X)
        numbers = np.require(X, np.float64, ["C", "A"])
    except (TypeError, ValueError) as error:
        raise _NotNumbers(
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
    return pd.DataFrame(frame, copy=False).set_axis(names, axis=1)


def _side_by_side(columns: list[np.ndarray], rows: int, dtype: type) -> np.ndarray:
    matrix: np.ndarray = np.empty((rows, len(columns)), dtype)

    def fill(block: slice) -> None:
        for j, values in enumerate(columns):
            matrix[block, j] = values[block]

    by_blocks(fill, rows, max(2**13, 2**18 // max(1, len(columns))))
    return matrix


def _check_shape(rows: int, columns: int) -> None:
    if rows == 0:
        raise RulecutError("The table has no rows.")
    if columns > MAX_COLUMNS:
        raise RulecutError(f"The table has {columns:,} columns, and the limit is {MAX_COLUMNS:,}.")


def _check_levels(columns: list[Column]) -> None:
    total = sum(len(column.levels) for column in columns)
    if total > MAX_TOTAL_LEVELS:
        widest = sorted(columns, key=lambda column: -len(column.levels))[:3]
        raise RulecutError(
            f"The columns have {total:,} levels in all, and the limit is {MAX_TOTAL_LEVELS:,}. "
            f"Group the levels of {listing(c.name for c in widest)}, or leave them out."
        )


def row_weights(sample_weight: Any, rows: int) -> np.ndarray:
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
