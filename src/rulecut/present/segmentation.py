"""One method's segments at one K, as the terminal, page, pictures and workbook all show them."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import Any

from rulecut.assess.words import FEWEST_QUOTED, leads, trust
from rulecut.cluster.methods import METHODS
from rulecut.core.notices import Notice, as_notice
from rulecut.core.phrases import ABSENT
from rulecut.data.columns import Column
from rulecut.pipeline.result import Record, Result
from rulecut.present.discretion import Censor, Discretion
from rulecut.present.lines import Cell as Cell
from rulecut.present.lines import Line as Line
from rulecut.present.lines import line_of
from rulecut.present.names import Evidence, telling_names
from rulecut.present.offers import Offer, offers
from rulecut.present.outcome import Outcome
from rulecut.tree.clauses import without_new_gaps
from rulecut.tree.questions import Condition
from rulecut.tree.text import clauses_text
from rulecut.tree.tree import Tree, default_name

_MOST_TRAITS = 3
_WITHHELD = Cell(None, ABSENT, 0)


@dataclass
class Segment:
    label: int
    tag: str
    """The number that it goes by: its label, or the user's own where those are numbers."""
    name: str
    rows: int
    share: float
    clauses: list[list[Condition]]
    jaccard: float | None
    traits: list[Line]
    """What else sets it apart. Each has one cell."""
    match: Record | None
    """For rules that explain given labels: how well they match this one."""
    matching_clauses: list[Record]
    """And each clause of its rule, with its ``rows`` and ``precision``."""

    @property
    def rule(self) -> str:
        return clauses_text(self.clauses)

    @property
    def trust(self) -> str:
        return trust(math.nan if self.jaccard is None else self.jaccard)


@dataclass
class Segmentation:
    file: str
    table: str
    """What a query calls the table."""
    id: str | None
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
    choice: Record
    """The suggested K, and why."""
    edits: list[Record]
    fidelity: Record | None
    """For rules that explain given labels: how well they match, also by label and by their size."""
    candidates: list[Offer]
    """These segments and then the alternatives, if there are any."""
    target: Outcome | None
    """The outcome that the segments aim at, on held-out rows. It is not among the lines."""
    caveats: dict[str, Notice]
    """By their codes, the notices that are part of the finding."""
    left_out: int
    """The rows that the segments are not about. They are not among ``rows``."""
    discretion: Discretion

    @property
    def listed(self) -> list[Segment]:
        """In the order of their labels or, with a target, from the highest outcome down."""
        order = self.target.details["order"] if self.target else []
        return sorted(
            self.segments, key=lambda s: order.index(s.label) if s.label in order else self.k
        )

    @property
    def names(self) -> list[str]:
        """By label, also for a label that no row gets."""
        named = {segment.label: segment.name for segment in self.segments}
        titles = self.tree.titles if self.tree else map(default_name, range(self.k))
        return [named.get(label, title) for label, title in enumerate(titles)]

    def outcomes_of(self, segment: Segment) -> list[tuple[Line, Cell]]:
        place = [each.label for each in self.segments].index(segment.label)
        return [(line, line.cells[place]) for line in self.outcomes]

    def segment(self, label: int) -> Segment:
        return next(segment for segment in self.segments if segment.label == label)

    @property
    def is_named(self) -> bool:
        """Whether its user named any segment. The SQL then gives `names`."""
        return bool(self.tree and self.tree.names not in ((), tuple(map(str, self.tree.given))))

    def sql(self, dialect: str | None = None) -> str:
        """One CASE expression."""
        return self.applied.to_sql(dialect, names=self.is_named)

    def query(self, dialect: str | None = None) -> str:
        """A whole SELECT."""
        return self.applied.to_query([self.table], dialect, id=self.id, names=self.is_named)

    @property
    def applied(self) -> Tree:
        """The tree for new rows. If its user named any segment, all have the names shown."""
        assert self.tree
        tree = self.tree.loosened()
        return replace(tree, names=tuple(self.names)) if self.is_named else tree


class Segmentations:
    """A result's segments, looked up by method and K.

    Unless they are only for their maker's eyes, they hold what `Discretion` allows.
    """

    def __init__(self, folder: Result, *, shared: bool = True) -> None:
        self.folder = folder
        self._sharing = Discretion.of(folder)
        self.discretion = self._sharing if shared else replace(self._sharing, show_rows=True)
        self.censor = Censor(folder, self.discretion)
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

    def _explaining(self, kind: str, method: str) -> list[Record]:
        """How the rules match given labels, which also holds for them once they are renamed."""
        folder = self.folder
        own = method == "explain" or (method == folder.lead and folder.explains)
        return folder.records(kind) if own else []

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
        return {c.name: c for c in [*self.folder.columns, *self.folder.preparation.columns]}

    def _segmentation(self, method: str, k: int) -> Segmentation:
        folder, sizes = self.folder, self.records("clusters", method, k)
        tree = folder.tree(method, k) if method in folder.tree_methods else None
        clauses = tree.clauses() if tree else [[] for _ in range(k)]
        cells, traits = (
            grouped(self.records(kind, method, k), "cluster") for kind in ("cells", "highlights")
        )
        stability = self.records("stability", method, k)
        jaccards = {row["cluster"]: row["jaccard"] for row in stability}
        matches = {row["cluster"]: row for row in self._explaining("fidelity", method)}
        matching = grouped(self._explaining("clauses", method), "cluster")
        labels = [row["cluster"] for row in sizes]
        evidence = [Evidence(_shared(clauses[each]), cells[each], traits[each]) for each in labels]
        segments = [
            Segment(
                label,
                _tag(tree, label),
                name,
                row["rows"],
                row["share"],
                clauses[label],
                jaccards.get(label),
                self._traits(traits[label]),
                matches.get(label),
                matching[label],
            )
            for label, name, row in zip(
                labels, self._names(tree, labels, evidence), sizes, strict=True
            )
        ]
        edits = folder.records("edits") if method == "edited" else []
        held, counted = folder.table["rows"], sum(segment.rows for segment in segments)
        is_first = (method, k) == (folder.lead, folder.k)
        target = self._target() if is_first and folder.target else None
        lines = self._lines(zip(*(cells[label] for label in labels), strict=True))
        if not METHODS[method].selectable:  # The rules saw these rows' outcomes.
            lines = [line for line in lines if line.column.name != folder.target]
        return Segmentation(
            folder.table["file"],
            folder.name,
            folder.table["id_column"],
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
            folder.choice,
            [edit | {"text": self.censor(edit["text"])} for edit in edits],
            self._fidelity(method, list(matches.values())),
            offers(folder, self.columns) if is_first else [],
            target,
            self._caveats() if is_first else {},
            folder.left_out,
            self.discretion,
        )

    def _names(self, tree: Tree | None, labels: list[int], evidence: list[Evidence]) -> list[str]:
        """The user's, or else telling ones. They are the same for every reader."""
        telling = telling_names(evidence, self.columns, self._sharing)
        names = []
        for label, name in zip(labels, telling if len(labels) > 1 else ["All rows"], strict=True):
            given = tree.titles[label] if tree else default_name(label)
            own = f"{name} ({label})" if telling.count(name) > 1 else name
            names.append(own if name and given == default_name(label) else given)
        return names

    def _traits(self, highlights: list[Record]) -> list[Line]:
        lines = self._lines([cell] for cell in highlights)
        return [line for line in lines if line.cells[0].value is not None][:_MOST_TRAITS]

    def _lines(self, stored: Iterable[Any]) -> list[Line]:
        """The describing columns are in the order in which the user named them."""
        discretion, named, lines = self.discretion, self.folder.describing, []
        for across in stored:
            column = self.columns[across[0]["column"]]
            if discretion.allows(column.name, across[0]["level"]):
                lines.append(line := line_of(column, across))
                line.cells = [c if discretion.enough(c.known) else _WITHHELD for c in line.cells]
        places = {name: place - len(named) for place, name in enumerate(named)}
        return sorted(lines, key=lambda line: places.get(line.column.name, 0) * line.describes)

    def _caveats(self) -> dict[str, Notice]:
        said = map(as_notice, self.folder.choice.get("caveats", ()))
        return {notice.code: notice for notice in said}

    def _target(self) -> Outcome:
        details = self.folder.details("outcome")
        least = 1 if self.discretion.show_rows else FEWEST_QUOTED
        column = self.columns[details["target"]]
        return Outcome(self.folder.records("outcome"), details, column, least)

    def _fidelity(self, method: str, by_label: list[Record]) -> Record | None:
        if not by_label:
            edited = self.folder.fidelity if method == "edited" else {}
            return edited | {"segments": [], "curve": []} if "fidelity" in edited else None
        curve = self.folder.records("fidelity_curve")
        return self.folder.details("fidelity") | {"segments": by_label, "curve": curve}

    def _outcomes(self, lines: list[Line]) -> list[Line]:
        """Known classes come last, and not at all where they are the labels that rules explain."""
        roles = ["describe"] if self.folder.has("fidelity") else ["describe", "class"]
        return [
            max(own, key=attrgetter("overall"))
            for role in roles
            for column, own in groupby(lines, attrgetter("column"))
            if column.role == role and leads(column)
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


def grouped(records: Iterable[Record], *keys: str) -> defaultdict[Any, list[Record]]:
    groups, key = defaultdict(list), itemgetter(*keys)
    for record in records:
        groups[key(record)].append(record)
    return groups


def _shared(clauses: list[list[Condition]]) -> list[Condition]:
    """The conditions that every clause has."""
    clauses = without_new_gaps(clauses) if len(clauses) > 1 else clauses
    return [each for each in clauses[0] if all(each in c for c in clauses[1:])] if clauses else []


def _tag(tree: Tree | None, label: int) -> str:
    given = tree.given if tree else ()
    numbers = given and all(str(each).lstrip("-").replace(".", "", 1).isdecimal() for each in given)
    return str(given[label] if numbers else label)
