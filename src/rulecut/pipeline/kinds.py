"""What passes between stages, and how each kind of it is written and read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa

from rulecut.cluster.methods import METHODS
from rulecut.core import store
from rulecut.core.files import StrPath
from rulecut.data.storage import load_table, save_table
from rulecut.pipeline.rows import Rows
from rulecut.tree.storage import load_trees, save_trees, tree_for
from rulecut.tree.tree import Tree

if TYPE_CHECKING:
    from rulecut.cluster.space.space import Space

T = TypeVar("T", covariant=True)

_AS_ARROW = ("labels", "moves", "neighbours", "agreement", "distribution", "index_extremes")
"""Those that hold the rows' ids, or types that pandas would change, such as very large counts."""
_RANK = "rulecut: rank"
"""In a table's file: each row's place among those that are segmented, or −1."""


@dataclass(frozen=True)
class Stored(Generic[T]):
    data: T
    details: dict[str, Any] = field(default_factory=dict)
    """Facts that JSON can hold, such as the stage's ``notices``."""
    at_hand: dict[Any, Any] = field(default_factory=dict, compare=False, repr=False)
    """What its maker had anyway, for later stages. It goes when the run is finished."""


Typed: TypeAlias = Stored[Rows]
Embedded: TypeAlias = Stored["Space"]
Frame: TypeAlias = Stored[pd.DataFrame]
Labels: TypeAlias = Stored[pa.Table]
"""The ids of all rows in the order of the input, and then the columns k2, k3, …."""
Trees: TypeAlias = Stored[Mapping[int, Tree]]
Outputs: TypeAlias = dict[str, Stored[Any]]
"""What a stage returns, by kind."""
NOTHING: Mapping[str, Any] = MappingProxyType({})
"""For an input of several files, where there may be none."""


def save(kind: str, path: StrPath, stored: Stored[Any]) -> None:
    if kind == "table":
        rows, frame = stored.data, stored.data.whole
        if rows.positions is not None:
            frame = frame.assign(**{_RANK: rows.scattered(np.arange(len(rows.positions)))})
        save_table(path, frame, stored.details["file"])
    elif kind == "space":
        from rulecut.cluster.space.storage import save_space  # Only jobs that compute load numba.

        save_space(path, stored.data, **stored.details)
    elif kind == "trees":
        save_trees(path, stored.data, id=stored.details["id"], source=stored.details["source"])
    else:
        store.write(path, kind, stored.data, **stored.details)


def load(kind: str, path: StrPath) -> Stored[Any]:
    """Read a file of that kind or, for ``ids`` and ``classes``, that part of a table's file."""
    if kind in ("table", "ids", "classes"):
        return _load_rows(kind, path)
    details = store.details(path, kind)
    if kind == "space":
        from rulecut.cluster.space.storage import load_space

        return Stored(load_space(path))
    if kind == "trees":
        return Stored(load_trees(path), details)
    return Stored((store.read_arrow if kind in _AS_ARROW else store.read)(path, kind), details)


def _load_rows(part: str, path: StrPath) -> Typed:
    details = store.details(path, "table")
    ranked = [_RANK] if "left_out" in details["source"] else []
    classes = [column["name"] for column in details["columns"] if column["role"] == "class"]
    frame = load_table(path, {"ids": ranked, "classes": classes + ranked}.get(part))
    if not ranked:
        return Stored(Rows(frame), details)
    order = np.argsort(frame.pop(_RANK).to_numpy())
    return Stored(Rows(frame, order[details["source"]["left_out"] :]), details)


def label_frames(labels: Mapping[str, Labels], rows: Rows) -> dict[str, pd.DataFrame]:
    """Each method's columns k2, k3, …, for the rows as the stages see them."""
    return {
        method: pd.DataFrame(
            {f"k{k}": own for k, own in labels_by_k(stored, rows).items()}, copy=False
        )
        for method, stored in labels.items()
    }


def labels_by_k(labels: Labels, rows: Rows) -> dict[int, np.ndarray]:
    """For the rows as the stages see them."""
    if held := labels.at_hand.copy():
        return held
    columns = rows.gathered(labels.data.remove_column(0)).columns
    return {k: column.to_numpy() for k, column in zip(ks_of(labels), columns, strict=True)}


def ks_of(labels: Labels) -> list[int]:
    return [int(name[1:]) for name in labels.data.column_names[1:]]


def trees_by_k(method: str, trees: Trees, ks: list[int]) -> dict[int, Tree]:
    """A method that cannot be selected has its own one K, whatever ``ks`` is."""
    return {k: tree_for(trees.data, k) for k in (ks if METHODS[method].selectable else trees.data)}
