"""The counts for a drift check, from a table that is read in passes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rulecut.assess.drift.counts import Counting, Counts
from rulecut.assess.drift.moves import Moves, moves
from rulecut.core.notices import collect_notices, notify
from rulecut.data.columns import ATTRS_KEY, Column
from rulecut.data.derived import source_columns
from rulecut.pipeline.run import Progress
from rulecut.sources.labels import first_notices
from rulecut.sources.opening import watched
from rulecut.sources.reading import Reading
from rulecut.sources.sources import Batch


@dataclass
class _Seen:
    counts: Counts
    notices: list[str]
    paired: list[pd.Series]
    """The labels, by id, of the rows that training had too."""
    room: int

    def merge(self, other: "_Seen") -> "_Seen":
        both = {n: own for n, own in self.counts.columns.items() if n in other.counts.columns}
        self.counts = replace(self.counts, columns=both) + other.counts
        self.notices = first_notices(self.notices, other.notices)
        if self.room >= 0:  # Beyond that, it is clear that ids repeat.
            self.paired += other.paired
            self.room -= sum(map(len, other.paired))
        return self


def count_in_passes(
    X: Any,
    options: Mapping[str, Any],
    counting: Counting,
    others: list[Column],
    before: pd.Series | None,
    progress: Progress,
) -> tuple[Counts, Moves | None]:
    """``others`` are read if they are there. ``before`` are the labels of training, by id."""
    own = {name: value for name, value in options.items() if name != "renamed"}
    with watched(X, own, progress) as source:
        needed = source_columns(counting.tree.columns)
        reading = Reading.of(source, needed, own, optional=others, renamed=options["renamed"])
        ids = None if before is None or not reading.id else before.index.astype(str).unique()
        if ids is not None:
            ids.get_indexer(ids[:1])  # Its table is built once, and not by each thread.

        def count(batch: Batch) -> _Seen:
            with collect_notices() as notices:
                rows = reading.frame(batch)
            labels, paired = counting.labels(rows), []
            if ids is not None:
                own = pd.Index(pc.utf8_trim_whitespace(reading.ids(batch).cast(pa.string())), "str")
                paired = [pd.Series(labels, own)[ids.get_indexer(own) >= 0]]
            room = 0 if ids is None else len(ids) - len(paired[0])
            return _Seen(_counts(counting, rows, labels, others), notices, paired, room)

        seen = source.fold(count, _Seen.merge, reading.names, "Counting the rows")
    for notice in seen.notices:
        notify(notice)
    if before is None or not seen.paired:
        return seen.counts, None
    found = moves(before, pd.concat(seen.paired), counting.tree.n_clusters)
    return seen.counts, found and replace(found, joined=int(seen.counts.sizes.sum()) - found.common)


def _counts(
    counting: Counting, rows: pd.DataFrame, labels: np.ndarray, others: list[Column]
) -> Counts:
    weights = [column for column in others if column.role == "weight" and column.name in rows]
    if weights and not rows[weights[0].name].any():  # In a whole table, that would be an error.
        counts = counting.count(rows, labels)
        return replace(counts, sums=None if counts.sums is None else 0 * counts.sums)
    rows.attrs[ATTRS_KEY] = {"columns": [column.to_json() for column in weights]}
    return counting.count(rows, labels)
