"""The columns of a roll-up, as a few kinds of sums and extremes that Python and SQL both have.

Amounts are added up as whole numbers of their last decimal. A sum is then exact, and so the same
in any order of lines, for any batches and in any database.
"""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from rulecut.data.columns import Column

DAY = 86_400e6
"""In microseconds, as dates are held."""
NO_DAY = -1_000_000
"""The day of a line that has none, where the latest line is sought."""
NO_ID = ("", "?", "NA", "N/A", "NaN", "nan", "None", "NULL", "null", "\\N")
OTHER = "(other)"
"""The level of a customer whose own level the planned lines did not have."""


@dataclass(frozen=True)
class Tally:
    """One number for each customer: the sum, the most or the least of a value of each line.

    The values are ``one``; the ``amount``, which is the product of the ``columns`` in units of
    their last decimal; whether that is ``known``; the ``day`` of a date; and the ``stamp`` of a
    level, which is its code plus a multiple of the line's day, so that the most is the latest.
    """

    reduce: Literal["sum", "max", "min"]
    value: Literal["one", "amount", "known", "day", "stamp"]
    columns: tuple[str, ...] = ()
    decimals: int = 0
    lines: Literal["all", "bought", "returned"] = "all"
    level: tuple[str, int] | None = None
    """Only the lines in which this column has this code. In a sum, other lines count as 0."""
    net: bool = False
    """Whether a return counts as negative, whichever sign the log gives it."""
    once: bool = False
    """Whether each order counts once, with the most of its lines."""

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Tally":
        own: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in data.items()}
        return cls(**own)


@dataclass(frozen=True)
class Measure:
    """A column of the roll-up.

    A ``ratio`` is ``times * tally / (over * base)``, and is missing where the base is 0.
    ``days`` counts from the tally to the roll-up's day. ``level`` is the level in a stamp.
    """

    column: Column
    how: Literal["ratio", "days", "level"]
    tally: Tally
    base: Tally | None = None
    times: int = 1
    over: int = 1

    @property
    def tallies(self) -> list[Tally]:
        return [self.tally, self.base] if self.base else [self.tally]

    def to_json(self) -> dict[str, Any]:
        tallies = {"tally": asdict(self.tally), "base": self.base and asdict(self.base)}
        return vars(self) | tallies | {"column": self.column.to_json()}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Measure":
        own: dict[str, Any] = {"column": Column.from_json(data["column"])}
        own |= {key: data[key] and Tally.from_json(data[key]) for key in ("tally", "base")}
        return cls(**data | own)


def stamp_base(column: Column) -> int:
    """More than any code of the column, that of an unseen level too."""
    return len(column.levels) + 2
