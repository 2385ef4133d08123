"""What passes between stages, and how each kind of it is written and read.

``data`` is a frame, except for these kinds:

- ``table``: the typed frame of `read_table`. ``ids`` and ``classes`` are parts of its file.
- ``space``: a `Space`.
- ``trees``: a `Tree` for each K that the file holds.
- ``labels``, ``moves``: an Arrow table that starts with the rows' ids.
- A kind whose types pandas would change, such as very large counts: an Arrow table when loaded.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from rulecut.core import store
from rulecut.core.files import StrPath
from rulecut.data.storage import load_ids, load_table, save_table

_AS_ARROW = ("labels", "moves", "neighbours", "agreement", "distribution", "index_extremes")


@dataclass(frozen=True)
class Stored:
    data: Any
    details: dict[str, Any] = field(default_factory=dict)
    """Facts that JSON can hold, such as the stage's ``notices``."""


Outputs = dict[str, Stored]
"""What a stage returns, by kind."""


def save(kind: str, path: StrPath, stored: Stored) -> None:
    if kind == "table":
        save_table(path, stored.data, stored.details["file"])
    elif kind == "space":
        from rulecut.cluster.space.storage import (
            save_space,  # Only the jobs that compute load numba.
        )

        save_space(path, stored.data, **stored.details)
    elif kind == "trees":
        from rulecut.tree.format import save_trees

        save_trees(path, stored.data, id=stored.details["id"], source=stored.details["source"])
    else:
        store.write(path, kind, stored.data, **stored.details)


def load(kind: str, path: StrPath) -> Stored:
    """Read a file of that kind or, for ``ids`` and ``classes``, that part of a table's file."""
    if kind in ("table", "ids", "classes"):
        details = store.details(path, "table")
        if kind == "ids":
            return Stored(load_ids(path), details)
        known = [column["name"] for column in details["columns"] if column["role"] == "class"]
        return Stored(load_table(path, known if kind == "classes" else None), details)
    details = store.details(path, kind)
    if kind == "space":
        from rulecut.cluster.space.storage import load_space

        return Stored(load_space(path), {})
    if kind == "trees":
        from rulecut.tree.storage import load_trees

        return Stored(load_trees(path), details)
    return Stored((store.read_arrow if kind in _AS_ARROW else store.read)(path, kind), details)


def label_frames(labels: Mapping[str, Stored]) -> dict[str, pd.DataFrame]:
    """Each method's columns k2, k3, …, without the rows' ids."""
    return {
        method: stored.data.drop_columns(stored.details["id"]).to_pandas(split_blocks=True)
        for method, stored in labels.items()
    }


def ks_of(labels: Stored) -> list[int]:
    return [int(name[1:]) for name in labels.data.column_names[1:]]
