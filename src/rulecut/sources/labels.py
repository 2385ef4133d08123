"""A tree's labels for the rows of a source."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from rulecut.core.notices import collect_notices, notify
from rulecut.core.phrases import listing
from rulecut.data.arrival import locate
from rulecut.data.derived import source_columns
from rulecut.sources import is_spark
from rulecut.sources.frames import as_frame
from rulecut.sources.opening import open_source
from rulecut.sources.sources import Batch, Source
from rulecut.tree.tree import Tree

Framing = Callable[[Batch], pd.DataFrame]
_MOST_NOTICES = 5


def predicted(tree: Tree, X: Any, source: Source | None = None) -> Any:
    """As `Tree.predict`. For a Spark DataFrame it is a column expression, and nothing is read."""
    if is_spark(X):
        from rulecut.sources.spark import label_column

        return label_column(tree)
    source = source or open_source(X)
    names = list(locate(source_columns(tree.columns), source.schema.names).values())
    return labels_of(tree, source, names or source.schema.names[:1], lambda b: as_frame(b.rows))


def labels_of(tree: Tree, source: Source, names: Sequence[str], framing: Framing) -> np.ndarray:
    """With one notice for all the batches that have unseen levels."""
    labels, done = np.empty(source.rows or 0, np.int32), 0
    flagged: dict[str, int] = {}
    for _, found, flags in labelled(tree, source, names, framing):
        if done + len(found) > len(labels):
            labels.resize(2 * (done + len(found)), refcheck=False)
        labels[done : done + len(found)] = found
        done += len(found)
        for flag, count in flags[flags.str.contains("unseen level")].value_counts().items():
            flagged[str(flag)] = flagged.get(str(flag), 0) + count
    if flagged:
        notify(
            f"{sum(flagged.values()):,} of {done:,} rows hold what training never saw: "
            f"{listing(flagged, 4)}. tree.rules(complete=True) states their branch."
        )
    labels.resize(done, refcheck=False)
    return labels


def labelled(
    tree: Tree, source: Source, names: Sequence[str], framing: Framing, all_flags: bool = False
) -> Iterator[tuple[Batch, np.ndarray, pd.Series]]:
    """Each batch with its labels, and its flags if asked for or if it has unseen levels."""

    def label(batch: Batch) -> tuple[list[str], Batch, np.ndarray, pd.Series]:
        with collect_notices() as notices:
            frame = framing(batch)
        with collect_notices() as unseen:
            labels = tree.predict(frame)
            flags = pd.Series(tree.flags(frame) if unseen or all_flags else [], dtype="str")
        return notices, batch, labels, flags

    told: list[str] = []
    for notices, batch, labels, flags in source.map(label, names, "Labelling the rows"):
        told = first_notices(told, notices)
        yield batch, labels, flags
    for notice in told:
        notify(notice)


def first_notices(told: list[str], more: list[str]) -> list[str]:
    """The reader's notices quote examples, so that batches would go on giving new ones."""
    return list(dict.fromkeys(told + more))[: max(len(told) or len(more), _MOST_NOTICES)]
