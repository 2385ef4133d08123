"""The order that answers have by their words, numbers and units."""

import re
from collections.abc import Sequence

from rulecut.data.scales.amounts import by_amount
from rulecut.data.scales.grades import by_words
from rulecut.data.scales.vocabulary import Language, built_in, is_no_answer
from rulecut.data.written.languages import words_of

__all__ = ["is_no_answer", "scale_order"]

_NUMBERED = re.compile(
    r"\(?([-+]?\d+)\)?(?:\s*[-–=.:)]?\s*(\D.*)?)|(\D+?)\s*[(\[=]\s*([-+]?\d+)[)\]]?"
)
_BAND = re.compile(r"\W*\d+(?![.:)] )\W+\d")
LONGEST_SCALE = 50
_POINTS = range(3, 12)
"""How many answers a rating scale usually has."""


def scale_order(
    levels: Sequence[str], languages: Sequence[Language] | None = None
) -> list[str] | None:
    """All the levels from lowest to highest, or None if any of them has no clear place.

    >>> scale_order(["Likely", "Very unlikely", "Unlikely", "Very likely"])
    ['Very unlikely', 'Unlikely', 'Likely', 'Very likely']
    >>> scale_order(["1-2 Stunden", "unter 30 Minuten", "30-60 Minuten"])
    ['unter 30 Minuten', '30-60 Minuten', '1-2 Stunden']
    """
    if len(levels) > LONGEST_SCALE:
        return None
    for reading in (by_words, by_amount, _by_number):
        for ranks in reading(levels, languages or built_in()):
            if len(set(ranks)) == len(levels) > 1:
                return [level for _, level in sorted(zip(ranks, levels, strict=True))]
    return None


def _by_number(levels: Sequence[str], languages: Sequence[Language]) -> list[list[int]]:
    """Labels such as "1 - Poor", "2", "3 - Good". "1 - North", "2 - South" are only codes."""
    matches = [match for level in levels if (match := _NUMBERED.fullmatch(level.strip()))]
    labels = {int(match[1] or match[4]): match[2] or match[3] or "" for match in matches}
    if len(labels) < max(2, len(levels)) or any(map(_BAND.match, levels)):
        return []
    ends = [labels[min(labels)], labels[max(labels)]]
    if not all(map(words_of, ends)):
        return []
    graded = any(len(set(ranks)) == 2 for ranks in by_words(ends, languages))
    other = any(each.is_a("unordered", words_of(x)) for each in languages for x in labels.values())
    rating = len(labels) == max(labels) - min(labels) + 1 and len(labels) in _POINTS and not other
    return [list(labels)] if graded or rating or "" in labels.values() else []
