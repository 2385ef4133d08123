"""Numbers as people write them: decimal commas, thousands, currencies and percentages."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rulecut.data.columns import Notation
from rulecut.data.written.spelling import matches

_CURRENCY = r"(?:US|[ACR])?\p{Sc}|EUR|USD|GBP|CHF|JPY|CAD|AUD|SEK|NOK|DKK|PLN|INR|kr\.?|zł|Kč"
_PLAIN = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"
_DRESSED = (
    rf"^(?P<open>\()?(?P<sign>[+-])? ?(?P<before>{_CURRENCY})? ?(?P<inner>[+(-])?"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?(?:[eE][+-]?\d+)?|(?i:inf|infinity)|∞)"
    rf" ?(?P<after>%|{_CURRENCY})?(?P<close>[)-])?$"
)
_INFINITY = "(?i:inf|infinity)|∞"
_TWO_WAYS = r"[+-]?[1-9]\d{0,2}\.\d{3}"
_ACCOUNTING_ZERO = rf"^({_CURRENCY}) *[-—]\?*$|^[-—]\?* *({_CURRENCY})$"


@dataclass
class Readings:
    """Texts read with each decimal mark. NaN stands where a text is no number."""

    point: np.ndarray
    comma: np.ndarray
    units: pa.Array | None = None
    """The currency or percent sign of each text, unless all are in plain notation."""

    def under(self, decimal: str) -> np.ndarray:
        return self.point if decimal == "." else self.comma

    @property
    def readable(self) -> np.ndarray:
        return ~(np.isnan(self.point) & np.isnan(self.comma))

    @property
    def two_ways(self) -> np.ndarray:
        return np.abs(self.point) + np.abs(self.comma) > 2 * np.fmin(
            np.abs(self.point), np.abs(self.comma)
        )

    def evidence(self) -> str | None:
        """The decimal mark under which more of the texts are numbers."""
        point, comma = (np.count_nonzero(~np.isnan(x)) for x in (self.point, self.comma))
        return None if point == comma else "." if point > comma else ","


def read_numbers(
    texts: pa.Array, stored: np.ndarray | None = None, plain: np.ndarray | None = None
) -> Readings:
    """Read texts without padding. Those marked ``stored`` were numbers in their source.

    ``plain`` is their `plain_numbers`, if the caller has them already.
    """
    plain = plain_numbers(texts) if plain is None else plain
    readings = _read_dressed(texts) if plain is None else _read_plain(texts, plain)
    if stored is not None and stored.any():
        readings.comma = np.where(stored, readings.point, readings.comma)
    return readings


def percent_scale(given: Notation, trained: Notation) -> float:
    """The factor between two notations: a sheet holds 12% as 0.12, and text as 12."""
    if given.unit == "%" and trained.fraction:
        return 0.01
    return 100 if given.fraction and trained.unit == "%" else 1


def rescaled(numbers: np.ndarray, scale: float) -> np.ndarray:
    """Rounded, so that 0.07 becomes 7 and not a hair more."""
    return numbers if scale == 1 else np.round(numbers * scale, 11)


def looks_like_number(texts: pa.Array) -> np.ndarray:
    return read_numbers(texts).readable


def plain_numbers(texts: pa.Array) -> np.ndarray | None:
    """The numbers, if every text is one as a program writes it."""
    try:
        _floats(texts[:100])  # Arrow is slow to fail on many texts.
        numbers = _floats(texts)
    except pa.ArrowInvalid:
        return None
    return numbers if np.isfinite(numbers).all() or matches(texts, _PLAIN).all() else None


def _read_plain(texts: pa.Array, point: np.ndarray) -> Readings:
    dots = pc.find_substring(texts, ".").to_numpy()
    comma = np.where(dots < 0, point, np.nan)
    grouped = (dots > 0) & (dots == pc.binary_length(texts).to_numpy() - 4)
    if grouped.any():
        grouped[grouped] = matches(texts.filter(grouped), _TWO_WAYS)
        comma[grouped] = np.round(point[grouped] * 1000)
    return Readings(point, comma)


def _read_dressed(texts: pa.Array) -> Readings:
    texts = pc.utf8_normalize(texts, "NFKC")
    texts = pc.replace_substring(pc.replace_substring_regex(texts, "[−–]", "-"), "’", "'")
    texts = pc.replace_substring_regex(texts, _ACCOUNTING_ZERO, r"0\1\2")
    parts = pc.extract_regex(texts, _DRESSED)
    part = {field.name: pc.struct_field(parts, field.name).fill_null("") for field in parts.type}
    empty = pa.scalar("", part["sign"].type)
    signs = pc.binary_join_element_wise(
        part["open"], part["sign"], part["inner"], part["close"], empty
    )
    sign = np.select([matches(signs, r"\+?"), matches(signs, r"-|\(\)")], [1.0, -1.0], np.nan)
    digits = part["digits"]
    infinite = matches(digits, _INFINITY)
    point, comma = (
        sign * np.where(infinite, np.inf, _with_mark(digits, decimal, group))
        for decimal, group in (".,", ",.")
    )
    return Readings(point, comma, pc.binary_join_element_wise(part["before"], part["after"], empty))


def _with_mark(digits: pa.Array, decimal: str, group: str) -> np.ndarray:
    grouped = "|".join(rf"[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+" for mark in (group, " ", "'"))
    if group == ",":
        grouped += r"|[1-9]\d?(?:,\d\d)+,\d{3}"  # Lakhs and crores.
    valid = matches(
        digits, rf"(?:(?:\d+|{grouped})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?"
    )
    bare = digits.filter(valid)
    for old, new in ((group, ""), (" ", ""), ("'", ""), (decimal, ".")):
        bare = pc.replace_substring(bare, old, new)
    values = np.full(len(digits), np.nan)
    values[valid] = _floats(bare)
    return values


def _floats(texts: pa.Array) -> np.ndarray:
    return pc.cast(texts, pa.float64()).to_numpy(zero_copy_only=False)
