"""What a tree is worth, and a race to find the one that is worth most."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from rulecut.assess.recurrence import best_jaccards
from rulecut.assess.words import STABLE
from rulecut.assess.worth import Telling
from rulecut.cluster.grow.search.short import Shape, ShortSearch
from rulecut.cluster.grow.search.trees import CodedTree
from rulecut.tree.tree import Tree

USUAL_K = 4
MOST_REFITS = 64
_ERRORS = 2
"""By how many standard errors a tree must trail to leave the race."""
_MARGIN = 0.12
"""What a tree loses for each step from `USUAL_K` segments, and for each shortfall.

Chance moves a tree's worth by a few percent. Without a margin, it would choose the answer.
"""


@dataclass(eq=False)
class Entry:
    search: ShortSearch
    telling: Telling
    shape: Shape
    natural: bool
    """Whether there are as many natural groups as it has segments."""
    shortfalls: int
    """One if it leaves columns out, and one if its natural groups overlap."""
    _jaccards: list[np.ndarray] = field(default_factory=list, init=False)

    @cached_property
    def coded(self) -> CodedTree:
        return self.search.best(self.shape, natural=self.natural)

    @cached_property
    def tree(self) -> Tree:
        return self.search.decoded(self.coded, self.shape)

    @cached_property
    def labels(self) -> np.ndarray:
        return self.tree.labels(self.search.grower.table)

    @cached_property
    def told(self) -> tuple[np.ndarray, np.ndarray]:
        return self.telling.told(self.tree, self.search.grower.table)

    @property
    def is_complete(self) -> bool:
        return self.tree.n_clusters == self.shape.k

    @property
    def says_little(self) -> bool:
        """Whether all that it tells beyond its rules is under a quarter of one column."""
        of_items = any(c.derived and c.derived.how == "mean" for c in self.tree.columns)
        return not (self.natural or of_items) and self.told[0].sum() < 0.25

    @property
    def stability(self) -> float:
        self.refit(3)
        return float(np.mean(self._jaccards))

    @cached_property
    def promise(self) -> float:
        """Its worth if it is stable: the columns' mean correlation ratio.

        Being a root, that prefers to tell something of many columns than much of a few.
        """
        steps = self.shortfalls + (not self.natural) * abs(self.tree.n_clusters - USUAL_K)
        others, own = self.told
        # Any cut of a column explains that column, so that counts in full only at a natural gap.
        ratios = np.sqrt(others + own * (1 if self.natural else 0.1))
        return float(np.average(ratios, weights=self.telling.inertia)) * (1 - _MARGIN) ** steps

    def worth(self, errors: float = 0) -> float:
        """Its promise, less as far as it is short of stable, give or take some standard errors.

        The least stable segment counts as much as the mean: one is enough to spoil an answer.
        """
        self.refit(3)
        jaccards = np.array(self._jaccards)
        scores = (jaccards.mean(axis=1) + jaccards[:, jaccards.mean(axis=0).argmin()]) / 2
        error = np.sqrt(scores.var() * len(scores) + 0.02) / len(scores)  # A few may agree by luck.
        return float(self.promise * np.clip((scores.mean() + errors * error) / STABLE, 0, 1))

    def refit(self, count: int) -> None:
        """Compare it with at least ``count`` refits."""
        search, weights, nodes = self.search, self.search.coarse.points.weights, 2 * self.shape.k
        for leaves in search.refits(range(len(self._jaccards), count), self.shape):
            shared = np.bincount(self._leaves * nodes + leaves, weights, nodes**2)
            shared = shared.reshape(nodes, nodes)
            shared = shared[shared.any(axis=1)]
            self._jaccards.append(best_jaccards(shared, np.arange(len(shared))))

    @cached_property
    def _leaves(self) -> np.ndarray:
        return self.search.leaves(self.coded)


def winner(entries: Sequence[Entry], refits: int) -> Entry:
    """The entry worth most. Only those that could still win get up to ``refits`` refits."""
    entries = sorted(entries, key=lambda entry: -entry.promise)
    for count in range(4, refits + 1, 4):
        bar = 0.0
        for entry in entries:
            if entry.promise >= bar:
                entry.refit(count)
                bar = max(bar, entry.worth(-_ERRORS))
        entries = [each for each in entries if each.promise >= bar and each.worth(_ERRORS) >= bar]
        if len(entries) == 1 or entries[0].worth(-_ERRORS) == entries[0].promise:
            break
    return max(entries, key=Entry.worth)
