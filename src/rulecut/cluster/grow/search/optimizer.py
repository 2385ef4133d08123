"""Scoring, completing and refining trees on one problem, with a count of the work done."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rulecut.cluster.grow.gain_kernels import COUNT
from rulecut.cluster.grow.grouping_kernels import EXACT_LEVELS, grouping_block
from rulecut.cluster.grow.search import kernels, trees
from rulecut.cluster.grow.search.coding import Problem
from rulecut.cluster.grow.search.refine_kernels import refine, refining_scratch
from rulecut.cluster.grow.search.separate_kernels import separate
from rulecut.cluster.grow.search.trees import Branch, CodedTree, Path
from rulecut.core.compute.simd import aligned_zeros

_CALL = 12_000
"""The work of a call however few its rows. A unit of work is about one value read."""
_PAIR = 100
"""What the grouping heuristic spends on a pair of levels, beside their dot product."""


@dataclass(frozen=True)
class Scored:
    tree: CodedTree
    value: float
    """The between-inertia, plus a constant of the problem."""
    leaves: np.ndarray
    """For each row, its leaf's place in ``paths``."""
    paths: list[Path]


class Optimizer:
    """Not shared between threads."""

    def __init__(self, problem: Problem, max_depth: int | None) -> None:
        self.problem, self.data, self.width = problem, problem.data, problem.width
        self.max_depth = np.inf if max_depth is None else max_depth
        self.tolerance = 1e-10 * problem.points.inertia
        self.row_work = self.data.heads.shape[1] // 4 + self.data.levels.shape[1] + 2
        self._codes = int(self.data.widths.sum())
        self.column_work = self._codes * (2 + len(self.data.metric) // 4)
        levels = self.data.widths[self.data.nominal]
        self._many_levels: list[int] = levels[levels > EXACT_LEVELS].tolist()
        self.work = 0
        self._splits: dict[bytes, tuple[np.ndarray, np.ndarray]] = {}
        self._kept = 0

    @cached_property
    def _tools(self) -> tuple[int | None, np.ndarray, np.ndarray]:
        """The limit and the scratch of `kernels.best_splits`."""
        sums = aligned_zeros(self.width + 2, len(self.data.metric))
        return self.problem.exact_levels, sums, grouping_block(self.problem.most_levels + 1)

    def _no_splits(self) -> tuple[np.ndarray, np.ndarray]:
        columns = len(self.data.widths)
        return np.zeros(columns), np.zeros((columns, self.width), bool)

    def look_ahead(self, rows: np.ndarray, columns: np.ndarray, masks: np.ndarray) -> np.ndarray:
        """For each question: its gain, and the best gain of one more split on either side."""
        sides, parts = np.empty((2, len(rows)), np.int64), np.empty((3, len(self.data.metric)))
        spare, out = self._no_splits(), np.zeros((len(columns), 3))
        kernels.look_ahead(self.data, rows, columns, masks, sides, parts, *self._tools, *spare, out)
        return out

    def better(self, new: Scored, old: Scored) -> bool:
        """More inertia explained, or as much with shorter rules."""
        if abs(new.value - old.value) > self.tolerance:
            return new.value > old.value
        return trees.rule_length(new.tree) < trees.rule_length(old.tree)

    def answers(self, column: int, mask: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return mask.take(self.data.codes[:, column].take(rows))

    def split_work(self, rows: int) -> int:
        pairs = sum(min(rows, levels) ** 2 for levels in self._many_levels)
        grouping = pairs * (_PAIR + len(self.data.metric) // 8)
        return rows * len(self.data.widths) * self.row_work + self.column_work + grouping

    def splits(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The gain and the mask of the best question on each column, for rows in rising order."""
        key = rows.tobytes()
        self.work += _CALL // 4 + len(rows)
        if key not in self._splits:
            if self._kept > 2**26:
                self._splits, self._kept = {}, 0
            gains, masks = self._no_splits()
            kernels.best_splits(self.data, rows, *self._tools, gains, masks)
            self._splits[key] = gains, masks
            self._kept += len(key) + masks.size
            self.work += _CALL + self.split_work(len(rows))
        return self._splits[key]

    def grow(self, tree: CodedTree, k: int, rng: np.random.Generator | None = None) -> CodedTree:
        """Drop leaves that are too small, then split leaves up to ``k``: the best, or good ones."""
        while True:
            links, _, leaves, sums, scored = self._route(tree)
            sizes = np.where(links[:, 0] < 0, sums[:, COUNT], np.inf)
            if tree is None or sizes.min() >= self.data.least - 1e-6:
                break
            tree = trees.prune(tree, scored.paths[sizes.argmin()])
        numbers = np.flatnonzero(links[:, 0] < 0)
        if len(numbers) >= k:
            return tree
        options = {}

        def consider(path: Path, rows: np.ndarray) -> None:
            if len(path) < self.max_depth and len(rows) > 1:
                gains, masks = self.splits(rows)
                worth = gains * (gains > self.tolerance)
                if rng is not None:
                    worth *= np.exp(rng.normal(0, 0.25, len(gains)) + rng.normal(0, 0.4))
                if worth[j := int(worth.argmax())] > 0:
                    options[path] = worth[j], Branch(j, masks[j]), rows

        for number in numbers:
            consider(scored.paths[number], np.flatnonzero(leaves == number))
        for left in range(k - len(numbers), 0, -1):
            if not options:
                break
            path = max(options, key=lambda path: options[path][0])
            _, branch, rows = options.pop(path)
            tree, yes = (
                trees.graft(tree, path, branch),
                self.answers(branch.column, branch.mask, rows),
            )
            if left > 1:
                consider((*path, True), rows[yes])
                consider((*path, False), rows[~yes])
        return tree

    def score(self, tree: CodedTree) -> Scored:
        return self._route(tree)[-1]

    def refine(
        self, tree: CodedTree, *, rounds: int = 50, bar: float = -np.inf, same_column: bool = False
    ) -> Scored:
        """Alternate questions and means. Gives up early on a tree too slow to reach ``bar``."""
        links, masks, leaves, sums, scored = self._route(tree)
        value, hartigan = scored.value, False
        depth = np.array([len(path) for path in scored.paths]) @ np.bincount(
            leaves, None, len(links)
        )
        columns = 1 if same_column else len(self.data.widths)
        scratch = refining_scratch(self.data, masks)
        for _ in range(rounds):
            gain = refine(self.data, links, masks, leaves, sums, same_column, hartigan, *scratch)
            self.work += _CALL + int(depth) * (12 + 2 * self.row_work + columns)
            self.work += len(links) * self._codes
            value += gain
            if value + 4 * gain < bar or (hartigan and not gain):
                break
            hartigan = not gain
        return Scored(trees.unflatten(links, masks), value, leaves, scored.paths)

    def _route(
        self, tree: CodedTree
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, Scored]:
        links, masks, paths = trees.flatten(tree, self.width)
        leaves = np.empty(len(self.data.codes), np.int32)
        sums = np.zeros((len(links), len(self.data.metric)))
        value = kernels.route(self.data, links, masks, leaves, sums)
        self.work += _CALL + 1500 * len(links) + len(leaves) * (10 + self.row_work)
        return links, masks, leaves, sums, Scored(tree, value, leaves, paths)

    def separating(
        self,
        rows: np.ndarray,
        labels: np.ndarray,
        depth: int,
        rng: np.random.Generator,
        noise: float,
    ) -> CodedTree:
        """A tree with a leaf for each cluster of ``labels``, which it follows as best it can."""
        present = np.bincount(labels) > 0
        k, columns = int(np.count_nonzero(present)), len(self.data.widths)
        if k < 2 or depth >= self.max_depth:
            return None
        labels = (np.cumsum(present) - 1)[labels]
        lost, sides = np.zeros(columns), np.zeros((columns + 1, k), bool)
        masks, table = np.zeros((columns + 2, self.width), bool), np.zeros((self.width + 2, k))
        separate(self.data, rows, labels, table, lost, masks, sides)
        self.work += 3 * _CALL + len(rows) * (8 + 2 * columns) + 4 * k * self._codes
        lost += noise * rng.random(columns) * self.problem.points.weights[rows].sum() / k
        j = int(lost.argmin())
        yes = self.answers(j, masks[j], rows)
        kept = yes == sides[j][labels]
        children = (
            self.separating(rows[side], labels[side], depth + 1, rng, noise)
            for side in (kept & yes, kept & ~yes)
        )
        return Branch(j, masks[j], *children)
