"""Times of day and durations, as seconds."""

import datetime
from collections.abc import Collection
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rulecut.data.written.spelling import mask

_TIME = (
    r"^(?:(?P<days>-?\d+) days?,? \+?)?(?P<minus>-)?(?P<hours>\d+):(?P<minutes>[0-5]\d)"
    r"(?::(?P<seconds>[0-5]\d(?:\.\d+)?))? ?(?P<half>(?i:[ap]m))?$"
)


def time_kind(types: Collection[type]) -> Literal["clock", "duration"] | None:
    """The sort of time in a column whose cells have these types, text aside."""
    typed = set(types) - {str}
    if not typed or not all(issubclass(t, datetime.time | datetime.timedelta) for t in typed):
        return None
    return "clock" if typed == {datetime.time} else "duration"


def read_seconds(texts: pa.Array) -> np.ndarray:
    """The seconds in 09:30, 9:30:15 pm, 26:00:00 or 1 day, 2:00:00. NaN for any other text."""
    parts = pc.extract_regex(texts, _TIME)

    def number(name: str) -> np.ndarray:
        digits = pc.struct_field(parts, name)
        digits = pc.if_else(pc.equal(digits, ""), "0", digits)
        return pc.cast(digits, pa.float64()).to_numpy(zero_copy_only=False)

    def holds(name: str, text: str) -> np.ndarray:
        return mask(pc.equal(pc.ascii_lower(pc.struct_field(parts, name)), text))

    hours = number("hours")
    hours = np.where(holds("half", ""), hours, hours % 12 + 12 * holds("half", "pm"))
    seconds = 3600 * hours + 60 * number("minutes") + number("seconds")
    return 86_400 * number("days") + np.where(holds("minus", "-"), -seconds, seconds)
