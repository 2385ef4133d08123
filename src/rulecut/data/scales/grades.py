"""Answers that words put in order: a known scale, or the degrees of one quality."""

import re
from collections.abc import Iterator, Sequence
from math import inf

from rulecut.data.scales.vocabulary import Language, any_of
from rulecut.data.written.languages import words_of

_STEM = 5
"""The letters that "important" and "importance", or "satisfait" and "satisfaite", share."""
_HARDLY, _NOT_AT_ALL = -1.5, -99


def by_words(levels: Sequence[str], languages: Sequence[Language]) -> Iterator[list[float]]:
    """The rank of each level, under every reading that places them all."""
    words = [words_of(level) for level in levels]
    for language in languages:
        yield from _readings(words, language)
        # "No", "Yes, rarely" and "Yes, often" are ranked by what follows the comma.
        parts = [[words_of(x) for x in re.split("[,:;–-]", level, maxsplit=1)] for level in levels]
        if all(language.is_a("no", part[0]) or language.is_a("yes", part[0]) for part in parts):
            rests = {i: "".join(rest) for i, (_, *rest) in enumerate(parts)}
            noes = {i for i, part in enumerate(parts) if language.is_a("no", part[0])}
            graded = {i: rest for i, rest in rests.items() if rest or i not in noes}
            for ranks in _readings(list(graded.values()), language):
                found = dict(zip(graded, ranks, strict=True))
                yield [found.get(i, _NOT_AT_ALL) - 1000 * (i in noes) for i in rests]


def _readings(words: list[str], language: Language) -> Iterator[list[float]]:
    for scale in language.scales:
        if all(word in scale for word in words):
            yield [scale[word] for word in words]
    if ranks := _by_degree(words, language):
        yield ranks


def _by_degree(words: list[str], language: Language) -> list[float] | None:
    """Degrees of one quality and of its opposite, such as "very unhappy" and "fairly happy"."""
    ranks = {word: inf for word in words if language.is_a("top", word)}
    graded = [word for word in words if word not in ranks and not language.is_a("middle", word)]
    stems = {word[:_STEM] for level in graded for word in level.split()}
    qualities = []
    for level in graded:
        ranks[level], quality = _graded(level, language, stems)
        qualities.append(quality)
    named = [quality for quality in qualities if quality]
    if len(graded) < 2 or (named and min(named, key=len) != set.intersection(*named)):
        return None
    ordered = sorted(ranks.values())
    if len(ordered) < 2:
        return None
    # Without an opposite, as in "not at all" to "extremely", the neutral answer is the middle one.
    two_sided = ordered[1] < 0 or len(ordered) < 4
    middle = 0 if two_sided else ordered[len(ordered) // 2] - 0.5
    return [ranks.get(word, middle) for word in words]


def _graded(level: str, language: Language, stems: set[str]) -> tuple[float, set[str]]:
    """An answer's rank, which is below 0 if it denies, and the stems of its quality."""
    rest, wholly = language.without("not at all", level)
    degree = rf"\b{any_of(tuple(language.degrees))}\b"
    hardly = False
    # "Un peu" is a degree and "peu" a denial; "not very" is a denial and "very" a degree.
    if language.without("hardly", rest)[1]:
        start = re.search(degree, rest)
        if not (start and language.without("hardly", start[0])[1]):
            rest, hardly = language.without("hardly", rest)
    degrees = [language.degrees[word] for word in re.findall(degree, rest)]
    rest, denied = language.without("not", re.sub(degree, " ", rest))
    quality, low = set(), False
    for word in language.without("fillers", rest)[0].split():
        bare = re.sub(f"^{language.pattern('prefixes')}", "", word)
        plain = (bare, True) if bare != word and bare[:_STEM] in stems else (word, False)
        pole, turned = language.opposites.get(word, plain)
        quality.add(pole[:_STEM])
        low |= turned
    if wholly or hardly:
        return (_NOT_AT_ALL if wholly else _HARDLY) * (-0.01 if low else 1), quality
    rank = max(degrees, default=language.degrees.get("", 0.5))
    return -rank if denied != low else rank, quality
