"""The candidates for an outcome, each with the most segments whose outcomes really differ."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, islice

import numpy as np
import pandas as pd

from rulecut.assess.candidate import Candidate
from rulecut.assess.estimates import group_means
from rulecut.assess.target import notices
from rulecut.assess.target.column import Target, held_out, read_target
from rulecut.assess.target.growing import scored_space, segmentations
from rulecut.assess.target.teacher import expected
from rulecut.cluster.editing.columns import asking_all, with_columns
from rulecut.cluster.editing.measuring import measured
from rulecut.cluster.grow.nodes import least_rows
from rulecut.cluster.space.space import Space
from rulecut.core.compute.seeds import stream
from rulecut.core.notices import notify
from rulecut.prepare import Preparation
from rulecut.tree.tree import Tree

_SAMPLE_ROWS = 30_000
_FOLDS = 3
_CHECKED_ROWS = 4_000
"""Folds are held back in turn until so many rows have been."""
_EFFORT, _FOLD_EFFORT = 0.5, 0.1
_LIKENESS = 0.75
"""The blend's share of the inertia that is likeness, of which rules explain far less."""
_APART, _PREDICTS = 2.0, 3.0
"""In standard errors: how far the closest two segments must differ, and the farthest two."""
_PATIENCE = 2


def aimed(
    frame: pd.DataFrame,
    preparation: Preparation,
    target: str,
    *,
    ks: Sequence[int],
    k: int | None = None,
    min_cluster_size: float = 0.05,
    seed: int | None = 0,
    scale: bool = True,
) -> list[Candidate]:
    """Segments that differ in ``target``, and then ones that are also alike in the other columns.

    Neither the questions nor K depend on the outcomes of the rows that `outcome` measures. Where
    nothing predicts the outcome, the one candidate has a single segment, whatever ``k`` is.
    """
    goal = read_target(frame, target)
    space = asking_all(preparation.space(frame, scale=scale), frame)
    counted = np.count_nonzero(space.table.weights)
    least = min(least_rows(min_cluster_size, int(counted)) / counted, 0.5)
    if goal.missing:
        notify(notices.outcome_missing(target, goal.missing))
    rows = _sampled(_Rows(space, goal, seed), ~held_out(frame, goal, seed) & (goal.weights > 0))
    folds, basis = _folds(rows), tuple(c.name for c in preparation.columns if c.in_inertia)

    found: list[Candidate] = []
    titles = {0.0: f"Aimed at {target}", _LIKENESS: f"Aimed at {target}, and alike"}
    for likeness, title in titles.items():
        trials = list(_trials(rows, folds, least, likeness, k or max(ks), patient=k is not None))
        if not any(trial.farthest >= _PREDICTS for trial in trials):
            break
        distinct = [trial for trial in trials if trial.differs]
        if k is None and not distinct:
            break
        chosen = trials[-1] if k else distinct[-1]
        own = basis if likeness else _asked(chosen.tree, preparation) or basis
        narrow = preparation.on(own).space(frame, scale=scale)
        tree = measured(chosen.tree, with_columns(narrow, frame, chosen.tree.columns))
        if k and not found and tree.n_clusters < k:
            notify(notices.fewer_segments(target, k, tree.n_clusters))
        elif k and not found and distinct and not chosen.differs:
            notify(notices.outcomes_alike(target, k, distinct[-1].tree.n_clusters))
        if not found or _jaccard(*(t.labels(space.table) for t in (found[0].tree, tree))).min() < 1:
            found.append(Candidate(title, own, tree, chosen.stability, chosen.explained))
    if found:
        return found
    notify(notices.nothing_predicts(target))
    return [Candidate(titles[0.0], basis, Tree((), int(counted), space.table.inputs), np.nan, 0.0)]


def _asked(tree: Tree, preparation: Preparation) -> tuple[str, ...]:
    """The prepared columns that the rules ask about. No others count in segments that only aim."""
    names = {column.name for column in tree.columns}
    usable = (c.name for c in preparation.columns if c.in_inertia or c.role == "aside")
    return tuple(name for name in usable if name in names)


@dataclass(frozen=True)
class _Rows:
    space: Space
    target: Target
    seed: int | None

    def take(self, rows: np.ndarray) -> "_Rows":
        target = self.target.take(rows)
        table = replace(self.space.table.take(rows), weights=target.weights)
        return _Rows(replace(self.space, table=table), target, self.seed)

    @cached_property
    def scores(self) -> np.ndarray:
        return expected(self.space.table, self.target, stream(self.seed, "teacher"))

    def trees(self, least: float, likeness: float, effort: float) -> Iterator[Tree]:
        space = scored_space(self.space, self.scores, likeness)
        return segmentations(space, self.target, least, self.seed, effort)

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
class _Trial:
    """A tree, and how trees of as many segments did on the folds that were held back from them."""

    tree: Tree
    closest: float
    farthest: float
    explained: float
    stability: float

    @property
    def differs(self) -> bool:
        return self.closest >= _APART and self.farthest >= _PREDICTS


def _sampled(whole: _Rows, free: np.ndarray) -> _Rows:
    rows = np.flatnonzero(free)
    if len(rows) > _SAMPLE_ROWS:
        notify(notices.aimed_on_sample(whole.target.name, _SAMPLE_ROWS, len(rows)))
        rows = np.sort(stream(whole.seed, "rows").choice(rows, _SAMPLE_ROWS, replace=False))
    return whole.take(rows)


def _folds(rows: _Rows) -> list[tuple[_Rows, _Rows]]:
    """Pairs of rows to learn from and rows to check on, with the outcome spread evenly."""
    size = len(rows.target.weights)
    order = np.lexsort([stream(rows.seed, "folds").random(size), *rows.target.aim.T])
    fold = order.argsort() % _FOLDS
    used = range(min(_FOLDS, -(-_CHECKED_ROWS * _FOLDS // size)))
    return [(rows.take(fold != each), rows.take(fold == each)) for each in used]


def _trials(
    rows: _Rows,
    folds: list[tuple[_Rows, _Rows]],
    least: float,
    likeness: float,
    most: int,
    *,
    patient: bool,
) -> Iterator[_Trial]:
    """For 2 to ``most`` segments, or unless ``patient``, until more have ceased to differ."""
    rivals = [train.trees(least, likeness, _FOLD_EFFORT) for train, _ in folds]
    idle, table = 0, rows.space.table
    for tree in islice(rows.trees(least, likeness, _EFFORT), most - 1):
        checks = np.zeros((len(folds), 4))
        for check, (train, test), trees in zip(checks, folds, rivals, strict=True):
            if rival := next(trees, None):
                learnt = train.means(rival)
                gaps = test.gaps(rival, learnt)
                kept = _jaccard(tree.labels(table), rival.labels(table)).mean()
                check[:] = min(gaps), max(gaps), test.explained(rival, learnt), kept
        # The folds' gaps add up as in Stouffer's method.
        closest, farthest = checks[:, :2].sum(axis=0) / np.sqrt(len(folds))
        closest = min(closest, *rows.gaps(tree, rows.means(tree)))
        trial = _Trial(tree, closest, farthest, *checks[:, 2:].mean(axis=0).tolist())
        yield trial
        idle = 0 if trial.differs else idle + 1
        if idle > _PATIENCE and not patient:
            return


def _jaccard(labels: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each segment of ``labels``, its Jaccard coefficient with the likest of ``others``."""
    both = np.zeros((labels.max() + 1, others.max() + 1))
    np.add.at(both, (labels, others), 1)
    either = both.sum(axis=1, keepdims=True) + both.sum(axis=0) - both
    return np.max(both / np.maximum(either, 1), axis=1)
