"""A tree's labels for new rows, wherever they are and however many."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rulecut.assess.drift.shares import warn_of_gross_shift
from rulecut.core.notices import collect_notices, notify
from rulecut.data.arrival import locate
from rulecut.data.derived import column_values, source_columns
from rulecut.data.series import plain
from rulecut.sources import is_spark, notices
from rulecut.sources.frames import as_frame
from rulecut.sources.new_rows import Batches, NewRows, new_rows
from rulecut.sources.opening import Steps, open_source
from rulecut.sources.reading import Reading
from rulecut.sources.sources import Source
from rulecut.tree.tree import Tree

LABELLING = "Labelling the rows"
_NAMED_LEVELS = 8


def predict(
    tree: Tree,
    X: Any,
    *,
    training: Mapping[str, Any] | None = None,
    options: Mapping[str, Any] | None = None,
    progress: Steps | None = None,
) -> Any:
    """The label of each raw row or, for a Spark DataFrame, a column expression.

    The keywords are those of `new_rows`.
    """
    if is_spark(X):
        return predicted(tree, X)
    with new_rows(tree, X, training=training, options=options, progress=progress) as rows:
        clusters = _clusters(tree, rows)
    warn_of_gross_shift(tree, _sizes(clusters, tree.n_clusters))
    return clusters


def predicted(tree: Tree, X: Any, source: Source | None = None) -> Any:
    """As `Tree.predict`, for a dataset whose cells an estimator takes as they are."""
    if is_spark(X):
        from rulecut.sources.spark import label_column

        return label_column(tree)
    source = source or open_source(X)
    names = list(locate(source_columns(tree.columns), source.schema.names).values())
    return _clusters(
        tree, Batches(source, names or source.schema.names[:1], lambda b: as_frame(b.rows))
    )


def labels_of(tree: Tree, source: Source, names: list[str], typed: Any) -> np.ndarray:
    return _clusters(tree, Batches(source, names, typed))


def source_labels(tree: Tree, source: Source, options: Mapping[str, Any]) -> np.ndarray:
    """The cluster of each row of the source that the tree was made on."""
    notation = {name: options.get(name) for name in ("decimal", "dayfirst")}
    reading = Reading.of(source, source_columns(tree.columns), notation)
    return _clusters(tree, Batches(source, reading.names, reading.frame))


def _clusters(tree: Tree, rows: NewRows) -> np.ndarray:
    def label(frame: pd.DataFrame) -> tuple[np.ndarray, dict[str, pd.Series]]:
        with collect_notices() as surprises:
            clusters = tree.predict(frame)
        return clusters, _unseen(tree, frame[clusters >= 0]) if surprises else {}

    clusters, done = np.empty(0, np.int32), 0
    counts: Counter[str] = Counter()
    levels: dict[str, list[str]] = defaultdict(list)
    for found, unseen in rows.map(label, LABELLING):
        if done + len(found) > len(clusters):  # It grows in place, and so is never held twice.
            clusters.resize(done + done // 8 + len(found), refcheck=False)
        clusters[done : done + len(found)] = found
        done += len(found)
        for name, cells in unseen.items():
            counts[name] += len(cells)
            levels[name] = list(dict.fromkeys([*levels[name], *cells.unique()]))[:_NAMED_LEVELS]
    for name, count in counts.items():
        notify(notices.unseen_levels(name, count, done, levels[name]))
    clusters.resize(done, refcheck=False)
    return clusters


def _unseen(tree: Tree, frame: pd.DataFrame) -> dict[str, pd.Series]:
    """By column, the cells whose level training never saw."""
    found, names = {}, locate(tree.columns, list(frame))
    for column in tree.columns:
        if column.is_categorical and column.name in names:
            cells = frame[names[column.name]].rename(column.name)
            codes = column_values(column, cells.to_frame())
            if (new := np.isin(codes, [*column.unused, len(column.levels) + 1])).any():
                found[column.name] = plain(cells)[new].astype(str)
    return found


def _sizes(clusters: np.ndarray, k: int) -> np.ndarray:
    """A part at a time, since counting makes a copy that is twice as large."""
    parts = np.array_split(clusters, 1 + len(clusters) // 2**20)
    return np.sum([np.bincount(part[part >= 0], minlength=k) for part in parts], axis=0)
