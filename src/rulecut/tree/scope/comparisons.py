"""One comparison, such as ``Age > 30``, as conditions on a column of the table."""

import math
import operator
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from rulecut.core.errors import RulecutError
from rulecut.core.limits import MAX_LEVELS
from rulecut.core.notices import collect_notices
from rulecut.core.phrases import choices
from rulecut.data.choices import split_choices
from rulecut.data.columns import Column, Derivation, declared_columns, number_text
from rulecut.data.series import describe, encode, plain
from rulecut.data.written.spelling import cell_text, match_key, text_key
from rulecut.tree.matching import with_index
from rulecut.tree.questions import Condition, known, next_period

_ORDER = {"<": operator.lt, "≤": operator.le, ">": operator.gt, "≥": operator.ge}
_DURATION = re.compile(r"(?:(\d+) d ?)?(?:(\d+) h ?)?(?:(\d+) min ?)?(?:(\d+(?:\.\d+)?) s)?")
_SECONDS = (86_400, 3_600, 60, 1)


class Subject:
    """A column that a condition asks about. Each method gives conditions of which one must hold."""

    def __init__(self, column: Column, cells: Sequence[str] = ()) -> None:
        self.column = column
        self.cells = cells
        """The distinct cells of ids, lists or free text. Only those named become levels."""

    @classmethod
    def of(cls, frame: pd.DataFrame, name: str) -> "Subject":
        declared = declared_columns(frame).get(name)
        series = plain(with_index(frame).rename(columns=str)[name])
        free = series.dtype.kind not in "iufbM" and (
            (declared is not None and declared.kind in ("id", "text"))
            or series.nunique() > MAX_LEVELS
        )
        if free:
            column = replace(declared or Column(name, "text"), kind="nominal", levels=())
            return cls(column, [cell_text(cell) for cell in series.dropna().unique()])
        with collect_notices():
            return cls(describe(series, declared or Column(name, "text"))[0])

    @property
    def words(self) -> list[str]:
        """The texts that may stand for a value, and that hold signs or spaces of their own."""
        column = self.column
        return [*map(str, column.levels), *column.level_aliases.values(), *self.cells]

    def being(self, state: str) -> list[Condition]:
        """``missing``, ``known`` or ``new``."""
        if state == "known":
            return [known(self.column)]
        none = Condition(self.column, 0.0, 0.0)
        return [replace(none, missing=state == "missing", unseen=state == "new")]

    def among(self, texts: Sequence[str], *, negate: bool) -> list[Condition]:
        column = self.column
        if not column.is_categorical:
            spans = sorted(map(self._span, texts))
            if negate:
                ends = [-math.inf, *(end for span in spans for end in span), math.inf]
                spans = list(zip(ends[::2], ends[1::2], strict=True))
            return [Condition(column, low, high) for low, high in spans]
        if self.cells:
            cells = (self.cells[self._place(text, self.cells)] for text in texts)
            column = replace(column, levels=tuple(dict.fromkeys(cells)))
            named = known(column)
        else:
            named = Condition(column, codes=frozenset(map(self._code, texts)))
        codes = named.other_codes if negate else named.codes
        return [Condition(column, codes=codes, unseen=negate)]

    def compared(self, sign: str, text: str) -> list[Condition]:
        column = self.column
        if sign in "=≠":
            return self.among([text], negate=sign == "≠")
        if not column.is_categorical:
            end = self._span(text)[sign in "≤>"]
            return [Condition(column, high=end) if sign in "<≤" else Condition(column, low=end)]
        places: Sequence[float]
        if column.edges and text not in column.levels:
            places, place = (*column.edges, math.inf), self._number(text)
            if place not in column.edges or sign not in "≤>":
                edges = ", ".join(map(number_text, column.edges))
                raise RulecutError(
                    f"{column.title!r} is in bins, so compare it by <= or > with one of {edges}."
                )
        elif column.kind == "ordinal":
            places, place = range(len(column.levels)), self._code(text)
        elif not column.has_text_levels:
            places, place = [float(level) for level in column.levels], self._number(text)
        else:
            raise RulecutError(
                f"The levels of {column.title!r} have no order, so {sign} does not apply. Write "
                "=, != or in {…}."
            )
        codes = (code for code, own in enumerate(places) if _ORDER[sign](own, place))
        return [Condition(column, codes=frozenset(codes))]

    def including(self, text: str, *, negate: bool) -> list[Condition]:
        source = replace(self.column, kind="text", levels=(), spellings={})
        if not (separator := source.notation.separator):
            raise RulecutError(f"{source.title!r} holds no lists of choices. Write = or in {{…}}.")
        cells = [*self.words, *(s for ways in self.column.spellings.values() for s in ways)]
        items = sorted({item for cell in cells for item in split_choices(cell, source.notation)})
        choice = items[self._place(text, items)]
        ways = tuple(item for item in items if text_key(item) == text_key(choice))
        derived = Derivation("choice", (source,), separator, ways)
        column = Column(
            f"{source.name}: {choice}", "nominal", levels=(False, True), derived=derived
        )
        return [Condition(column, codes=frozenset([int(not negate)]))]

    def _code(self, text: str) -> int:
        column = self.column
        titles = [column.level_title(level) for level in column.levels]
        with suppress(RulecutError):
            return self._place(text, titles)
        code = int(encode(replace(column, edges=()), pd.Series([text]))[0])
        if code == len(column.levels):
            raise RulecutError(
                f"{text!r} is read as missing in {column.title!r}. Write: {column.title} is missing"
            )
        return code if code < len(column.levels) else self._place(text, map(str, column.levels))

    def _place(self, text: str, words: Iterable[str]) -> int:
        words = list(words)
        for key in (str, match_key):
            wanted = key(text)
            if len(found := [i for i, word in enumerate(words) if key(word) == wanted]) == 1:
                return found[0]
        raise RulecutError(f"{self.column.title!r} has no value {text!r}. {choices(text, words)}")

    def _span(self, text: str) -> tuple[float, float]:
        """The bounds of a condition that lets only this value through. A day is the whole day."""
        if self.column.kind != "date":
            value = self._number(text)
            return math.nextafter(value, -math.inf), value
        if re.fullmatch(r"\d{4}(-(0[1-9]|1[0-2]))?", text):
            period = np.datetime64(text)
            start, end = (
                np.array([period, next_period(period)], "datetime64[us]").astype(float).tolist()
            )
            return start, end
        column = replace(self.column, notation=replace(self.column.notation, counted_in=None))
        start = self._read(column, text.removesuffix(" UTC"), "a date such as 2024-03-31")
        return start, start + (1 if ":" in text else 86_400e6)

    def _number(self, text: str) -> float:
        codes = {text_key(title): code for code, title in self.column.level_aliases.items()}
        text = codes.get(text_key(text), text)
        with suppress(ValueError):
            if math.isfinite(value := float(text)):
                return value
        if self.column.notation.time and text and (parts := _DURATION.fullmatch(text)):
            return sum(float(n or 0) * s for n, s in zip(parts.groups(), _SECONDS, strict=True))
        notation = replace(self.column.notation, decimal=self.column.notation.decimal or ".")
        column = Column(self.column.name, "numeric", notation=notation)
        return self._read(column, text, "a number such as 1250.5")

    def _read(self, column: Column, text: str, wanted: str) -> float:
        with suppress(RulecutError):
            value = float(encode(replace(column, missing_marks=()), pd.Series([text]))[0])
            if math.isfinite(value):
                return value
        raise RulecutError(f"{self.column.title!r} must be compared with {wanted}, not {text!r}.")
