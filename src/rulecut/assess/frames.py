"""The frames that go into an assessment, and those that come out."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from rulecut.core.dtypes import TEXT
from rulecut.core.errors import RulecutError

PARTITION = {"method": TEXT, "k": "int64"}
CLUSTER = {**PARTITION, "cluster": "int64"}


def partitions_of(frame: pd.DataFrame, name: str = "labels") -> dict[int, np.ndarray]:
    """The columns k2, k3, … by rising K. Others, such as the rows' id, are not labels."""
    if not isinstance(frame, pd.DataFrame):
        raise RulecutError(f"{name} must be a DataFrame of labels, not {type(frame).__name__}.")
    found = {
        int(column[1:]): frame[column].to_numpy()
        for column in frame
        if re.fullmatch(r"k[1-9][0-9]*", str(column))
    }
    if not found or not len(frame):
        raise RulecutError(f"{name} must have rows, and columns named k2, k3, and so on.")
    for k, labels in found.items():
        if labels.dtype.kind not in "iu" or not 0 <= labels.min() <= labels.max() < k:
            raise RulecutError(f"Column k{k} of {name} must hold whole numbers from 0 to {k - 1}.")
    return dict(sorted(found.items()))


def partitions_by_method(
    labels: Mapping[str, pd.DataFrame], rows: int | None = None
) -> dict[str, dict[int, np.ndarray]]:
    """Each method's partitions, checked to label as many rows as the others, or ``rows``."""
    if not isinstance(labels, Mapping):
        raise RulecutError("labels must map each method's name to its DataFrame of labels.")
    found = {method: partitions_of(frame, repr(method)) for method, frame in labels.items()}
    for method, frame in labels.items():
        rows = len(frame) if rows is None else rows
        if len(frame) != rows:
            raise RulecutError(f"{method!r} labels {len(frame):,} rows, not {rows:,}.")
    return found


def typed_frame(records: Iterable[Mapping[str, Any]], dtypes: Mapping[str, Any]) -> pd.DataFrame:
    """One row per record, with the same columns and types even when there is none."""
    records = list(records)
    return pd.DataFrame(
        {name: pd.Series([r[name] for r in records], dtype=kind) for name, kind in dtypes.items()}
    )


def stacked_frame(blocks: Iterable[Mapping[str, Any]], dtypes: Mapping[str, Any]) -> pd.DataFrame:
    """As `typed_frame`, from blocks of rows. A block's single values stand for all its rows."""
    parts = [np.broadcast_arrays(*(block[name] for name in dtypes)) for block in blocks]
    return pd.DataFrame(
        {
            name: pd.Series(
                np.concatenate([part[j] for part in parts] or [np.empty(0)]), dtype=kind
            )
            for j, (name, kind) in enumerate(dtypes.items())
        }
    )
