"""A typed table, and which of its rows are segmented in what order."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from rulecut.data.columns import declared_columns
from rulecut.data.table import FORMING

LEFT_OUT = -1


@dataclass(frozen=True)
class Rows:
    whole: pd.DataFrame
    """As `read_table` gives it."""
    positions: np.ndarray | None = None
    """Of the rows that are segmented, in the order that the stages see. None for all as given."""

    @cached_property
    def frame(self) -> pd.DataFrame:
        return self.whole if self.positions is None else self.whole.take(self.positions)

    def gathered(self, table: pa.Table) -> pa.Table:
        """From a value for each row of `whole` to one for each row of `frame`."""
        return table if self.positions is None else table.take(self.positions)

    def scattered(self, values: np.ndarray, fill: int = LEFT_OUT) -> np.ndarray:
        """From a value for each row of `frame` to one for each row of `whole`."""
        if self.positions is None:
            return values
        spread = np.full(len(self.whole), fill, values.dtype)
        spread[self.positions] = values
        return spread


def canonical_order(frame: pd.DataFrame, positions: np.ndarray) -> np.ndarray:
    """The positions, sorted by the values that form segments.

    Whatever is drawn at random afterwards is then the same in any order of the rows and columns,
    and in any units. Rows that stay tied differ in nothing that counts.
    """
    declared = declared_columns(frame)
    names = sorted(name for name in frame if declared[name].role in (*FORMING, "weight"))
    ranks, count = np.zeros(len(positions), np.int64), 1
    for name in names:
        values = frame[name].take(positions)
        if isinstance(values.dtype, pd.CategoricalDtype):
            values = values.cat.reorder_categories(sorted(values.cat.categories, key=str))
        codes, distinct = pd.factorize(values, sort=True)
        ranks, count = ranks * (len(distinct) + 1) + codes + 1, count * (len(distinct) + 1)
        if count >= len(positions) ** 1.5:
            distinct, ranks = np.unique(ranks, return_inverse=True)
            if (count := len(distinct)) == len(positions):
                break
    return positions[np.argsort(ranks, kind="stable")]
