"""Answers that numbers and units put in order: bands, counts, durations and frequencies."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import inf, isnan

import numpy as np
import pyarrow as pa

from rulecut.data.scales.vocabulary import Language, any_of, built_in, is_no_answer
from rulecut.data.written.languages import folded, time_units, words_of
from rulecut.data.written.numbers import Readings, read_numbers

_NUMBER = re.compile(r"(\d+(?:[.,'’]\d+| \d{3}\b)*)")
_MOST_OTHERS = 20
_MULTIPLES: dict[str, float] = dict.fromkeys(["k", "thousand", "tsd", "mil", "mila", "千"], 1e3)
_MULTIPLES |= dict.fromkeys(["m", "million", "mio", "mln", "millones", "milhoes"], 1e6)
_MULTIPLES |= {"万": 1e4, "lakh": 1e5, "crore": 1e7, "b": 1e9, "bn": 1e9, "billion": 1e9}
_UNITS: tuple[dict[str, float], ...] = (
    _MULTIPLES,
    {"mm": 1e-3, "cm": 1e-2, "m": 1, "km": 1e3},
    {"mg": 1e-3, "g": 1, "kg": 1e3, "t": 1e6},
    {"ml": 1e-3, "cl": 1e-2, "l": 1},
    {"kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12},
)


@dataclass(frozen=True)
class Amount:
    """One or two numbers in a text."""

    numbers: list[float]
    after: list[list[str]]
    """The words that follow each number."""
    side: int
    """-1 for "under 5", 1 for "5 or more", and otherwise 0."""
    every: bool
    leads: bool
    """Whether no word stands before the first number."""


def by_amount(levels: Sequence[str], languages: Sequence[Language]) -> Iterator[list[int]]:
    """The rank of each level, under every reading in which they do not overlap."""
    for language in languages:
        some = [level for level in levels if not language.is_a("none", words_of(level))]
        if len(some) < 2 or not (amounts := read_amounts(some, language)):
            continue
        if bands := _bands(amounts):
            known = dict(zip(some, bands, strict=True))
            ordered = sorted(bands)
            yield [ordered.index(known[level]) if level in known else -1 for level in levels]


def open_ends(texts: pa.Array, readings: Readings) -> dict[str, float]:
    """The number for each text, such as "35 or older", that closes the range of the others."""
    numbers = readings.under(readings.evidence() or ".")
    numbers = numbers[np.isfinite(numbers)]
    others = texts.filter(~readings.readable).unique()
    if not len(numbers) or len(others) > _MOST_OTHERS:
        return {}
    low, high, whole = numbers.min(), numbers.max(), not (numbers % 1).any()
    ends = {}
    for text in others.to_pylist():
        found = [amount for each in built_in() for amount in read_amounts([text], each)]
        found = [amount for amount in found if re.search(r"\d", text) and len(amount.numbers) == 1]
        if not found or is_no_answer(text):
            continue
        amount = max(found, key=lambda amount: abs(amount.side))
        (number,), side = amount.numbers, amount.side
        if not side and whole and number in (low - 1, high + 1):
            side = 1 if number > high else -1  # The words need not be known.
        if (side > 0 and number >= high) or (side < 0 and number <= low):
            number += side * (whole and number in (low, high))
            ends[text] = int(number) if number % 1 == 0 else number
    return ends


def read_amounts(texts: Sequence[str], language: Language) -> list[Amount]:
    """One for each text, or none if any text is not an amount."""
    parts = []
    for text in texts:
        parts.append(_NUMBER.split(_in_digits(text, language)))
        if len(parts[-1]) not in (3, 5):
            return []
    readings = read_numbers(pa.array([number for part in parts for number in part[1::2]]))
    mark = readings.evidence()
    # Bands are cut at round numbers, so in doubt 1.000 is a thousand.
    found = readings.under(mark) if mark else np.fmax(readings.point, readings.comma)
    numbers, amounts = iter(found.tolist()), []
    for first, *rest in parts:
        own = [next(numbers) for _ in rest[::2]]
        if re.search(r"(?<!\w)[-−]\W?$", first) and not first.endswith(" "):
            own = [-own[0], *(-x if re.search(r".[-−]$", rest[1]) else x for x in own[1:])]
        outside = f"{first} {rest[-1]}"
        words, above = language.without("above", words_of(outside))
        below = language.without("below", words)[1] or bool(re.search("[<≤]", outside))
        side = -1 if below else int(above or bool(re.search("[>≥+]", outside)))
        after = [words_of(text) for text in rest[1::2]]
        for key in ("above", "below", "or"):
            after = [language.without(key, words)[0] for words in after]
        every = language.without("every", words_of(" ".join([first, *rest])))[1]
        side, leads = side * (len(own) == 1), not words_of(first)
        amounts.append(Amount(own, [words.split() for words in after], side, every, leads))
    return [] if any(map(isnan, found)) else amounts


def _in_digits(text: str, language: Language) -> str:
    text = re.sub(r"^([(\[][^,]+),(?=[^,]+[)\]]$)", r"\1 , ", folded(text))  # As in (0,10].
    phrases = any_of(tuple(language.amounts)).replace(" ", r"\W+")
    text = re.sub(rf"(?<![^\W\d]){phrases}\b", lambda m: language.amounts[words_of(m[0])], text)
    if not re.search(r"\d", text):
        text = re.sub(rf"\b({language.pattern('every')}) ", r"\1 1 ", text)
    return text


def _bands(amounts: list[Amount]) -> list[tuple[float, float]] | None:
    if (units := _units(amounts)) is None:
        return None
    bands, sorts, rests = zip(*(_band(amount, units) for amount in amounts), strict=True)
    ordered = sorted(range(len(bands)), key=bands.__getitem__)
    if len(set(sorts) - {""}) > 1 or any(low > high for low, high in bands):
        return None
    if any(bands[a][1] > bands[b][0] for a, b in pairwise(ordered)):
        return None
    if amounts[ordered[0]].side > 0 or amounts[ordered[-1]].side < 0:
        return None
    if any(len(amount.numbers) > 1 or amount.side for amount in amounts):
        # An open end may have words that we do not know, beside the unit of the other bands.
        ends = [i for i in (ordered[0], ordered[-1]) if len(amounts[i].numbers) == 1]
        inner = {rest for i, rest in enumerate(rests) if i not in ends and rest}
        alike = len(inner) <= 1 and all(
            amounts[i].side or not rests[i] or all(rest <= rests[i] for rest in inner) for i in ends
        )
    else:
        named = all(sort or rest for sort, rest in zip(sorts, rests, strict=True))
        leading = all(a.leads or sort == "rate" for a, sort in zip(amounts, sorts, strict=True))
        alike = named and leading and len(set(rests)) == 1
    return list(bands) if alike else None


def _units(amounts: list[Amount]) -> Mapping[str, float] | None:
    """The family of units that explains the most amounts. None if some lack a unit and need one."""
    tails = [amount.after[-1] for amount in amounts]
    if len({tuple(tail) for tail in tails}) == 1 and not any(amount.every for amount in amounts):
        return _MULTIPLES
    units = max((*_UNITS, time_units()), key=lambda f: sum(bool(_last_size(t, f)) for t in tails))
    sizes = {_last_size(tail, units) for tail in tails}
    if units is _MULTIPLES or None not in sizes:
        return units
    return _MULTIPLES if len(sizes) <= 2 else None


def _band(
    amount: Amount, units: Mapping[str, float]
) -> tuple[tuple[float, float], str, frozenset[str]]:
    """An amount's ends, whether it is a ``size`` or a ``rate``, and its other words' stems."""
    numbers, last = amount.numbers, amount.after[-1]
    size, timed = _size(last, units), units not in _UNITS
    sort, rest = "size" if size else "", last[bool(size) :]
    ends = [number * (size or 1) for number in numbers]
    if size and len(numbers) > 1:
        own = _size(amount.after[0], units)
        ends[0] = numbers[0] * own if own else ends[0] if ends[0] <= ends[1] else numbers[0]
    if timed and size and amount.every:
        ends, sort, rest = [1 / end if end else inf for end in reversed(ends)], "rate", []
    elif timed and not size and (period := _last_size(last, units)):
        # Words between a number and a unit of time, as in "3 times a week", make it a rate.
        ends, sort, rest = [number / period for number in numbers], "rate", []
    low, high = (float(f"{end:.9g}") for end in (ends[0], ends[-1]))
    if amount.side:
        low = high = float(np.nextafter(low, amount.side * inf))
    return (low, high), sort, frozenset(word[:3] for word in rest)


def _last_size(words: list[str], units: Mapping[str, float]) -> float | None:
    return next(filter(None, (_size([word], units) for word in reversed(words))), None)


def _size(words: list[str], units: Mapping[str, float]) -> float | None:
    """The size of the unit that the words begin with. It may have an ending, as in "Jahren"."""
    if not words:
        return None
    word = words[0]
    # East Asian words run together. Plurals are listed, and "times" is not the Danish for hours.
    shortest = 1 if word[0] >= "\u1100" else max(3, len(word) - (word[-1] != "s"))
    starts = (word, *(word[:length] for length in range(len(word) - 1, shortest - 1, -1)))
    return next((units[start] for start in starts if start in units), None)
