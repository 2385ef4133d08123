"""One column, typed as the user asks or as its values suggest."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from rulecut.core.errors import RulecutError
from rulecut.core.options import option
from rulecut.data.columns import USABLE_KINDS, Column, Kind, Notation
from rulecut.data.read.grid.cells import Cells
from rulecut.data.read.ids import as_ids, as_text, counts_rows, names_every_row
from rulecut.data.read.kinds.conventions import Conventions
from rulecut.data.read.kinds.infer import (
    LISTS,
    Guess,
    day_number_notices,
    guess_kind,
    list_separator,
)
from rulecut.data.read.kinds.levels import as_levels, binned
from rulecut.data.read.kinds.missing import missing_levels
from rulecut.data.read.kinds.requests import Request
from rulecut.data.read.kinds.values import Values, as_dates, as_numbers
from rulecut.data.written.spelling import match_key


@dataclass
class Typed:
    column: Column
    values: Values
    request: Request

    def as_lists(self) -> "Typed":
        """A multi-select as its text, where its combinations are too many to be levels."""
        column = replace(self.column, kind="text", role="ignore", reason=LISTS, levels=())
        data = pd.array(self.values.data).astype("str")
        return Typed(replace(column, choice_role=self.request.role), Values(data), self.request)


def type_column(
    cells: Cells,
    request: Request,
    conventions: Conventions,
    *,
    first: bool,
    row_names: bool,
    no_id: bool,
) -> Typed:
    """``first`` says that the column is the first of several, where ids usually stand."""
    guess = _choose_kind(cells, request, conventions, first, row_names, no_id)
    kind, reason, about = guess.kind, guess.reason, cells.about
    try:
        values = _convert(cells, request, kind, conventions)
    except RulecutError:
        if request.role != "ignore":
            raise
        kind, reason = "text", "not read further"
        values = _convert(cells, Request(missing=request.missing), kind, conventions)
    if guess.notice:
        values.notices.append(guess.notice)
    if kind != "numeric" and not values.edges:
        values.note(time=None)
    if kind == "numeric" and request.kind is None and not values.notation.time:
        values.notices += day_number_notices(cells.name, values.data)
    absent = pd.isna(values.data)
    if request.role == "weight":
        _check_weights(cells, values.data)
    elif request.role != "class" and (why := _why_constant(kind, values, absent)):
        kind, reason, values.notices = "constant", why, []
    inferred = kind == "numeric" and request.kind is None and not request.wanted
    if first and inferred and not no_id and counts_rows(cells.name, values.data):
        kind, reason, values.notation = "id", "numbers the rows", Notation()
    if request.missing is not None:
        values.note(marks=tuple(request.missing))
    if guess.separator and kind != "constant" and request.role != "ignore":
        values.note(separator=guess.separator)
    column = Column(
        cells.name,
        kind,
        request.role if kind in USABLE_KINDS else "ignore",
        reason,
        levels=values.levels,
        has_missing=bool(absent.any()),
        edges=values.edges,
        spellings=values.spellings,
        missing_marks=(*values.missing_marks, *about.missing_marks),
        notation=values.notation,
        order=values.order,
        given=tuple(request.given),
        header=about.header,
        label=about.label,
    )
    typed = Typed(column, values, request)
    return typed.as_lists() if kind == "text" and values.notation.separator else typed


def _choose_kind(
    cells: Cells,
    request: Request,
    conventions: Conventions,
    first: bool,
    row_names: bool,
    no_id: bool,
) -> Guess:
    if request.kind is not None:
        reason = "numbers" if request.role == "weight" else f"set by {option(request.kind_option)}"
        lists = request.kind == "nominal" and request.bins is None
        return Guess(
            request.kind, reason, separator=list_separator(cells, request.missing) if lists else ""
        )
    if cells.holds_containers:
        return Guess("text", "lists or records")
    if request.role == "class":
        return Guess("nominal", "levels")
    # A frame's index names its rows even if it repeats; a file's unnamed column has to prove it.
    from_frame = cells.places.numbers is None
    if row_names and not request.wanted and (from_frame or names_every_row(as_ids(cells))):
        return Guess("id", "the row names")
    guess = guess_kind(cells, request.missing, conventions, first=first, wanted=request.wanted)
    if guess.kind == "numeric" and cells.about.label and _is_tick(cells):
        guess = Guess("nominal", "ticked or blank")
    if request.default_kind is None or (guess.kind == "id" and not no_id):
        return guess
    return Guess(request.default_kind, f"set by {option('kinds')}")


def _is_tick(cells: Cells) -> bool:
    """A survey's export writes one code where a choice was ticked, and nothing elsewhere."""
    if cells.native is not None:
        return cells.native.hasnans and cells.native.min() == cells.native.max()
    return bool(cells.blank.any()) and len(cells.without(cells.blank).unique()) == 1


def _convert(cells: Cells, request: Request, kind: Kind, conventions: Conventions) -> Values:
    marks = request.missing
    if marks and (codes := cells.about.notation.codes):
        keys = set(map(match_key, marks))
        marks = [*marks, *(label for label, code in codes.items() if match_key(code) in keys)]
    if request.bins is not None:
        numbers = as_numbers(cells, marks, conventions)
        return binned(cells.name, numbers, request.bins, kind == "ordinal")
    if kind == "numeric":
        return as_numbers(cells, marks, conventions)
    if kind == "date":
        return as_dates(cells, marks, conventions)
    if kind == "id":
        return Values(as_ids(cells).array, notation=cells.about.notation)
    if kind == "text":
        missing = missing_levels(cells, marks)
        return Values.of(cells, missing, as_text(cells, missing))
    return as_levels(cells, marks, ordinal=kind == "ordinal", order=request.order)


def _why_constant(kind: Kind, values: Values, absent: np.ndarray) -> str:
    if absent.all():
        return "" if kind == "id" else "no values"
    if isinstance(values.data, pd.Categorical):
        # Missing is a level of its own, so one level with gaps still tells rows apart.
        same = (values.data.codes == values.data.codes[0]).all()
    else:
        same = kind not in ("id", "text") and _one_value(values.data[~absent])
    return "one value throughout" if same else ""


def _one_value(present: np.ndarray) -> bool:
    return bool(present.min() == present.max())


def _check_weights(cells: Cells, weights: np.ndarray) -> None:
    if (absent := np.isnan(weights)).any():
        raise cells.error(int(np.argmax(absent)), "the weight is missing. Every row needs one.")
    if (negative := weights < 0).any():
        row = int(np.argmax(negative))
        raise cells.error(row, f"the weight {weights[row]} is negative.")
    if not weights.any():
        raise RulecutError(f"Column {cells.name!r}: every weight is zero.")
