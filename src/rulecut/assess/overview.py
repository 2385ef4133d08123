"""The picture of clusters against columns, and the few traits worth saying of each cluster."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from rulecut.assess.frames import CLUSTER, typed_frame
from rulecut.assess.traits import Baseline, ClusterSums, Sums, Traits
from rulecut.assess.words import FEWEST_QUOTED, leads
from rulecut.core.dtypes import TEXT
from rulecut.data.columns import Column, level_key, number_text
from rulecut.tree.questions import Condition
from rulecut.tree.tree import Tree

Trees: TypeAlias = Mapping[str, Mapping[int, Tree]]
"""For each method that gives rules, the tree of each K."""

MAX_LINES = 24
MAX_HIGHLIGHTS = 5
_MOST_LEVELS = 5
_PARTS = 0.5  # The difference in a share from which it parts two clusters.
_REPEATS = 0.9  # The correlation from which two traits say the same.
_LEAST_DIFFERENCE = 0.3
_LEAST_TEST = 2.0
_ENOUGH_ROWS = 30
_YES = ("yes", "true", "y", "1", "1.0")
_NO = ("no", "false", "n")
_CELLS = {
    **CLUSTER,
    "order": "int64",
    **dict.fromkeys(["column", "role", "kind", "sign", "level"], TEXT),
    **dict.fromkeys(["value", "overall", "deviation", "difference", "known", "gaps"], "float64"),
}
_MISSING = {"column": TEXT, "role": TEXT, "rows": "int64", "share": "float64"}


class Overview(NamedTuple):
    cells: pd.DataFrame
    """Every cluster on every line of the picture. A line is a mean or a share, and its ``order``
    puts the describing columns first. ``difference`` is in the table's standard deviations.
    ``known`` is the effective number of rows behind the value, and ``gaps`` is the share of the
    cluster that lacks the column."""
    highlights: pd.DataFrame
    """Each cluster's strongest traits, less those that its rule implies or another repeats."""
    missing: pd.DataFrame
    """The rows that lack a value, for each column that has any."""


class _Line(NamedTuple):
    """A trait, or the sum of the shares of an ordinal column's higher levels."""

    column: Column
    traits: range
    level: str | None = None
    sign: str = "="
    is_missing: bool = False
    among: bool = False
    """Whether it is one level among several, so that its lack says little."""

    @property
    def kind(self) -> str:
        return "mean" if self.level is None and not self.is_missing else "share"


def overview(traits: Traits, sums: Sums, trees: Trees | None = None) -> Overview:
    """What a reader is shown of the rows that ``sums`` cover.

    Every figure is exact. Which traits repeat each other is judged on ``traits.sample``.
    """
    lines = _Lines(traits, sums)
    cells: list[dict[str, Any]] = []
    highlights: list[dict[str, Any]] = []
    for (method, k), of_clusters in sums.clusters.items():
        values, differences, tests, between = lines.contrast(of_clusters)
        tree = (trees or {}).get(method, {}).get(k)
        asked = {column.name for column in tree.columns} if tree else set()
        shown = lines.picture(between, values[of_clusters.weight > 0], asked)
        for cluster in np.flatnonzero(of_clusters.weight).tolist():
            strengths = np.abs(differences[cluster]) * (np.abs(tests[cluster]) >= _LEAST_TEST)
            said = lines.highlights(strengths, differences[cluster], _conditions(tree, cluster))
            for records, chosen in ((cells, shown), (highlights, said)):
                records += [
                    {"method": method, "k": k, "cluster": cluster, "order": order}
                    | lines.record(i, of_clusters, cluster)
                    | {"value": values[cluster, i], "difference": differences[cluster, i]}
                    for order, i in enumerate(chosen)
                ]
    columns = traits.sample.numeric + traits.sample.categorical
    lacking = dict(zip((column.name for column in columns), sums.missing, strict=True))
    missing = [
        {"column": column.name, "role": column.role, "rows": n, "share": n / sums.whole.rows[0]}
        for column in traits.sample.columns
        if (n := lacking[column.name])
    ]
    return Overview(
        typed_frame(cells, _CELLS), typed_frame(highlights, _CELLS), typed_frame(missing, _MISSING)
    )


def _conditions(tree: Tree | None, cluster: int) -> list[Condition]:
    if tree is None:
        return []
    leaves = zip(tree.conditions(), tree.cluster_of, strict=True)
    return [condition for rule, label in leaves if label == cluster for condition in rule]


class _Lines:
    """All the lines that could be shown, and the choice among them."""

    def __init__(self, traits: Traits, sums: Sums) -> None:
        self.traits, self.baseline = traits, Baseline(traits, sums)
        self.gaps = {trait.column.name: i for i, trait in enumerate(traits.all) if trait.is_missing}
        self.rare = self.baseline.means * sums.whole.rows[0] < FEWEST_QUOTED - 1e-6
        self.all = list(self._candidates(sums))
        self.starts, self.stops = (
            np.array([getattr(line.traits, end) for line in self.all], int)
            for end in ("start", "stop")
        )
        self.describes = np.array([leads(line.column) for line in self.all], bool)
        self.rates = {
            i: self.gaps[line.column.name]
            for i, line in enumerate(self.all)
            if self.describes[i] and not line.is_missing and len(line.column.levels) > 1
            if self.baseline.means[self.gaps[line.column.name]] > 0
        }
        """The outcomes' levels, which are shares of the rows that have a value; and their gaps."""
        self.overall = self._summed(self.baseline.values[None])[0]
        self.is_missing = np.array([line.is_missing for line in self.all], bool)
        self.is_rare = self.rare[self.starts] & (self.starts >= traits.p)
        self.among = np.array([line.among for line in self.all], bool)
        items = {item.name for column in traits.sample.columns for item in _items(column)}
        self.is_item = np.array([line.column.name in items for line in self.all], bool)
        self.leading = self._leading()
        self.sampled = cache(self._sampled)
        self.direction = cache(lambda i: _direction(self.sampled(i)))
        self.implied: dict[tuple[Any, ...], bool] = {}

    def contrast(self, sums: ClusterSums) -> tuple[np.ndarray, ...]:
        """As `Baseline.contrast`, by line."""
        found = self.baseline.contrast(sums)
        differences, tests, between = (each[..., self.starts] for each in found[1:])
        values, wide = self._summed(found.values), self.stops - self.starts > 1
        wide[[i for i in self.rates if 0 < self.overall[i] < 1]] = True
        shares = self.overall[wide]
        summed = np.nan_to_num(values[:, wide] - shares) / np.sqrt(shares * (1 - shares))
        weights = sums.weight / sums.weight.sum()
        differences[:, wide], between[wide] = summed, weights @ summed**2
        tests[:, wide] = summed * np.sqrt(sums.rows / np.maximum(1 - weights, 1e-12))[:, None]
        return values, differences, tests, between

    def picture(self, between: np.ndarray, values: np.ndarray, asked: set[str]) -> list[int]:
        """The describing lines, the columns that the rules ask about, and then the others.

        A column is shown on the line that differs most, and on any other that it takes to tell two
        clusters apart. One that repeats another is shown on a level that does not, or comes last.
        """
        unasked = np.array([line.column.name not in asked for line in self.all], bool)
        keys = -between.round(9), unasked, self.is_missing, self.is_rare, self.is_item & unasked
        order = np.lexsort(keys)
        order = order[~self.describes[order]].tolist()
        ruled = [i for i in order if not unasked[i] and self.all[i].among][:MAX_LINES]
        fresh = (
            i for i in order if not (self.is_item[i] or (unasked[i] and self._repeats(i, ruled)))
        )
        chosen = islice(self._distinct(fresh), MAX_LINES)
        first = {self.all[i].column.name: i for i in chosen}
        levels: dict[str, list[int]] = {}
        for i in order:
            first.setdefault(name := self.all[i].column.name, i)
            if self.all[i].level is not None and not self.is_rare[i]:
                levels.setdefault(name, []).append(i)
        firsts = sorted(first.values(), key=unasked.__getitem__)[: max(MAX_LINES, len(asked))]
        shown: list[int] = []
        for i in firsts:
            if len(shown) < MAX_LINES or not unasked[i]:
                others = levels.get(self.all[i].column.name, [])
                shown += self._parting(i, others, values, firsts + ruled if unasked[i] else [])
        return self.leading + shown

    def _parting(self, i: int, others: list[int], values: np.ndarray, said: list[int]) -> list[int]:
        """A line, and others of its column that part two clusters.

        Beside lines that are ``said`` already, they must repeat none, and part a further pair.
        """

        def parts(j: int) -> np.ndarray:
            return np.abs(values[:, j, None] - values[:, j]) >= _PARTS

        kept, parted = [i], parts(i)
        for j in others:
            if j == i or len(kept) == _MOST_LEVELS:
                continue
            new = parts(j) & ~parted if said else parts(j)
            if new.any() and not self._repeats(j, said):
                kept.append(j)
                parted |= parts(j)
        return sorted(kept)

    def _repeats(self, i: int, others: Iterable[int]) -> bool:
        return any(abs(self.direction(i) @ self.direction(j)) >= _REPEATS for j in others)

    def highlights(
        self, strengths: np.ndarray, differences: np.ndarray, rule: list[Condition]
    ) -> list[int]:
        strengths = strengths * ~((self.among | self.is_missing) & (differences < 0))
        order = np.argsort(-strengths.round(9), kind="stable")
        order = order[
            (strengths[order] >= _LEAST_DIFFERENCE)
            & ~(self.describes | self.is_item | self.is_rare)[order]
        ]
        free = (i for i in order.tolist() if not any(self._implied(i, each) for each in rule))
        return list(islice(self._distinct(free), MAX_HIGHLIGHTS))

    def record(self, i: int, sums: ClusterSums, cluster: int) -> dict[str, Any]:
        line, at = self.all[i], (cluster, self.starts[i])
        gaps = sums.totals[cluster, self.gaps[line.column.name]] / sums.weight[cluster]
        known = sums.known[at] ** 2 / (sums.known_squares[at] or 1)
        return {
            "column": line.column.name,
            "role": line.column.role,
            "kind": line.kind,
            "sign": line.sign,
            "level": line.level,
            "overall": self.overall[i],
            "deviation": self.baseline.deviations[self.starts[i]],
            "known": round(float(known * (1 - gaps * (i in self.rates))), 6),
            "gaps": gaps,
        }

    def _candidates(self, sums: Sums) -> Iterator[_Line]:
        varies, means = self.baseline.variances > 0, self.baseline.means
        places: dict[str, list[int]] = {}
        for i, trait in enumerate(self.traits.all):
            places.setdefault(trait.column.name, []).append(i)
        for column in self.traits.sample.columns:
            *own, gaps = places[column.name]
            first, describes = own[0] if own else gaps, leads(column)
            used = [i for i in own if means[i] > 0]
            if not column.is_categorical:
                values = self.traits.sample.numbers[:, first]
                ends = sums.low[first], sums.high[first]
                flag = ends == (0, 1) and not np.any((values > 0) & (values < 1))
                if varies[first] or describes:
                    yield _Line(column, range(first, first + 1), "1" if flag else None)
            elif column.kind == "ordinal" and len(used) > 2 and not describes:
                for i in used[1:]:
                    yield _Line(column, range(i, gaps), *_at_least(column, i - first))
            else:
                yes = [i for i in used if level_key(column.levels[i - first]) in _YES]
                if len(used) == 2:  # One level says it all: the one that means yes, or the rarer.
                    used = [i for i in used if not self.rare[i]] or used
                    yes = [i for i in yes if i in used]
                    used = yes = yes[:1] or [min(reversed(used), key=means.__getitem__)]
                elif yes and not describes:  # Beside "No service", few saying "No" would mislead.
                    used = [i for i in used if level_key(column.levels[i - first]) not in _NO]
                for i in used:
                    if varies[i] or describes:
                        level = str(column.levels[i - first])
                        yield _Line(column, range(i, i + 1), level, among=i not in yes)
            if varies[gaps]:
                yield _Line(column, range(gaps, gaps + 1), is_missing=True)

    def _leading(self) -> list[int]:
        """The lines of the describing columns, which are the same for every method and K."""
        by_column: dict[str, list[int]] = {}
        for i in np.flatnonzero(self.describes & ~self.is_missing).tolist():
            by_column.setdefault(self.all[i].column.name, []).append(i)
        commonest = (sorted(lines, key=lambda i: -self.overall[i]) for lines in by_column.values())
        return [i for lines in commonest for i in sorted(lines[:_MOST_LEVELS])]

    def _summed(self, by_trait: np.ndarray) -> np.ndarray:
        found = by_trait[:, self.starts]
        for i in np.flatnonzero(self.stops - self.starts > 1):
            found[:, i] = by_trait[:, self.starts[i] : self.stops[i]].sum(axis=1)
        for rate, gaps in self.rates.items():
            known = 1 - by_trait[:, gaps]
            found[:, rate] = np.minimum(found[:, rate] / np.where(known > 1e-9, known, np.nan), 1)
        return found

    def _distinct(self, lines: Iterable[int]) -> Iterator[int]:
        """Those that neither share a column with an earlier one nor repeat it."""
        kept: dict[str, int] = {}
        for i in lines:
            name = self.all[i].column.name
            if name not in kept and not self._repeats(i, kept.values()):
                kept[name] = i
                yield i

    def _sampled(self, i: int) -> np.ndarray:
        """The line's value in each row of the sample."""
        line = self.all[i]
        values = self.traits.sample.values(line.column)
        if not line.column.is_categorical:
            return np.isnan(values) * 1.0 if line.is_missing else values
        code = self.traits.all[line.traits.start].code
        low = len(line.column.levels) if code is None else code
        return ((values >= low) & (values < low + len(line.traits))) * 1.0

    def _implied(self, i: int, by: Condition) -> bool:
        key = i, by.column.name, by.low, by.high, by.codes, by.missing
        if key not in self.implied:
            self.implied[key] = self._implies(by, i)
        return self.implied[key]

    def _implies(self, condition: Condition, i: int) -> bool:
        """Whether the line is about the condition's column, repeats it, or follows from it."""
        column, name = condition.column, self.all[i].column.name
        if name == column.name:
            return True
        sample = self.traits.sample
        if not any((c.name, c.levels) == (column.name, column.levels) for c in sample.columns):
            return False
        values = sample.values(column)
        if not column.is_categorical:
            return (
                self.all[i].level is None
                and abs(self.direction(i) @ _direction(values)) >= _REPEATS
            )
        passes = condition.holds(values)
        among = self.sampled(i)[passes]
        settled = len(among) >= _ENOUGH_ROWS and among.min() == among.max()
        return settled or abs(self.direction(i) @ _direction(passes * 1.0)) >= _REPEATS


def _items(column: Column) -> tuple[Column, ...]:
    """The columns of which this one is the mean, and which it therefore repeats."""
    return column.derived.sources if column.derived and column.derived.how == "mean" else ()


def _at_least(column: Column, code: int) -> tuple[str, str]:
    """A line's level and sign."""
    if column.edges:
        return number_text(column.edges[code - 1]), ">"
    return str(column.levels[code]), "=" if code == len(column.levels) - 1 else "≥"


def _direction(values: np.ndarray) -> np.ndarray:
    """A vector whose product with another's is their correlation, with gaps at the mean."""
    known = ~np.isnan(values)
    centred = np.where(known, values - (values[known].mean() if known.any() else 0), 0)
    centred /= np.abs(centred).max(initial=1e-300)
    return centred / (np.linalg.norm(centred) or 1)
