"""A set of rows, as those that meet enough of some conditions."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rulecut.data.columns import Column
from rulecut.data.derived import column_values, source_columns
from rulecut.tree.matching import matched
from rulecut.tree.questions import Condition, known


@dataclass(frozen=True)
class Scope:
    """The rows that meet at least ``least`` of the ``parts``: all for "and", and one for "or"."""

    parts: "tuple[Condition | Scope, ...]"
    least: int
    text: str

    @classmethod
    def answering(cls, columns: Sequence[Column], least: int) -> "Scope":
        """The rows that have a value in at least ``least`` of these columns."""
        text = f"at least {least} of the {len(columns)} questions are answered"
        return cls(tuple(map(known, columns)), int(least), text)

    def __and__(self, other: "Scope | None") -> "Scope":
        if other is None:
            return self
        texts = (f"({s})" if s.least == 1 < len(s.parts) else str(s) for s in (self, other))
        return Scope((self, other), 2, " and ".join(texts))

    __rand__ = __and__

    def __str__(self) -> str:
        return self.text

    @property
    def columns(self) -> list[Column]:
        """The user's own columns that it asks about."""
        return source_columns(condition.column for condition in self.conditions())

    def conditions(self) -> Iterator[Condition]:
        for part in self.parts:
            yield from part.conditions() if isinstance(part, Scope) else [part]

    def terms(self) -> "list[Scope]":
        """Scopes that a row must all be in, as small as they come."""
        inner = [part for part in self.parts if isinstance(part, Scope)]
        if len(inner) == len(self.parts) == self.least:
            return [term for part in inner for term in part.terms()]
        return [self]

    def holds(self, frame: pd.DataFrame) -> np.ndarray:
        """For each row of a raw or a typed frame, whether it is in the scope."""
        return self._holds(matched(frame, self.columns))

    def _holds(self, frame: pd.DataFrame) -> np.ndarray:
        met = np.zeros(len(frame), np.int32)
        for part in self.parts:
            if isinstance(part, Scope):
                met += part._holds(frame)
            else:
                met += part.holds(column_values(part.column, frame))
        return met >= self.least

    def to_json(self) -> dict[str, Any]:
        parts = [p.to_json() if isinstance(p, Scope) else _condition_json(p) for p in self.parts]
        return {"parts": parts, "least": self.least, "text": self.text}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Scope":
        parts = (cls.from_json(p) if "parts" in p else _condition(p) for p in data["parts"])
        return cls(tuple(parts), data["least"], data["text"])


def _condition_json(condition: Condition) -> dict[str, Any]:
    own = vars(condition) | {"column": condition.column.to_json(), "codes": sorted(condition.codes)}
    return {key: value for key, value in own.items() if value not in (math.inf, -math.inf)}


def _condition(data: dict[str, Any]) -> Condition:
    own: dict[str, Any] = {"column": Column.from_json(data["column"])}
    own["codes"] = frozenset(data["codes"])
    return Condition(**data | own)
