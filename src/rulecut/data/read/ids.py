"""Columns that name rows rather than measure them."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rulecut.core.compute.threads import MANY_ROWS
from rulecut.core.dtypes import TEXT
from rulecut.data.naming import NUMBER_WORDS, name_words
from rulecut.data.read.grid.cells import Cells
from rulecut.data.written.languages import words_of
from rulecut.data.written.spelling import matches

_CODE_NAME = re.compile(r"(?:num|nr|no|nummer|numero|number|code|codigo|phone|telefon[eo]?|tel)$")
_POSTCODE_NAME = re.compile(
    r"(?:^| )(?:zip|zipcode|post ?code|postal ?code|(?:code|codigo) postal|plz|postleitzahl"
    r"|postnummer|postnr|pin ?code)(?: code)?$|^(?:cap|cep|cp)$"
)
_EMAIL = r"[^@\s]+@[^@\s]+\.\w+"
_PHONE = r"\+\d(?:[ ()./-]*\d){7,14}|\(?0\d(?:[ ()./-]*\d){8,12}|\(?\d{3}\)?[ .-]\d{3}[.-]\d{4}"
_LONGEST_ID = 40
_FEWEST = 10
"""With fewer different values, nothing shows how they came about."""

SERIALS, COUNTER, ROW_NAMES = "serial or account numbers", "numbers the rows", "the row names"
"""Reasons for which a column is an id."""


def contacts(texts: pa.Array) -> str:
    """What the different texts of a column are, if most of them tell how to reach someone."""
    for pattern, noun in ((_EMAIL, "e-mail addresses"), (_PHONE, "phone numbers")):
        if matches(texts, pattern).sum() >= max(3, len(texts) / 2):
            return noun
    return ""


def are_postcodes(name: str, numbers: np.ndarray) -> bool:
    """Nothing in five digits tells a place from an amount, so the name has to agree."""
    named = _POSTCODE_NAME.search(words_of(re.sub("(?<=[a-z])(?=[A-Z])", " ", name)))
    return bool(named and numbers.min() >= 100 and not (len(numbers) > 3 and are_round(numbers)))


def are_serials(name: str, numbers: np.ndarray) -> bool:
    """Whether whole numbers were handed out, like those of clients or phones, and not measured."""
    if len(distinct := np.unique(numbers)) < _FEWEST or distinct[0] < 0:
        return False
    low, high = distinct[0], distinct[-1]
    if are_round(distinct) or any(a <= low and high <= b for a, b in _TIMES):
        return False
    # Measures that lie this close together would also coincide.
    neighbours = np.count_nonzero(np.diff(distinct) == 1) * (len(distinct) == len(numbers))
    if low < 10_000:  # An unbroken run of small numbers may be a rank, or a time.
        return bool(2 * _FEWEST <= neighbours < len(distinct) / 2)
    if neighbours >= 2 * _FEWEST:
        return True
    shortest, longest = len(str(int(low))), len(str(int(high)))
    if _CODE_NAME.search(words_of(name)):
        return longest - shortest <= (shortest >= 7)
    # A measure this large spreads over several powers of ten.
    return shortest == longest and (shortest >= 9 or (shortest == 8 and high < 1.25 * low))


_TIMES = ((4e4, 5e4), (190_001, 210_012), (19e6, 21e6), (1e9, 22e8), (1e12, 22e11))
"""Day numbers, YYYYMM, YYYYMMDD, and Unix seconds and milliseconds."""


def are_round(numbers: np.ndarray) -> bool:
    return bool((numbers % 10 == 0).mean() > 0.8)


def counts_rows(name: str, numbers: np.ndarray) -> bool:
    """Whether a first column numbers the rows, given that a short run may be a measurement."""
    if numbers.dtype.kind != "i" or numbers[0] not in (0, 1) or (np.diff(numbers) != 1).any():
        return False
    words = name_words(name)
    if words and words[-1] in (*NUMBER_WORDS, "obs", "case"):
        return len(numbers) > 2
    return len(numbers) >= 20 and (numbers[0] == 1 or name == "column_1")


def as_ids(cells: Cells) -> pd.Index:
    """The values as written. Whole numbers become integers if that loses nothing."""
    native = cells.native
    if native is not None and cells.native_is("iuM") and not native.hasnans:
        integers = cells.native_is("iu") and native.max() < 2**63
        return pd.Index(native.to_numpy(np.int64) if integers else native, name=cells.name)
    texts = cells.text
    if all(matches(part, r"0|-?[1-9]\d{0,17}").all() for part in (texts[:100], texts)):
        return pd.Index(pc.cast(texts, pa.int64()).to_numpy()[cells.codes], name=cells.name)
    return pd.Index(as_text(cells, cells.blank), name=cells.name)


def as_text(cells: Cells, missing: np.ndarray) -> pd.api.extensions.ExtensionArray:
    texts = pc.if_else(missing, None, cells.text).take(cells.codes)
    return pd.array(texts, dtype=TEXT)


def names_every_row(ids: pd.Index) -> bool:
    return not ids.hasnans and distinct_count(ids) == len(ids)


def distinct_count(ids: pd.Index) -> int:
    many_texts = len(ids) >= MANY_ROWS and ids.dtype == TEXT and not ids.hasnans
    return len(ids) if many_texts and _surely_differ(pa.array(ids)) else len(ids.unique())


def _surely_differ(texts: pa.Array | pa.ChunkedArray) -> bool:
    """By sorting a checksum of each, which is several times as fast as a table of them all."""
    words = -(-pc.max(pc.binary_length(texts)).as_py() // 8)
    if not 0 < words <= _LONGEST_ID // 8:
        return False
    padded = pa.chunked_array(pc.ascii_rpad(texts, 8 * words)).combine_chunks()
    numbers = np.frombuffer(padded.buffers()[2], np.uint64, words * len(texts)).reshape(-1, words)
    sums = numbers[:, 0].copy()
    for word in numbers.T[1:]:
        sums *= np.uint64(0x9E3779B97F4A7C15)
        sums ^= (sums >> np.uint64(32)) + word
    sums.sort()
    return bool((sums[1:] != sums[:-1]).all())
