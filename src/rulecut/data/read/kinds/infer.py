"""Guessing the kind of a column from its values. A name alone decides nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rulecut.core.limits import MAX_LEVELS
from rulecut.data import notices
from rulecut.data.choices import are_choices, code_lists, list_notation
from rulecut.data.columns import Kind, Notation
from rulecut.data.naming import name_words, named_like_label
from rulecut.data.read import ids
from rulecut.data.read.grid.cells import Cells
from rulecut.data.read.kinds.conventions import Conventions
from rulecut.data.read.kinds.missing import marked_numbers, missing_levels, missing_values
from rulecut.data.scales.amounts import open_ends
from rulecut.data.written.dates import DAY_NUMBER, looks_like_date
from rulecut.data.written.numbers import looks_like_number, plain_numbers, read_numbers
from rulecut.data.written.spelling import among, matches, text_key
from rulecut.data.written.times import read_seconds

LISTS = "lists of choices"
_SAMPLE = 2_000
_FEW = 12
"""As many values as a scale or a short list of answers may have."""


@dataclass
class Guess:
    kind: Kind
    reason: str
    notice: str = ""
    lists: Notation | None = None
    """For a multi-select, how its choices are written."""
    claim: int = 0
    """Among ids, the one with the highest claim names the rows."""
    describes: bool = False
    """Whether the levels are labels, which describe clusters and form none."""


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
        return Guess("id", "named like an id", claim=2 if cells.name == "rownames" else 3)
    is_code = guess.kind == "numeric" or (guess.kind == "nominal" and guess.notice)
    if is_code and (numbers := _whole_numbers(cells, marks)) is not None:
        if ids.are_postcodes(cells.name, numbers):
            notice = notices.only_describes(cells.name, "postal codes")
            guess = Guess("nominal", "postal codes", "" if wanted else notice, describes=not wanted)
        elif not wanted and ids.are_serials(cells.name, numbers):
            return Guess("id", ids.SERIALS)
    if guess.kind != "nominal" or cells.native_is("b"):
        return guess
    cells.merge_repeats()
    present = ~missing_levels(cells, marks)
    if not guess.lists and (lists := choice_notation(cells, marks)):
        guess = Guess("nominal", LISTS, lists=lists)
    beyond = None if wanted else _beyond_levels(cells, present, first)
    if guess.lists and (beyond or present.sum() > MAX_LEVELS):
        return replace(guess, kind="text")
    return beyond or guess


def choice_notation(cells: Cells, marks: Sequence[str] | None) -> Notation | None:
    """How the choices are written, if a column of levels is a multi-select."""
    texts = cells.without(missing_levels(cells, marks))[:_SAMPLE].unique()
    return Notation(separator=",") if code_lists(texts) else list_notation(texts.to_pylist())


def day_number_notices(name: str, numbers: np.ndarray) -> list[str]:
    """A hint for numbers that may be a spreadsheet's dates, saved without their format."""
    named = "date" in name_words(name)
    # From 1927 to 2064 if the name says so, and otherwise from 2009 to 2036.
    low, high = (10_000, 60_000) if named else (40_000, 50_000)
    if (numbers < low).any() or (numbers > high).any() or np.count_nonzero(numbers == numbers) < 5:
        return []
    return [notices.possible_day_numbers(name)]


def _whole_numbers(cells: Cells, marks: Sequence[str] | None) -> np.ndarray | None:
    """The value of each row that has one, if all are written as three or more bare digits."""
    if cells.native is not None:
        if (
            not cells.native_is("iuf")
            or cells.about.notation.time
            or not (cells.native >= 100).any()
        ):
            return None
        numbers = cells.native.to_numpy(np.float64, na_value=np.nan)
        numbers = numbers[np.isfinite(numbers) & ~np.isin(numbers, marked_numbers(marks))]
    elif matches(cells.text[:100].filter(~cells.no_value[:100]), r"\+?\d{3,}(?:\.0)?").all():
        missing = missing_values(cells, marks)
        entries = cells.plain
        if entries is None:
            entries = plain_numbers(pc.utf8_ltrim(pc.if_else(missing, "0", cells.text), "+"))
        if entries is None:
            return None
        numbers = entries[cells.codes[~missing[cells.codes]]]
    else:
        return None
    whole = len(numbers) and not (numbers[:99] % 1).any() and not (numbers % 1).any()
    return numbers if whole else None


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
    if conventions.decimal != "," and (codes := code_lists(texts)):
        return _codes_or_decimals(cells.name, texts, codes, conventions)
    if matches(texts, r"[1-9][+-]?").all() and matches(texts, r"\d-").any():
        return _codes(cells.name, "grades")
    readings = read_numbers(texts)
    numbers = readings.readable
    if not numbers.all():
        if len(texts) > _FEW and (noun := _times(texts)):
            return Guess("numeric", noun)
        if matches(texts, r"\d+(?:[ ;|]+\d+)*").all() and (
            lists := list_notation(texts.to_pylist())
        ):
            return Guess("nominal", LISTS, lists=lists)
        lettered = texts.filter(matches(texts, r"\d{3,}[A-Z]{1,2}|[A-Z]{1,2}\d{3,}"))
        if len(lettered) >= max(_FEW, (~numbers).sum() / 2):
            return Guess("nominal", "codes of digits and letters")
        moments = looks_like_date(texts)
        days = matches(texts, DAY_NUMBER if moments.sum() > 1 else r"4\d{4}") & moments.any()
        if _mostly(moments | days, texts, counts):
            return Guess("date", "dates")
        if numbers.sum() > _FEW:
            numbers = numbers | among(texts, set(open_ends(texts, readings)))
        elif len(open_ends(texts, readings)) == (~numbers).sum():
            return Guess("nominal", "a short range with an open end")
    if _mostly(numbers, texts, counts):
        if matches(texts, r"\d+").all():
            if matches(texts, r"\d{16,}").all() or matches(texts, r"\d{20,}|9[3-9]\d{17}").any():
                return _codes(cells.name, "codes too long for numbers")
            if matches(cells.text, r"0\d+").any():
                return _codes(cells.name, "codes with leading zeros")
        if (trailing := matches(texts, r"\d+-")).any():
            example = texts.filter(trailing)[0].as_py()
            return Guess("numeric", "numbers", notices.trailing_minus(cells.name, example))
        return Guess("numeric", "numbers")
    for found, noun in ((numbers, "numbers"), (moments, "dates")):
        if counts[found].sum() >= counts.sum() / 4:
            example = texts.filter(~found)[0].as_py()
            notice = notices.mixed_with_text(cells.name, noun, example)
            return Guess("nominal", f"{noun} mixed with text", notice)
    return Guess("nominal", "text")


def _times(texts: pa.Array) -> str:
    """What the texts are, if all are times. 45:10 could count hours or minutes, and is neither."""
    seconds = read_seconds(texts)
    if (seconds < 86_400).all():
        return "times of day"
    return "durations" if np.isfinite(seconds).all() and matches(texts, ".*:.*:.*").all() else ""


def _mostly(found: np.ndarray, texts: pa.Array, counts: np.ndarray) -> bool:
    """Whether the texts that were not ``found`` are strays rather than levels like the rest."""
    if found.all() or not found.any():
        return bool(found.all())
    strays, share = counts[~found], counts[found].sum() / counts.sum()
    open_classes = matches(texts.filter(~found), r"[<>≤≥]=? ?\d+|\d+ ?(?:\+|-\d+|[a-z -]*more)")
    if found.sum() <= _FEW and (open_classes | (strays >= 5)).all():
        return False  # 0, 1, 2, 3+; or 9, 10, 11, other
    if found.sum() > 20 and len(strays) <= 5:
        return True
    return bool(share >= 0.8 or (share > 0.5 and strays.sum() <= 2))


def _codes(name: str, reason: str) -> Guess:
    return Guess("nominal", reason, notices.codes_as_levels(name, reason))


def _codes_or_decimals(
    name: str, texts: pa.Array, lists: list[list[int]], conventions: Conventions
) -> Guess:
    """1,2 is either two choices or a number with a decimal comma."""
    example = max(texts.to_pylist(), key=lambda text: text.count(","))
    comma_is_decimal = conventions.source.get("separator") == ";"
    numbers = bool(looks_like_number(texts).all())
    if not numbers or are_choices(lists, comma_is_decimal):
        notice = notices.codes_as_choices(name, example, numbers)
        return Guess("nominal", LISTS, notice, Notation(separator=","))
    halves = {code for codes in lists for code in codes[1:]} <= {25, 5, 75}
    rising = all(codes == sorted(codes) for codes in lists)
    doubt = len(lists) > 2 and (not comma_is_decimal or (rising and not halves))
    return Guess("numeric", "numbers", notices.codes_as_decimals(name, example) if doubt else "")


def _could_be_id(cells: Cells, guess: Guess) -> bool:
    """Fractions are measurements, and Yes and No are answers, whatever the column is called."""
    if guess.kind != "numeric":
        few = len(cells.text) <= min(_FEW, cells.rows / 5)
        answers = few and not matches(cells.text, r".*\d.*").any()
        return guess.kind != "date" and not cells.native_is("b") and not answers
    if cells.native is not None:
        return not cells.native_is("m") and bool((cells.native.dropna() % 1 == 0).all())
    return not matches(cells.text, r"[+-]?\d*[.,]\d*[1-9]\d*").any()


def _beyond_levels(cells: Cells, present: np.ndarray, first: bool) -> Guess | None:
    """An id or free text, if the texts repeat too little or say too much to be levels."""
    distinct, filled = int(present.sum()), int(cells.counts[present].sum())
    if not distinct:
        return None
    texts = cells.without(~present)
    if noun := ids.contacts(texts[:_SAMPLE]):
        return Guess("id", noun)
    too_many = Guess("text", "too many different texts") if distinct > MAX_LEVELS else None
    if cells.is_category:
        return too_many
    words = pc.mean(pc.count_substring(texts[:_SAMPLE], " ")).as_py() + 1
    # Answers from a list repeat, however long they are and however few were asked.
    own_words = 3 * np.count_nonzero(cells.counts[present] == 1) >= distinct >= 5
    if words >= 5 and own_words and (filled < cells.rows / 2 or distinct > max(10, filled / 2)):
        return Guess("text", "free text")
    if distinct > 0.8 * filled and distinct <= MAX_LEVELS:
        distinct = len(pc.unique(pc.utf8_lower(texts)))
    if distinct == cells.rows >= (5 if first else 10):
        return Guess("id", "a different text in every row")
    if distinct > max(10, 0.8 * filled):
        return Guess("text", "texts that seldom repeat")
    if too_many and distinct <= 2 * MAX_LEVELS:
        return too_many if len(set(map(text_key, texts.to_pylist()))) > MAX_LEVELS else None
    return too_many
