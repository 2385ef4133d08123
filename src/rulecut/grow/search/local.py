"""Iterated local search: disturb a tree, refine it, and go on from it if it is about as good."""

from collections.abc import Callable

import numpy as np

from rulecut.baselines.lloyd import best_of, lloyd
from rulecut.grow.search import plans
from rulecut.grow.search.plans import Branch, Path, Plan
from rulecut.grow.search.workshop import Scored, Workshop

_LENIENCE = 0.002
"""A trial may leave this much more of the within-inertia than the best, and still be followed."""


class Chain:
    """One line of trials for one K."""

    def __init__(self, shop: Workshop, k: int, rng: np.random.Generator) -> None:
        self.shop, self.k, self.rng, self.points = shop, k, rng, shop.problem.points

    def run(self, start: Plan, budget: float, patience: float) -> Scored:
        """Ends when the work is spent, or after ``patience`` trials in a row found no better."""
        shop, k = self.shop, self.k
        end, idle = shop.work + budget, 0
        most = shop.score(None).value + self.points.inertia
        best = current = shop.refine(shop.grow(start, k))
        moves: list[Callable[[Scored], Plan]] = [
            self.from_kmeans,
            self.recluster_subtree,
            self.follow_own_means,
            self.prune_and_regrow,
            self.overgrow_and_prune,
            self.swap_question,
        ]
        while shop.work < end and idle < patience and most - best.value > shop.tolerance:
            move = moves[self.rng.integers(len(moves))]
            bar = best.value - _LENIENCE * (most - best.value)
            trial = shop.refine(shop.grow(move(current), k), bar=bar)
            if trial.value >= bar:
                current = trial
            best, idle = (trial, 0) if shop.better(trial, best) else (best, idle + 1)
        return best

    def from_kmeans(self, current: Scored) -> Plan:
        return self._reclustered(None, (), np.arange(len(self.points)), self.k)

    def recluster_subtree(self, current: Scored) -> Plan:
        path, node, rows = self._some_branch(current)
        return self._reclustered(current.plan, path, rows, plans.leaf_count(node))

    def follow_own_means(self, current: Scored) -> Plan:
        """Let k-means move a subtree's clusters, or leave them, and separate them anew."""
        path, _, rows = self._some_branch(current)
        points, labels = self.points.take(rows), current.leaves[rows]
        mass, means = points.means(labels)
        if self.rng.random() < 0.7:
            labels = lloyd(points, means[mass > 0], 20).labels
            self._count_kmeans(len(rows), int(np.count_nonzero(mass)), 1)
        return plans.graft(current.plan, path, self._separating(rows, labels, path))

    def prune_and_regrow(self, current: Scored) -> Plan:
        plan = current.plan
        for _ in range(self.rng.integers(1, 4)):
            plan = self._pruned(plan)
        if self.rng.random() < 0.5:
            plan = self.shop.refine(self.shop.grow(plan, 1), rounds=1).plan
        return self.shop.grow(plan, self.k, self.rng)

    def overgrow_and_prune(self, current: Scored) -> Plan:
        """Add leaves, then drop those that are missed least."""
        plan = self.shop.grow(current.plan, self.k + int(self.rng.integers(1, 3)), self.rng)
        plan = self.shop.refine(plan, rounds=2).plan
        while plans.leaf_count(plan) > self.k:
            leaves = [path for path, node in plans.nodes(plan) if node is None]
            some = self.rng.permutation(len(leaves))[:5]
            trials = (self.shop.score(plans.prune(plan, leaves[i])) for i in some)
            plan = max(trials, key=lambda trial: trial.value).plan
        return plan

    def swap_question(self, current: Scored) -> Plan:
        """Ask another column's best question at a node, and grow greedily below it."""
        path, _, rows = self._some_branch(current)
        gains, masks = self.shop.splits(rows)
        j = int(np.argmax(gains * np.exp(self.rng.normal(0, 0.4, len(gains)))))
        return plans.graft(current.plan, path, Branch(j, masks[j]) if gains[j] > 0 else None)

    def _some_branch(self, current: Scored) -> tuple[Path, Plan, np.ndarray]:
        """A node, the likelier the more leaves it has, and its rows."""
        listed = list(plans.nodes(current.plan))
        sizes = np.array([plans.leaf_count(node) for _, node in listed])
        odds = np.sqrt(np.maximum(sizes - 2, 0)) * self.rng.exponential(size=len(sizes))
        at = int(odds.argmax())
        inside = (current.leaves >= at) & (current.leaves < at + 2 * sizes[at] - 1)
        return *listed[at], np.flatnonzero(inside)

    def _pruned(self, plan: Plan) -> Plan:
        leaves = [path for path, node in plans.nodes(plan) if node is None]
        return None if plan is None else plans.prune(plan, leaves[self.rng.integers(len(leaves))])

    def _reclustered(self, plan: Plan, path: Path, rows: np.ndarray, k: int) -> Plan:
        points, starts = self.points.take(rows), int(self.rng.integers(1, 4))
        labels = best_of(points, min(k, len(rows)), starts, self.rng, 20).labels
        self._count_kmeans(len(rows), k, 2 * starts)
        return plans.graft(plan, path, self._separating(rows, labels, path))

    def _separating(self, rows: np.ndarray, labels: np.ndarray, path: Path) -> Plan:
        return self.shop.separating(rows, labels, len(path), self.rng, 0.3 * self.rng.random() ** 2)

    def _count_kmeans(self, rows: int, k: int, runs: int) -> None:
        self.shop.work += runs * (40_000 + rows * (10 + k) * self.shop.row_work * 2)
