"""Cells as text: their padding, the patterns that they match, and when two are the same."""

import datetime
import re
import unicodedata
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rulecut.data.columns import level_key

PADDING = " \t\r\n\v\f\0\u00a0\u2002\u2003\u2007\u2009\u200b\u202f\u3000\ufeff"
_PLAIN_NUMBER = re.compile(r"[+-]?(?:(?:0|[1-9][0-9]*)(?:\.[0-9]*)?|\.[0-9]+)")


def tidy(text: str) -> str:
    """A text without its padding, and with accents in their usual composed form."""
    return unicodedata.normalize("NFC", text.strip(PADDING))


def text_key(value: object) -> str:
    return level_key(unicodedata.normalize("NFKC", str(value).strip(PADDING)))


def plain_number(text: str) -> Decimal | None:
    """The number that a level spells. ``007`` is a code and spells none."""
    return Decimal(text) if _PLAIN_NUMBER.fullmatch(text) else None


def match_key(value: object) -> str | Decimal:
    """Like ``text_key``, but equal for 1, "1" and "1.0"."""
    key = text_key(value)
    number = plain_number(key)
    return key if number is None else number


def mask(flags: pa.Array) -> np.ndarray:
    return flags.fill_null(False).to_numpy(zero_copy_only=False)


def matches(texts: pa.Array, pattern: str) -> np.ndarray:
    return mask(pc.match_substring_regex(texts, f"^(?:{pattern})$"))


def among(texts: pa.Array, values: set[str] | frozenset[str]) -> np.ndarray:
    return mask(pc.is_in(texts, pa.array(list(values), texts.type)))


def is_number(value: object) -> bool:
    kinds = int | float | Decimal | np.integer | np.floating
    return isinstance(value, kinds) and not isinstance(value, bool)


def cell_text(value: object) -> str:
    """A typed cell as a text that reads back as the same value."""
    if isinstance(value, float | np.floating) and abs(number := float(value)) < 2**63:
        return str(int(number) if number.is_integer() else value)
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return str(value)
