"""One method's segments at one K, as the page, the pictures and the workbook all show them."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

from rulecut.assess.words import DESCRIBING, trust
from rulecut.cluster.methods import METHODS
from rulecut.data.columns import Column
from rulecut.pipeline.result import Record, Result
from rulecut.present.names import Evidence, telling_names
from rulecut.tree.clauses import without_new_gaps
from rulecut.tree.questions import Condition
from rulecut.tree.sql import case_sql
from rulecut.tree.text import clauses_text
from rulecut.tree.tree import Tree, default_name

_OWNERS = {"edits": "edited", "fidelity": "explain", "fidelity_curve": "explain"}
_MOST_TRAITS = 3
_YEAR = re.compile(r"(?i:year|yr)(?![a-z])")


class Cell(NamedTuple):
    value: float | None
    text: str
    difference: float
    """From the whole table, in its standard deviations."""


@dataclass
class Line:
    """A mean, or the share of one level, in every segment."""

    label: str
    column: Column
    kind: str
    overall: float
    overall_text: str
    cells: list[Cell]

    @property
    def describes(self) -> bool:
        """Whether its column took no part in forming the segments."""
        return self.column.role in DESCRIBING


@dataclass
class Segment:
    label: int
    name: str
    rows: int
    share: float
    clauses: list[list[Condition]]
    jaccard: float | None
    traits: list[Record]
    match: Record | None
    """For rules that explain given labels: how well they match this one."""

    @property
    def rule(self) -> str:
        return clauses_text(self.clauses)

    @property
    def trust(self) -> str:
        return trust(math.nan if self.jaccard is None else self.jaccard)


@dataclass
class Segmentation:
    file: str
    rows: int
    sample: int | None
    """The rows on which the segments were found, if the table was too large to hold."""
    weighted: bool
    method: str
    k: int
    tree: Tree | None
    segments: list[Segment]
    lines: list[Line]
    outcomes: list[Line]
    """A line for each describing column: its mean, or the share of its commonest level."""
    score: Record
    verdict: Record
    replicates: int
    """The refits behind the segments' stability, or 0."""
    yardstick: Record | None
    """For rules: the score of k-means, or else of the best method without rules, and the rows that
    it places differently."""

    def outcomes_of(self, segment: Segment) -> list[tuple[Line, Cell]]:
        place = [each.label for each in self.segments].index(segment.label)
        return [(line, line.cells[place]) for line in self.outcomes]

    def segment(self, label: int) -> Segment:
        return next(segment for segment in self.segments if segment.label == label)

    def sql(self, dialect: str | None = None) -> str:
        """It gives the segments' names if their user gave any, and else their numbers."""
        assert self.tree
        by_label = {segment.label: segment.clauses for segment in self.segments}
        clauses = [by_label.get(label, []) for label in range(self.tree.n_clusters)]
        return case_sql(clauses, dialect=dialect, names=self.tree.names or None)


class Segmentations:
    """A data set's results, looked up by method and K. No row of its table is read."""

    def __init__(self, folder: Result) -> None:
        self.folder = folder
        self._by_partition: dict[str, defaultdict[Any, list[Record]]] = {}
        self._found: dict[tuple[str, int], Segmentation] = {}

    @property
    def first(self) -> Segmentation:
        return self.get(self.folder.lead, self.folder.k)

    def get(self, method: str, k: int) -> Segmentation:
        if (method, k) not in self._found:
            self._found[method, k] = self._segmentation(method, k)
        return self._found[method, k]

    def records(self, kind: str, method: str, k: int) -> list[Record]:
        if kind not in self._by_partition:
            rows = self.folder.records(kind) if self.folder.has(kind) else []
            self._by_partition[kind] = grouped(rows, "method", "k")
        return self._by_partition[kind][method, k]

    def own(self, kind: str, method: str) -> list[Record]:
        """The edits, or the fidelity to given labels, if they belong to that method."""
        return self.folder.records(kind) if _OWNERS[kind] == method else []

    @cached_property
    def scores(self) -> dict[int, dict[str, Record]]:
        """By K, and then by method in the order of display."""
        found = {(row["method"], row["k"]): row for row in self.folder.records("scores")}
        return {
            k: {method: found[method, k] for method in self.folder.methods if (method, k) in found}
            for k in self.folder.ks
        }

    @cached_property
    def pairs(self) -> defaultdict[Any, list[Record]]:
        """By K, the comparisons among the methods and with known classes."""
        compared, pairs = {*self.folder.methods, "class"}, self.folder.records("agreement")
        return grouped((p for p in pairs if {p["method_a"], p["method_b"]} <= compared), "k")

    @cached_property
    def columns(self) -> dict[str, Column]:
        """The table's columns as they were prepared, and those derived from them."""
        prepared = self.folder.details("preparation")["preparation"]["columns"]
        return {
            each.name: each for each in [*self.folder.columns, *map(Column.from_json, prepared)]
        }

    def _segmentation(self, method: str, k: int) -> Segmentation:
        folder, sizes = self.folder, self.records("clusters", method, k)
        tree = folder.tree(method, k) if method in folder.tree_methods else None
        clauses = tree.clauses() if tree else [[] for _ in range(k)]
        cells, traits = (
            grouped(map(self._readable, self.records(kind, method, k)), "cluster")
            for kind in ("cells", "highlights")
        )
        stability = self.records("stability", method, k)
        jaccards = {row["cluster"]: row["jaccard"] for row in stability}
        matches = {row["cluster"]: row for row in self.own("fidelity", method)}
        labels = [row["cluster"] for row in sizes]
        evidence = [Evidence(_shared(clauses[each]), cells[each], traits[each]) for each in labels]
        telling = telling_names(evidence, self.columns)
        names = [
            f"{name} ({label})" if name and telling.count(name) > 1 else name
            for label, name in zip(labels, telling, strict=True)
        ]
        segments = [
            Segment(
                label,
                _name(tree, label, name if len(labels) > 1 else "All rows"),
                row["rows"],
                row["share"],
                clauses[label],
                jaccards.get(label),
                traits[label][:_MOST_TRAITS],
                matches.get(label),
            )
            for label, name, row in zip(labels, names, sizes, strict=True)
        ]
        lines = [
            self._line(across) for across in zip(*(cells[label] for label in labels), strict=True)
        ]
        held, counted = folder.table["rows"], sum(segment.rows for segment in segments)
        return Segmentation(
            folder.table["file"],
            max(held, counted),
            held if held < counted else None,
            any(column.role == "weight" for column in folder.columns),
            method,
            k,
            tree,
            segments,
            lines,
            self._outcomes(lines),
            self.scores[k][method],
            self.records("verdicts", method, k)[0],
            stability[0]["replicates"] if stability else 0,
            self._yardstick(method, k) if tree else None,
        )

    def _line(self, across: tuple[Record, ...]) -> Line:
        first = across[0]
        return Line(
            first["label"],
            self.columns[first["column"]],
            first["kind"],
            first["overall"],
            first["overall_text"],
            [Cell(cell["value"], cell["value_text"], cell["difference"]) for cell in across],
        )

    def _outcomes(self, lines: list[Line]) -> list[Line]:
        """Known classes come last, and not at all where they are the labels that rules explain."""
        roles = ["describe"] if self.folder.has("fidelity") else ["describe", "class"]
        return [
            max(own, key=attrgetter("overall"))
            for role in roles
            for column, own in groupby(lines, attrgetter("column"))
            if column.role == role
        ]

    def _yardstick(self, method: str, k: int) -> Record | None:
        rivals = [
            pair | score
            for other, score in self.scores[k].items()
            for pair in self.pairs[k]
            if not METHODS[other].rules and {pair["method_a"], pair["method_b"]} == {method, other}
        ]
        return max(
            rivals,
            key=lambda rival: (METHODS[rival["method"]].yardstick, rival["explained_inertia"]),
            default=None,
        )

    def _readable(self, cell: Record) -> Record:
        texts = {
            key: separated(cell[key], cell["column"]) for key in ("value_text", "overall_text")
        }
        return cell | {key: text or "–" for key, text in texts.items()}


def grouped(records: Iterable[Record], *keys: str) -> defaultdict[Any, list[Record]]:
    groups, key = defaultdict(list), itemgetter(*keys)
    for record in records:
        groups[key(record)].append(record)
    return groups


def separated(text: str, about: str) -> str:
    """A number with commas between its thousands. A year, and any other text, stays as it is."""
    number = re.fullmatch(r"(-?[1-9]\d{3,})(\.\d+)?", text)
    if not number or (len(number[1]) == 4 and _YEAR.search(about) and 1800 < float(text) < 2200):
        return text
    return f"{int(number[1]):,}{number[2] or ''}"


def _shared(clauses: list[list[Condition]]) -> list[Condition]:
    """The conditions that every clause has."""
    clauses = without_new_gaps(clauses) if len(clauses) > 1 else clauses
    return [each for each in clauses[0] if all(each in c for c in clauses[1:])] if clauses else []


def _name(tree: Tree | None, label: int, telling: str) -> str:
    given = tree.titles[label] if tree else default_name(label)
    return telling if telling and given == default_name(label) else given
