"""The whole search: for each K in turn, a proof if affordable, and else local search.

K's tree depends on nothing found for a larger K, so it is the same whatever range was asked for.
"""

from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from rulecut.cluster.grow import notices
from rulecut.cluster.grow.divclus import grow, report_limits
from rulecut.cluster.grow.grouping_kernels import EXACT_LEVELS
from rulecut.cluster.grow.nodes import Grower
from rulecut.cluster.grow.search.coding import Problem, whole_problem
from rulecut.cluster.grow.search.exhaustive import Exhaustive, OverBudget
from rulecut.cluster.grow.search.optimizer import Optimizer
from rulecut.cluster.grow.search.repair import repaired
from rulecut.cluster.grow.search.restarts import REFINING_ROWS, TRIAL_ROWS, local_optima
from rulecut.cluster.grow.search.simplify import simplified
from rulecut.cluster.grow.search.translation import decoded, rescored
from rulecut.cluster.grow.search.trees import CodedTree
from rulecut.cluster.space.space import Space
from rulecut.core.compute.seeds import Seed, as_seed, stream
from rulecut.core.compute.threads import spread
from rulecut.core.errors import RulecutError
from rulecut.core.limits import whole_number
from rulecut.core.notices import collect_notices, notify
from rulecut.tree.tree import Tree

MAX_EFFORT = 1_000
MIN_SAMPLE = 5_000
_ROWS_PER_TRIAL_ROW = 10
_PROOF_WORK = 6e8
_EQUAL = 1e-9


class _Options(NamedTuple):
    k: int
    max_depth: int | None
    effort: float
    seed: int | None
    trial_rows: int


def search(
    space: Space,
    k: int,
    *,
    min_cluster_size: float = 1,
    max_depth: int | None = None,
    effort: float = 1.0,
    seed: Seed = 0,
    max_rows: int | None = None,
) -> dict[int, Tree]:
    """The best tree found with at most 1, 2, … ``k`` leaves.

    Above ``max_rows``, the questions are chosen on a sample, and only scored on every row.
    The trials then run on a tenth of ``max_rows``, so that the same work makes more of them.
    """
    check_options(max_depth, effort, max_rows)
    trial_rows = min(TRIAL_ROWS, max_rows // _ROWS_PER_TRIAL_ROW) if max_rows else TRIAL_ROWS
    options = _Options(k, max_depth, effort, as_seed(seed), trial_rows)
    grower, trees = Grower(space, min_cluster_size), None
    if max_rows is not None and len(grower.root.rows) > max_rows:
        trees = _from_sample(grower, max_rows, options)
    trees = trees or _from_all_rows(grower, options)
    report_limits(trees[k], k, grower, max_depth)
    return trees


def _from_all_rows(grower: Grower, options: _Options) -> dict[int, Tree]:
    k, max_depth, effort, seed, trial_rows = options
    greedy = grow(grower, k, max_depth)
    whole = whole_problem(grower)
    optima = _proven_optima(whole, k, max_depth, effort)
    others = local_optima(whole, len(optima) + 1, max_depth, effort, seed, trial_rows=trial_rows)
    found = [*optima, *islice(others, k - len(optima))]

    def decode(size: int) -> Tree:
        coded, optimizer = found[size - 1], Optimizer(whole, max_depth)
        if size > len(optima) and len(whole.points) > REFINING_ROWS:
            coded = optimizer.grow(repaired(optimizer, coded), size)
            coded = optimizer.refine(coded, rounds=1, same_column=True).tree
        return decoded(grower, whole, simplified(optimizer, coded))

    trees = {1: replace(greedy.cut(1), proven=True)}
    for size, tree in enumerate(spread(decode, range(2, k + 1)), start=2):
        rivals = [tree, greedy.cut(min(size, greedy.n_clusters)), trees[size - 1]]
        if tree.explained_inertia < trees[size - 1].explained_inertia + _EQUAL:
            rivals.append(grow(grower, size, max_depth, start=trees[size - 1]))
        top = max(rival.explained_inertia for rival in rivals)
        equals = (rival for rival in rivals if rival.explained_inertia > top - _EQUAL)
        best = min(equals, key=lambda rival: (-rival.n_clusters, rival.mean_rule_length))
        proven = size <= len(optima) or top > 100 - _EQUAL or (size == 2 and not greedy.heuristic)
        trees[size] = replace(best, proven=proven, heuristic=greedy.heuristic)
    if len(whole.points) > trial_rows:
        notify(notices.trials_sampled(trial_rows, len(whole.points)))
    return trees


def _from_sample(grower: Grower, size: int, options: _Options) -> dict[int, Tree] | None:
    """None in the rare case that a leaf proves too small on all the rows."""
    space, rng, counted = grower.space, stream(options.seed, "rows"), grower.root.rows
    if grower.least > 1:  # Only a uniform sample tells how many rows a leaf has.
        table = space.table.take(np.sort(rng.choice(counted, size, replace=False)))
        expected = grower.least * size / len(counted)
        least = int(min(grower.least, np.ceil(expected + 3 * np.sqrt(expected))))
    else:
        rows, weights = space.points().sample(size, rng)
        table, least = replace(space.table.take(rows), weights=weights), 1
    with collect_notices():
        sample = Grower(replace(space, table=table), least)
        found = _from_all_rows(sample, options)
    trees = dict(zip(found, rescored(grower, found.values()), strict=True))
    if any(min(tree.sizes) < grower.least for tree in trees.values() if tree.splits):
        return None
    trees[1] = replace(trees[1], proven=True)
    for more in range(2, options.k + 1):
        if trees[more].explained_inertia < trees[more - 1].explained_inertia - _EQUAL:
            trees[more] = grow(grower, more, options.max_depth, start=trees[more - 1])
    notify(notices.rules_sampled(size, len(counted)))
    return trees


def _proven_optima(whole: Problem, k: int, max_depth: int | None, effort: float) -> list[CodedTree]:
    """For K = 1, 2, …, as far as the work allows."""
    optima: list[CodedTree] = [None]
    if whole.lossless and whole.most_levels < EXACT_LEVELS:
        exhaustive = Exhaustive(Optimizer(whole, max_depth), _PROOF_WORK * effort)
        with suppress(OverBudget):
            while len(optima) < k:
                optima.append(exhaustive.solve(len(optima) + 1))
    return optima


def check_options(max_depth: int | None, effort: float, max_rows: int | None) -> None:
    if max_depth is not None:
        whole_number(max_depth, "max_depth", least=1)
    if max_rows is not None:
        whole_number(max_rows, "max_rows", least=MIN_SAMPLE)
    if not isinstance(effort, int | float | np.number) or not 0 < effort <= MAX_EFFORT:
        raise RulecutError(f"effort must be above 0 and at most {MAX_EFFORT:,}, not {effort!r}.")
