"""Trees of several sizes on one set of columns, and a race to find the one worth most."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from rulecut.assess.recurrence import best_jaccards
from rulecut.assess.worth import Telling
from rulecut.cluster.grow.search.short import Shape, ShortSearch
from rulecut.cluster.grow.search.trees import CodedTree
from rulecut.tree.tree import Tree

_REFITS = 3, 6, 10, 16
_SEGMENT_PRICE = 0.04


@dataclass(eq=False)
class Entry:
    search: ShortSearch
    telling: Telling
    shape: Shape
    coded: CodedTree
    natural: bool
    """Whether there are as many natural groups as it has segments."""
    refits: list[np.ndarray] = field(default_factory=list)
    """The leaves of the rows, in each refit so far."""
    _jaccards: list[float] = field(default_factory=list, init=False)

    @cached_property
    def tree(self) -> Tree:
        return self.search.decoded(self.coded, self.shape)

    @cached_property
    def labels(self) -> np.ndarray:
        return self.tree.labels(self.search.grower.table)

    @cached_property
    def told(self) -> float:
        return self.telling.told(self.tree, self.search.grower.table, natural=self.natural)

    @property
    def stability(self) -> float:
        return float(np.mean(self._jaccards))

    def worth(self, errors: float = 0) -> float:
        """What it tells, times its stability, less a little for each segment.

        ``errors`` moves the stability by so many standard errors.
        """
        count = len(self._jaccards)
        error = np.sqrt((np.var(self._jaccards) * count + 0.02) / count**2)
        stability = min(1.0, self.stability + errors * error)
        return self.told * stability * (1 - _SEGMENT_PRICE) ** (self.tree.n_clusters - 1)

    def plainer(self) -> "Entry":
        """Natural groups give up less of their fit for plain rules than a cut does."""
        coded = self.search.plain(self.coded, self.shape, 0.2 if self.natural else 1.0)
        return replace(self, coded=coded)

    def refit(self, count: int) -> None:
        """Compare it with at least ``count`` refits."""
        search, weights = self.search, self.search.coarse.points.weights
        for number in range(len(self.refits), count):
            self.refits.append(search.leaves(search.refit(number, self.shape)))
        own, nodes = search.leaves(self.coded), 2 * self.shape.k
        for other in self.refits[len(self._jaccards) :]:
            shared = np.bincount(own * nodes + other, weights, nodes**2).reshape(nodes, nodes)
            shared = shared[shared.any(axis=1)]
            self._jaccards.append(best_jaccards(shared, np.arange(len(shared))).mean())


def winner(entries: Sequence[Entry], rounds: int = len(_REFITS)) -> Entry:
    """The entry worth most. Only those that could still win are refitted further."""
    for count in _REFITS[:rounds]:
        for entry in entries:
            entry.refit(count)
        bar = max(entry.worth(-1) for entry in entries)
        if len(entries := [entry for entry in entries if entry.worth(1) >= bar]) == 1:
            break
    return max(entries, key=Entry.worth)
