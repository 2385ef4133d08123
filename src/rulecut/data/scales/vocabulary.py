"""The words of answer scales, from ``scales.yaml`` or from a user's file of the same form."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import yaml

from rulecut.core.errors import RulecutError
from rulecut.core.phrases import choices
from rulecut.data.written.languages import words_of

_LISTS = (
    *("hardly", "not at all", "not", "prefixes", "fillers", "middle", "top", "no", "yes"),
    *("no answer", "sexes", "unordered", "none", "below", "above", "or", "every"),
)
_SHAPES: dict[str, type[Any]] = dict.fromkeys((*_LISTS, "degrees"), str)
_SHAPES |= {"scales": list, "opposites": list, "amounts": dict}


class Language:
    """One section of the file. Its methods take texts that went through `words_of`."""

    def __init__(self, entries: Mapping[str, Any]) -> None:
        self.scales = [_ranks(scale) for scale in entries.get("scales", ())]
        self.degrees = _ranks(entries.get("degrees", "*"))
        self.opposites: dict[str, tuple[str, bool]] = {}
        """For each word of a pair, the pair's name and whether the word is its low end."""
        for pair in map(_ranks, entries.get("opposites", ())):
            high = max(pair, key=pair.__getitem__)
            self.opposites |= {word: (high, rank == 1) for word, rank in pair.items()}
        self.amounts = {words_of(key): text for key, text in entries.get("amounts", {}).items()}
        self._lists = {key: tuple(entries.get(key, "").split("|")) for key in _LISTS}
        self._starts = {
            key: {start for phrase in phrases for start in words_of(phrase).split()[:1]}
            for key, phrases in self._lists.items()
        }
        """Most texts have none of these first words, and so need no pattern compiled."""

    def pattern(self, key: str) -> str:
        return any_of(self._lists[key])

    def is_a(self, key: str, words: str) -> bool:
        return self._may_hold(key, words) and re.fullmatch(self.pattern(key), words) is not None

    def without(self, key: str, words: str) -> tuple[str, bool]:
        """The words but for those of a list, and whether there were any."""
        count = 0
        if self._may_hold(key, words):
            words, count = re.subn(rf"\b{self.pattern(key)}\b", " ", words)
        return " ".join(words.split()), count > 0

    def _may_hold(self, key: str, words: str) -> bool:
        return not self._starts[key].isdisjoint(words.split())


def is_no_answer(level: str, languages: Sequence[Language] | None = None) -> bool:
    """True for "Don't know", "Keine Angabe", "99 - Refused" and their like."""
    words = re.sub("^i (am )?", "", words_of(level).strip("0123456789 "))
    return words.endswith(" n a") or any(
        x.is_a("no answer", words) for x in languages or built_in()
    )


def is_of_sex(text: str) -> bool:
    """True for "Female", "m", "Geschlecht" and their like."""
    return any(language.is_a("sexes", words_of(text)) for language in built_in())


@cache
def any_of(phrases: tuple[str, ...]) -> str:
    """A pattern for the longest of the phrases that fits."""
    patterns = [words_of(x) + r"\b.*" * x.strip().endswith("...") for x in phrases if words_of(x)]
    return f"(?:{'|'.join(sorted(patterns, key=len, reverse=True)) or '(?!)'})"


@cache
def built_in() -> list[Language]:
    text = files(__package__).joinpath("scales.yaml").read_text("utf-8")
    return languages_of(yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)))


def languages_of(sections: Any) -> list[Language]:
    if not isinstance(sections, Mapping) or not all(map(_is_section, sections.values())):
        raise RulecutError(
            "Expected a section for each language, as in: Polish: {scales: [nigdy < zawsze]}"
        )
    for name, entries in sections.items():
        for key, value in entries.items():
            if key not in _SHAPES:
                raise RulecutError(f"{name} has the unknown key {key!r}. {choices(key, _SHAPES)}")
            items = value.values() if isinstance(value, dict) else value
            if not isinstance(value, _SHAPES[key]) or not all(isinstance(x, str) for x in items):
                wanted: dict[type, str] = {str: "one text", list: "a list", dict: "a mapping"}
                raise RulecutError(f"In {name}, {key!r} takes {wanted[_SHAPES[key]]}.")
    return [Language(entries) for entries in sections.values()]


def _is_section(entries: Any) -> bool:
    return isinstance(entries, Mapping)


def _ranks(scale: str) -> dict[str, int]:
    rungs = enumerate(scale.split("<"), 1)
    return {words_of(word): rank for rank, rung in rungs for word in rung.split("|")}
