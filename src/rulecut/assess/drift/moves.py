"""Who changed segment between two tables that name their rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rulecut.core.notices import notify
from rulecut.core.phrases import counted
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

    def __str__(self) -> str:
        return (
            f"Of the {counted(self.common, 'row')} in both tables, {self.moved:,} changed segment; "
            f"{self.joined:,} joined and {self.left:,} left."
        )


def moves(then: pd.Series, now: pd.Series, k: int) -> Moves | None:
    """From each table's labels by id. None if the ids do not pair any rows."""
    then, now = (labels.set_axis(labels.index.astype(str)) for labels in (then, now))
    if not (then.index.is_unique and now.index.is_unique):
        notify("Some ids repeat, so moves between segments are not counted.")
        return None
    places = then.index.get_indexer(now.index)
    before, after = then.to_numpy()[places[places >= 0]], now.to_numpy()[places >= 0]
    if not len(before):
        return None
    table = pd.DataFrame(
        np.bincount(before * k + after, minlength=k * k).reshape(k, k),
        pd.RangeIndex(k, name="then"),
        pd.RangeIndex(k, name="now"),
    )
    transfer = int(compare(before, after)["transfer"])
    return Moves(table, transfer, len(now) - len(after), len(then) - len(before))
