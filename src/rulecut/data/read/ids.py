"""Columns that name rows rather than measure them."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rulecut.data.columns import named_like_id
from rulecut.data.read.grid.cells import Cells
from rulecut.data.written.spelling import matches

_NUMBER_WORDS = {"number", "no", "nr", "num", "#", "key"}
_NUMBERED_THINGS = {
    *("account", "booking", "card", "case", "client", "contract", "customer", "employee"),
    *("invoice", "member", "order", "patient", "phone", "policy", "record", "reference"),
    *("sample", "serial", "student", "subject", "ticket", "transaction"),
}


def name_words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|#", name)]


def named_like_label(name: str) -> bool:
    """True for ``customerID``, and for ``Sample Number`` or ``invoice_no``."""
    words = name_words(name)
    numbered = len(words) > 1 and words[-1] in _NUMBER_WORDS and words[-2] in _NUMBERED_THINGS
    return numbered or named_like_id(name)


def counts_rows(name: str, numbers: np.ndarray) -> bool:
    """Whether a first column numbers the rows, given that a short run may be a measurement."""
    if numbers.dtype.kind != "i" or numbers[0] not in (0, 1) or (np.diff(numbers) != 1).any():
        return False
    words = name_words(name)
    if words and words[-1] in (*_NUMBER_WORDS, "obs", "case"):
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
    return pd.array(texts, dtype="str")


def names_every_row(ids: pd.Index) -> bool:
    return not ids.hasnans and distinct_count(ids) == len(ids)


def distinct_count(ids: pd.Index) -> int:
    return len(ids.unique())
