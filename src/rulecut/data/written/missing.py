"""The texts that usually stand for a missing value."""

from string import ascii_lowercase

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rulecut.data.written.spelling import among

_SHEET_ERRORS = "#N/A #DIV/0! #VALUE! #REF! #NAME? #NUM! #NULL! #NV #WERT!"
STATA_MARKS = frozenset(f".{letter}" for letter in ascii_lowercase)
LEVEL_MARKS = STATA_MARKS | {
    "",
    *f"? NA N/A n/a NaN nan NULL null <NA> \\N {_SHEET_ERRORS}".split(),
}
"""Missing among levels, where ``None``, ``-`` or ``Na`` may well be an answer."""
VALUE_MARKS = frozenset(
    {mark.lower() for mark in LEVEL_MARKS}
    | {"none", "nil", "nat", "n.a.", "missing", "(null)", "-nan", ".", "..", "-", "--", "–", "—"}
)
"""Missing among numbers and dates, in any case."""


def usually_missing(texts: pa.Array) -> np.ndarray:
    """Which texts, without their padding, are no value in a column of numbers or dates."""
    return among(pc.ascii_lower(texts), VALUE_MARKS)
