"""Who changed segment between two tables that name their rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from rulecut.assess.drift import notices
from rulecut.core.notices import Notice, notify
from rulecut.partitions.compare import compare


@dataclass(frozen=True, eq=False)
class Moves:
    table: pd.DataFrame
    """The rows of both tables, by their segment then (down) and now (across)."""
    transfer: int
    """The fewest of those that must change segment, if the segments' numbers may be swapped."""
    joined: int
    left: int

    @property
    def common(self) -> int:
        return int(self.table.to_numpy().sum())

    @property
    def moved(self) -> int:
        return self.common - int(np.trace(self.table))

    @property
    def notice(self) -> Notice:
        return notices.rows_moved(self.common, self.moved, self.joined, self.left)

    def __str__(self) -> str:
        return str(self.notice)


def id_texts(ids: pd.Index) -> pd.Index:
    """Ids in one form, whether a table holds 7, 7.0 or " 7"."""
    if ids.dtype.kind == "f":
        ids = pd.Index(pa.array(ids).cast(pa.string()).to_pandas())
    return ids.astype(str).str.strip()


def moves(then: pd.Series, now: pd.Series, k: int, rows_now: int) -> Moves | None:
    """From labels by id. ``now`` has only ids of ``then``. None if they pair no rows."""
    if not (then.index.is_unique and now.index.is_unique):
        notify(notices.repeated_ids())
        return None
    before, after = then.to_numpy()[then.index.get_indexer(now.index)], now.to_numpy()
    if not len(before):
        return None
    table = pd.DataFrame(
        np.bincount(before.astype(int) * k + after, minlength=k * k).reshape(k, k),
        pd.RangeIndex(k, name="then"),
        pd.RangeIndex(k, name="now"),
    )
    transfer = int(compare(before, after)["transfer"])
    return Moves(table, transfer, rows_now - len(after), len(then) - len(before))
