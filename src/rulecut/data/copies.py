"""Copies of columns that only the embedding sees: logged, capped, scored or with levels merged.

The user's column stays in the table for questions, so rules keep its values and units.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rulecut.data.columns import Column


@dataclass(frozen=True)
class Transform:
    """How a column's copy follows from its values."""

    low: float | None = None
    high: float | None = None
    """Numbers beyond ``low`` and ``high`` count as those."""
    offset: float | None = None
    """If 0, x counts as log x; if more, as sign(x) · log(1 + |x| / offset)."""
    scores: tuple[float | None, ...] = ()
    """The number for each level and then for missing, where None is a missing number."""
    merged: tuple[int, ...] = ()
    """The code that each level, and then missing, counts as."""
    indicators: tuple[tuple[int, float], ...] = ()
    """Levels that each become a number, 0 or 1, with their shares of the column's weight.

    A gap then lies at the mean, as a number's does, and is no answer of its own.
    """

    def __call__(self, values: np.ndarray) -> np.ndarray:
        if self.scores:
            return np.array([*self.scores, None], np.float64)[values]
        if self.merged:
            return np.array([*self.merged, self.merged[-1]], np.int16)[values]
        if self.low is not None or self.high is not None:
            values = np.clip(values, self.low, self.high)
        if self.offset is None:
            return values
        if self.offset == 0:
            return np.log(values)
        return np.copysign(np.log1p(np.abs(values) / self.offset), values)

    def copies(self, column: Column, values: np.ndarray) -> list[tuple[Column, np.ndarray]]:
        """What the embedding sees in the column's place. The copies still have its name."""
        values = self(values)
        copy = Column(
            column.name,
            "numeric",
            "inertia_only",
            has_missing=column.has_missing,
            weight=column.weight,
            alias=column.alias,
            copy_of=column.name,
        )
        if self.indicators:
            gaps = np.where(values < len(column.levels), 0.0, np.nan)
            return [
                (replace(copy, weight=column.weight * share), gaps + (values == code))
                for code, share in self.indicators
            ]
        if self.merged:
            metric: Any = {"passive": column.passive, "plain_levels": column.plain_levels}
            copy = replace(copy, kind="nominal", levels=column.levels, **metric)
        return [(copy, values)]

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Transform":
        scores, merged = tuple(data["scores"]), tuple(data["merged"])
        indicators = tuple((code, share) for code, share in data.get("indicators", ()))
        return cls(data["low"], data["high"], data["offset"], scores, merged, indicators)


def is_copy(column: Column) -> bool:
    return column.copy_of is not None


def shown_name(column: Column) -> str:
    """The name by which a person knows the column, or the one that it is a copy of."""
    return column.name if column.copy_of is None else column.copy_of
