"""Levels that are compared as text."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from rulecut.data.columns import Column, Level
from rulecut.data.written.spelling import text_key
from rulecut.tree.sql.engines import Engine
from rulecut.tree.sql.nodes import Check, Node, call, case
from rulecut.tree.sql.operands.base import Operand

_TRUE, _FALSE = ("true", "True", "TRUE", "1", "1.0"), ("false", "False", "FALSE", "0", "0.0")
_TRUTHS = dict.fromkeys(["true", "yes", "y", "t"], _TRUE) | dict.fromkeys(
    ["false", "no", "n", "f"], _FALSE
)


class Words(Operand):
    """If the reader typed the column, case and spacing are set aside, as it does for new rows."""

    def __init__(self, engine: Engine, column: Column, stored: Node, *, typed: bool) -> None:
        self._forms = [[] for _ in column.levels] if typed else _stored_forms(engine, column)
        self._marks = list(column.all_marks)
        if engine.nan_equals_nan and any("1.0" in forms for forms in self._forms):
            self._marks += ["NaN", "nan"]
        keys = set(map(text_key, column.levels))
        self._loose = column.loose and not typed and len(keys) == len(column.levels)
        value = nullable = stored
        if self._loose:
            text = engine.written(engine.squeezed(engine.text(stored)))
            self._marks = ["", *map(engine.squeezed_text, self._marks)]
            value = engine.exact(call("LOWER", text))
            if any(mark.lower() != mark.upper() for mark in self._marks):  # Na is not NA.
                marks = [engine.level(mark) for mark in dict.fromkeys(self._marks)]
                known = engine.among(engine.exact(text), marks, negate=True)
                value = nullable = engine.written(case([(known, value)]))
                self._marks = []
        elif engine.lax_text or any(self._forms):
            value = engine.exact(engine.text(stored))
        wrong = None if column.name in column.levels else engine.is_absent(stored, column.name)
        checks = [Check(wrong, f"no column {column.name}", stored)] if wrong else []
        super().__init__(engine, column, value, checks=checks)
        self.nullable = nullable

    def levels(self, codes: Iterable[int]) -> list[Node]:
        engine = self.engine
        texts: list[str] = []
        bits = []
        for code in sorted(codes):
            level = str(self.column.levels[code])
            texts += [level, *self.column.spellings.get(level, ()), *self._forms[code]]
            bits += [engine.bits[form] for form in self._forms[code] if form in engine.bits]
        if not self._loose:
            return [*map(engine.level, texts), *bits]
        spaced = (way for t in texts for way in (engine.squeezed_text(t), " ".join(t.split())))
        cased = dict.fromkeys(way for text in spaced for way in self._cases(text))
        return [
            *(engine.level(t) if t.isascii() else engine.exact(engine.lowered(t)) for t in cased),
            *bits,
        ]

    def _cases(self, text: str) -> list[str]:
        if text.isascii():
            return [text.lower()]
        usual = [text.lower(), text.upper(), text.capitalize(), text.title()]
        apart = unicodedata.normalize("NFD", text.lower())  # As macOS writes accents.
        return [text, *usual * self.engine.lowers_only_ascii, *[apart] * (apart != text.lower())]

    def marks(self) -> list[Node]:
        return [self.engine.level(mark) for mark in dict.fromkeys(self._marks)]


def _stored_forms(engine: Engine, column: Column) -> list[list[str]]:
    """For each level, its other texts if the column was loaded as booleans or as numbers."""
    texts = [str(level) for level in column.levels]
    keys = [text.strip().lower() for text in texts]
    forms: list[Iterable[str]] = [() for _ in texts]
    if codes := column.notation.codes:
        forms = [_numerals(codes[text]) if text in codes else () for text in texts]
    elif set(keys) <= set(_TRUTHS):
        forms = [_TRUTHS[key] for key in keys]
    elif engine.converts and all(re.fullmatch("[0-9]{1,18}", key) for key in keys):
        forms = [_numerals(int(key)) for key in keys]
    spellings = [spelling for others in column.spellings.values() for spelling in others]
    claims = Counter([*texts, *spellings, *column.all_marks, *(f for fs in forms for f in fs)])
    return [[form for form in own if claims[form] == 1] for own in forms]


def _numerals(code: Level) -> list[str]:
    """A code as text, from a column of whole numbers or of doubles."""
    if isinstance(code, str) or code != int(code):
        return [str(code)]
    return [str(int(code)), f"{int(code)}.0"]
