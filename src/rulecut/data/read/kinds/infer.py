"""Guessing the kind of a column from its name and its values."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rulecut.core.limits import MAX_LEVELS
from rulecut.core.options import option
from rulecut.data.columns import Kind
from rulecut.data.read.grid.cells import Cells
from rulecut.data.read.ids import name_words, named_like_label
from rulecut.data.read.kinds.conventions import Conventions
from rulecut.data.read.kinds.lists import are_choices, code_lists, text_separator
from rulecut.data.read.kinds.missing import missing_levels, missing_values
from rulecut.data.written.dates import looks_like_date
from rulecut.data.written.numbers import looks_like_number
from rulecut.data.written.spelling import matches
from rulecut.data.written.times import read_seconds

LISTS = "lists of choices"
_SAMPLE = 2_000
_PROSE_NAMES = {"comment", "comments", "note", "notes", "remark", "remarks", "description"}
_POSTCODE_NAMES = {"zip", "zipcode", "postcode", "postalcode", "plz"}


@dataclass
class Guess:
    kind: Kind
    reason: str
    notice: str = ""
    separator: str = ""
    """For a multi-select, the mark between its choices."""


def guess_kind(
    cells: Cells,
    marks: Sequence[str] | None,
    conventions: Conventions,
    *,
    first: bool,
    wanted: bool,
) -> Guess:
    """``wanted`` says that the user gave the column a role, so it is no id or free text."""
    guess = _by_type(cells) or _by_values(cells, marks, conventions)
    if not wanted and named_like_label(cells.name) and _could_be_id(cells, guess):
        return Guess("id", "named like an id")
    if guess.kind == "numeric" and "".join(name_words(cells.name)) in _POSTCODE_NAMES:
        guess = _codes(cells.name, "postal codes")
    if guess.kind != "nominal" or cells.native_is("b"):
        return guess
    cells.merge_repeats()
    present = ~missing_levels(cells, marks)
    if separator := guess.separator or list_separator(cells, marks):
        guess = Guess("nominal", LISTS, guess.notice if guess.separator else "", separator)
    beyond = None if wanted or cells.is_category else _beyond_levels(cells, present, first)
    if separator and (beyond or present.sum() > MAX_LEVELS):
        return replace(guess, kind="text")
    return beyond or guess


def list_separator(cells: Cells, marks: Sequence[str] | None) -> str:
    """The mark between the choices, if a column of levels is a multi-select."""
    texts = cells.without(missing_levels(cells, marks))[:_SAMPLE].unique()
    return "," if code_lists(texts) else text_separator(texts.to_pylist())


def day_number_notices(name: str, numbers: np.ndarray) -> list[str]:
    """A hint for numbers that may be a spreadsheet's dates, saved without their format."""
    present = numbers[~np.isnan(numbers)]
    named = "date" in name_words(name)
    # From 1927 to 2064 if the name says so, and otherwise from 2009 to 2036.
    low, high = (10_000, 60_000) if named else (40_000, 50_000)
    if len(present) < 5 or present.min() < low or present.max() > high:
        return []
    return [
        f"{name!r} is read as numbers. If they are a spreadsheet's day numbers, pass "
        f"{option('kinds', {name: 'date'})}."
    ]


def _by_type(cells: Cells) -> Guess | None:
    if cells.native is not None and cells.is_category:
        if cells.native.cat.ordered:
            return Guess("ordinal", "ordered categories")
        return Guess("nominal", "categories")
    if cells.native_is("b"):
        return Guess("nominal", "true or false")
    if (time := cells.about.notation.time) and _holds_times(cells):
        return Guess("numeric", "times of day" if time == "clock" else "durations")
    if cells.native_is("iufm"):
        return Guess("numeric", "numbers")
    return Guess("date", "dates") if cells.native_is("M") else None


def _holds_times(cells: Cells) -> bool:
    """A spreadsheet also makes a time of one answer among texts."""
    if cells.native is not None:
        return True
    texts, counts = cells.without(cells.no_value), cells.counts[~cells.no_value]
    return _mostly(~np.isnan(read_seconds(texts)), texts, counts)


def _by_values(cells: Cells, marks: Sequence[str] | None, conventions: Conventions) -> Guess:
    present = ~missing_values(cells, marks)
    if not present.any():
        return Guess("nominal", "text")
    if np.count_nonzero(present) <= _SAMPLE:
        texts, counts = cells.without(~present), cells.counts[present]
    else:
        # The conversion itself finds any stray text that the sample lacks.
        rows = np.flatnonzero(present[cells.codes])
        rows = rows[np.linspace(0, len(rows) - 1, _SAMPLE).astype(np.int64)]
        entries, counts = np.unique(cells.codes[rows], return_counts=True)
        texts = cells.text.take(entries)
    if conventions.decimal != "," and (lists := code_lists(texts)):
        return _codes_or_decimals(cells.name, texts, lists, conventions)
    if matches(texts, r"[1-9][+-]?").all() and matches(texts, r"\d-").any():
        return _codes(cells.name, "grades")
    numbers = looks_like_number(texts)
    if _mostly(numbers, texts, counts):
        if matches(texts, r"\d+").all() and matches(cells.text, r"0\d+").any():
            return _codes(cells.name, "codes with leading zeros")
        if (trailing := matches(texts, r"\d+-")).any():
            example = texts.filter(trailing)[0].as_py()
            notice = (
                f"{example!r} in {cells.name!r} is read as -{example[:-1]}. If it is a grade, "
                f"pass {option('kinds', {cells.name: 'nominal'})}."
            )
            return Guess("numeric", "numbers", notice)
        return Guess("numeric", "numbers")
    moments = looks_like_date(texts)
    if _mostly(moments, texts, counts):
        return Guess("date", "dates")
    for found, noun in ((numbers, "numbers"), (moments, "dates")):
        if counts[found].sum() >= counts.sum() / 4:
            example = texts.filter(~found)[0].as_py()
            return Guess(
                "nominal",
                f"{noun} mixed with text",
                f"{cells.name!r} mixes {noun} with texts such as {example!r}, and is read as "
                f"levels. If those texts mean no value, name them with {option('missing')}.",
            )
    return Guess("nominal", "text")


def _mostly(found: np.ndarray, texts: pa.Array, counts: np.ndarray) -> bool:
    """Whether the texts that were not ``found`` are strays rather than levels like the rest."""
    if found.all() or not found.any():
        return bool(found.all())
    strays, share = counts[~found], counts[found].sum() / counts.sum()
    open_classes = matches(texts.filter(~found), r"[<>≤≥]=? ?\d+|\d+ ?(?:\+|-\d+|[a-z -]*more)")
    if found.sum() <= 12 and open_classes.all():
        return False  # 0, 1, 2, 3+
    if found.sum() > 20 and len(strays) <= 5:
        return True
    return bool(share >= 0.8 or (share > 0.5 and strays.sum() <= 2))


def _codes(name: str, reason: str) -> Guess:
    return Guess(
        "nominal",
        reason,
        f"{name!r} holds {reason} and is read as levels. For numbers, pass "
        f"{option('kinds', {name: 'numeric'})}.",
    )


def _codes_or_decimals(
    name: str, texts: pa.Array, lists: list[list[int]], conventions: Conventions
) -> Guess:
    """1,2 is either two choices or a number with a decimal comma."""
    example = max(texts.to_pylist(), key=lambda text: text.count(","))
    comma_is_decimal = conventions.source.get("separator") == ";"
    numbers = bool(looks_like_number(texts).all())
    if not numbers or are_choices(lists, comma_is_decimal):
        advice = f" If it is a number, pass {option('decimal', ',')}." * numbers
        notice = f"{example!r} in {name!r} is read as a list of choices.{advice}"
        return Guess("nominal", LISTS, notice, ",")
    notice = (
        f"{example!r} in {name!r} is read as a number. If it lists choices, pass "
        f"{option('kinds', {name: 'nominal'})}."
    )
    halves = {code for codes in lists for code in codes[1:]} <= {25, 5, 75}
    rising = all(codes == sorted(codes) for codes in lists)
    doubt = len(lists) > 2 and (not comma_is_decimal or (rising and not halves))
    return Guess("numeric", "numbers", notice if doubt else "")


def _could_be_id(cells: Cells, guess: Guess) -> bool:
    """Fractions are measurements, even in a column called ``index``."""
    if guess.kind != "numeric":
        return guess.kind != "date" and not cells.native_is("b")
    if cells.native is not None:
        return not cells.native_is("m") and bool((cells.native.dropna() % 1 == 0).all())
    return not matches(cells.text, r"[+-]?\d*[.,]\d*[1-9]\d*").any()


def _beyond_levels(cells: Cells, present: np.ndarray, first: bool) -> Guess | None:
    """An id or free text, if the texts repeat too little or say too much to be levels."""
    distinct, filled = int(present.sum()), int(cells.counts[present].sum())
    if not distinct:
        return None
    texts = cells.without(~present)
    words = pc.mean(pc.count_substring(texts[:_SAMPLE], " ")).as_py() + 1
    sparse = filled < cells.rows / 2
    if _PROSE_NAMES & set(name_words(cells.name)) and (words >= 3 or sparse):
        return Guess("text", "free text")
    if words >= 5 and distinct >= 5 and (sparse or distinct > max(10, filled / 2)):
        return Guess("text", "free text")
    if distinct > 0.8 * filled and distinct <= MAX_LEVELS:
        distinct = len(pc.unique(pc.utf8_lower(texts)))
    if distinct == cells.rows >= (5 if first else 10):
        return Guess("id", "a different text in every row")
    if distinct > max(10, 0.8 * filled) or distinct > max(MAX_LEVELS, filled / 2):
        return Guess("text", "texts that seldom repeat")
    return None
