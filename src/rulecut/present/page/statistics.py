"""The statistics behind one method's segments at one K."""

from functools import cache
from typing import Any

from markupsafe import Markup

from rulecut.cluster.methods import METHODS
from rulecut.data.columns import Column
from rulecut.pipeline.result import Record
from rulecut.present.discretion import HIDDEN
from rulecut.present.page.markup import render
from rulecut.present.page.rows import Rows
from rulecut.present.pictures.dendrogram import dendrograms
from rulecut.present.pictures.map import WITHIN, Map
from rulecut.present.segmentation import Segmentation, Segmentations


class Statistics:
    def __init__(self, results: Segmentations) -> None:
        self.results, self.folder = results, results.folder
        self.rows, self.map = Rows(results), Map(results)
        self.tested = self.folder.has("moves")
        self.pairs, self.trees = cache(self._pairs), cache(self._trees)

    def view(self, shown: Segmentation) -> dict[str, Markup]:
        """``methods`` sets the method beside the others, and a study's page shows it first."""
        method, k, results = shown.method, shown.k, self.results
        gains = shown.tree.importances().to_dict() if shown.tree else {}
        importance = sorted(
            results.records("importance", method, k), key=lambda row: -round(row["separation"], 9)
        )
        statistics = render(
            "statistics",
            shown=shown,
            scores=results.scores[k],
            questions=results.records("questions", method, k),
            map=self.map,
            within=WITHIN,
            importance=importance,
            columns=results.columns,
            gains={name: gain for name, gain in gains.items() if gain > 0},
            typical=self.rows.typical(shown, importance),
        )
        trees = self.trees(method if shown.tree else self.folder.methods[0], k)
        pairs = [
            pair | {"other": self._name(pair[other])}
            for pair in self.pairs(k)
            for side, other in (("method_a", "method_b"), ("method_b", "method_a"))
            if pair[side] == method
        ]
        methods = render("methods", method=method, k=k, trees=trees, pairs=pairs)
        return {"statistics": statistics, "methods": methods}

    def _trees(self, method: str, k: int) -> Markup | None:
        """The page has the tree already, so its heights are drawn only beside a hierarchy's."""
        drawing = dendrograms(self.results, method, k) if self.folder.has("hierarchy") else None
        return drawing.svg() if drawing else None

    def _pairs(self, k: int) -> list[Record]:
        """Without the tests against chance, the finding has said all that there is."""
        return [
            pair
            | {
                "html": render(
                    "pair",
                    pair=pair | {"clusters_b": self._headings(pair)},
                    a=self._name(pair["method_a"]),
                    b=self._name(pair["method_b"]),
                    moving=self.rows.moving(pair),
                )
            }
            for pair in (self.results.pairs[k] if self.tested else [])
        ]

    def _headings(self, pair: Record) -> list[Any]:
        if pair["method_b"] in METHODS:
            return pair["clusters_b"]
        column, allows = self._classes(), self.results.discretion.allows
        return [
            column.level_title(name) if allows(column.name, name) else HIDDEN
            for name in pair["clusters_b"]
        ]

    def _name(self, method: str) -> str:
        known = method not in METHODS
        return f"Known classes ({self._classes().title})" if known else METHODS[method].title

    def _classes(self) -> Column:
        return next(column for column in self.folder.columns if column.role == "class")
