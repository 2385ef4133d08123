"""Iterated local search: disturb a tree, refine it, and go on from it if it is about as good."""

from collections.abc import Callable

import numpy as np

from rulecut.cluster.baselines.lloyd import best_of, lloyd
from rulecut.cluster.grow.search import trees
from rulecut.cluster.grow.search.optimizer import Optimizer, Scored
from rulecut.cluster.grow.search.trees import Branch, CodedTree, Path

_ACCEPTANCE = 0.002
"""A trial may leave this much more of the within-inertia than the best, and still be followed."""


class LocalSearch:
    """One line of trials for one K."""

    def __init__(self, optimizer: Optimizer, k: int, rng: np.random.Generator) -> None:
        self.optimizer, self.k, self.rng, self.points = optimizer, k, rng, optimizer.problem.points

    def start(self) -> Scored:
        """The better of the greedy tree and one that follows k-means, both refined."""
        optimizer, k = self.optimizer, self.k
        greedy = optimizer.refine(optimizer.grow(None, k), rounds=8)
        rival = optimizer.refine(optimizer.grow(self.from_kmeans(greedy), k), rounds=8)
        return rival if optimizer.better(rival, greedy) else greedy

    def run(self, start: CodedTree, budget: float, patience: float) -> Scored:
        """Ends when the work is spent, or after ``patience`` trials in a row found no better."""
        optimizer, k = self.optimizer, self.k
        end, idle = optimizer.work + budget, 0
        most = optimizer.score(None).value + optimizer.problem.loss
        best = current = optimizer.refine(optimizer.grow(start, k))
        moves: list[Callable[[Scored], CodedTree]] = [
            self.from_kmeans,
            self.recluster_subtree,
            self.follow_own_means,
            self.prune_and_regrow,
            self.overgrow_and_prune,
            self.swap_question,
        ]
        while optimizer.work < end and idle < patience and most - best.value > optimizer.tolerance:
            move = moves[self.rng.integers(len(moves))]
            bar = best.value - _ACCEPTANCE * (most - best.value)
            trial = optimizer.refine(optimizer.grow(move(current), k), bar=bar)
            if trial.value >= bar:
                current = trial
            best, idle = (trial, 0) if optimizer.better(trial, best) else (best, idle + 1)
        return best

    def from_kmeans(self, current: Scored) -> CodedTree:
        return self._reclustered(None, (), np.arange(len(self.points)), self.k)

    def recluster_subtree(self, current: Scored) -> CodedTree:
        path, node, rows = self._some_branch(current)
        return self._reclustered(current.tree, path, rows, trees.leaf_count(node))

    def follow_own_means(self, current: Scored) -> CodedTree:
        """Let k-means move a subtree's clusters, or leave them, and separate them anew."""
        path, _, rows = self._some_branch(current)
        points, labels = self.points.take(rows), current.leaves[rows]
        mass, means = points.means(labels)
        if self.rng.random() < 0.7:
            labels = lloyd(points, means[mass > 0], 20).labels
            self._count_kmeans(len(rows), int(np.count_nonzero(mass)), 1)
        return trees.graft(current.tree, path, self._separating(rows, labels, path))

    def prune_and_regrow(self, current: Scored) -> CodedTree:
        tree = current.tree
        for _ in range(self.rng.integers(1, 4)):
            tree = self._pruned(tree)
        if self.rng.random() < 0.5:
            tree = self.optimizer.refine(self.optimizer.grow(tree, 1), rounds=1).tree
        return self.optimizer.grow(tree, self.k, self.rng)

    def overgrow_and_prune(self, current: Scored) -> CodedTree:
        """Add leaves, then drop those that are missed least."""
        tree = self.optimizer.grow(current.tree, self.k + int(self.rng.integers(1, 3)), self.rng)
        tree = self.optimizer.refine(tree, rounds=2).tree
        while trees.leaf_count(tree) > self.k:
            leaves = [path for path, node in trees.nodes(tree) if node is None]
            some = self.rng.permutation(len(leaves))[:5]
            trials = (self.optimizer.score(trees.prune(tree, leaves[i])) for i in some)
            tree = max(trials, key=lambda trial: trial.value).tree
        return tree

    def swap_question(self, current: Scored) -> CodedTree:
        """Ask another column's best question at a node, and grow greedily below it."""
        path, _, rows = self._some_branch(current)
        gains, masks = self.optimizer.splits(rows)
        j = int(np.argmax(gains * np.exp(self.rng.normal(0, 0.4, len(gains)))))
        return trees.graft(current.tree, path, Branch(j, masks[j]) if gains[j] > 0 else None)

    def _some_branch(self, current: Scored) -> tuple[Path, CodedTree, np.ndarray]:
        """A node, the likelier the more leaves it has, and its rows."""
        listed = list(trees.nodes(current.tree))
        sizes = np.array([trees.leaf_count(node) for _, node in listed])
        odds = np.sqrt(np.maximum(sizes - 2, 0)) * self.rng.exponential(size=len(sizes))
        at = int(odds.argmax())
        inside = (current.leaves >= at) & (current.leaves < at + 2 * sizes[at] - 1)
        return *listed[at], np.flatnonzero(inside)

    def _pruned(self, tree: CodedTree) -> CodedTree:
        leaves = [path for path, node in trees.nodes(tree) if node is None]
        return None if tree is None else trees.prune(tree, leaves[self.rng.integers(len(leaves))])

    def _reclustered(self, tree: CodedTree, path: Path, rows: np.ndarray, k: int) -> CodedTree:
        points, starts = self.points.take(rows), int(self.rng.integers(1, 4))
        labels = best_of(points, min(k, len(rows)), starts, self.rng, 20).labels
        self._count_kmeans(len(rows), k, 2 * starts)
        return trees.graft(tree, path, self._separating(rows, labels, path))

    def _separating(self, rows: np.ndarray, labels: np.ndarray, path: Path) -> CodedTree:
        return self.optimizer.separating(
            rows, labels, len(path), self.rng, 0.3 * self.rng.random() ** 2
        )

    def _count_kmeans(self, rows: int, k: int, runs: int) -> None:
        self.optimizer.work += runs * (40_000 + rows * (10 + k) * self.optimizer.row_work * 2)
