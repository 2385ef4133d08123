"""A run's segments held against new rows."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rulecut.api.new_rows import as_in_training
from rulecut.assess.drift.counts import Counting, Counts
from rulecut.assess.drift.moves import moves
from rulecut.assess.drift.verdict import Drift, judge
from rulecut.core.notices import collect_notices, notify
from rulecut.data.columns import ATTRS_KEY, Column, declared_columns
from rulecut.data.derived import source_columns
from rulecut.data.read import read_new_rows
from rulecut.pipeline.run import Progress, Run
from rulecut.pipeline.stages.encode import preparation_of
from rulecut.sources import is_large


def reference(run: Run) -> tuple[Counting, Counts, pd.Series]:
    """How to count rows, with the counts and the labels of those that the run was made on."""
    frame = run["table"].data
    counting = Counting(run.tree, preparation_of(run["preparation"]), run["space"].data, frame)
    labels = run["labels", run.method].data[f"k{run.k}"].to_numpy()
    return counting, counting.count(frame, labels), pd.Series(labels, frame.index)


def new_rows(run: Run, counting: Counting, X: Any, read_options: dict[str, Any]) -> pd.DataFrame:
    """The columns of the rules, with those others that the new rows have."""
    needed, others = source_columns(counting.tree.columns), _others(run, counting)
    if isinstance(X, np.ndarray):
        X = pd.DataFrame(X, columns=counting.tree.inputs)
    rows = read_new_rows(X, needed, optional=others, **_options(run, X, read_options))
    weights = [c.to_json() for c in others if c.role == "weight" and c.name in rows]
    rows.attrs[ATTRS_KEY] = {"columns": weights}
    return rows


def drift(
    run: Run, X: Any, read_options: dict[str, Any], progress: Progress = lambda step: None
) -> Drift:
    counting, then, labelled = reference(run)
    before = labelled if run["table"].details["id_column"] is not None else None
    with collect_notices() as notices:
        if run["table"].details["source"].get("sampled"):
            then, before = replace(then, sizes=np.array(run.tree.sizes)), None
            notify(
                "The folder keeps only a sample of the earlier rows. The columns are compared with "
                "that sample, and moves between segments are not counted."
            )
        options = _options(run, X, read_options)
        if is_large(X):
            from rulecut.api.drifting_large import count_in_passes

            others = _others(run, counting)
            now, moved = count_in_passes(X, options, counting, others, before, progress)
        else:
            rows = new_rows(run, counting, X, read_options)
            labels, moved = counting.labels(rows), None
            if before is not None and rows.index.name == options["id"]:
                moved = moves(before, pd.Series(labels, rows.index), run.tree.n_clusters)
            now = counting.count(rows, labels)
    found = judge(counting, then, now, moved)
    for notice in (notices := [*notices, *found.notices]):
        notify(notice)
    return replace(found, notices=notices)


def _others(run: Run, counting: Counting) -> list[Column]:
    needed = source_columns(counting.tree.columns)
    weights = [c for c in declared_columns(run["table"].data).values() if c.role == "weight"]
    return [column for column in (*counting.sources, *weights) if column not in needed]


def _options(run: Run, X: Any, read_options: dict[str, Any]) -> dict[str, Any]:
    details = run["table"].details
    return {"id": details["id_column"], **as_in_training(details["source"], X)} | read_options
