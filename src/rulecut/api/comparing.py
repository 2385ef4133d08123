"""Comparing partitions that may be `Segments` or results folders."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rulecut.core.errors import RulecutError
from rulecut.partitions.compare import compare as compare_labels

if TYPE_CHECKING:
    from rulecut.api.segments import Segments
    from rulecut.core.files import StrPath
    from rulecut.partitions.contingency import Labels
    from rulecut.pipeline.result import Result


def compare(a: "Labels | Segments | StrPath", b: "Labels | Segments | StrPath") -> dict[str, float]:
    """How far apart two partitions of the same rows are.

    Parameters
    ----------
    a, b : sequence, Segments or path
        One label for each row, of any hashable type, or segments, or their folder. Rows are paired
        by position, but by id where both are segments of tables with ids. Rows that were left out
        form one class.

    Returns
    -------
    dict
        ``transfer`` is the fewest rows that must change class to turn a into b. The indices
        ``rand``, ``jaccard``, ``adjusted_rand`` and ``wallace`` are 1 for equal partitions, even
        where the formula is 0/0. Wallace is 0 when just one partition is all singletons.
        ``lerman`` and ``lerman_normalized`` are NaN when shuffling cannot change the number of
        common pairs, as with one class or only singletons.

    Examples
    --------
    >>> result = compare([1, 1, 1, 2, 2, 2, 3, 3], list("wxwywwxz"))
    >>> result["transfer"], round(result["rand"], 3)
    (4, 0.643)
    """
    first, second = _labels(a), _labels(b)
    if first is not a and second is not b and first.index.name and second.index.name:
        first, second = (own.set_axis(own.index.astype(str)) for own in (first, second))
        if apart := len(first.index.symmetric_difference(second.index)):
            raise RulecutError(
                f"The segments are of different rows: {apart:,} ids are in only one of them. "
                "`rulecut compare` with --common compares the others."
            )
        second = second.reindex(first.index)
    return compare_labels(first, second)


def labels_in(folder: "StrPath", k: int | None = None) -> pd.Series:
    """Those of the segments that a folder shows or, given ``k``, of that number of them."""
    from rulecut.pipeline.loading import looking

    return looking(folder, None, lambda result: shown_labels(result, k))


def shown_labels(result: "Result", k: int | None = None) -> pd.Series:
    """By id. The index has no name if the table had no ids."""
    if result.table["source"].get("sampled"):
        raise RulecutError(
            "These segments keep only a sample's labels. Label all the rows with predict, and "
            "compare those."
        )
    table, k = result.labelled(result.lead), k or result.k
    if f"k{k}" not in table.column_names:
        raise RulecutError(f"These segments have no labels for K = {k}.")
    ids = pd.Index(table[0].to_pandas()).rename(result.table["id_column"])
    return pd.Series(result.tree(result.lead, k).as_given(np.array(table[f"k{k}"])), ids)


def _labels(given: Any) -> Any:
    if isinstance(given, os.PathLike) or (isinstance(given, str) and Path(given).is_dir()):
        return labels_in(given)
    return shown_labels(given._run) if hasattr(given, "_run") else given
