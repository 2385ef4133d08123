"""One column, typed as the user asks or as its values suggest."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from rulecut.core.dtypes import TEXT
from rulecut.core.errors import RulecutError
from rulecut.core.options import option
from rulecut.data.columns import USABLE_KINDS, Column, Kind, Notation
from rulecut.data.read.grid.cells import Cells
from rulecut.data.read.ids import COUNTER, ROW_NAMES, as_ids, as_text, counts_rows, names_every_row
from rulecut.data.read.kinds.conventions import Conventions
from rulecut.data.read.kinds.infer import (
    LISTS,
    Guess,
    choice_notation,
    day_number_notices,
    guess_kind,
)
from rulecut.data.read.kinds.labelled import by_labels, level_aliases
from rulecut.data.read.kinds.levels import as_levels, binned
from rulecut.data.read.kinds.missing import missing_levels
from rulecut.data.read.kinds.moments import as_dates
from rulecut.data.read.kinds.requests import Request
from rulecut.data.read.kinds.values import Values, as_numbers
from rulecut.data.written.spelling import match_key


@dataclass
class Typed:
    column: Column
    values: Values
    request: Request
    claim: int = 0
    """As in `Guess`."""

    def as_text(self, kind: Kind, reason: str) -> "Typed":
        """The column without its levels, which are too many or name single people or things."""
        column = replace(self.column, kind=kind, role="ignore", reason=reason)
        column = replace(column, levels=(), spellings={}, level_aliases={})
        if column.notation.separator:
            column = replace(column, choice_role=self.request.role)
        texts = pd.Series(self.values.data).astype(object).map(str, na_action="ignore")
        return Typed(column, Values(pd.array(texts, dtype=TEXT)), self.request)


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
    if request.role_option == "ignore" and not request.is_index:
        kind = "text" if kind == "id" else kind
        column = Column(
            cells.name, kind, "ignore", "not read", header=about.header, given=("role", "ignore")
        )
        return Typed(column, Values(None), request)
    if request.kind is None and request.default_kind is None and request.role != "class":
        guess, request = by_labels(cells, guess, request)
        kind, reason = guess.kind, guess.reason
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
        kind, reason, values.notation, guess.claim = "id", COUNTER, Notation(), 2
    if request.missing is not None:
        values.note(marks=tuple(request.missing))
    if guess.lists and kind != "constant" and request.role != "ignore":
        values.note(separator=guess.lists.separator, whole_choices=guess.lists.whole_choices)
    role = "describe" if guess.describes and request.role == "active" else request.role
    column = Column(
        cells.name,
        kind,
        role if kind in USABLE_KINDS else "ignore",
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
        loose=True,
        alias=request.title,
        level_aliases=level_aliases(request.labels, values),
    )
    typed = Typed(column, values, request, guess.claim)
    return typed.as_text(kind, LISTS) if kind == "text" and values.notation.separator else typed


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
        plain = request.kind == "nominal" and request.bins is None
        lists = choice_notation(cells, request.missing) if plain else None
        return Guess(request.kind, reason, lists=lists, claim=5)
    if cells.holds_containers:
        return Guess("text", "lists or records")
    if request.role == "class":
        return Guess("nominal", "levels")
    # A frame's index names its rows even if it repeats; a file's unnamed column has to prove it.
    from_frame = cells.places.numbers is None
    if row_names and not request.wanted and (from_frame or names_every_row(as_ids(cells))):
        return Guess("id", ROW_NAMES, claim=4)
    guess = guess_kind(cells, request.missing, conventions, first=first, wanted=request.wanted)
    if guess.kind == "numeric" and cells.about.label and _is_tick(cells):
        guess = Guess("nominal", "ticked or blank")
    if request.default_kind is None or (guess.kind == "id" and not no_id):
        return guess
    return Guess(request.default_kind, f"set by {option('kinds')}", claim=5)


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
