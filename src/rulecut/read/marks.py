"""Which texts stand for a missing value."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from rulecut.read.cells import Cells, among, matches
from rulecut.read.spelling import PADDING

_SHEET_ERRORS = "#N/A #DIV/0! #VALUE! #REF! #NAME? #NUM! #NULL! #NV #WERT!"
LEVEL_MARKS = frozenset(
    ["", *f"? NA N/A n/a NaN nan NULL null <NA> \\N {_SHEET_ERRORS}".split()],
)
"""Missing among levels, where ``None``, ``-`` or ``Na`` may well be an answer."""
VALUE_MARKS = frozenset(
    {mark.lower() for mark in LEVEL_MARKS}
    | {"none", "nil", "nat", "n.a.", "missing", "(null)", "-nan", ".", "..", "-", "--", "–", "—"}
)
"""Missing among numbers and dates, in any case."""
_REGIONS = {"EMEA", "APAC", "LATAM", "APJ"}


def missing_values(cells: Cells, marks: Sequence[str] | None) -> np.ndarray:
    """The missing entries of a column of numbers or dates."""
    if marks is not None:
        return given_marks(cells, marks)
    return among(pc.ascii_lower(cells.text), VALUE_MARKS)


def missing_levels(cells: Cells, marks: Sequence[str] | None) -> np.ndarray:
    """The missing entries of a column of levels."""
    if marks is not None or cells.native is not None:
        return given_marks(cells, marks or ())
    missing = among(cells.text, LEVEL_MARKS)
    na = among(cells.text, {"NA"})
    return missing & ~na if na.any() and _na_is_a_code(cells, ~missing) else missing


def given_marks(cells: Cells, marks: Sequence[str]) -> np.ndarray:
    """The entries that are blank or among ``marks``. The mark -9 also covers -9.0."""
    texts = {"", *(mark.strip(PADDING) for mark in marks)}
    missing = among(cells.text, texts)
    for text in texts:
        if whole := re.fullmatch(r"(-?\d+)(?:\.0*)?", text):
            missing = missing | matches(cells.text, whole[1] + r"(?:[.,]0{0,2}|\.0*)?")
    return missing


def marked_numbers(marks: Sequence[str] | None) -> list[float]:
    numbers = []
    for mark in marks or ():
        try:
            numbers.append(float(mark))
        except ValueError:
            continue
    return numbers


def _na_is_a_code(cells: Cells, present: np.ndarray) -> bool:
    """Namibia or North America: the column has other such codes, or leaves its gaps empty."""
    others = cells.text.filter(present)
    if not len(others):
        return False
    codes = matches(others, "[A-Z]{2}") & ~among(others, {"NO", "OK", "KO"})
    return bool(codes.any() or among(others, _REGIONS).any() or cells.blank.any())
