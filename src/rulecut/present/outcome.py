"""An outcome by segment, in the words that the terminal, the page and the slides share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rulecut.core.phrases import ABSENT, counted, fixed, joined, percent
from rulecut.data.columns import Column, quantity_text

_SIGNIFICANT_DIGITS = 3
_STEM = 5
"""A level that shares so many letters with its column's name, as Churned does, needs no name."""


@dataclass(frozen=True)
class Outcome:
    """What `rulecut.assess.target.outcome` measured. Segments are known by their labels."""

    records: Sequence[dict[str, Any]]
    details: dict[str, Any]
    column: Column
    least_rows: int = 1
    """A figure that rests on fewer rows is not shown."""

    @property
    def predicts(self) -> bool:
        return bool(self.details["predicts"])

    @property
    def is_number(self) -> bool:
        return bool(self.details["type"] == "number")

    @property
    def levels(self) -> list[str]:
        return list(dict.fromkeys(record["level"] for record in self.records))

    @property
    def order(self) -> list[int]:
        """The labels from the highest outcome down, as the rows that made the rules had it."""
        return [label for label in self.details["order"] if self.record(label)]

    def subject(self, level: str | None = None) -> str:
        """What a rate is of, such as ``Churn = Yes`` or ``Average Profit``."""
        if self.is_number:
            return f"Average {self.column.title}"
        said = self.column.level_title(self.details["level"] if level is None else level)
        says_all = len(said) >= _STEM and said[:_STEM].casefold() in self.column.title.casefold()
        return said if says_all else f"{self.column.title} = {said}"

    @property
    def whole(self) -> str:
        """What the segments hold a part of."""
        if self.is_number:
            return f"all {self.column.title}"
        subject = self.subject()
        return f"those with {subject}" if " = " in subject else f"all “{subject}” rows"

    def record(self, label: int, level: str | None = None) -> dict[str, Any] | None:
        key = label, self.details["level"] if level is None else level
        found = (each for each in self.records if (each["cluster"], each["level"]) == key)
        return next((each for each in found if each["rows"] >= self.least_rows), None)

    def text(self, value: float | None) -> str:
        """A rate, or an average with as many decimals as the segments' averages need."""
        if not self.is_number or value is None or math.isnan(value):
            return percent(value)
        if self.column.notation.time:
            return quantity_text(self.column, round(value))
        return fixed(value, self.decimals)

    @property
    def decimals(self) -> int:
        rates = [record["rate"] for record in self.records if record["rows"]]
        spread = (max(rates) - min(rates)) or abs(rates[0]) or 1
        return max(0, _SIGNIFICANT_DIGITS - 2 - math.floor(math.log10(spread)))

    @property
    def number_format(self) -> str:
        """`text`, as a spreadsheet's format."""
        return f"#,##0.{'0' * self.decimals}".rstrip(".") if self.is_number else "[<0.01]0.0%;0%"

    @property
    def overall(self) -> str:
        return self.text(self.details["overall"])

    def rate(self, label: int, level: str | None = None) -> str:
        return self.text(record["rate"]) if (record := self.record(label, level)) else ABSENT

    def interval(self, label: int, level: str | None = None) -> str:
        """The 95% interval, such as ``41% to 52%``."""
        if not (record := self.record(label, level)) or not _known(record["low"]):
            return ABSENT
        return f"{self.text(record['low'])} to {self.text(record['high'])}"

    def lift(self, label: int, level: str | None = None) -> str:
        if not (record := self.record(label, level)) or not _known(lift := record["lift"]):
            return ABSENT
        return f"{fixed(lift, 2 if 0 < lift < 0.1 else 1)}×"

    @property
    def headline(self) -> str:
        name, count = self.column.title, len(self.details["order"])
        if count == 1:
            return f"No rule was found that predicts {name}"
        if not self.predicts or len(self.order) < 2:
            return f"The {count} segments do not differ in {name} by more than chance"
        rates = [record["rate"] for label in self.order if (record := self.record(label))]
        low, high = self.text(min(rates)), self.text(max(rates))
        subject = self.subject() if self.is_number else f"The share of “{self.subject()}”"
        return f"{subject} ranges from {low} to {high} across {count} segments"

    def gains(self, tags: Sequence[object]) -> str:
        """How much of the outcome the best segments hold. ``tags`` has each label's number."""
        if not self.predicts or not (gains := self.details["gains"]):
            return ""
        several = len(gains["clusters"]) > 1
        these = f"Segment{'s' * several} {joined([str(tags[each]) for each in gains['clusters']])}"
        start = (
            f"{these} {'are' if several else 'is'} {percent(gains['share'])} of the held-out rows"
        )
        if gains["captured"] is None:
            return (
                f"{start}, with an average {self.column.title} of {self.text(gains['rate'])} "
                f"against {self.overall} overall."
            )
        return (
            f"{start}, and hold{'s' * (not several)} {percent(gains['captured'])} of {self.whole}."
        )

    @property
    def curve(self) -> list[tuple[int, float, float]]:
        """The gains chart: each label in `order`, and the shares of rows and outcome so far.

        It is empty where nothing is predicted, or where the outcome can be negative.
        """
        records = [record for label in self.order if (record := self.record(label))]
        if not self.predicts or not all(_known(record["captured"]) for record in records):
            return []
        share, captured, points = 0.0, 0.0, []
        for record in records:
            share, captured = share + record["share"], captured + record["captured"]
            points.append((record["cluster"], share, captured))
        return points

    @property
    def method(self) -> str:
        """Where the figures come from."""
        held, missing = (counted(self.details[key], "row") for key in ("rows", "missing"))
        gaps = f" The outcome is missing in {missing}, which do not count." * bool(
            self.details["missing"]
        )
        return (
            f"The figures on {self.column.title} come from {held} that were held out while the "
            f"rules were found, so expect about the same of new rows.{gaps}"
        )


def _known(value: float | None) -> bool:
    return value is not None and not math.isnan(value)
