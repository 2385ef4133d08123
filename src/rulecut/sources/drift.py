"""Segments held against new rows, wherever they are and however many."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from rulecut.assess.drift import notices
from rulecut.assess.drift.counts import Counting, Counts
from rulecut.assess.drift.moves import id_texts, moves
from rulecut.assess.drift.verdict import Drift, judge
from rulecut.cluster.space.space import Space
from rulecut.core.notices import collect_notices, notify
from rulecut.prepare import Preparation
from rulecut.sources.new_rows import new_rows
from rulecut.sources.opening import Steps
from rulecut.tree.tree import Tree


def drift(
    tree: Tree,
    preparation: Preparation,
    space: Space,
    frame: pd.DataFrame,
    labels: np.ndarray,
    X: Any,
    *,
    details: Mapping[str, Any],
    options: Mapping[str, Any] | None = None,
    names: Sequence[str] = (),
    target: str | None = None,
    left_out: int = 0,
    progress: Steps | None = None,
) -> Drift:
    """Compare the raw rows ``X`` with ``frame``, whose rows are in the clusters ``labels``.

    ``details`` are those of the training table, and ``left_out`` counts its rows that ``frame``
    lacks because they lie outside the tree's scope. ``names`` are what the report calls the
    segments.
    """
    tree = tree.on((options or {}).get("as_of"))
    counting = Counting(tree.of_customers(), preparation, space, frame, target)
    then = counting.count(frame, labels)
    id = tree.rollup.per if tree.rollup else details["id_column"]
    then = replace(then, outside=then.outside + left_out)
    before = pd.Series(labels, id_texts(frame.index))[labels >= 0] if id else None
    with collect_notices() as told:
        if details["source"].get("sampled"):
            sizes = np.array(tree.sizes)
            outside = round(then.outside * sizes.sum() / then.sizes.sum())
            then, before = replace(then, sizes=sizes, outside=outside), None
            notify(notices.compared_with_sample())
        reading = {"training": details["source"], "options": options, "progress": progress}
        with new_rows(tree, X, optional=counting.sources, id=id, **reading) as rows:
            ids = before.index.unique() if before is not None and rows.id else None
            if ids is not None:
                ids.get_indexer(ids[:1])  # Its table is built once, and not by each thread.
            now = rows.fold(partial(_count, counting, ids), _Seen.merge, "Counting the rows")
        moved = None
        if before is not None and now.paired:
            moved = moves(before, pd.concat(now.paired), tree.n_clusters, now.counts.rows)
        found = judge(counting, then, now.counts, moved, names or tree.titles)
    for notice in told:
        notify(notice)
    return replace(found, notices=told)


@dataclass
class _Seen:
    counts: Counts
    paired: list[pd.Series]
    """The labels, by id, of the rows that training had too."""
    room: int

    def merge(self, other: "_Seen") -> "_Seen":
        self.counts += other.counts
        if self.room >= 0:  # Beyond that, it is clear that ids repeat.
            self.paired += other.paired
            self.room -= sum(map(len, other.paired))
        return self


def _count(counting: Counting, ids: pd.Index | None, frame: pd.DataFrame) -> _Seen:
    labels = counting.labels(frame)
    counts = counting.count(frame, labels)
    if ids is None:
        return _Seen(counts, [], 0)
    own = id_texts(frame.index)
    paired = pd.Series(labels, own)[(ids.get_indexer(own) >= 0) & (labels >= 0)]
    return _Seen(counts, [paired], len(ids) - len(paired))
