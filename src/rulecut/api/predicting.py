"""The file of labels for new rows, which the command and the editor both give."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rulecut.core.notices import collect_notices, notify
from rulecut.data.storage import id_name
from rulecut.present.export.batches import write_frames
from rulecut.sources import notices
from rulecut.sources.labels import LABELLING
from rulecut.sources.new_rows import new_rows
from rulecut.sources.opening import Steps, short_name
from rulecut.tree.tree import Tree


def write_labels(
    tree: Tree,
    X: Any,
    out: Path,
    *,
    details: Mapping[str, Any],
    options: Mapping[str, Any] | None = None,
    progress: Steps | None = None,
) -> np.ndarray:
    """Write each row's id, label, name and flag, and give the rows in each cluster.

    ``details`` are those of the tree's file, and the other keywords those of `new_rows`.
    """
    options = options or {}
    tree = tree.on(options.get("as_of"))
    rules, id = tree.of_customers(), details.get("id")
    counts, flags = np.zeros(1 + tree.n_clusters, np.int64), Counter[str]()
    training = details.get("source")
    with new_rows(tree, X, id=id, training=training, options=options, progress=progress) as rows:
        if id and not rows.id:
            notify(notices.numbered_rows(short_name(X, options), id))

        def frames() -> Iterator[pd.DataFrame]:
            for clusters, frame in rows.map(partial(_lines, rules), LABELLING):
                counts[:] += np.bincount(clusters + 1, minlength=len(counts))
                flags.update(frame["flag"][frame["flag"] != ""].value_counts(sort=False).to_dict())
                yield frame

        write_frames(frames(), out)
    if counts[0]:
        notify(notices.rows_outside(int(counts[0]), str(rules.scope)))
    if flags:
        notify(notices.flagged_rows(flags.total(), int(counts.sum()), list(flags)))
    return counts[1:]


def _lines(tree: Tree, rows: pd.DataFrame) -> tuple[np.ndarray, pd.DataFrame]:
    with collect_notices():  # The flags say the same, row by row.
        clusters = tree.clusters(rows)
    lines = {id_name(rows.index): rows.index, "cluster": _labels(tree, clusters)}
    if tree.names:
        lines["name"] = pd.array(tree.names, "string").take(clusters, allow_fill=True)
    return clusters, pd.DataFrame(lines | {"flag": pd.array(tree.flags(rows), "string")})


def _labels(tree: Tree, clusters: np.ndarray) -> Any:
    """As `Tree.as_given`, in a type that is the same for all batches."""
    if not tree.given:
        return clusters
    labels = pd.array(tree.as_given(np.arange(-1, tree.n_clusters)).tolist())
    return (labels.astype("string") if labels.dtype.kind == "O" else labels).take(clusters + 1)
