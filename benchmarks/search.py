"""The search beside DIVCLUS-T, Ward, IMM and the best trees known, on the study's five tables."""

from collections.abc import Callable
from functools import cache

import numpy as np
import pandas as pd

from benchmarks import tables
from benchmarks.divclus import K, explained, fitted
from benchmarks.measure import Row, duration, row, slowdown, timed
from rulecut.api.estimators import RuleSearch
from rulecut.cluster.grow.divclus import divclus
from rulecut.cluster.grow.search.run import search
from rulecut.cluster.space.space import Space, as_space, embed
from rulecut.core.errors import RulecutError
from rulecut.tree.tree import Tree

KS = range(2, K + 1)
REFERENCE = pd.read_csv(tables.ROOT / "tests" / "reference" / "rule_trees.csv", index_col=[0, 1])
_FOLDS = 5


@cache
def _spaces() -> tuple[dict[str, Space], list[Row]]:
    """The tables that could be had, and a row for each that could not."""
    spaces, absent = {}, []
    for name in REFERENCE.index.unique("dataset"):
        try:
            spaces[name] = as_space(tables.catalogued(name))
        except RulecutError as error:
            absent.append(row(f"{name} is left out", str(error), "", ""))
    return spaces, absent


def _both(trees: dict[int, Tree], greedy: Tree, measure: Callable[[Tree], float]) -> np.ndarray:
    """For each K, a measure of the search's tree and of DIVCLUS-T's."""
    return np.array([[measure(trees[k]), measure(greedy.cut(k))] for k in KS])


def cells() -> list[Row]:
    spaces, absent = _spaces()
    for space in spaces.values():
        search(space, 6, effort=0.01)
    seconds, trees = timed(lambda: {name: search(space, K) for name, space in spaces.items()})
    scores, lengths = (
        np.vstack([_both(trees[name], divclus(spaces[name], K), measure) for name in spaces])
        for measure in (lambda tree: tree.explained_inertia, lambda tree: tree.mean_rule_length)
    )
    known = REFERENCE.loc[list(spaces)].assign(search=scores[:, 0])
    np.testing.assert_allclose(scores[:, 1], known["divclus"], atol=0.0051)

    rows = []
    for name, means in known.groupby("dataset", sort=False).mean().iterrows():
        lead = means["search"] - means["best_known_tree"]
        peer, work = f"{means['best_known_tree']:.2f} (best trees known)", f"Mean E(P), {name}"
        rows.append(
            row(work, f"{means['search']:.2f}", peer, f"{lead:+.2f}", "≥ −0.05", lead >= -0.05)
        )
    means, size, whole = known.mean(), len(known), not absent
    names = {"divclus": "DIVCLUS-T", "ward": "Ward", "imm": "IMM", "ward_kmeans": "Ward + k-means"}
    peers = ", ".join(f"{means[column]:.2f} ({name})" for column, name in names.items())
    mean, lead = means["search"], means["search"] - means["ward"]
    wins = (known["search"].round(2) >= known["ward"]).sum()
    proven = sum(found[k].proven for found in trees.values() for k in KS)
    ours, greedy = lengths.mean(axis=0)
    return [
        *absent,
        *rows,
        row(
            f"Mean E(P), all {size} cells",
            f"{mean:.2f}",
            peers,
            f"{lead:+.2f} on Ward",
            "≥ 59.10" * whole,
            mean >= 59.1,
        ),
        row("Cells at or above Ward", f"{wins} of {size}", "", "", "≥ 57" * whole, wins >= 57),
        row("Cells proven optimal", f"{proven} of {size}", "", ""),
        row(
            "Mean rule length", f"{ours:.2f}", f"{greedy:.2f} (DIVCLUS-T)", f"{ours - greedy:+.2f}"
        ),
        row(f"Time for the {size} cells", duration(seconds), "", "", "≤ 60 s", seconds <= 60),
    ]


def held_out() -> list[Row]:
    """Cross-validation: each row is scored by trees, means and scales made without it."""
    spaces = _spaces()[0]

    def validated(space: Space, least: int) -> np.ndarray:
        return np.mean([_held_out(space, fold, least) for fold in range(_FOLDS)], axis=0)

    scores = {name: validated(space, 1) for name, space in spaces.items()}
    scores["all tables"] = np.mean(list(scores.values()), axis=0)
    scores["glass with `min_cluster_size=5`"] = validated(spaces["glass"], 5)
    return [
        row(
            f"Held-out E(P), {name}",
            f"{ours:.2f}",
            f"{greedy:.2f} (DIVCLUS-T)",
            f"{ours - greedy:+.2f}",
            "> 0" if name == "all tables" else "",
            ours > greedy,
        )
        for name, (ours, greedy) in scores.items()
    ]


def _held_out(whole: Space, fold: int, least: int) -> np.ndarray:
    held = np.random.default_rng(0).permutation(len(whole.table)) % _FOLDS == fold
    train, test = whole.table.take(np.flatnonzero(~held)), whole.table.take(np.flatnonzero(held))
    space = embed(train)
    seen, unseen = space.points(), space.points(test)

    def within(tree: Tree) -> float:
        return unseen.distances(tree.labels(test), seen.means(tree.labels(train))[1]).sum()

    trees = search(space, K, min_cluster_size=least)
    greedy = divclus(space, K, min_cluster_size=least)
    return 100 * (1 - _both(trees, greedy, within).mean(axis=0) / within(trees[1]))


def million() -> list[Row]:
    X = tables.blobs(tables.MILLION)
    base, greedy = fitted(X)
    RuleSearch(4, effort=0.01).fit(X[:50_000])
    seconds, model = timed(lambda: RuleSearch(K).fit(X))
    ours, least = model.explained_inertia_, greedy.explained_inertia_
    np.testing.assert_allclose(ours, explained(X, model.labels_), rtol=1e-9)
    return [
        slowdown("`RuleSearch.fit`, blobs 1,000,000 × 20", seconds, base, "`DivClus`", 30),
        row(
            "Its E(P)",
            f"{ours:.2f}",
            f"{least:.2f} (`DivClus`)",
            f"{ours - least:+.2f}",
            "≥ 0",
            ours >= least,
        ),
    ]


CASES: dict[str, Callable[[], list[Row]]] = {
    "cells": cells,
    "held-out": held_out,
    "million": million,
}
