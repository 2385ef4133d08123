"""What the stages made of one table, in memory or in a folder, and which of it is shown."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa

from rulecut.cluster.methods import METHODS, lead, with_rules
from rulecut.core import store
from rulecut.core.compute.partner import has_partner
from rulecut.core.compute.threads import MANY_ROWS
from rulecut.core.errors import RulecutError
from rulecut.core.notices import Notice, as_notice
from rulecut.core.phrases import joined
from rulecut.data.columns import Column
from rulecut.pipeline import kinds
from rulecut.pipeline.kinds import Stored
from rulecut.pipeline.layout import Key, Layout
from rulecut.pipeline.rows import Rows
from rulecut.tree.storage import tree_for
from rulecut.tree.tree import Tree

if TYPE_CHECKING:
    from rulecut.prepare import Preparation

Record = dict[str, Any]


class Result:
    """A kind is read from its file when it is first asked for. Rows of other methods are hidden."""

    def __init__(
        self,
        name: str,
        methods: Sequence[str],
        made: Mapping[Key, Stored[Any]] | None = None,
        layout: Layout | None = None,
    ) -> None:
        self.name, self.made, self._layout = name, dict(made or {}), layout
        self.methods = [method for method in METHODS if method in methods]
        self.tree_methods = with_rules(self.methods)

    @classmethod
    def in_folder(cls, results: Path, name: str, methods: Sequence[str]) -> "Result":
        """Of ``methods``, and of those that other settings asked for in the last run."""
        layout = Layout(results)
        scores = store.read_arrow(layout.dataset(name, "scores"), "scores", ["method"])
        scored = set(scores["method"].to_pylist())
        own = [each for each in scored if each in methods or not METHODS[each].selectable]
        return cls(name, own, layout=layout)

    def __getitem__(self, wanted: str | tuple[Any, ...]) -> Stored[Any]:
        key = Key(wanted) if isinstance(wanted, str) else Key(*wanted)
        if key not in self.made:
            self._fetch(key)
        return self.made[key]

    def _fetch(self, key: Key) -> None:
        self.made[key] = kinds.load(key.kind, self.file(*key))

    @property
    def layout(self) -> Layout:
        if self._layout is None:
            raise RulecutError("These segments are in no folder. Save them first.")
        return self._layout

    def file(self, kind: str, method: str = "", shard: int | str = 0) -> Path:
        return self.layout.dataset(self.name, kind, method, shard)

    def has(self, kind: str) -> bool:
        """Whether the last run made that kind, whatever an earlier one left in the folder."""
        if owners := [name for name, method in METHODS.items() if kind in method.kinds]:
            return any(name in self.methods for name in owners)
        if kind == "moves":
            tested = "critical_k" in self.read("agreement")
            return tested and (Key(kind) in self.made or self.file(kind).exists())
        if kind == "outcome":
            return self.target is not None
        if kind == "candidates":
            return "candidate" in self.details("preparation")
        return Key(kind) in self.made or self.file(kind).exists()

    def details(self, kind: str, method: str = "") -> dict[str, Any]:
        if self._layout and Key(kind, method) not in self.made:
            return store.details(self.file(kind, method), kind)
        return self[kind, method].details

    def read(self, kind: str) -> pd.DataFrame:
        data = self.candidates if kind == "candidates" else self[kind].data
        frame = data.to_pandas() if isinstance(data, pa.Table) else data
        return frame[frame["method"].isin(self.methods)] if "method" in frame else frame

    def arrow(self, kind: str) -> pa.Table:
        return store.as_arrow(self.candidates if kind == "candidates" else self[kind].data)

    def records(self, kind: str) -> list[Record]:
        rows = self.arrow(kind).to_pylist()
        return [row for row in rows if "method" not in row or row["method"] in self.methods]

    # What is shown.

    @property
    def lead(self) -> str:
        """The method to show first."""
        return lead(self.methods)

    @property
    def k(self) -> int:
        """The K to show first: the user's or the suggested one, or else the lowest."""
        ks = self.ks_of(self.lead)
        return k if len(ks) > 1 and (k := self._chosen_k()) in ks else ks[0]

    def _chosen_k(self) -> Any:
        return self.choice["k"]

    @property
    def shown(self) -> Tree:
        return self.tree(self.lead, self.k)

    def of_shown(self, kind: str) -> pd.DataFrame:
        """The rows of a kind that are about the segments shown."""
        frame = self.read(kind)
        return frame[(frame["method"] == self.lead) & (frame["k"] == self.k)]

    @property
    def show_rows(self) -> bool:
        return self.choice.get("show_rows", False)

    @cached_property
    def candidates(self) -> pd.DataFrame:
        """The segments shown, and then the others by their ``rank``."""
        from rulecut.pipeline.offer import beside_shown

        return beside_shown(self)

    # The table.

    @cached_property
    def table(self) -> dict[str, Any]:
        """What the reader decided. ``rows`` counts those that are segmented."""
        details = self.details("table")
        return details | {"rows": details["rows"] - details["source"].get("left_out", 0)}

    @property
    def left_out(self) -> int:
        source = self.details("table")["source"]
        return source.get("left_out", 0)

    @property
    def target(self) -> str | None:
        return self.table["source"].get("target")

    @property
    def describing(self) -> list[str]:
        """The describing columns, the target first and then as the user named them."""
        names = [column.name for column in self.columns if column.role == "describe"]
        return list(dict.fromkeys([*self.table["source"].get("describing", ()), *names]))

    @cached_property
    def columns(self) -> list[Column]:
        return [Column.from_json(entry) for entry in self.table["columns"]]

    @property
    def rows(self) -> Rows:
        return self["table"].data

    @property
    def frame(self) -> pd.DataFrame:
        """The typed rows that were segmented, by id, in the order of `labels` and positions."""
        return self.rows.frame

    @property
    def prepared(self) -> bool:
        """Whether the columns were prepared, and not taken as the papers take them."""
        details = self.details("preparation")
        return details.get("prepared", bool(details["preparation"]["decisions"]))

    @cached_property
    def preparation(self) -> "Preparation":
        from rulecut.prepare import Preparation

        return Preparation.from_json(self.details("preparation")["preparation"])

    @cached_property
    def shown_frame(self) -> pd.DataFrame:
        """`frame` as profiles see it: codes read as missing, and derived columns added."""
        return self.preparation.shown(self.frame)

    # The methods.

    @cached_property
    def choice(self) -> dict[str, Any]:
        return self.details("choice")

    @cached_property
    def scores(self) -> pd.DataFrame:
        return self.read("scores")

    @cached_property
    def ks(self) -> list[int]:
        return sorted({k for method in self.methods for k in self.ks_of(method)})

    def ks_of(self, method: str) -> list[int]:
        if not METHODS[method].selectable:
            return list(self["trees", method].data)
        return self._ks_tried(method)

    def _ks_tried(self, method: str) -> list[int]:
        return [k for own, k in self._scored if own == method]

    @cached_property
    def _scored(self) -> list[tuple[str, int]]:
        return [(row["method"], row["k"]) for row in self.records("scores")]

    def tree(self, method: str, k: int) -> Tree:
        return tree_for(self["trees", method].data, k)

    def labels(self, method: str, ks: Sequence[int], at: np.ndarray | None = None) -> pa.Table:
        """For the rows of `frame`, or those of them ``at`` some positions."""
        table = self.labelled(method).select([f"k{k}" for k in ks])
        if "left_out" in self.table["source"] and (positions := self.rows.positions) is not None:
            at = positions if at is None else positions[at]
        return table if at is None else table.take(at)

    def labelled(self, method: str) -> pa.Table:
        """Every row's id, then k2, k3, …, in the order of the input. A row left out has −1."""
        return self["labels", method].data

    def label_details(self, method: str) -> dict[str, Any]:
        return self.details("labels", method)

    @property
    def explains(self) -> bool:
        """Whether the segments are still those that `explain` measured, though perhaps renamed."""
        return self.has("fidelity") and (not self.has("edits") or self.details("edits")["same"])

    @property
    def fidelity(self) -> dict[str, Any]:
        """How well the segments shown give the user's own labels, if there are any."""
        if not self.has("fidelity"):
            return {}
        return self.details("fidelity" if self.explains else "edits")

    @property
    def is_parallel(self) -> bool:
        """Whether separate pieces of work on it are worth a thread each."""
        return self.table["rows"] >= MANY_ROWS or has_partner()

    def notices(self, methods: Sequence[str] | None = None) -> dict[str, list[str]]:
        """The notices of every stage and of those methods, once each, under two headings."""
        embedding = self.details("preparation")
        reading = dict.fromkeys([*self.table["notices"], *embedding["notices"]])
        sayers: dict[str, list[str]] = {}
        for method in dict.fromkeys(methods or self.methods):
            for text in self.label_details(method)["notices"]:
                sayers.setdefault(text, []).append(method)
        later = filter(
            self.has, ("candidates", "choice", "questions", "moves", "clusters", "outcome")
        )
        texts = [_attributed(text, own) for text, own in sayers.items() if text not in reading]
        texts += [text for kind in later for text in self.details(kind).get("notices", ())]
        computing = dict.fromkeys([*self.choice.get("caveats", ()), *texts])
        return {
            "About the input": [t for t in reading if t not in embedding.get("answered", ())],
            "About the computation": [text for text in computing if text not in reading],
        }


def _attributed(text: str, methods: list[str]) -> str:
    titles = [METHODS[name].title for name in methods if METHODS[name].selectable]
    if all(title in text for title in titles):
        return text
    notice, prefix = as_notice(text), f"{joined(titles)}: "
    return Notice(prefix + text, **vars(notice) | {"shared": prefix + notice.shared})
