"""One data set's files in a results folder, as the exports and the report read them."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from rulecut.cluster.methods import METHODS, lead, with_rules
from rulecut.core import store
from rulecut.core.phrases import joined
from rulecut.data.columns import Column
from rulecut.data.storage import load_table
from rulecut.pipeline.layout import Layout
from rulecut.tree.storage import load_trees, tree_for
from rulecut.tree.tree import Tree

Record = dict[str, Any]


class Result:
    """Only the files of ``methods`` are read, whatever else lies in the folder.

    Edited segments and rules for given labels count whenever the data set's scores have them.
    """

    def __init__(self, results: Path, name: str, methods: Sequence[str]) -> None:
        self.name, self.layout = name, Layout(results)
        self.path = self.layout.dataset_folder(name)
        scored = set(store.read_arrow(self.file("scores"), "scores")["method"].to_pylist())
        self.methods = [
            name
            for name, method in METHODS.items()
            if name in scored and (name in methods or not method.selectable)
        ]
        self.tree_methods = with_rules(self.methods)

    def file(self, kind: str, method: str = "") -> Path:
        return self.layout.dataset(self.name, kind, method)

    def has(self, kind: str) -> bool:
        """Whether the last run made that kind. `segment` leaves out what only a study needs."""
        if kind == "edits":
            return "edited" in self.methods
        if kind in ("fidelity", "fidelity_curve"):
            return "explain" in self.methods
        if kind == "hierarchy":
            return any(METHODS[method].hierarchy for method in self.methods)
        if kind == "moves":
            return "critical_k" in self.read("agreement")
        return self.file(kind).exists()

    def read(self, kind: str) -> pd.DataFrame:
        frame = store.read(self.file(kind), kind)
        return frame[frame["method"].isin(self.methods)] if "method" in frame else frame

    def records(self, kind: str) -> list[Record]:
        rows = store.read_arrow(self.file(kind), kind).to_pylist()
        return [row for row in rows if "method" not in row or row["method"] in self.methods]

    def details(self, kind: str) -> dict[str, Any]:
        return store.details(self.file(kind), kind)

    def notices(self) -> dict[str, list[str]]:
        """The notices of every stage, once each, under two headings."""
        by_text: dict[str, list[str]] = {}
        for method in self.methods:
            for text in self.label_details(method)["notices"]:
                by_text.setdefault(text, []).append(METHODS[method].title)
        computing = [
            text if all(name in text for name in names) else f"{joined(names)}: {text}"
            for text, names in by_text.items()
        ]
        for kind in filter(self.has, ("choice", "questions", "moves", "clusters")):
            computing += self.details(kind)["notices"]
        embedding = self.details("preparation" if self.has("preparation") else "space")
        reading = dict.fromkeys([*self.table["notices"], *embedding["notices"]])
        return {
            "About the input": [t for t in reading if t not in embedding.get("answered", ())],
            "About the computation": [
                text for text in dict.fromkeys(computing) if text not in reading
            ],
        }

    @cached_property
    def table(self) -> dict[str, Any]:
        return self.details("table")

    @cached_property
    def columns(self) -> list[Column]:
        return [Column.from_json(entry) for entry in self.table["columns"]]

    @cached_property
    def choice(self) -> dict[str, Any]:
        return self.details("choice")

    @cached_property
    def scores(self) -> pd.DataFrame:
        return self.read("scores")

    @cached_property
    def ks(self) -> list[int]:
        return sorted(set(self.scores["k"].tolist()))

    def ks_of(self, method: str) -> list[int]:
        return self.scores["k"][self.scores["method"] == method].tolist()

    @property
    def k(self) -> int:
        """The K to show first: the user's or the suggested one, or else the lowest."""
        return shown_k(self.choice["k"], self.ks_of(self.lead))

    @property
    def lead(self) -> str:
        """The method to show first."""
        return lead(self.methods)

    def labels(self, method: str, ks: Sequence[int]) -> pa.Table:
        return store.read_arrow(self.file("labels", method), "labels", [f"k{k}" for k in ks])

    show_rows, left_out = False, 0

    @cached_property
    def frame(self) -> pd.DataFrame:
        """The typed rows that were segmented, by id, in the order of `labels` and positions."""
        return load_table(self.file("table"))

    @cached_property
    def shown_frame(self) -> pd.DataFrame:
        """`frame` as profiles see it: codes read as missing, and derived columns added."""
        from rulecut.prepare import Preparation

        return Preparation.from_json(self.details("preparation")["preparation"]).shown(self.frame)

    def labelled(self, method: str) -> pa.Table:
        """Every row's id, then k2, k3, …, in the order of the input. A row left out has −1."""
        return store.read_arrow(self.file("labels", method), "labels")

    def arrow(self, kind: str) -> pa.Table:
        return store.read_arrow(self.file(kind), kind)

    def label_details(self, method: str) -> dict[str, Any]:
        return store.details(self.file("labels", method), "labels")

    def tree(self, method: str, k: int) -> Tree:
        return tree_for(self._trees[method], k)

    @cached_property
    def _trees(self) -> dict[str, dict[int, Tree]]:
        return {method: load_trees(self.file("trees", method)) for method in self.tree_methods}


def shown_k(chosen: int | None, ks: Sequence[int]) -> int:
    return chosen if chosen is not None and chosen in ks else ks[0]
