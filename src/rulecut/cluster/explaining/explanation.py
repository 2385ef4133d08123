"""Choosing the number of rules by cross-validation, and measuring the tree that has them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pandas as pd

from rulecut.cluster.editing.notices import explained_on_sample, rules_limited
from rulecut.cluster.explaining.surrogate import Labelled, surrogates
from rulecut.cluster.grow.grouping_kernels import EXACT_LEVELS
from rulecut.cluster.grow.nodes import Grower
from rulecut.cluster.grow.search.translation import rescored
from rulecut.cluster.space.space import usable_space
from rulecut.core.compute.seeds import stream
from rulecut.core.errors import RulecutError
from rulecut.core.limits import MAX_CLUSTERS, whole_number
from rulecut.core.notices import notify
from rulecut.data.table import Table
from rulecut.tree.tree import Tree

_SAMPLE_ROWS = 50_000
_FOLDS = 5
_HELD_ROWS = 2_000
"""Folds are held out in turn until so many rows have been."""
_FOLD_EFFORT = 0.15
"""More effort fits the rows a little better, but hardly moves held-out fidelity."""
_PATIENCE = 5
_MOST_RULES, _RULES_PER_LABEL = 30, 3
"""Where the default stops, however much more rules help: the larger of the two."""
_WORTH = 0.005
"""The least gain in held-out fidelity for which the default takes more rules."""


_HAIR = 0.02
"""The held-out fidelity that plainer rules may cost."""


@dataclass(frozen=True)
class Explanation:
    """Rules for given labels. Fidelity is the weighted share of the rows that they get right.

    Attributes
    ----------
    tree : Tree
        Each leaf is a rule, and ``cluster_of`` gives its label. A label may have no leaf.
    fidelity, held_out : float
        On the fitted rows, and on rows held out from trees of the same allowance of rules.
    segments : DataFrame
        For each label: ``cluster``, ``rows``, ``rules``, ``fidelity`` and ``held_out`` among its
        own rows, and ``precision`` among the rows that the rules give it.
    curve : DataFrame
        For each ``max_rules`` tried: the ``rules`` used, ``fidelity``, ``held_out`` and ``chosen``.
    """

    tree: Tree
    fidelity: float
    held_out: float
    segments: pd.DataFrame
    curve: pd.DataFrame


def explain_labels(
    table: Table, labels: np.ndarray, *, max_rules: int | None = None, seed: int | None = 0
) -> Explanation:
    """The most faithful tree found with at most ``max_rules`` leaves, or as many as help.

    ``labels`` holds a code from 0 for each row. A row with a negative code has no say.
    """
    if max_rules is not None:
        whole_number(max_rules, "max_rules", least=1, most=MAX_CLUSTERS)
    whole = _labelled(table, np.asarray(labels))
    known = whole.take(np.flatnonzero((whole.labels >= 0) & (whole.weights > 0)))
    rows = _sampled(known, seed)
    present = len(np.unique(rows.labels))
    limit = max_rules or min(MAX_CLUSTERS, max(_MOST_RULES, _RULES_PER_LABEL * present))

    trees, held = [], []
    for tree, confusion in islice(_validated(rows, seed), limit):
        trees.append(tree)
        held.append(confusion)
        if _share(rows.confusion(tree)) == 1:
            break
        idle = len(held) - max(present, _enough(held, len(rows.labels)))
        if max_rules is None and idle >= _PATIENCE:
            break
    # Labels that follow rules exactly get those rules, even where one of them finds few rows.
    exact = _share(rows.confusion(trees[-1])) == 1 and _share(held[-1]) == max(map(_share, held))
    exact = exact and _share(held[-1]) >= 1 - _HAIR
    chosen = len(trees) if max_rules or exact else _enough(held, len(rows.labels))
    if max_rules is None and not exact and len(trees) == limit and chosen > limit - _PATIENCE:
        notify(rules_limited(limit))

    fitted = [known.confusion(tree) for tree in trees]
    curve = pd.DataFrame(
        {
            "max_rules": np.arange(1, len(trees) + 1),
            "rules": [tree.n_leaves for tree in trees],
            "fidelity": [_share(confusion) for confusion in fitted],
            "held_out": [_share(confusion) for confusion in held],
            "chosen": np.arange(1, len(trees) + 1) == chosen,
        }
    )
    tree, own, other = trees[chosen - 1], fitted[chosen - 1], held[chosen - 1]
    segments = pd.DataFrame(
        {
            "cluster": np.arange(whole.classes),
            "rows": np.bincount(known.labels, minlength=whole.classes),
            "rules": np.bincount(tree.cluster_of, minlength=whole.classes),
            "fidelity": _shares(own),
            "held_out": _shares(other),
            "precision": _shares(own.T),
        }
    )
    return Explanation(_measured(whole, tree), _share(own), _share(other), segments, curve)


def plain_enough(plain: Explanation, faithful: Explanation) -> bool:
    """Whether rules on fewer columns are within a hair, or a standard error, and miss no label."""
    best, rows = faithful.held_out, min(_HELD_ROWS, faithful.segments["rows"].sum())
    near = plain.held_out >= best - max(_HAIR, np.sqrt(best * (1 - best) / rows))
    return bool(near) and set(plain.tree.cluster_of) >= set(faithful.tree.cluster_of)


def _labelled(table: Table, labels: np.ndarray) -> Labelled:
    if labels.shape != (len(table),) or labels.dtype.kind not in "iu":
        raise RulecutError(f"Expected {len(table):,} whole-number labels, one per row.")
    if (classes := int(labels.max()) + 1) > MAX_CLUSTERS:
        raise RulecutError(
            f"There are {classes:,} different labels, and the limit is {MAX_CLUSTERS}. "
            "The labels must name segments, not rows or amounts."
        )
    counted = labels[(labels >= 0) & (table.weights > 0)]
    if not len(counted) or counted.min() == counted.max():
        raise RulecutError("There is nothing to explain: the rows need two different labels.")
    return Labelled(usable_space(table), labels, classes)


def _sampled(rows: Labelled, seed: int | None) -> Labelled:
    """At most about `_SAMPLE_ROWS`, with more than their share of the rare labels."""
    if len(rows.labels) <= _SAMPLE_ROWS:
        return rows
    notify(explained_on_sample(_SAMPLE_ROWS, len(rows.labels)))
    totals = np.bincount(rows.labels, rows.weights)
    odds = rows.weights * (1 / totals.sum() + 1 / totals[rows.labels] / np.count_nonzero(totals))
    chance = np.minimum(1, odds * _SAMPLE_ROWS / 2)
    kept = np.flatnonzero(stream(seed, "rows").random(len(chance)) < chance)
    return rows.take(kept, rows.weights[kept] / chance[kept])


def _validated(rows: Labelled, seed: int | None) -> Iterator[tuple[Tree, np.ndarray]]:
    """For 1, 2, … leaves: the tree of all rows, and the confusion of the held-out rows."""
    size = len(rows.labels)
    shuffled = stream(seed, "folds").permutation(size)
    folds = np.empty(size, int)
    folds[shuffled[np.argsort(rows.labels[shuffled], kind="stable")]] = np.arange(size) % _FOLDS
    used = range(min(_FOLDS, size, -(-_HELD_ROWS * _FOLDS // size)))
    tests = [rows.take(np.flatnonzero(folds == fold)) for fold in used]
    fits = [
        surrogates(rows.take(np.flatnonzero(folds != fold)), seed, _FOLD_EFFORT) for fold in used
    ]
    for tree, *others in zip(surrogates(rows, seed), *fits, strict=True):
        yield tree, np.sum([t.confusion(o) for t, o in zip(tests, others, strict=True)], axis=0)


def _enough(held: list[np.ndarray], rows: int) -> int:
    """The fewest leaves that do about as well as any, by CART's rule of one standard error.

    Among those that do, the trees that find more of the labels come first.
    """
    shares = np.array([_share(confusion) for confusion in held])
    tested, best = min(rows, max(_HELD_ROWS, rows / _FOLDS)), shares.max()
    near = shares >= best - max(np.sqrt(best * (1 - best) / tested), _WORTH)
    found = np.array([_labels_found(confusion * tested / confusion.sum()) for confusion in held])
    return int(np.argmax(np.where(near, found, -1))) + 1


def _labels_found(counts: np.ndarray) -> int:
    """How many labels are given to most of their rows, or to far more of them than by chance."""
    chance = counts.sum(axis=0) * counts.sum(axis=1) / counts.sum()
    clear = np.diag(counts) > chance + 4 * np.sqrt(chance) + 2
    return int(np.count_nonzero(clear | (_shares(counts) > 0.5)))


def _measured(whole: Labelled, tree: Tree) -> Tree:
    """With the sizes and the explained inertia of all the rows, labelled or not."""
    (leaves,) = rescored(Grower(whole.space), [tree])
    explained = whole.space.points().explained(tree.labels(whole.space.table))
    many = (c.name for c in tree.columns if c.kind == "nominal" and len(c.levels) > EXACT_LEVELS)
    loss = max(0.0, leaves.explained_inertia - explained)
    return replace(leaves, cluster_of=tree.cluster_of, merge_loss=loss, heuristic=tuple(many))


def _share(confusion: np.ndarray) -> float:
    right = np.trace(confusion)
    return float(right / (right + confusion[~np.eye(len(confusion), dtype=bool)].sum()))


def _shares(confusion: np.ndarray) -> np.ndarray:
    """For each column, its share on the diagonal, or NaN if it is empty."""
    totals = confusion.sum(axis=0)
    return np.diag(confusion) / np.where(totals > 0, totals, np.nan)
