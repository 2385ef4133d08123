"""The values of a column for any rows, whether it is the user's own or derived from theirs."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from rulecut.data.columns import Column, Derivation
from rulecut.data.series import encode, plain
from rulecut.data.written.spelling import cell_text


def source_columns(columns: Iterable[Column]) -> list[Column]:
    """The user's own columns that these are, or are computed from."""
    sources = (s for c in columns for s in (c.derived.sources if c.derived else (c,)))
    return list({source.name: source for source in sources}.values())


def column_values(column: Column, frame: pd.DataFrame) -> np.ndarray:
    """As `encode`, from a frame that has the column's `source_columns`."""
    if column.derived is None:
        return encode(column, frame[column.name])
    return (_mean if column.derived.how == "mean" else _choice)(column.derived, frame)


def _mean(derivation: Derivation, frame: pd.DataFrame) -> np.ndarray:
    total, count = np.zeros(len(frame)), np.zeros(len(frame))
    for source, mirror in zip(derivation.sources, derivation.mirrors, strict=True):
        values = encode(source, frame[source.name])
        if source.is_categorical:
            values = np.where(values < len(source.levels), values + 1.0, np.nan)
        known = ~np.isnan(values)
        total += np.where(known, values if mirror is None else mirror - values, 0.0)
        count += known
    return np.divide(total, count, out=np.full(len(frame), np.nan), where=count > 0)


def _choice(derivation: Derivation, frame: pd.DataFrame) -> np.ndarray:
    (source,) = derivation.sources
    codes, cells = pd.factorize(plain(frame[source.name]))

    def enclosed(text: str) -> str:
        """A choice may hold the separator, so it is sought as a run of items, as SQL seeks it."""
        mark = derivation.separator
        return mark.join(["", *(item.strip(" ") for item in text.split(mark)), ""])

    spellings = [enclosed(spelling) for spelling in derivation.spellings]

    def answer(cell: str) -> int:
        if cell in source.missing_marks:
            return 2
        return any(map(enclosed(cell).__contains__, spellings))

    return np.array([*(answer(cell_text(cell)) for cell in cells), 2], np.int16)[codes]
