"""A typed table, and which of its rows are segmented in what order."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from rulecut.core.compute.threads import MANY_ROWS, spread
from rulecut.data.columns import declared_columns
from rulecut.data.table import FORMING, with_text_names

LEFT_OUT = -1


@dataclass(frozen=True)
class Rows:
    whole: pd.DataFrame
    """As `read_table` gives it."""
    positions: np.ndarray | None = None
    """Of the rows that are segmented, in the order that the stages see. None for all as given."""

    @cached_property
    def frame(self) -> pd.DataFrame:
        if self.positions is None:
            return self.whole
        cells, positions = with_text_names(self.whole).reset_index(drop=True), self.positions
        index, *columns = spread(
            lambda values: values.take(positions),
            [self.whole.index, *(values for _, values in cells.items())],
            parallel=len(positions) >= MANY_ROWS,
        )
        frame = pd.DataFrame(
            {
                name: values.set_axis(index)
                for name, values in zip(self.whole, columns, strict=True)
            },
            index,
            copy=False,
        )
        frame.attrs = self.whole.attrs
        return frame

    def gathered(self, table: pa.Table) -> pa.Table:
        """From a value for each row of `whole` to one for each row of `frame`."""
        return table if self.positions is None else table.take(self.positions)

    def scattered(self, values: np.ndarray, fill: int = LEFT_OUT) -> np.ndarray:
        """From a value for each row of `frame` to one for each row of `whole`."""
        if self.positions is None:
            return values
        full = np.full(len(self.whole), fill, values.dtype)
        full[self.positions] = values
        return full


def canonical_order(frame: pd.DataFrame, positions: np.ndarray) -> np.ndarray:
    """The positions, sorted by the values that form segments.

    Whatever is drawn at random afterwards is then the same in any order of the rows and columns,
    and in any units. Rows that stay tied differ in nothing that counts.
    """
    declared = declared_columns(frame)
    names = sorted(name for name in frame if declared[name].role in (*FORMING, "weight"))
    cells, order = with_text_names(frame).reset_index(drop=True), positions.copy()
    tied, ranks, count = np.arange(len(order)), np.zeros(len(order), np.int64), 1
    for name in names:
        codes, distinct = _ranks(cells[name].take(order[tied]))
        ranks, count = ranks * distinct + codes, count * distinct
        if count >= len(tied) or name == names[-1]:  # Later columns concern only the ties.
            by_rank = np.argsort(ranks, kind="stable")
            order[tied], ranks = order[tied[by_rank]], ranks[by_rank]
            starts = np.concatenate([[True], ranks[1:] != ranks[:-1], [True]])
            if (alone := starts[1:] & starts[:-1]).all():
                break
            tied, ranks = tied[~alone], np.cumsum(starts[:-1][~alone])
            count = int(ranks[-1]) + 1
    return order


def _ranks(values: pd.Series) -> tuple[np.ndarray, int]:
    """From 0, which is that of a gap; and how many there may be."""
    if isinstance(levels := values.array, pd.Categorical):
        texts = np.array([*map(str, levels.categories)], object)
        places = np.argsort(np.argsort(texts, kind="stable"))
        return np.append(places + 1, 0)[levels.codes], len(places) + 1
    codes, distinct = pd.factorize(values, sort=True)
    return codes + 1, len(distinct) + 1
