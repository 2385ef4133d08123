"""Labels that come apart from their table, joined to it as its column of known classes."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rulecut.core.errors import RulecutError
from rulecut.core.notices import notify
from rulecut.core.phrases import listing
from rulecut.data.columns import ATTRS_KEY, Column
from rulecut.pipeline import notices
from rulecut.prepare.preparation import free_name


def with_labels(frame: pd.DataFrame, labels: Any) -> pd.DataFrame:
    """Where both have ids, which for a Series is a named index, ids pair them. Else order does."""
    if isinstance(labels, pd.Series) and labels.index.name is not None:
        if frame.index.name != "row" or labels.index.name == "row":
            labels = _by_id(frame.index, labels)
        else:
            notify(notices.labels_by_position())
    if np.ndim(labels) != 1 or len(labels) != len(frame):
        raise RulecutError(
            f"Expected {len(frame):,} labels, one for each row, but got shape {np.shape(labels)}."
        )
    values = pd.Series(labels if hasattr(labels, "dtype") else list(labels)).astype(object)
    if len({isinstance(value, str) for value in values.dropna().unique()}) > 1:
        values = values.map(str, na_action="ignore")
    classes = pd.Categorical(values.infer_objects().array)
    if classes.categories.dtype.kind in "mM":
        classes = classes.rename_categories(classes.categories.astype(str))
    declared = frame.attrs[ATTRS_KEY]["columns"]
    name = free_name("label", [column["name"] for column in declared])
    column = Column(name, "nominal", "class", "the labels to explain")
    column = replace(column, levels=tuple(classes.categories.tolist()))
    labelled = frame.assign(**{name: classes})
    labelled.attrs[ATTRS_KEY] = frame.attrs[ATTRS_KEY] | {"columns": [*declared, column.to_json()]}
    return labelled


def _by_id(ids: pd.Index, labels: pd.Series) -> pd.Series:
    if labels.index.equals(ids):
        return labels
    wanted, labels = ids.astype(str), labels.set_axis(labels.index.astype(str))
    if not labels.index.is_unique:
        repeated = labels.index[labels.index.duplicated()]
        raise RulecutError(f"The labels repeat the ids {listing(repeated.unique(), 3)}.")
    if len(absent := wanted.difference(labels.index)):
        raise RulecutError(f"There is no label for the rows {listing(absent, 3)}.")
    if extra := len(labels.index.difference(wanted)):
        notify(notices.labels_unused(extra))
    return labels.reindex(wanted)
