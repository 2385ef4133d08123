"""Trees that were found on a sample, measured on all the rows in one pass."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rulecut.assess.overview import overview
from rulecut.assess.profiles import from_sums
from rulecut.assess.traits import ROLES, Baseline, ClusterSums, Sums, Traits
from rulecut.cluster.editing.measuring import with_sums
from rulecut.cluster.space.space import Space
from rulecut.core.notices import collect_notices
from rulecut.data.columns import Column, declared_columns
from rulecut.data.derived import column_values, source_columns
from rulecut.data.series import encode
from rulecut.data.table import Table, as_table, assembled
from rulecut.pipeline.kinds import trees_by_k
from rulecut.pipeline.run import Run
from rulecut.prepare import Preparation
from rulecut.sources.base import Batch, Digest, Source
from rulecut.sources.batch_reader import BatchReader
from rulecut.sources.frames import checked_weights
from rulecut.tree.questions import question_key
from rulecut.tree.scope import Scope
from rulecut.tree.tree import Tree

BY_PARTITION = ("clusters", "traits", "importance", "cells", "highlights")
"""The kinds of profile that have rows for each method and K."""


@dataclass(frozen=True)
class Measured:
    trees: dict[str, dict[int, Tree]]
    """As each method's stage stored them."""
    frames: dict[str, pd.DataFrame]
    """Those of `BY_PARTITION` for these methods, and ``missing``."""
    digest: Digest | None = None
    """Of the cells that were measured."""


def measured(run: Run, source: Source, options: Mapping[str, Any]) -> Measured:
    """Explained inertia is in the embedding of all the rows, with the columns as prepared."""
    frame, preparation = run.frame, run.preparation
    stored = {method: run["trees", method] for method in run.tree_methods}
    by_k = {method: trees_by_k(method, own, run.spec.ks) for method, own in stored.items()}
    shown = {(method, k): tree for method in by_k for k, tree in by_k[method].items()}
    kept = {(method, k): tree for method, own in stored.items() for k, tree in own.data.items()}

    declared = declared_columns(frame).values()
    asked = [column for tree in kept.values() for column in (*tree.needs, *tree.columns)]
    sources = {column.name for column in source_columns([*preparation.columns, *asked])}
    read = [c for c in declared if c.name in sources or c.role in (*ROLES, "weight")]
    notation = {name: options.get(name) for name in ("decimal", "dayfirst")}
    space = run["space"].data
    described = replace(
        as_table(preparation.shown(frame), roles=ROLES), weights=space.table.weights
    )
    summing = _Summing(
        BatchReader.of(source, read, notation),
        preparation,
        next((column for column in read if column.role == "weight"), None),
        Traits(described),
        Traits(space.table),
        shown,
        kept,
        run.shown.scope,
    )
    if source.digest is None:
        source.watch(summing.reading.names)
    profiles, embedded = source.fold(summing, _add, summing.reading.names, "Measuring every row")

    geometry = _Inertia(summing.embedded, embedded, space)
    trees = {
        method: {k: geometry.of(tree, embedded.clusters[method, k]) for k, tree in own.data.items()}
        for method, own in stored.items()
    }
    found = from_sums(summing.described, profiles, run["typical"].data)._asdict()
    found |= overview(summing.described, profiles, by_k)._asdict()
    return Measured(
        trees, {kind: found[kind] for kind in (*BY_PARTITION, "missing")}, source.digest
    )


@dataclass(frozen=True)
class _Summing:
    """The rows are summed once, by the cells that all the trees' questions cut them into."""

    reading: BatchReader
    preparation: Preparation
    weight: Column | None
    described: Traits
    embedded: Traits
    shown: Mapping[tuple[str, int], Tree]
    kept: Mapping[tuple[str, int], Tree]
    scope: Scope | None

    def __call__(self, batch: Batch) -> tuple[Sums, Sums]:
        with collect_notices():  # The sample gave the same.
            frame = self.reading.frame(batch)
            table, shown = self.preparation.table(frame), self.preparation.shown(frame)
            typed = [(c, encode(c, shown[c.name])) for c in self.described.sample.columns]
        weights = np.ones(len(frame))
        if self.weight:
            weights = checked_weights(encode(self.weight, frame[self.weight.name]))
        if self.scope:
            weights = weights * self.scope.holds(frame)
        cells, examples = _cells(frame, list(self.kept.values()))
        described = replace(assembled(typed, len(frame), None, ()), weights=weights)
        labels = {key: (tree.labels(examples), key[1]) for key, tree in self.shown.items()}
        leaves = {key: (tree.leaves(examples), tree.n_leaves) for key, tree in self.kept.items()}
        return (
            _summed(self.described, described, cells, labels),
            _summed(self.embedded, replace(table, weights=weights), cells, leaves),
        )


def _cells(frame: pd.DataFrame, trees: Sequence[Tree]) -> tuple[np.ndarray, Table]:
    """Each row's cell, and a row of each cell."""
    sides = {question_key(s.question): s.question.yes for tree in trees for s in tree.splits}
    own = {side.column.name: side.column for side in sides.values()}
    columns = {name: column_values(column, frame) for name, column in own.items()}
    cells = np.zeros(len(frame), np.int64)
    for asked, side in enumerate(sides.values(), 1):
        cells += cells + side.holds(columns[side.column.name])
        if asked % 32 == 0 or asked == len(sides):
            cells = pd.factorize(cells)[0]
    examples = np.empty(cells.max() + 1, np.intp)
    examples[cells] = np.arange(len(cells))
    typed = [(column, columns[name][examples]) for name, column in own.items()]
    return cells, assembled(typed, len(examples), None, ())


def _summed(
    traits: Traits,
    table: Table,
    cells: np.ndarray,
    groupings: Mapping[tuple[str, int], tuple[np.ndarray, int]],
) -> Sums:
    """``groupings`` give each cell's group, and the number of groups."""
    key = "", int(cells.max()) + 1
    sums = traits.sums(table, {key: cells})

    def grouped(labels: np.ndarray, count: int) -> ClusterSums:
        members = [labels == label for label in range(count)]
        return ClusterSums(
            *(np.array([x[m].sum(axis=0) for m in members]) for x in sums.clusters[key])
        )

    return replace(sums, clusters={own: grouped(*each) for own, each in groupings.items()})


def _add(total: tuple[Sums, Sums], more: tuple[Sums, Sums]) -> tuple[Sums, Sums]:
    return total[0] + more[0], total[1] + more[1]


class _Inertia:
    """As `Space` has it, from the sums of the embedded columns."""

    def __init__(self, traits: Traits, sums: Sums, space: Space) -> None:
        whole = Baseline(traits, sums)
        self.means, p = whole.means, traits.p
        count, weight = len(traits.all) - p, sums.whole.weight[0]
        # A missing number sits at the mean.
        variances = (whole.variances * sums.whole.known[0] / weight)[:count]
        metric = space.metric_at(np.sqrt(variances[:p]) * traits.unit[:p], whole.means[p:count])
        metric[:p] /= np.where(variances[:p] > 0, variances[:p], np.inf)
        self.metric = metric * 100 / (weight * np.sum(metric * variances))

    def of(self, tree: Tree, leaves: ClusterSums) -> Tree:
        centred = (leaves.totals - leaves.known * self.means)[:, : len(self.metric)]
        means = centred / np.where(leaves.weight > 0, leaves.weight, 1)[:, None]
        return replace(
            with_sums(tree, leaves.rows, leaves.weight, means, self.metric), proven=False
        )
