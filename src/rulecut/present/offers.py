"""The candidates, as the terminal lists them and the page sets them side by side."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from rulecut.assess.words import trust
from rulecut.core.phrases import counted, joined, percent
from rulecut.data.columns import Column
from rulecut.pipeline.result import Result

_MOST_NAMED = 6
_MOST_OUTCOMES = 2


class Offer(NamedTuple):
    number: int
    """What ``edit --candidate`` takes. The segments shown have 0."""
    title: str
    basis: str
    rules: list[str]
    shares: list[float]
    trust: str
    """The word for its mean stability, or '' if that was not measured."""
    spread: str
    """How far its segments differ in the describing columns."""


def offers(result: Result, columns: Mapping[str, Column]) -> list[Offer]:
    """The segments shown and then the others, or nothing if there are no others."""
    rows = result.read("candidates").to_dict("records") if result.has("candidates") else []
    found = []
    for row in rows if len(rows) > 1 else ():
        basis = [columns[name].title for name in row["basis"]]
        if len(basis) > _MOST_NAMED:
            basis[_MOST_NAMED - 1 :] = [counted(len(basis) - _MOST_NAMED + 1, "more column")]
        spread = [
            f"{percent(row['spread'][name])} of the differences in {columns[name].title}"
            for name in result.describing
            if name in row["spread"]
        ][:_MOST_OUTCOMES]
        found.append(
            Offer(
                row["candidate"],
                row["title"],
                joined(basis),
                list(row["rules"]),
                list(row["shares"]),
                "" if math.isnan(row["stability"]) else trust(row["stability"]),
                f"They account for {joined(spread)}." if spread else "",
            )
        )
    return found
