"""Whether so many segments really differ in the outcome, by cross-validation."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, islice

import numpy as np

from rulecut.assess.estimates import group_means
from rulecut.assess.readable import readable
from rulecut.assess.target.column import Target
from rulecut.assess.target.growing import by_outcome, scored_space, segmentations
from rulecut.assess.target.teacher import expected
from rulecut.cluster.grow.nodes import least_rows
from rulecut.cluster.space.space import Space
from rulecut.core.compute.seeds import stream
from rulecut.tree.tree import Tree

_FOLDS = 3
_CHECKED_ROWS = 4_000
"""Folds are held back in turn until so many rows have been."""
_EFFORT, _FOLD_EFFORT = 0.25, 0.05
_HOLDS, _CLEAR = 2.0, 3.0
"""In standard errors. The closest two segments must differ clearly in the rows that made them, and
that must hold in the folds. The farthest two must differ clearly in the folds too."""
_MARGIN = 3.0
_PATIENCE = 1


@dataclass(frozen=True)
class Rows:
    space: Space
    target: Target
    seed: int | None

    def take(self, rows: np.ndarray) -> "Rows":
        target = self.target.take(rows)
        table = replace(self.space.table.take(rows), weights=target.weights)
        return Rows(replace(self.space, table=table), target, self.seed)

    @cached_property
    def scores(self) -> np.ndarray:
        return expected(self.space.table, self.target, stream(self.seed, "teacher"))

    def scored(self, likeness: float) -> Space:
        return scored_space(self.space, self.scores, likeness)

    def means(self, tree: Tree) -> np.ndarray:
        labels = tree.labels(self.space.table)
        return group_means(self.target.aim, self.target.weights, labels, tree.n_clusters).mean

    def gaps(self, tree: Tree, learnt: np.ndarray) -> list[float]:
        """For each two segments, by how many standard errors they differ as ``learnt`` says."""
        labels, found = tree.labels(self.space.table), []
        for a, b in combinations(range(tree.n_clusters), 2):
            pair = (labels == a) | (labels == b)
            along = self.target.aim[pair] @ (learnt[a] - learnt[b])
            weights = self.target.weights[pair]
            sides = group_means(along[:, None], weights, (labels[pair] == b) * 1, 2)
            if sides.rows.min() == 0 or along.min() == along.max():
                found.append(0.0)
                continue
            variance = np.average((along - np.average(along, weights=weights)) ** 2, 0, weights)
            apart = sides.mean[0, 0] - sides.mean[1, 0]
            found.append(float(apart / np.sqrt(variance * np.sum(1 / sides.size))))
        return found

    def explained(self, tree: Tree, learnt: np.ndarray) -> float:
        """The share of the outcome's variance that the segments' ``learnt`` means predict."""
        aim, weights = self.target.aim, self.target.weights
        left, total = (
            np.sum(weights @ (aim - guess) ** 2)
            for guess in (learnt[tree.labels(self.space.table)], np.average(aim, 0, weights))
        )
        return float(1 - left / total) if total else 0.0


@dataclass(frozen=True)
class Trial:
    """A tree, and how trees of as many segments did on the folds that were held back from them."""

    tree: Tree
    predicts: bool
    differs: bool
    """Whether every two segments do."""
    explained: float
    stability: float


class Validation:
    """Trees grown on the ``free`` rows. No other row's outcome is looked at."""

    def __init__(self, whole: Rows, free: np.ndarray, min_cluster_size: float) -> None:
        self.rows = rows = whole.take(free)
        self.known = whole.space.table.take(whole.target.weights > 0)
        self.least = least_rows(min_cluster_size, len(self.known))
        share = min(self.least / len(self.known), 0.5)
        # A leaf that is just large enough in the free rows would often be too small in them all.
        error = np.sqrt(share * (1 - share) * (1 / len(free) - 1 / len(self.known)))
        self.share = min(float(share + _MARGIN * error), 0.5)
        order = np.lexsort([stream(rows.seed, "folds").random(len(free)), *rows.target.aim.T])
        fold = order.argsort() % _FOLDS
        used = range(min(_FOLDS, -(-_CHECKED_ROWS * _FOLDS // len(free))))
        self.folds = [(rows.take(fold != each), rows.take(fold == each)) for each in used]

    def trials(self, likeness: float, most: int, *, least: int) -> Iterator[Trial]:
        """For 2 to ``most`` segments or, beyond ``least``, until more have ceased to differ."""
        rows, table, idle = self.rows, self.rows.space.table, 0
        rivals = [self._trees(train, likeness, _FOLD_EFFORT) for train, _ in self.folds]
        for tree in islice(self._trees(rows, likeness, _EFFORT), most - 1):
            checks = np.zeros((len(self.folds), 4))
            for check, (train, test), trees in zip(checks, self.folds, rivals, strict=True):
                if rival := next(trees, None):
                    learnt = train.means(rival)
                    gaps = test.gaps(rival, learnt)
                    kept = jaccards(tree.labels(table), rival.labels(table)).mean()
                    check[:] = min(gaps), max(gaps), test.explained(rival, learnt), kept
            # The folds' gaps add up as in Stouffer's method.
            closest, farthest = checks[:, :2].sum(axis=0) / np.sqrt(len(checks))
            predicts = bool(farthest >= _CLEAR)
            apart = closest >= _HOLDS and min(rows.gaps(tree, rows.means(tree))) >= _CLEAR
            trial = Trial(
                tree, predicts, predicts and bool(apart), *checks[:, 2:].mean(axis=0).tolist()
            )
            yield trial
            idle = 0 if trial.differs else idle + 1
            if idle > _PATIENCE and tree.n_clusters >= least:
                return

    def polished(self, tree: Tree, likeness: float) -> Tree:
        """With round thresholds and the columns as all rows have them, numbered by outcome."""
        rounded = readable(tree, self.rows.scored(likeness))
        tree = rounded if self._large_enough(rounded) else tree
        own = {column.name: column for column in self.known.columns}
        splits = (
            replace(split, question=replace(split.question, column=own[split.question.column.name]))
            for split in tree.splits
        )
        return by_outcome(
            replace(tree, splits=tuple(splits)), self.rows.space.table, self.rows.target
        )

    def _trees(self, rows: Rows, likeness: float, effort: float) -> Iterator[Tree]:
        space = rows.scored(likeness)
        return segmentations(space, self.share, self._large_enough, rows.seed, effort)

    def _large_enough(self, tree: Tree) -> bool:
        sizes = np.bincount(tree.labels(self.known), minlength=tree.n_clusters)
        return bool(sizes.min() >= self.least)


def jaccards(labels: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each segment of ``labels``, its Jaccard coefficient with the likest of ``others``."""
    both = np.zeros((labels.max() + 1, others.max() + 1))
    np.add.at(both, (labels, others), 1)
    either = both.sum(axis=1, keepdims=True) + both.sum(axis=0) - both
    return np.max(both / np.maximum(either, 1), axis=1)
