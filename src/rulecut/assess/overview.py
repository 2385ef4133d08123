"""The picture of clusters against columns, and the few traits worth saying of each cluster."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from rulecut.assess.frames import CLUSTER, typed_frame
from rulecut.assess.traits import Baseline, ClusterSums, Sums, Traits, share_text
from rulecut.assess.words import DESCRIBING
from rulecut.data.columns import Column, level_key, number_text
from rulecut.tree.questions import Condition
from rulecut.tree.text import condition_text
from rulecut.tree.tree import Tree

Trees: TypeAlias = Mapping[str, Mapping[int, Tree]]
"""For each method that gives rules, the tree of each K."""

MAX_LINES = 24
MAX_HIGHLIGHTS = 5
_DESCRIBING_LEVELS = 5
_REPEATS = 0.9  # The correlation from which two traits say the same.
_LEAST_DIFFERENCE = 0.3
_LEAST_TEST = 2.0
_ENOUGH_ROWS = 30
_YES = ("yes", "true", "y", "1", "1.0")
_NO = ("no", "false", "n")
_CELLS = {
    **CLUSTER,
    "order": "int64",
    **dict.fromkeys(["column", "role", "label", "level", "kind"], "str"),
    **dict.fromkeys(["value", "overall"], "float64"),
    **dict.fromkeys(["value_text", "overall_text"], "str"),
    "difference": "float64",
}
_MISSING = {"column": "str", "role": "str", "rows": "int64", "share": "float64"}


class Overview(NamedTuple):
    cells: pd.DataFrame
    """Every cluster on every line of the picture. A line is a mean or a share, and its ``order``
    puts the describing columns first. ``difference`` is in the table's standard deviations."""
    highlights: pd.DataFrame
    """Each cluster's strongest traits, less those that its rule implies or another repeats."""
    missing: pd.DataFrame
    """The rows that lack a value, for each column that has any."""


class _Line(NamedTuple):
    """A trait, or the sum of the shares of an ordinal column's higher levels."""

    column: Column
    label: str
    traits: range
    level: str | None = None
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
        shown, tree = lines.picture(between), (trees or {}).get(method, {}).get(k)
        for cluster in np.flatnonzero(of_clusters.weight).tolist():
            strengths = np.abs(differences[cluster]) * (np.abs(tests[cluster]) >= _LEAST_TEST)
            said = lines.highlights(strengths, differences[cluster], _conditions(tree, cluster))
            for records, chosen in ((cells, shown), (highlights, said)):
                records += [
                    {"method": method, "k": k, "cluster": cluster, "order": order}
                    | lines.record(i, float(values[cluster, i]), differences[cluster, i])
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
        self.all = list(self._candidates(sums))
        self.starts, self.stops = (
            np.array([getattr(line.traits, end) for line in self.all], int)
            for end in ("start", "stop")
        )
        self.overall = self._summed(self.baseline.values[None])[0]
        self.describes = np.array([line.column.role in DESCRIBING for line in self.all], bool)
        self.is_missing = np.array([line.is_missing for line in self.all], bool)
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
        shares = self.overall[wide]
        summed = np.nan_to_num(values[:, wide] - shares) / np.sqrt(shares * (1 - shares))
        weights = sums.weight / sums.weight.sum()
        differences[:, wide], between[wide] = summed, weights @ summed**2
        tests[:, wide] = summed * np.sqrt(sums.rows / np.maximum(1 - weights, 1e-12))[:, None]
        return values, differences, tests, between

    def picture(self, between: np.ndarray) -> list[int]:
        """The describing lines, then each other column on the line that differs most.

        A column that repeats another is shown on a level that does not, or else comes last.
        """
        order = np.lexsort((-between.round(9), self.is_missing, self.is_item))
        order = order[~self.describes[order]].tolist()
        chosen = islice(self._distinct(i for i in order if not self.is_item[i]), MAX_LINES)
        by_column = {self.all[i].column.name: i for i in chosen}
        for i in order:
            by_column.setdefault(self.all[i].column.name, i)
        return self.leading + list(by_column.values())[:MAX_LINES]

    def highlights(
        self, strengths: np.ndarray, differences: np.ndarray, rule: list[Condition]
    ) -> list[int]:
        strengths = strengths * ~((self.among | self.is_missing) & (differences < 0))
        order = np.argsort(-strengths.round(9), kind="stable")
        order = order[
            (strengths[order] >= _LEAST_DIFFERENCE) & ~(self.describes | self.is_item)[order]
        ]
        free = (i for i in order.tolist() if not any(self._implied(i, each) for each in rule))
        return list(islice(self._distinct(free), MAX_HIGHLIGHTS))

    def record(self, i: int, value: float, difference: float) -> dict[str, Any]:
        line, overall = self.all[i], float(self.overall[i])
        texts = [
            share_text(x)
            if line.kind == "share"
            else self.baseline.text(line.traits.start, x, padded=True)
            for x in (value, overall)
        ]
        about = line.column.name, line.column.role, line.label, line.level, line.kind
        return dict(
            zip(list(_CELLS)[4:], (*about, value, overall, *texts, difference), strict=True)
        )

    def _candidates(self, sums: Sums) -> Iterator[_Line]:
        varies, means = self.baseline.variances > 0, self.baseline.means
        places: dict[str, list[int]] = {}
        for i, trait in enumerate(self.traits.all):
            places.setdefault(trait.column.name, []).append(i)
        for column in self.traits.sample.columns:
            name, (*own, gaps) = column.name, places[column.name]
            first, describes = own[0] if own else gaps, column.role in DESCRIBING
            used = [i for i in own if means[i] > 0]
            if not column.is_categorical:
                values = self.traits.sample.numbers[:, first]
                ends = sums.low[first], sums.high[first]
                flag = ends == (0, 1) and not np.any((values > 0) & (values < 1))
                label, level = (f"{name} = 1", "1") if flag else (name, None)
                if varies[first] or describes:
                    yield _Line(column, label, range(first, first + 1), level)
            elif column.kind == "ordinal" and len(used) > 2 and not describes:
                for i in used[1:]:
                    sign, level = _at_least(column, i - first)
                    yield _Line(
                        column,
                        f"{name} {sign} {level}",
                        range(i, gaps),
                        f"{sign} {level}".removeprefix("= "),
                    )
            else:
                yes = [i for i in used if level_key(column.levels[i - first]) in _YES]
                if len(used) == 2:  # One level says it all: the one that means yes, or the rarer.
                    used = yes = yes[:1] or [min(reversed(used), key=means.__getitem__)]
                elif yes and not describes:  # Beside "No service", few saying "No" would mislead.
                    used = [i for i in used if level_key(column.levels[i - first]) not in _NO]
                for i in used:
                    if varies[i] or describes:
                        label, level = _equals(column, i - first), str(column.levels[i - first])
                        yield _Line(column, label, range(i, i + 1), level, among=i not in yes)
            if varies[gaps]:
                yield _Line(column, f"{name} is missing", range(gaps, gaps + 1), is_missing=True)

    def _leading(self) -> list[int]:
        """The lines of the describing columns, which are the same for every method and K."""
        by_column: dict[str, list[int]] = {}
        for i in np.flatnonzero(self.describes & ~self.is_missing).tolist():
            by_column.setdefault(self.all[i].column.name, []).append(i)
        commonest = (sorted(lines, key=lambda i: -self.overall[i]) for lines in by_column.values())
        return [i for lines in commonest for i in sorted(lines[:_DESCRIBING_LEVELS])]

    def _summed(self, by_trait: np.ndarray) -> np.ndarray:
        found = by_trait[:, self.starts]
        for i in np.flatnonzero(self.stops - self.starts > 1):
            found[:, i] = by_trait[:, self.starts[i] : self.stops[i]].sum(axis=1)
        return found

    def _distinct(self, lines: Iterable[int]) -> Iterator[int]:
        """Those that neither share a column with an earlier one nor repeat it."""
        kept: dict[str, np.ndarray] = {}
        for i in lines:
            if (name := self.all[i].column.name) not in kept:
                direction = self.direction(i)
                if all(abs(direction @ other) < _REPEATS for other in kept.values()):
                    kept[name] = direction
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


def _equals(column: Column, code: int) -> str:
    if column.derived:  # A choice of a multi-select reads as it does in rules.
        return condition_text(Condition(column, codes=frozenset({code})))
    return f"{column.name} = {column.levels[code]}"


def _at_least(column: Column, code: int) -> tuple[str, str]:
    if column.edges:
        return ">", number_text(column.edges[code - 1])
    return "=" if code == len(column.levels) - 1 else "≥", str(column.levels[code])


def _direction(values: np.ndarray) -> np.ndarray:
    """A vector whose product with another's is their correlation, with gaps at the mean."""
    known = ~np.isnan(values)
    centred = np.where(known, values - (values[known].mean() if known.any() else 0), 0)
    centred /= np.abs(centred).max(initial=1e-300)
    return centred / (np.linalg.norm(centred) or 1)
