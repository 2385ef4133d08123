"""A condition that is written as rules are printed, such as ``Age > 30 and Region = North``.

Names and levels may hold spaces, signs and words such as "and". So at each place the longest one
that the table has is tried first, and only then is the text cut at the next sign or word.
"""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from typing import NoReturn

import pandas as pd

from rulecut.core.errors import RulecutError
from rulecut.core.options import option
from rulecut.core.phrases import choices
from rulecut.data.columns import Column, declared_columns
from rulecut.data.names import match_name
from rulecut.tree.matching import with_index
from rulecut.tree.questions import Condition
from rulecut.tree.scope.comparisons import Subject
from rulecut.tree.scope.scope import Scope

_SIGNS = {"<=": "≤", ">=": "≥", "!=": "≠", "<>": "≠", "==": "="}
_SIGN = "<=|>=|!=|<>|==|[<>=≤≥≠]"
_MIRRORED = {"<": ">", "≤": "≥", ">": "<", "≥": "≤"}
_AND, _OR = r"and\b|&&?", r"or\b|\|\|?"
_VERB = r"(?:is|in|not\s+in|includes|does\s+not\s+include)\b"
_STATE = r"(missing|null|known|ticked|new)\b"
_SAME_STATE = {"null": "missing", "ticked": "known"}
_AFTER_NAME = rf"\s*(?:{_SIGN}|$)|\s+{_VERB}"
_AFTER_VALUE = rf"\s*(?:{_SIGN}|\)|$)|\s+(?:{_AND}|{_OR})"
_AFTER_ITEM = r"\s*(?:[,})\]]|$)"
_QUOTED = r'"(?:[^"\\]|\\.)*"' + r"|'(?:[^']|'')*'|`[^`]*`"
_DEEPEST = 50


def parse_where(
    text: str, *frames: pd.DataFrame, derived: Sequence[Column] = (), strict: bool = True
) -> Scope:
    """The rows of a typed frame that meet a condition.

    It may also ask about ``derived`` columns, such as the means of items. Of several frames, the
    first that has a column is meant. Unless ``strict`` is off, some row of the first must meet it.

    Examples
    --------
    >>> people = pd.DataFrame({"Age": [20, 40, 50], "Region": ["North", "North", "South"]})
    >>> parse_where("age >= 40 and region = north", people).holds(people).tolist()
    [False, True, False]
    """
    if not isinstance(text, str) or not text.strip():
        raise RulecutError(f"{option('where')} takes a condition, such as 'Age > 30'.")
    try:
        scope = _Parser(text.strip(), frames, derived).whole()
    except RulecutError as error:
        raise RulecutError(f"{option('where', text)} cannot be used. {error}") from error
    if strict and not scope.holds(frames[0]).any():
        raise RulecutError(f"No row meets {option('where', text)}.")
    return scope


class _Parser:
    def __init__(self, text: str, frames: Sequence[pd.DataFrame], derived: Sequence[Column]):
        self.text, self.place, self.depth = text, 0, 0
        self.last: Subject | None = None
        """The column to which a bare "or missing" refers."""
        self.names: dict[str, tuple[pd.DataFrame, str] | Column] = {}
        for column in derived:
            if column.derived:
                self.names |= {column.name: column, column.title: column}
        for frame in reversed(frames):
            own = {str(name): (frame, str(name)) for name in with_index(frame[:0])}
            titles = {c.title: own[n] for n, c in declared_columns(frame).items() if n in own}
            self.names |= own | titles

    def whole(self) -> Scope:
        scope = self._either()
        if self.text[self.place :].strip():
            self._fail("'and' or 'or'")
        return scope

    def _either(self) -> Scope:
        return self._joined(_OR, lambda: self._joined(_AND, self._part))

    def _joined(self, word: str, part: Callable[[], Scope]) -> Scope:
        start, parts = self.place, [part()]
        while self._take(word):
            parts.append(part())
        if len(parts) == 1:
            return parts[0]
        return Scope(tuple(parts), 1 if word == _OR else len(parts), self._since(start))

    def _part(self) -> Scope:
        start = self.place
        if not self._known(self.names, _AFTER_NAME) and self._take(r"\("):
            self.depth += 1
            if self.depth > _DEEPEST:
                raise RulecutError("It has too many brackets within brackets.")
            scope = self._either()
            self._expect(r"\)", "')'")
            self.depth -= 1
            return scope
        ways = self._comparison()
        return Scope(tuple(ways), 1, self._since(start))

    def _comparison(self) -> list[Condition]:
        if self.last and (
            state := self._take(rf"(?:is\s+)?{_STATE}(?={_AFTER_VALUE})(?!\s*({_SIGN}))")
        ):
            return self.last.being(_SAME_STATE.get(state[1].lower(), state[1].lower()))
        first = self._word(self.names, _AFTER_NAME, "a column")
        if not (subject := self._subject(first)):
            return self._mirrored(first)
        if sign := self._sign():
            return subject.compared(sign, self._word(subject.words, _AFTER_VALUE, "a value"))
        if state := self._take(rf"is\s+(not\s+)?{_STATE}"):
            word = _SAME_STATE.get(state[2].lower(), state[2].lower())
            if state[1] and word == "new":
                self._fail("'missing' or 'known'")
            opposite = "known" if word == "missing" else "missing"
            return subject.being(opposite if state[1] else word)
        if verb := self._take(r"is\s+(not\s+)?"):
            value = self._word(subject.words, _AFTER_VALUE, "a value")
            return subject.among([value], negate=bool(verb[1]))
        if verb := self._take(r"includes\b|(does\s+not\s+include)\b"):
            return subject.including(self._word((), _AFTER_VALUE, "a choice"), negate=bool(verb[1]))
        verb = self._expect(r"(not\s+)?in\b", "a sign such as >, = or !=, or 'in' or 'is'")
        self._expect(r"[{(\[]", "a list such as {a, b}")
        items = [self._word(subject.words, _AFTER_ITEM, "a value")]
        while self._take(","):
            items.append(self._word(subject.words, _AFTER_ITEM, "a value"))
        self._expect(r"[})\]]", "the end of the list")
        return subject.among(items, negate=bool(verb[1]))

    def _mirrored(self, value: str) -> list[Condition]:
        """``30 < Age``, and ``30 < Age ≤ 50``."""
        sign, after = self._sign(), f"{_AFTER_NAME}|{_AFTER_VALUE}"
        name = self._word(self.names, after, "a value") if sign in _MIRRORED else ""
        if not (subject := self._subject(name)):
            wrong = name if name and re.fullmatch(r"[-+.:\d ]+", value) else value
            raise RulecutError(f"There is no column {wrong!r}. {choices(wrong, self.names)}")
        (condition,) = subject.compared(_MIRRORED[sign], value)
        if not (sign := self._sign()):
            return [condition]
        others = subject.compared(sign, self._word(subject.words, _AFTER_VALUE, "a value"))
        return [condition & other for other in others]

    def _subject(self, word: str) -> Subject | None:
        if not word or (name := match_name(word, list(self.names))) is None:
            return None
        found = self.names[name]
        self.last = Subject(found) if isinstance(found, Column) else Subject.of(*found)
        return self.last

    def _sign(self) -> str:
        found = self._take(_SIGN)
        return _SIGNS.get(found[0], found[0]) if found else ""

    def _word(self, known: Iterable[str], after: str, what: str) -> str:
        """A name or a value: one that the table has, or in quotes, or up to what comes after it."""
        if quoted := self._take(rf"(?:{_QUOTED})(?={after})"):
            return _unquoted(quoted[0])
        if word := self._known(known, after):
            self.place += len(word)
            return word
        bare = rf"(?!{_SIGN}|[)}}])(?:\([^()]*\)|.)+?(?={after})"
        return self._expect(bare, what)[0]

    def _known(self, words: Iterable[str], after: str) -> str:
        self._take("")
        rest, follows = self.text[self.place :], re.compile(after, re.IGNORECASE)
        sizes = (len(word) for word in words if rest[: len(word)].lower() == word.lower())
        return rest[: max((size for size in sizes if follows.match(rest, size)), default=0)]

    def _take(self, pattern: str) -> re.Match[str] | None:
        self.place = len(self.text) - len(self.text[self.place :].lstrip())
        found = re.compile(pattern, re.IGNORECASE).match(self.text, self.place)
        self.place = found.end() if found else self.place
        return found

    def _expect(self, pattern: str, what: str) -> re.Match[str]:
        return self._take(pattern) or self._fail(what)

    def _fail(self, what: str) -> NoReturn:
        before = self.text[: self.place].strip()
        raise RulecutError(f"It needs {what} {f'after {before!r}' if before else 'at its start'}.")

    def _since(self, start: int) -> str:
        return self.text[start : self.place].strip()


def _unquoted(text: str) -> str:
    if text[0] != '"':
        return text[1:-1].replace(2 * text[0], text[0])
    try:
        return json.loads(text, strict=False)
    except ValueError:  # A backslash that escapes nothing.
        return text[1:-1]
