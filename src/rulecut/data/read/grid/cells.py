"""One column as its distinct texts, so that each text is examined once."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rulecut.core.dtypes import TEXT
from rulecut.core.errors import RulecutError
from rulecut.core.phrases import joined
from rulecut.data.columns import Notation
from rulecut.data.written.missing import usually_missing
from rulecut.data.written.numbers import plain_numbers
from rulecut.data.written.spelling import PADDING, cell_text, is_number, mask

_SAMPLE = 2_000


@dataclass(frozen=True)
class Places:
    """Where each row stands in its source."""

    word: str = "row"
    numbers: np.ndarray | None = None
    first: int = 0
    """For a batch without ``numbers``, the rows that came before it."""

    def __call__(self, row: int) -> str:
        if self.numbers is None:
            return f"row {self.first + row} (counting from 0)"
        return f"{self.word} {self.numbers[row]}"


def some_places(places: Iterable[str]) -> str:
    shown = list(places)
    return joined([*shown[:10], *[f"{len(shown) - 10:,} more"] * (len(shown) > 10)])


@dataclass(kw_only=True)
class Noted:
    """Something whose notation is learnt piece by piece."""

    notation: Notation = field(default_factory=Notation)

    def note(self, **learnt: Any) -> None:
        self.notation = replace(self.notation, **learnt)


@dataclass
class About(Noted):
    """What the source says of a column, beside its values."""

    position: int = 0
    header: str = ""
    label: str = ""
    titled: bool = False
    """Whether the label is meant to stand for the name, as in SPSS, Stata and Qualtrics."""
    missing_marks: tuple[str, ...] = ()
    """The codes that the source declares to be missing. They are gone from the values."""
    stored: pa.Array | None = None
    """The texts that stand for a sheet's number cells."""


class Cells:
    """Row i holds ``raw[codes[i]]``. Masks over the entries of ``raw`` are called ``which``."""

    def __init__(
        self,
        name: str,
        data: pa.ChunkedArray | pd.Series,
        places: Places,
        about: About,
    ) -> None:
        self.name = name
        self.places = places
        self.about = about
        self.rows = len(data)
        self.native: pd.Series | None = None
        """The column itself, where the source gives it a type other than text."""
        self._stored = about.stored
        self._merge = False
        self.holds_containers = _holds_containers(data)
        if isinstance(data, pd.Series):
            if data.dtype == object:
                data = _settled(data)
            if pd.api.types.is_string_dtype(data.dtype) and data.dtype != object:
                data = pa.chunked_array(pa.array(data, pa.large_string()))
            elif data.dtype != object:
                self.native = data
        self._data = data

    @cached_property
    def _entries(self) -> tuple[pa.Array, np.ndarray]:
        data = self._data
        if isinstance(data, pd.Series):
            codes, values = pd.factorize(data if self.native is not None else data.map(_hashable))
            texts: list[str | None] = [cell_text(value) for value in values]
            numbers = [cell_text(value) for value in values if is_number(value)]
            self._stored = pa.array(numbers, pa.large_string())
            if (codes < 0).any():
                codes = np.where(codes < 0, len(texts), codes)
                texts.append(None)
            return pa.array(texts, pa.large_string()), codes
        # Hashing a column of measurements costs more than it saves.
        if not self._merge and len(pc.unique(data[:_SAMPLE])) > 0.95 * _SAMPLE:
            return data.combine_chunks(), np.arange(self.rows)
        self._merge = True
        encoded = pc.dictionary_encode(data.combine_chunks(), null_encoding="encode")
        return encoded.dictionary, encoded.indices.to_numpy()

    def merge_repeats(self) -> None:
        """Make sure that no entry repeats. Masks made earlier no longer apply."""
        if not self._merge and not isinstance(self._data, pd.Series):
            self._merge = True
            for cached in ("_entries", "text", "counts", "no_value", "plain"):
                self.__dict__.pop(cached, None)

    @property
    def raw(self) -> pa.Array:
        return self._entries[0]

    @property
    def codes(self) -> np.ndarray:
        return self._entries[1]

    @cached_property
    def text(self) -> pa.Array:
        """The entries without their padding."""
        return pc.utf8_trim(self.raw.fill_null(""), PADDING) if self.plain is None else self.raw

    @cached_property
    def plain(self) -> np.ndarray | None:
        """The entries as numbers, if that is all they are. Such a column needs few checks."""
        return plain_numbers(self.raw)

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.raw))

    @cached_property
    def no_value(self) -> np.ndarray:
        """The entries that usually stand for a missing number or date."""
        return usually_missing(self.text) if self.plain is None else np.zeros(len(self.raw), bool)

    @property
    def blank(self) -> np.ndarray:
        return mask(pc.equal(self.text, ""))

    @property
    def stored(self) -> np.ndarray:
        """Which entries the source held as numbers, so that no convention applies to them."""
        text = self.text
        if self._stored is None:
            return np.zeros(len(text), bool)
        return mask(pc.is_in(text, self._stored.cast(text.type)))

    @property
    def is_category(self) -> bool:
        return self.native is not None and isinstance(self.native.dtype, pd.CategoricalDtype)

    def native_is(self, kinds: str) -> bool:
        """Whether the source's type is among these NumPy kinds."""
        return self.native is not None and self.native.dtype.kind in kinds

    def without(self, which: np.ndarray) -> pa.Array:
        return self.text.filter(~which) if which.any() else self.text

    def written(self, which: np.ndarray) -> tuple[str, ...]:
        return tuple(sorted(pc.unique(self.raw.filter(which)).drop_null().to_pylist()))

    def first(self, which: np.ndarray) -> tuple[int, str]:
        """The first row that holds one of these entries, and its text."""
        row = int(np.argmax(which[self.codes]))
        return row, self.text[self.codes[row]].as_py()

    def error(self, row: int, problem: str) -> RulecutError:
        return RulecutError(f"Column {self.name!r}, {self.places(row)}: {problem}")


def _holds_containers(data: pa.ChunkedArray | pd.Series) -> bool:
    if not isinstance(data, pd.Series) or data.dtype != object:
        return False
    return any(map(pd.api.types.is_list_like, data.dropna().iloc[:_SAMPLE]))


def _hashable(value: object) -> object:
    # True equals 1, and would share its entry.
    return str(value) if isinstance(value, bool) or pd.api.types.is_list_like(value) else value


def _settled(data: pd.Series) -> pd.Series:
    """Python objects in a proper dtype, if they are all of one type."""
    found = pd.api.types.infer_dtype(data, skipna=True)
    if found in ("floating", "mixed-integer-float", "decimal"):
        return data.where(data.notna(), np.nan).astype("float64")
    if found in ("string", "boolean"):
        return data.astype(TEXT if found == "string" else "boolean")
    return data.infer_objects()
