"""A column as SQL: an expression for the values that `column_values` gives, and their literals."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from decimal import Decimal

import numpy as np
from sqlglot import exp

from rulecut.core.errors import RulecutError
from rulecut.data.columns import Column, Derivation, Level
from rulecut.data.series import marked_values
from rulecut.tree.questions import moment_text
from rulecut.tree.sql.engines import Engine
from rulecut.tree.sql.nodes import (
    Node,
    Type,
    binary,
    call,
    case,
    cast,
    either,
    is_null,
    number,
    string,
)

_LARGEST_SINGLE = float(np.finfo(np.float32).max)
_STORED_TRUTHS = {
    "true": ("true", "True", "TRUE", "1", "1.0"),
    "false": ("false", "False", "FALSE", "0", "0.0"),
}
_YES_AND_NO = {"yes": "true", "y": "true", "t": "true", "no": "false", "n": "false", "f": "false"}


class Operand:
    """Numbers, or levels that are numbers, of which the subclasses say where they come from."""

    def __init__(self, engine: Engine, column: Column, value: Node) -> None:
        self.engine, self.column = engine, column
        self.value = engine.written(value)
        """NULL for a missing value, unless that is among `marks`."""
        self.nullable = self.value
        """The shortest expression that is NULL where `value` is."""

    def bound(self, threshold: float) -> Node:
        return number(threshold)

    def levels(self, codes: Iterable[int]) -> list[Node]:
        """All that `value` can be for these levels."""
        return [number(code) for code in sorted(codes)]

    def marks(self) -> list[Node]:
        return []


class Numbers(Operand):
    def __init__(self, engine: Engine, column: Column, stored: Node, raw: bool) -> None:
        self.engine, self.column, self.stored = engine, column, stored
        self._double = bool(column.notation.get("float32"))
        value = self._read(raw)
        for mark in marked_values(column):
            value = binary(exp.Nullif, value, self._equal(mark))
        super().__init__(engine, column, value)

    def _read(self, raw: bool) -> Node:
        engine, notation, value = self.engine, self.column.notation, self.stored
        blanks = _blanks(self.column)
        dressed = notation.get("plain") is False
        if not (engine.converts or (raw and (blanks or dressed))):
            return value
        if any(isinstance(level, int) and abs(level) >= 2**53 for level in self.column.levels):
            return value  # As doubles, two long codes could be one.
        if engine.converts and notation.get("time") == "duration":
            return _unless_blank(engine, value, blanks, self._seconds())
        cell = engine.written(self._undressed()) if dressed else value
        value = cast(cell, Type.DOUBLE)
        if dressed and not engine.prints_every_digit:
            bare = binary(exp.EQ, engine.exact(cell), engine.exact(engine.text(self.stored)))
            value = case([(bare, cast(self.stored, Type.DOUBLE))], value)
        if blanks or engine.lax_numbers:
            # A NaN has no digit either.
            return _unless_blank(engine, cell if engine.converts else self.stored, blanks, value)
        nan = cast(string("NaN"), Type.DOUBLE)
        return binary(exp.Nullif, value, nan) if engine.nan_equals_nan else value

    def _seconds(self) -> Node:
        seconds = self.engine.seconds(self.stored)
        if seconds is None:
            raise RulecutError(
                f"Column {self.column.name!r} holds durations, which the SQL for "
                f"{self.engine.title} cannot read. Turn it into seconds, and fit the rules again."
            )
        return seconds

    def _undressed(self) -> Node:
        """The text of a number without its currency, its thousands or its decimal comma."""
        engine, unit = self.engine, self.column.notation.get("unit")
        swaps = [(" ", ""), ("(", "-"), (")", "")]
        if unit:
            swaps += [(f"{unit}-", "-0"), (unit, "")]  # An accountant's zero is a lone dash.
        text = _replaced(engine, engine.text(self.stored), swaps)
        if self.column.notation.get("decimal") != ",":
            return _replaced(engine, text, [(",", "")])
        has_comma = binary(exp.Like, engine.text(self.stored), string("%,%"))
        return case([(has_comma, _replaced(engine, text, [(".", ""), (",", ".")]))], text)

    def bound(self, threshold: float) -> Node:
        """A float of 4 bytes counts as the decimal that it prints as, unless training saw such."""
        if self._double or not abs(threshold) < _LARGEST_SINGLE:
            return number(threshold, double=self._double)
        nearest = np.float32(threshold)
        passes = float(str(nearest)) <= threshold
        if passes == (float(nearest) <= threshold):
            return number(threshold)
        last = nearest if passes else np.nextafter(nearest, np.float32(-np.inf))
        return self._by_precision(float(last), threshold)

    def levels(self, codes: Iterable[int]) -> list[Node]:
        return [self._equal(self.column.levels[code]) for code in sorted(codes)]

    def _equal(self, value: Level) -> Node:
        if isinstance(value, bool):
            return exp.Boolean(this=value)
        assert not isinstance(value, str)
        if isinstance(value, int):
            return number(value)
        if abs(value) < _LARGEST_SINGLE and (single := float(np.float32(value))) != value:
            return self._by_precision(single, value)
        return number(value, double=self._double and not self.column.levels)

    def _by_precision(self, single: float, double: float) -> Node:
        is_single = self.engine.is_single(self.stored)
        if is_single is None or self.column.notation.get("plain") is False:
            return number(double, double=self._double and not self.column.levels)
        return case([(is_single, number(single, double=True))], number(double))


class Clock(Operand):
    """A time of day as the number HHMMSS, which any database can get from its text."""

    def __init__(self, engine: Engine, column: Column, stored: Node) -> None:
        text = engine.written(_replaced(engine, call("UPPER", engine.text(stored)), [(" ", "")]))

        def like(pattern: str) -> Node:
            return binary(exp.Like, text, string(pattern))

        self._is_time = like("%:%")  # Otherwise it holds seconds.
        digits = _replaced(engine, text, [(word, "") for word in ("0DAYS", "AM", "PM", ":")])
        scale = case([(like("%:%:%"), number(1)), (self._is_time, number(100))], number(1))
        halves = [("12:%AM", -120000), ("12:%", 0), ("%PM", 120000)]
        half = case(((like(pattern), number(shift)) for pattern, shift in halves), number(0))
        value = binary(exp.Add, binary(exp.Mul, cast(digits, Type.DOUBLE), scale), half)
        super().__init__(engine, column, _unless_blank(engine, stored, _blanks(column), value))

    def bound(self, threshold: float) -> Node:
        minutes, seconds = divmod(Decimal(str(threshold)), 60)
        digits = minutes // 60 * 10_000 + minutes % 60 * 100 + seconds
        return case([(self._is_time, number(float(digits)))], number(threshold))


class Dates(Operand):
    def __init__(self, engine: Engine, column: Column, stored: Node, raw: bool, fine: bool) -> None:
        self.engine, self.column = engine, column
        marks = marked_values(column)
        self._fine = fine or any(mark % 10**6 for mark in marks)
        value = engine.moment(stored, self._fine) if engine.converts else stored
        if (blanks := _blanks(column)) and (engine.converts or raw):
            value = _unless_blank(engine, stored, blanks, value)
        for mark in marks:
            literals = [self.bound(mark)]
            if not engine.converts and " " not in self._text(mark):
                # SQLite holds dates as text, in which midnight may or may not be written.
                literals.append(string(f"{self._text(mark)} 00:00:00"))
            value = binary(exp.Nullif, value, *literals)
        super().__init__(engine, column, value)

    def bound(self, threshold: float) -> Node:
        if self.engine.converts:
            return self.engine.moment_literal(threshold, self._fine)
        return string(self._text(threshold))

    def _text(self, micros: float) -> str:
        text = moment_text(micros)
        if not self.column.notation.get("timezone"):
            return text
        return f"{text}{'' if ' ' in text else ' 00:00:00'}+00:00"


class Words(Operand):
    """Levels that are compared as text."""

    def __init__(self, engine: Engine, column: Column, stored: Node) -> None:
        self._forms = _stored_forms(engine, column)
        as_text = engine.lax_text or any(self._forms)
        super().__init__(engine, column, engine.exact(engine.text(stored)) if as_text else stored)
        self.nullable = stored

    def levels(self, codes: Iterable[int]) -> list[Node]:
        texts: list[str] = []
        for code in sorted(codes):
            level = str(self.column.levels[code])
            texts += [level, *self.column.spellings.get(level, ()), *self._forms[code]]
        return [self.engine.level(text) for text in texts]

    def marks(self) -> list[Node]:
        marks = list(self.column.missing_marks)
        if self.engine.nan_equals_nan and any("1.0" in forms for forms in self._forms):
            marks += ["NaN", "nan"]
        return [self.engine.level(mark) for mark in dict.fromkeys(marks)]


def operand(
    engine: Engine,
    column: Column,
    stored: Callable[[Column], Node],
    *,
    fine: bool = False,
    raw: bool = False,
) -> Operand:
    """``stored`` names a user's column, and ``fine`` says that a bound has fractions of a second.

    Standard SQL expects numbers and dates to be stored as such, unless the column is ``raw``, as
    prepared columns are. Then it also reads them from the texts that the training file had.
    """
    if column.derived:
        if column.derived.how == "choice":
            return Operand(engine, column, _choice(engine, column.derived, stored))
        items = [operand(engine, item, stored, raw=True) for item in column.derived.sources]
        return Operand(engine, column, _mean(items, column.derived.mirrors))
    raw = raw or bool(column.notation.get("prepared"))
    if column.kind == "date":
        return Dates(engine, column, stored(column), raw, fine)
    if column.notation.get("time") == "clock" and (engine.converts or raw):
        return Clock(engine, column, stored(column))
    if column.is_categorical and not column.edges:
        truths = all(isinstance(level, bool) for level in column.levels)
        if column.has_text_levels or (truths and engine.converts):
            return Words(engine, column, stored(column))
    return Numbers(engine, column, stored(column), raw)


def _mean(items: list[Operand], mirrors: Iterable[float | None]) -> Node:
    """Summed in the order of `rulecut.data.derived`, so that the rounding is the same."""
    terms, counts = [], []
    for item, mirror in zip(items, mirrors, strict=True):
        engine, column, value = item.engine, item.column, item.value
        if column.edges:
            cuts = [binary(exp.LTE, value, item.bound(edge)) for edge in column.edges]
            tests = [*cuts, is_null(value, negate=True)]
            value = case((test, number(code + 1)) for code, test in enumerate(tests))
        if column.is_categorical and not column.edges:
            scores = [
                (literal, number(code + 1 if mirror is None else mirror - (code + 1)))
                for code in range(len(column.levels))
                for literal in item.levels([code])
            ]
            terms.append(case(scores, number(0), of=value))
            known = engine.among(value, [literal for literal, _ in scores])
        else:
            score = value if mirror is None else binary(exp.Sub, number(mirror), value)
            terms.append(call("COALESCE", score, number(0)))
            known = is_null(value, negate=True)
        counts.append(case([(known, number(1))], number(0)))
    total = cast(binary(exp.Add, *terms), Type.DOUBLE)
    return binary(exp.Div, total, binary(exp.Nullif, binary(exp.Add, *counts), number(0)))


def _choice(engine: Engine, derivation: Derivation, stored: Callable[[Column], Node]) -> Node:
    """1 or 0. The choice is marked before spaces are dropped, so that those inside it count."""
    (source,) = derivation.sources
    text = engine.written(engine.text(stored(source)))
    separator = derivation.separator
    ends = engine.string(separator)
    enclosed = binary(exp.DPipe, ends, text, ends)
    # LIKE gives some signs a meaning, and a separator may have spaces of its own.
    stop = separator if separator in (";", ",", "|", "/") else "<next>"
    swaps = [(" ", "")] if stop == separator else [(separator, stop), (" ", "")]
    chosen = [
        binary(
            exp.Like,
            _replaced(engine, enclosed, [(spelling, "<chosen>"), *swaps]),
            engine.string(f"%{stop}<chosen>{stop}%"),
        )
        for spelling in derivation.spellings
    ]
    marks = [engine.level(mark) for mark in source.missing_marks]
    known = engine.among(engine.exact(text), marks, negate=True) if marks else None
    answer = case([(either(chosen), number(1))], number(0))
    return case([(known or is_null(stored(source), negate=True), answer)])


def _replaced(engine: Engine, text: Node, swaps: Iterable[tuple[str, str]]) -> Node:
    for old, new in swaps:
        text = call("REPLACE", text, engine.string(old), engine.string(new))
    return text


def _blanks(column: Column) -> list[str]:
    """The missing marks that are no number or date, without the spaces around them."""
    value = r"(?!0000)\d{4}-\d\d-\d\d.*" if column.kind == "date" else r"[-+]?\.?\d[-+\d.eE]*"
    marks = (mark.strip(" ") for mark in column.missing_marks)
    return list(dict.fromkeys(mark for mark in marks if not re.fullmatch(value, mark)))


def _unless_blank(engine: Engine, stored: Node, blanks: list[str], value: Node) -> Node:
    """``value``, but NULL for a cell of text that is one of the ``blanks``, or has no digit."""
    tests = []
    if engine.converts:
        tests.append(engine.has_digit(stored))
        blanks = [blank for blank in blanks if re.search("[0-9]", blank)]
    else:
        blanks = list(dict.fromkeys(["", *blanks]))
    if blanks:
        trimmed = exp.Trim(this=engine.text(stored))
        tests.append(engine.among(trimmed, list(map(engine.string, blanks)), negate=True))
    return case([(binary(exp.And, *tests), value)])


def _stored_forms(engine: Engine, column: Column) -> list[list[str]]:
    """For each level, its other texts if the column was loaded as booleans or as numbers."""
    texts = [str(level) for level in column.levels]
    keys = [text.strip().lower() for text in texts]
    forms: list[Iterable[str]] = [() for _ in texts]
    if codes := column.notation.get("codes"):
        forms = [_numerals(codes[text]) if text in codes else () for text in texts]
    elif set(keys) <= set(_STORED_TRUTHS):
        forms = [_STORED_TRUTHS[key] for key in keys]
    elif engine.yes_is_true and set(keys) <= set(_YES_AND_NO):
        forms = [[_YES_AND_NO[key]] for key in keys]
    elif engine.converts and all(re.fullmatch("[0-9]{1,18}", key) for key in keys):
        forms = [_numerals(int(key)) for key in keys]
    spellings = [spelling for others in column.spellings.values() for spelling in others]
    claims = Counter([*texts, *spellings, *column.missing_marks, *(f for fs in forms for f in fs)])
    return [[form for form in own if claims[form] == 1] for own in forms]


def _numerals(code: Level) -> list[str]:
    """A code as text, from a column of whole numbers or of doubles."""
    if isinstance(code, str) or code != int(code):
        return [str(code)]
    return [str(int(code)), f"{int(code)}.0"]
