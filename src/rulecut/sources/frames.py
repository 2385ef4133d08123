"""Arrow batches as pandas frames and as tables, with the same types whatever rows they hold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from rulecut.core.errors import RulecutError
from rulecut.data.columns import Column
from rulecut.data.series import encode, keep_integers
from rulecut.data.table import Table, assembled
from rulecut.sources.base import Batch


@dataclass(frozen=True)
class Weights:
    """The rows' weights: a column's name, one number for each row in order, or None for all 1."""

    given: str | np.ndarray | None
    exponent: int = 0
    """They are multiplied by 2 to this power, which keeps them exact and their squares in range."""

    @property
    def columns(self) -> list[str]:
        return [self.given] if isinstance(self.given, str) else []

    def of(self, batch: Batch, frame: pd.DataFrame) -> np.ndarray:
        if self.given is None:
            return np.ones(len(batch.rows))
        if isinstance(self.given, str):
            weights = encode(Column(self.given, "numeric"), frame[self.given])
        else:
            weights = self.given[batch.start : batch.start + len(batch.rows)]
            if len(weights) < len(batch.rows):
                raise RulecutError(f"There are only {len(self.given):,} weights, and more rows.")
        return np.ldexp(checked_weights(weights), self.exponent)


@dataclass(frozen=True)
class Encoder:
    """How a batch becomes a table with the columns and codes of the whole."""

    columns: tuple[Column, ...]
    weights: Weights

    @property
    def names(self) -> list[str]:
        return [*(column.name for column in self.columns), *self.weights.columns]

    def table(self, batch: Batch) -> Table:
        frame = as_frame(batch.rows)
        typed = [(column, encode(column, frame[column.name])) for column in self.columns]
        # A level can be new only if the rows have changed, which the end of the pass reports.
        table = assembled(typed, len(frame), None, ()).without_unseen()
        return replace(table, weights=self.weights.of(batch, frame))


def as_frame(rows: pa.RecordBatch | pa.Table) -> pd.DataFrame:
    table = pa.table(rows)
    for j, field in enumerate(table.schema):
        if pa.types.is_decimal(field.type):  # Arrow's direct cast is not always the nearest float.
            table = table.set_column(j, field.name, table[j].cast(pa.string()).cast(pa.float64()))
    return table.to_pandas(
        types_mapper=keep_integers,
        date_as_object=False,
        ignore_metadata=True,
        split_blocks=True,
        use_threads=False,
    )


def checked_weights(weights: np.ndarray) -> np.ndarray:
    if len(bad := weights[~(np.isfinite(weights) & (weights >= 0))]):
        raise RulecutError(f"Weights must be finite and not negative, but one is {bad[0]}.")
    return weights


def stacked(tables: Sequence[Table]) -> Table:
    tables = [table for table in tables if len(table)] or tables[:1]
    if len(tables) == 1:
        return tables[0]
    return replace(
        tables[0],
        numbers=np.concatenate([table.numbers for table in tables]),
        codes=np.concatenate([table.codes for table in tables]),
        weights=np.concatenate([table.weights for table in tables]),
    )
