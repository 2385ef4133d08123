"""The statistics behind one method's segments at one K, which the page keeps folded."""

from functools import cache
from typing import Any

import numpy as np

from rulecut.cluster.methods import METHODS
from rulecut.pipeline.result import Record
from rulecut.present.axes import axis_ends, axis_titles
from rulecut.present.branches import nest_hierarchy, nest_tree
from rulecut.present.page.markup import render
from rulecut.present.page.rows import Rows
from rulecut.present.page.trees import layouts
from rulecut.present.segmentation import Segmentation, Segmentations

_MAP_STEPS = 1_000


class Statistics:
    def __init__(self, results: Segmentations) -> None:
        self.results, self.folder = results, (folder := results.folder)
        self.rows = Rows(results)
        self.points = folder.read("axes")
        self.labels = {
            method: folder.labels(method, folder.ks_of(method)).take(
                self.points["position"].tolist()
            )
            for method in folder.methods
        }
        self.hierarchies = {
            method: folder.records("hierarchy")
            for method in folder.methods
            if METHODS[method].hierarchy
        }
        self.tested = folder.has("moves")
        self.pairs = cache(self._pairs)
        self.axes = self._axes()

    def view(self, shown: Segmentation) -> dict[str, Any]:
        method, k, results = shown.method, shown.k, self.results
        gains = shown.tree.importances().to_dict() if shown.tree else {}
        html = render(
            "statistics",
            shown=shown,
            scores=results.scores[k],
            questions=results.records("questions", method, k),
            trees=self._dendrograms(shown),
            axes=self.axes,
            importance=self.rows.importance(method, k),
            gains={name: gain for name, gain in gains.items() if gain > 0},
            typical=self.rows.typical(method, k),
            pairs=[
                pair | {"other": self._name(pair[other])}
                for pair in self.pairs(k)
                for side, other in (("method_a", "method_b"), ("method_b", "method_a"))
                if pair[side] == method
            ],
        )
        return {"statistics": html, "labels": self.labels[method][f"k{k}"].to_numpy().tolist()}

    def map_coordinates(self) -> dict[str, Any]:
        """On each axis, the rows' places and that of zero, in whole steps from the lowest."""
        found = {}
        for axis in "xy":
            values = np.append(self.points[axis], 0)
            span = np.ptp(values)
            shares = (values - values.min()) / span if span else values + 0.5
            *steps, zero = (shares * _MAP_STEPS).round().astype(int).tolist()
            found[axis] = {"values": steps, "zero": zero, "steps": _MAP_STEPS}
        return found

    def _axes(self) -> dict[str, Any]:
        details, rows = self.folder.details("axes"), self.results.first.rows
        ends = [
            f"{arrow}\N{NO-BREAK SPACE}{', '.join(names)}." if names else ""
            for arrow, names in zip("←→↓↑", axis_ends(details), strict=True)
        ]
        sample = f"These are {len(self.points):,} of the {rows:,} rows, drawn at random."
        return {
            "titles": list(
                zip(axis_titles(details), (" ".join(ends[:2]), " ".join(ends[2:])), strict=True)
            ),
            "sample": sample if len(self.points) < rows else "",
        }

    def _dendrograms(self, shown: Segmentation) -> dict[str, Any] | None:
        """A tree's heights are drawn only beside a hierarchy's. The page has the tree already."""
        roots = {shown.method: nest_tree(shown.tree)} if shown.tree and self.hierarchies else {}
        for method, hierarchy in self.hierarchies.items():
            roots[method] = nest_hierarchy(hierarchy, shown.k, shown.rows)
        roots = {method: root for method, root in roots.items() if root.children}
        return layouts(roots) if roots else None

    def _pairs(self, k: int) -> list[Record]:
        """Without the tests against chance, the finding has said all that there is."""
        return [
            pair
            | {
                "html": render(
                    "pair",
                    pair=pair,
                    a=self._name(pair["method_a"]),
                    b=self._name(pair["method_b"]),
                    moving=self.rows.moving(pair),
                )
            }
            for pair in (self.results.pairs[k] if self.tested else [])
        ]

    def _name(self, method: str) -> str:
        if method in METHODS:
            return METHODS[method].title
        return next(f"Known classes ({c.name})" for c in self.folder.columns if c.role == "class")
