"""Bootstrap samples of a table, and how the trees refitted on them compare with given trees."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from rulecut.assess import notices
from rulecut.assess.frames import stacked_frame
from rulecut.assess.recurrence import Outline, best_jaccards, counterparts
from rulecut.cluster.grow.nodes import least_rows
from rulecut.cluster.space.space import Space, embed
from rulecut.core.compute.seeds import stream
from rulecut.core.notices import collect_notices, notify
from rulecut.data.table import Table
from rulecut.tree.tree import Tree

Refit: TypeAlias = Callable[[Space, list[int], int, int], Mapping[int, Tree]]
"""From a resample, numbers of leaves, the fewest rows of a leaf and a seed, to a tree for each."""

MIN_ROWS = 10
_RAW = {
    **dict.fromkeys(["replicate", "k", "cluster"], "int64"),
    "jaccard": "float64",
    "recurs": "bool",
    "threshold": "float64",
}


class Resamples:
    """Of about ``max_rows`` rows at most, drawn from ``space``, which stands for ``rows`` rows."""

    def __init__(self, space: Space, max_rows: int, rows: int, seed: int | None) -> None:
        self.table, self.scale, self.rows, self.seed = space.table, space.standardise, rows, seed
        self.chance = chance = _chances(space, max_rows)
        self.size, self.running = round(chance.sum()), np.cumsum(chance)
        # The rows on which refits are compared with the trees: all, unless the table is large.
        kept = np.flatnonzero(stream(seed, "judged rows").random(len(chance)) < chance)
        self.judged = self._standing_for_all(kept)

    def compare(
        self,
        trees: Mapping[int, Tree],
        numbers: list[int],
        refit: Refit,
        min_cluster_size: float,
        *,
        serves: Callable[[int, int], bool] = lambda number, k: True,
        each: Callable[..., Iterable[list[dict[str, Any]]]] = map,
    ) -> pd.DataFrame:
        """A row for each replicate, K and leaf, with the Jaccard coefficient of its cluster.

        ``serves`` tells whether a replicate is made for a K, and ``each`` makes the replicates.
        """
        if numbers and self.rows < MIN_ROWS:
            notify(notices.too_small_for_stability(MIN_ROWS))
            numbers = []
        if numbers and self.size < self.rows:
            notify(notices.stability_sampled(self.size, self.rows))
        least = max(1, round(least_rows(min_cluster_size, self.rows) * self.size / self.rows))
        own = {k: (tree.leaves(self.judged), Outline.of(tree)) for k, tree in trees.items()}

        tasks = [(number, [k for k in trees if serves(number, k)]) for number in numbers]
        replicate = partial(self._replicate, trees, own, refit, least)
        blocks = [block for found in each(replicate, tasks) for block in found]
        raw = stacked_frame(blocks, _RAW)
        return raw.sort_values(["replicate", "k", "cluster"], ignore_index=True)

    def _replicate(
        self,
        trees: Mapping[int, Tree],
        own: Mapping[int, tuple[np.ndarray, Outline]],
        refit: Refit,
        least: int,
        task: tuple[int, list[int]],
    ) -> list[dict[str, Any]]:
        number, served = task[0], {k: trees[k] for k in task[1]}
        if not (sizes := sorted(set(_leaves_wanted(served).values()))):
            return []
        rng = stream(self.seed, "bootstrap", number)
        draws = np.sort(rng.random(self.size)) * self.running[-1]
        rows = np.searchsorted(self.running, draws, side="right")
        with collect_notices():  # The fit on the whole table has given them already.
            space = embed(self._standing_for_all(rows), scale=self.scale)
            # In a resample, every column may have become constant.
            if space.inertia > 0 and any(column.in_rules for column in space.table.columns):
                refits = refit(space, sizes, least, int(rng.integers(2**31)))
            else:
                refits = dict.fromkeys(sizes, Tree((), len(space.table), space.table.inputs))
        return [{"replicate": number, **block} for block in self._blocks(served, own, refits)]

    def _blocks(
        self,
        trees: Mapping[int, Tree],
        own: Mapping[int, tuple[np.ndarray, Outline]],
        refits: Mapping[int, Tree],
    ) -> Iterator[dict[str, Any]]:
        finest = None
        for k, wanted in reversed(_leaves_wanted(trees).items()):
            tree, refit, (leaves, outline) = trees[k], refits[wanted], own[k]
            if finest is None or refit.splits != finest.splits[: len(refit.splits)]:
                finest = refit
                found, whole = finest.leaves(self.judged), Outline.of(finest)
            width = refit.n_leaves
            cells = leaves * np.intp(finest.n_leaves) + found
            common = np.bincount(cells, self.judged.weights, tree.n_leaves * finest.n_leaves)
            common = common.reshape(-1, finest.n_leaves) @ np.eye(width)[finest.coarsening(width)]
            other = whole.cut(width)
            same = np.append(-1, counterparts(outline, other, common))
            yield {
                "k": k,
                "cluster": np.arange(len(same)),
                # The last digits depend on the order of summing, and so on the other Ks.
                "jaccard": best_jaccards(common, np.array(tree.cluster_of)).round(9),
                "recurs": same >= 0,
                "threshold": np.append(other.thresholds, np.nan)[same],
            }

    def _standing_for_all(self, rows: np.ndarray) -> Table:
        return replace(self.table.take(rows), weights=self.table.weights[rows] / self.chance[rows])


def _leaves_wanted(trees: Mapping[int, Tree]) -> dict[int, int]:
    """For each K, the leaves of a refit: K, and as many more as its tree has merged."""
    return {k: k + tree.n_leaves - tree.n_clusters for k, tree in trees.items()}


def _chances(space: Space, max_rows: int) -> np.ndarray:
    """How often each row is drawn on average: once, unless the table is large."""
    counted = space.table.weights > 0
    if np.count_nonzero(counted) <= max_rows:
        return counted.astype(float)
    return np.minimum(1, space.points().sampling_odds() * max_rows)
