"""Yes-or-no questions on one column, and the conditions that their answers add up to."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from rulecut.data.columns import Column


@dataclass(frozen=True)
class Condition:
    """The values of one column that a rule lets through.

    A number passes if ``low < x <= high``, a date if ``low <= x < high``, and a level if its
    code is among ``codes``.
    """

    column: Column
    low: float = -math.inf
    high: float = math.inf
    codes: frozenset[int] = frozenset()
    missing: bool = False
    unseen: bool = False

    def __and__(self, other: "Condition") -> "Condition":
        return Condition(
            self.column,
            max(self.low, other.low),
            min(self.high, other.high),
            self.codes & other.codes,
            self.missing and other.missing,
            self.unseen and other.unseen,
        )

    def holds(self, values: np.ndarray) -> np.ndarray:
        """For values in the form that `rulecut.data.series.encode` gives."""
        if self.column.is_categorical:
            known = [code in self.codes for code in range(len(self.column.levels))]
            return np.array([*known, self.missing, self.unseen])[values]
        if self.column.kind == "date":
            passes = (values >= self.low) & (values < self.high)
        else:
            passes = (values > self.low) & (values <= self.high)
        return passes | np.isnan(values) if self.missing else passes

    @property
    def other_codes(self) -> frozenset[int]:
        return frozenset(range(len(self.column.levels))) - self.codes

    def bins(self) -> list["Condition"]:
        """For a binned column: the runs of neighbouring bins, as conditions on the number."""
        edges = (-math.inf, *self.column.edges, math.inf)
        number = replace(self.column, kind="numeric", levels=(), edges=())
        firsts = sorted(code for code in self.codes if code - 1 not in self.codes)
        lasts = sorted(code for code in self.codes if code + 1 not in self.codes)
        return [
            Condition(number, edges[a], edges[b + 1]) for a, b in zip(firsts, lasts, strict=True)
        ]


@dataclass(frozen=True)
class Question:
    """Is the number at most ``threshold``, the date before it, or the level among ``codes``?

    An infinite threshold asks whether the value is known. A level that training never saw
    answers no. In an ordinal column it counts as known, and at a cut goes where missing values go.
    """

    column: Column
    threshold: float = math.inf
    codes: frozenset[int] = frozenset()
    missing: bool = False
    """Whether a missing value answers yes."""

    @property
    def yes(self) -> Condition:
        asks_if_known = len(self.codes) == len(self.column.levels)
        unseen = self.column.kind == "ordinal" and (self.missing or asks_if_known)
        return Condition(self.column, -math.inf, self.threshold, self.codes, self.missing, unseen)

    @property
    def no(self) -> Condition:
        yes = self.yes
        if self.column.is_categorical:
            return replace(
                yes, codes=yes.other_codes, missing=not yes.missing, unseen=not yes.unseen
            )
        return Condition(self.column, self.threshold, missing=not self.missing)


def known(column: Column) -> Condition:
    """Any value but a missing one."""
    return Condition(column, codes=frozenset(range(len(column.levels))), unseen=True)


def question_key(question: Question) -> tuple[object, ...]:
    """What is asked, as a hashable value that knows the column only by its name."""
    return question.column.name, question.threshold, question.codes, question.missing


def threshold_between(column: Column, low: float, high: float) -> float:
    """The roundest threshold that sends ``low`` to yes and ``high`` to no."""
    if math.isinf(high):
        return math.inf
    if column.kind == "date":
        return _roundest_moment(low, high)
    if column.notation.time:  # In seconds: a day, an hour, a quarter, five minutes, a minute.
        for seconds in (86_400, 3_600, 900, 300, 60):
            if low <= (value := float(round((low + high) / 2 / seconds) * seconds)) < high:
                return value
    middle = (Fraction(low) + Fraction(high)) / 2
    top = math.floor(math.log10(max(abs(low), abs(high)))) + 1
    for exponent in range(top, top - 18, -1):
        step = Fraction(10) ** exponent
        below = middle // step * step
        for candidate in sorted((below, below + step), key=lambda value: abs(value - middle)):
            value = float(candidate)
            # Between 0 and 100, "≤ 50" is as short as "≤ 0", and fairer to new rows.
            if not low <= value < high or (value == low and exponent > 0):
                continue
            # The float32 that prints as 0.2 lies above 0.2, so it would fail "≤ 0.2".
            if not column.notation.float32 or float(np.float32(value)) <= value:
                return value
    return low


def _roundest_moment(low: float, high: float) -> float:
    middle = np.datetime64((int(low) + int(high) + 1) // 2, "us")
    for unit in ("Y", "M", "D", "h", "m", "s", "ms"):
        start = middle.astype(f"datetime64[{unit}]")
        ends = np.array([start, next_period(start)]).astype("datetime64[us]")
        for moment in ends[np.argsort(np.abs(ends - middle), kind="stable")].astype(np.int64):
            if low < float(moment) <= high:
                return float(moment)
    return high


def next_period(start: np.datetime64) -> np.datetime64:
    """The year, month or day after this one."""
    return (start.astype(np.int64) + 1).astype(start.dtype)


def moment_text(micros: float) -> str:
    """A date as ISO text, with no more of the time of day than it needs."""
    text = str(np.datetime64(int(micros), "us")).replace("T", " ")
    return text.removesuffix(".000000").removesuffix(" 00:00:00")
