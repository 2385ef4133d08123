"""Turning a column into dates, or saying which cell prevents it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from rulecut.core.options import option
from rulecut.data import notices
from rulecut.data.columns import Notation
from rulecut.data.read.grid.cells import Cells
from rulecut.data.read.kinds.conventions import Conventions
from rulecut.data.read.kinds.missing import missing_values
from rulecut.data.read.kinds.values import Values, laid_out, stray_error
from rulecut.data.written import dates
from rulecut.data.written.numbers import read_numbers
from rulecut.data.written.spelling import matches


def as_dates(
    cells: Cells,
    marks: Sequence[str] | None,
    conventions: Conventions,
    trained: Notation | None = None,
) -> Values:
    if cells.native is not None and cells.native_is("M") and not marks:
        return Values.of(cells, data=cells.native.array.copy())
    missing = missing_values(cells, marks)
    texts = cells.without(missing)
    values = Values.of(cells, missing)
    dayfirst, guessed = _day_order(cells, missing, conventions, trained)
    values.note(dayfirst=dayfirst, plain=bool(matches(texts, r"\d{4}-\d\d-\d\d.*").all()))
    counts = matches(texts, dates.COUNT)
    if trained and trained.counted_in:
        values.note(counted_in=trained.counted_in)
    elif not trained and len(texts) and counts.all():
        values.note(counted_in=dates.count_style(read_numbers(texts).point), plain=True)
    elif not counts.all() and matches(texts.filter(counts), dates.DAY_NUMBER).all():
        values.note(counted_in="serial" if counts.any() else None)
    if trained:
        values.note(first_year=trained.first_year)
    elif (short := dates.short_year(texts)).any():
        span = dates.short_year_span(texts.filter(short))
        values.note(first_year=dates.century_around(*span))
        values.notices.append(notices.century_chosen(cells.name, *span))
    moments = dates.read_dates(texts, values.notation)
    moments, mended = dates.swapped_back(texts, moments, bool(trained and trained.swapped))
    if mended is not None:
        values.note(swapped=mended)
        values.notices.append(notices.dates_swapped(cells.name, mended))
    entries = laid_out(moments, missing, np.datetime64("NaT", "us"))
    if (stray := np.isnat(entries) & ~missing).any():
        order = values.notation.dayfirst
        what = "a date"
        if order is not None and dates.year_last(pa.array([cells.first(stray)[1]])).all():
            what += " with the day first" if order else " with the month first"
            what += f" (see {option('dayfirst', True)} and {option('dayfirst', False)})"
        raise stray_error(cells, stray, what, trained is None)
    if guessed or counts.any():
        i = int(np.argmax(counts if counts.any() else dates.year_last(texts)))
        day = str(np.datetime_as_string(moments[i], "D"))
        values.notices.append(notices.dates_read(cells.name, texts[i].as_py(), day))
    values.data = pd.array(entries[cells.codes])
    if (zoned := dates.zoned(texts)).any():
        values.data = values.data.tz_localize("UTC")
        values.notices.append(notices.times_in_utc(cells.name, bool(zoned.all())))
    return values


def _day_order(
    cells: Cells,
    missing: np.ndarray,
    conventions: Conventions,
    trained: Notation | None,
) -> tuple[bool | None, bool]:
    """Whether the day comes first (None if nothing depends on it), and whether that is a guess."""
    either = dates.year_last(cells.text) & ~missing
    if not either.any():
        return None, False
    texts = cells.text.filter(either)
    for order in (
        conventions.dayfirst,
        trained.dayfirst if trained else None,
        dates.order_evidence(texts),
    ):
        if order is not None:
            return order, False
    if len(conventions.orders_seen) == 1:
        return next(iter(conventions.orders_seen)), True
    if matches(texts, r"\d+\..*").all():
        return True, True  # Dates with points have the day first wherever they are customary.
    by_day, by_month = (dates.read_dates(texts, Notation(dayfirst=x)) for x in (True, False))
    differ = (by_day != by_month) & ~np.isnat(by_day)
    if not differ.any():
        return None, False
    row, text = cells.first(laid_out(differ, ~either, False))
    raise cells.error(
        row,
        f"{text!r} could have the day or the month first, and the file does not show which. "
        f"Pass {option('dayfirst', True)} or {option('dayfirst', False)}.",
    )
