"""A tree's labels for new rows, wherever they are and however many."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rulecut.assess.drift.shares import warn_of_gross_shift
from rulecut.core.limits import MAX_LEVELS
from rulecut.core.notices import as_notice, collect_notices, notify
from rulecut.data.arrival import locate
from rulecut.sources import is_spark
from rulecut.sources.base import Source
from rulecut.sources.batch_reader import BatchReader
from rulecut.sources.frames import as_frame
from rulecut.sources.new_rows import Batches, NewRows, OneBatch, new_rows
from rulecut.sources.opening import Steps, open_source
from rulecut.tree.notices import unseen_levels
from rulecut.tree.tree import Tree

LABELLING = "Labelling the rows"


def predict(
    tree: Tree,
    X: Any,
    *,
    training: Mapping[str, Any] | None = None,
    options: Mapping[str, Any] | None = None,
    progress: Steps | None = None,
) -> Any:
    """As `Tree.predict`, for raw rows from anywhere. The keywords are those of `new_rows`."""
    tree = tree.on((options or {}).get("as_of"))
    if is_spark(X):
        from rulecut.sources.spark import spark_labels

        return spark_labels(tree, X)
    with new_rows(tree, X, training=training, options=options, progress=progress) as rows:
        clusters = _clusters(tree.of_customers(), rows)
    warn_of_gross_shift(tree, _sizes(clusters, tree.n_clusters))
    labels = tree.as_given(clusters)
    if tree.rollup and isinstance(rows, OneBatch):
        return pd.Series(labels, rows.frame.index, name="segment")
    return labels


def predicted(tree: Tree, X: Any, source: Source | None = None) -> Any:
    """As `Tree.predict`, for a dataset whose cells an estimator takes as they are."""
    if is_spark(X):
        return predict(tree, X)
    source = source or open_source(X)
    names = list(locate(tree.needs, source.schema.names).values())
    return _clusters(
        tree, Batches(source, names or source.schema.names[:1], lambda b: as_frame(b.rows))
    )


def source_labels(tree: Tree, source: Source, options: Mapping[str, Any]) -> np.ndarray:
    """The cluster of each row of the source that the tree was made on."""
    notation = {name: options.get(name) for name in ("decimal", "dayfirst")}
    reading = BatchReader.of(source, tree.needs, notation)
    return _clusters(tree, Batches(source, reading.names, reading.frame))


def _clusters(tree: Tree, rows: NewRows) -> np.ndarray:
    """With one notice for each column that has unseen levels, in whichever batches."""

    def label(frame: pd.DataFrame) -> tuple[np.ndarray, list[str]]:
        with collect_notices() as notices:
            return tree.clusters(frame), notices

    clusters, done = np.empty(0, np.int32), 0
    counts: Counter[str] = Counter()
    levels: dict[str, list[str]] = defaultdict(list)
    for found, notices in rows.map(label, LABELLING):
        if done + len(found) > len(clusters):  # It grows in place, and so is never held twice.
            clusters.resize(done + done // 8 + len(found), refcheck=False)
        clusters[done : done + len(found)] = found
        done += len(found)
        for notice in map(as_notice, notices):
            if notice.code != unseen_levels.__name__:
                notify(notice)
                continue
            (name,) = notice.columns
            counts[name] += notice.values["count"]
            levels[name] = list(dict.fromkeys(levels[name] + notice.values["levels"]))[:MAX_LEVELS]
    for name, count in counts.items():
        notify(unseen_levels(name, count, done, levels[name]))
    clusters.resize(done, refcheck=False)
    return clusters


def _sizes(clusters: np.ndarray, k: int) -> np.ndarray:
    """A part at a time, since counting makes a copy that is twice as large."""
    parts = np.array_split(clusters, 1 + len(clusters) // 2**20)
    return np.sum([np.bincount(part[part >= 0], minlength=k) for part in parts], axis=0)
