"""Which cells of a column are missing."""

import re
from collections.abc import Sequence

import numpy as np

from rulecut.data.read.grid.cells import Cells
from rulecut.data.written.missing import LEVEL_MARKS, STATA_MARKS
from rulecut.data.written.spelling import PADDING, among, matches

_REGIONS = {"EMEA", "APAC", "LATAM", "APJ"}
_SIZES = r"(?i:\d?X*[SL]|M)"
_NO_PLACES = r"NO|OK|KO|XS|XL|II|IV|IX"


def missing_values(cells: Cells, marks: Sequence[str] | None) -> np.ndarray:
    """The missing entries of a column of numbers or dates."""
    return cells.no_value if marks is None else given_missing(cells, marks)


def missing_levels(cells: Cells, marks: Sequence[str] | None) -> np.ndarray:
    """The missing entries of a column of levels."""
    if marks is not None or cells.native is not None:
        return given_missing(cells, marks or ())
    missing = among(cells.text, LEVEL_MARKS)
    if among(cells.text, STATA_MARKS).any():
        # Stata writes a plain point beside these. File types such as .c stand beside longer ones.
        endings = matches(cells.text, r"\.\w\w+").any()
        stata = among(cells.text, STATA_MARKS | {"."})
        missing = missing & ~stata if endings else missing | stata
    na = among(cells.text, {"NA"})
    return missing & ~na if na.any() and _na_is_a_code(cells, ~missing) else missing


def given_missing(cells: Cells, marks: Sequence[str]) -> np.ndarray:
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
    """Namibia or North America: the column is one of such codes, or leaves its gaps empty."""
    others = cells.text.filter(present)
    if matches(others, _SIZES).all():
        return False
    codes = matches(others, "[A-Z]{2}") & ~matches(others, _NO_PLACES)
    # Among grades or blood groups, AA or AB is no country.
    places = codes.any() and not matches(others, "[A-Z][+-]?").any()
    return bool(places or among(others, _REGIONS).any() or cells.blank.any())
