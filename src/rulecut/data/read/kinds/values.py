"""Turning a column into numbers, or saying which cell prevents it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rulecut.core.errors import RulecutError
from rulecut.core.options import option
from rulecut.core.phrases import counted, listing
from rulecut.data import notices
from rulecut.data.columns import Level, Notation
from rulecut.data.read.grid.cells import Cells, Noted
from rulecut.data.read.kinds.conventions import Conventions
from rulecut.data.read.kinds.missing import marked_numbers, missing_values
from rulecut.data.scales.amounts import open_ends
from rulecut.data.written.numbers import Readings, percent_scale, read_numbers, rescaled
from rulecut.data.written.spelling import among, mask, matches
from rulecut.data.written.times import read_seconds

_MOST_MARKS = 20


@dataclass
class Values(Noted):
    """A typed column, with what was learnt on the way."""

    data: Any
    """A NumPy or pandas array with a value for each row."""
    missing_marks: tuple[str, ...] = ()
    order: tuple[Level, ...] = ()
    levels: tuple[Level, ...] = ()
    edges: tuple[float, ...] = ()
    spellings: dict[str, list[str]] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, cells: Cells, missing: np.ndarray | None = None, data: Any = None) -> "Values":
        marks = () if missing is None else cells.written(missing)
        return cls(data, marks, notation=cells.about.notation)


def as_numbers(
    cells: Cells,
    marks: Sequence[str] | None,
    conventions: Conventions,
    trained: Notation | None = None,
) -> Values:
    """Finite numbers. ``trained`` is the column's notation in training, if this is new data."""
    notation = cells.about.notation
    if cells.native is not None and cells.is_category and notation.codes:
        coded = cells.native.cat.rename_categories(notation.codes).astype(object)
        cells = Cells(cells.name, coded, cells.places, cells.about)
    if cells.native_is("iufbm"):
        values = _native_numbers(cells, marks)
    elif notation.time or (trained.time if trained else _has_clock(cells)):
        values = _seconds(cells, marks, trained)
    else:
        values = _written_numbers(cells, marks, conventions, trained)
    values.data = rescaled(values.data, percent_scale(values.notation, trained or Notation()))
    if (infinite := np.isinf(values.data)).any():
        row = int(np.argmax(infinite))
        text = cells.text[cells.codes[row]].as_py()
        fix = f", or read it as missing with {option('missing', {cells.name: [text]})}"
        raise cells.error(row, f"{text!r} is infinite. Correct it{fix if trained is None else ''}.")
    if values.data.dtype.kind == "f" and _all_whole(values.data):
        values.data = values.data.astype(np.int64)
    return values


def _native_numbers(cells: Cells, marks: Sequence[str] | None) -> Values:
    assert cells.native is not None
    series, values = cells.native, Values.of(cells)
    if cells.native_is("m"):
        series = series.dt.total_seconds()
    numbers = series.to_numpy(np.float64, na_value=np.nan, copy=True)
    for mark in marks or ():
        for number in marked_numbers([mark]):
            # The comparison is made in the column's own precision.
            if (found := (series == number).to_numpy(bool, na_value=False)).any():
                numbers[found] = np.nan
                values.missing_marks += (mark,)
    exact = cells.native_is("iu") and (np.abs(numbers) < 2**63).all()
    values.data = series.to_numpy(np.int64, copy=True) if exact else numbers
    if str(series.dtype).lower() == "float32":
        # Thresholds must fall between the values in the precision that the source holds.
        values.data = numbers.astype(np.float32)
    return values


def _has_clock(cells: Cells) -> bool:
    texts = cells.text[:100].filter(~cells.no_value[:100])
    return bool(len(texts)) and not np.isnan(read_seconds(texts)).any()


def _seconds(cells: Cells, marks: Sequence[str] | None, trained: Notation | None) -> Values:
    missing = missing_values(cells, marks)
    entries = np.where(missing, np.nan, read_seconds(cells.text))
    if trained is not None and np.isnan(entries).all():
        entries = np.where(
            missing, np.nan, read_numbers(cells.text).point
        )  # As our exports hold them.
    if (stray := np.isnan(entries) & ~missing).any():
        raise stray_error(cells, stray, "a time", trained is None)
    usual = "clock" if np.nanmax(entries, initial=0) < 86_400 else "duration"
    values = Values.of(cells, missing, entries[cells.codes])
    values.note(time=values.notation.time or usual)
    return values


def _written_numbers(
    cells: Cells,
    marks: Sequence[str] | None,
    conventions: Conventions,
    trained: Notation | None,
) -> Values:
    missing = missing_values(cells, marks)
    texts = cells.without(missing)
    readings = read_numbers(texts, cells.stored[~missing], None if missing.any() else cells.plain)
    ends: dict[str, float] = {}
    if not readings.readable.all():
        ends = trained.codes if trained else open_ends(texts, readings)
        for text, number in ends.items():
            own = among(texts, {text}) & ~readings.readable
            readings.point[own] = readings.comma[own] = number
            if "%" in text:
                readings.units = pc.if_else(own, "%", readings.units)
    if (stray := laid_out(~readings.readable, missing, False)).any():
        raise stray_error(cells, stray, "a number", trained is None)
    decimal = _decimal_mark(cells, missing, readings, conventions, trained)
    entries = laid_out(readings.under(decimal or "."), missing, np.nan)
    if (stray := np.isnan(entries) & ~missing).any():
        what = f"a number with the decimal mark {decimal!r} (see {option('decimal')})"
        raise stray_error(cells, stray, what, trained is None)
    marked = np.isin(entries, marked_numbers(marks))
    entries[marked] = np.nan
    values = Values.of(cells, missing | marked, entries[cells.codes])
    values.note(decimal=decimal)
    if readings.units is not None or decimal == ",":
        values.note(plain=False)
    if ends and not trained:
        values.note(codes=ends, plain=False)
        values.notices.append(notices.open_ends(cells.name, ends))
    _note_unit(cells, missing, readings, values, trained)
    large = np.abs(entries).max(initial=0)
    if 2**53 <= large < 2**63 and matches(cells.text, r"-?\d+").all():
        values.data = pc.cast(cells.text, pa.int64()).to_numpy()[cells.codes]
    return values


def _decimal_mark(
    cells: Cells,
    missing: np.ndarray,
    readings: Readings,
    conventions: Conventions,
    trained: Notation | None,
) -> str | None:
    """The column's decimal mark, or None if it has no need of one."""
    if np.array_equal(readings.point, readings.comma):
        return None
    if decided := conventions.decimal or readings.evidence():
        return decided
    if not (two_ways := readings.two_ways).any():
        return "."
    usual = {trained.decimal} if trained and trained.decimal else set()
    # A file of the other sort than training's casts doubt on the mark that training had.
    doubt = {";": {","}, ",": {"."}}.get(str(conventions.source.get("separator")), set())
    seen = conventions.decimals_seen | usual
    if usual and not conventions.decimals_seen:
        seen |= doubt
    if len(seen) == 1:
        return seen.pop()
    row, text = cells.first(laid_out(two_ways, missing, False))
    plain = "$" in text or "£" in text or ("," not in text and conventions.point_is_usual)
    if plain and not seen:
        return "."
    raise cells.error(
        row,
        f"in {text!r} the mark could set off decimals or thousands, and the file does not show "
        f"which. Give the decimal mark with {option('decimal', '.')} or {option('decimal', ',')}",
    )


def _note_unit(
    cells: Cells,
    missing: np.ndarray,
    readings: Readings,
    values: Values,
    trained: Notation | None,
) -> None:
    """Record the currency or percent sign, and refuse numbers that are not on one scale."""
    expected = None if trained is None else trained.unit
    units = readings.units
    found = [] if units is None else [unit for unit in pc.unique(units).to_pylist() if unit]
    if units is None or not found:
        if expected == "%" and not missing.all() and not cells.about.notation.fraction:
            values.notices.append(notices.percent_signs_gone(cells.name, 12))
        return
    unit = expected or found[0]
    values.note(unit=unit)
    if trained is not None and expected is None and unit == "%" and not trained.fraction:
        row, text = cells.first(laid_out(mask(pc.equal(units, "%")), missing, False))
        raise cells.error(row, f"{text!r} is a percentage, and training had plain numbers.")
    other = ~among(units, {unit} if unit == "%" else {unit, ""}) & (readings.point != 0)
    if other.any():
        row, text = cells.first(laid_out(other, missing, False))
        raise cells.error(
            row, f"{text!r} is not in {unit}, as other values are. Write them all in one unit."
        )
    if trained is None:
        values.notices.append(notices.unit_dropped(cells.name, unit))


def stray_error(cells: Cells, stray: np.ndarray, what: str, training: bool) -> RulecutError:
    row, text = cells.first(stray)
    texts = list(dict.fromkeys([text, *cells.text.filter(stray).to_pylist()]))
    others = int(cells.counts[stray].sum()) - 1
    problem = f"{text[:60]!r} is not {what}"
    if others:
        problem += f", like {counted(others, 'other cell')}"
        problem += f" ({listing((x[:60] for x in texts[1:]), 5)})" * (len(texts) > 1)
    if not training:
        return cells.error(row, f"{problem}, as the column was in training. Correct or empty it.")
    name = cells.name
    # The option replaces the usual marks, so the advice keeps those that are in use.
    usual = {mark.strip() for mark in cells.written(cells.no_value)} - {"", *texts}
    marks = [*texts[:_MOST_MARKS], *sorted(usual)]
    problem += (
        f". Correct it, read it as missing with {option('missing', {name: marks})}, read "
        f"the column as levels with {option('kinds', {name: 'nominal'})}, or leave it out with "
        f"{option('ignore', [name])}."
    )
    if row == 0 and cells.places.numbers is not None:
        problem += (
            f" If that row holds names or units, see {option('header')}, "
            f"{option('header_rows')}, {option('skip_rows')} and {option('names')}."
        )
    return cells.error(row, problem)


def laid_out(present: np.ndarray, missing: np.ndarray, filler: Any) -> np.ndarray:
    """Values for the entries that are present, laid out over all entries."""
    if len(present) == len(missing):
        return present.copy()
    entries = np.full(len(missing), filler, present.dtype)
    entries[~missing] = present
    return entries


def _all_whole(numbers: np.ndarray) -> bool:
    return all(
        (x == np.rint(x)).all() and (np.abs(x) < 2**53).all() for x in (numbers[:99], numbers)
    )
