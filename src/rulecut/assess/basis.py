"""The best segmentations of one set of columns: its natural groups, and a useful cut."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from rulecut.assess.contest import Entry, winner
from rulecut.assess.evidence import structure
from rulecut.assess.readable import readable
from rulecut.assess.reading import clear_groups
from rulecut.assess.sample import some_rows
from rulecut.assess.worth import Telling
from rulecut.cluster.grow.divclus import grow
from rulecut.cluster.grow.nodes import Grower, least_rows
from rulecut.cluster.grow.search.short import Shape, ShortSearch
from rulecut.cluster.space.space import Space
from rulecut.core.notices import collect_notices
from rulecut.tree.tree import Tree

USEFUL = range(3, 7)
"""The numbers of segments that people can work with."""
_USABLE = 0.3
"""Unless it is a natural group, a segment has at least this much of an even share of the rows."""


@dataclass(frozen=True)
class Wishes:
    """What the user asked for."""

    ks: Sequence[int]
    min_cluster_size: float
    max_depth: int | None
    greedy: bool
    seed: int


@dataclass(eq=False)
class Basis:
    title: str
    columns: tuple[str, ...]
    space: Space
    wishes: Wishes

    @cached_property
    def pool(self) -> Space:
        return some_rows(self.space, self.wishes.seed)

    @cached_property
    def evidence(self) -> tuple[pd.DataFrame, tuple[str, ...]]:
        with collect_notices() as notices:
            found = structure(self.space, self.wishes.ks, random_state=self.wishes.seed)
        return found, tuple(notices)

    def entries(self, telling: Telling, *, look_for_groups: bool) -> list[Entry]:
        search = ShortSearch(self.pool, self.wishes.seed, greedy=self.wishes.greedy)
        groups = clear_groups(self.evidence[0]) if look_for_groups else None

        def entry(k: int) -> Entry:
            shape = self._shape(k, natural=k == groups)
            return Entry(search, telling, shape, search.best(shape), natural=k == groups)

        found = [entry(groups)] if groups and groups in self.wishes.ks else []
        if cuts := [entry(k) for k in self._useful() if k != groups]:
            found.append(winner(cuts, rounds=3))
        return [each.plainer() for each in found]

    def finished(self, entry: Entry) -> Tree:
        """Its tree as it is shown, measured on all the rows."""
        size, (k, _, depth) = self.wishes.min_cluster_size, entry.shape
        tree = readable(entry.tree, self.space, min_cluster_size=size)
        if tree.splits and min(tree.sizes) < least_rows(size, self._rows):  # The pool misled.
            tree = grow(Grower(self.space, size), k, depth)
            return readable(tree, self.space, min_cluster_size=size)
        return tree

    @cached_property
    def _rows(self) -> int:
        return int(np.count_nonzero(self.space.table.weights))

    def _useful(self) -> list[int]:
        """Of the Ks asked for, the `USEFUL` ones that the rows can fill, or else the nearest."""
        asked = sorted(self.wishes.ks)
        useful = [k for k in asked if k in USEFUL and (k * 8 <= self._rows or k == USEFUL[0])]
        return useful or [min(asked, key=lambda k: abs(k - USEFUL[1]))]

    def _shape(self, k: int, *, natural: bool) -> Shape:
        rows = len(self.pool.table)
        least = least_rows(self.wishes.min_cluster_size, self._rows) * rows / self._rows
        if rows < self._rows:
            least += 3 * least**0.5
        if natural:
            return Shape(k, math.ceil(least), self.wishes.max_depth)
        depth = None if self.wishes.greedy else max(3, math.ceil(math.log2(k * 4 / 3)))
        return Shape(k, math.ceil(max(least, _USABLE * rows / k)), self.wishes.max_depth or depth)
