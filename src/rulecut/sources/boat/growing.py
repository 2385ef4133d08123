"""The exact DIVCLUS-T tree of a table that is only ever read in passes.

As in BOAT (Gehrke, Ganti, Ramakrishnan and Loh, 1999), the tree is guessed from a sample, and one
pass checks all its nodes at once. The greedy growth is then played again with what that pass
found, until every step of it rests on exact sums.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from rulecut.cluster.grow.divclus import Growth, assemble, report_limits
from rulecut.cluster.grow.gain_kernels import WEIGHT
from rulecut.cluster.grow.geometry import Division, Geometry, Node, check_evenness
from rulecut.data.table import Table
from rulecut.sources.base import Source
from rulecut.sources.boat.best_splits import NO_ROWS, BestSplit, from_rows, from_totals, lies_within
from rulecut.sources.boat.binning import doubtful_rows, from_sample, plan_bins
from rulecut.sources.boat.census import Census, take_census
from rulecut.sources.boat.node_sums import (
    Path,
    Request,
    Stop,
    Totals,
    answers,
    every_row,
    merge_sums,
    sum_batch,
)
from rulecut.sources.frames import stacked
from rulecut.tree.tree import Tree

_CLEARLY = 1 - 1e-9
"""A gain that is less than this share of another is no tie."""
_MOST_RECENTRINGS = 2


@dataclass(frozen=True)
class Budget:
    """What is kept in memory, in numbers of eight bytes. It sets the passes, and not the tree."""

    sample: int = 2**22
    held: int = 2**24
    sums: int = 2**22
    bins: int = 2**14
    """For a node that is only guessed, beside a few for each column."""


class Branch:
    """A node of the tree as far as it is known."""

    def __init__(self, fit: "_Fit", sample: np.ndarray, node: Node, rows: Table | None) -> None:
        self.fit, self.sample = fit, sample
        self.rows = rows
        """All its rows, for as long as they are in memory."""
        self.exact = rows is not None
        """Whether the best split is of this node's own rows, and of all of them."""
        self.best: BestSplit = (
            from_sample(fit.geometry, sample, node, fit.bins(1))
            if rows is None
            else from_rows(fit.geometry, rows)
        )
        self.sides: list[Branch] = []
        self.recentrings = 0
        self.request: Request | None = None
        self.totals: Totals | None = None

    @property
    def inertia(self) -> float:
        return self.best.inertia

    @property
    def settled(self) -> bool:
        """Whether its best question is certain."""
        return self.exact and not 0 < self.best.ceiling >= self.best.gain * _CLEARLY

    def best_division(self) -> Division | None:
        self.fit.geometry.heuristic |= self.best.heuristic
        return self.best.division

    def children(self, division: Division) -> list["Branch"]:
        if not self.sides:
            self.sides = [
                Branch(self.fit, sample, node, None if self.rows is None else rows)
                for node, sample, rows in self._parts(division, self.rows)
            ]
            self.rows = None
        return self.sides

    def is_below(self, bar: float) -> bool:
        """Whether no question can gain as much as ``bar``."""
        most = min(max(self.best.gain, self.best.ceiling), self.inertia / _CLEARLY)
        return bar == np.inf or (self.exact and most < bar * _CLEARLY)

    def walk(self, path: Path = ()) -> Iterator[tuple[Path, "Branch"]]:
        yield path, self
        for answer, side in zip((True, False), self.sides, strict=False):
            yield from side.walk((*path, answer))

    def absorb(self, late: Table, exact: bool) -> None:
        """Take in a pass. ``late`` are its rows that were held higher up."""
        request, totals, self.request, self.totals = self.request, self.totals, None, None
        if request is None or totals is None:
            for side in self.sides if self.settled else ():
                side.absorb(late, True)
            return
        totals.held = totals.held and [stacked(totals.held)]
        onward = stacked([*(totals.held or ()), late])
        totals.room += len(late)
        totals.merge(replace(request, room=len(late)).totals(late, every_row(late))[0])
        guessed, self.sides = self.sides, []
        if not totals.count:
            return
        if exact and len(onward) == totals.count:
            self.rows, self.exact = onward, True
            self.best = from_rows(self.fit.geometry, onward)
            return
        self.best = from_totals(self.fit.geometry, request, totals)
        del totals
        self.exact = exact and (self.best.centred or self.recentrings >= _MOST_RECENTRINGS)
        self.recentrings += exact
        if self.best.division and guessed:
            self._hand_down(self.best.division, guessed, onward)

    def _hand_down(self, division: Division, guessed: list["Branch"], held: Table) -> None:
        """A guessed side's sums are exact if it got the very rows that the real side has."""
        conditions = division.question.yes, division.question.no
        for side, (node, sample, late) in zip(conditions, self._parts(division, held), strict=True):
            for guess in guessed:
                if guess.request is None or guess.totals is None:
                    continue
                same = guess.totals.count + len(late) == node.count and lies_within(
                    self.fit.geometry, guess.request, guess.totals, side
                )
                shared = len(np.intersect1d(sample, guess.sample, assume_unique=True))
                if same or shared > 0.8 * max(len(sample), len(guess.sample)):
                    guess.sample = sample
                    guess.absorb(late, same and self.settled)
                    self.sides.append(guess)
                    break
            else:
                self.sides.append(Branch(self.fit, sample, node, None))

    def _parts(
        self, division: Division, rows: Table | None
    ) -> Iterator[tuple[Node, np.ndarray, Table]]:
        table = self.fit.nothing if rows is None else rows
        samples = answers(division.question, self.fit.geometry.table, self.sample)
        parts = map(table.take, answers(division.question, table, every_row(table)))
        return zip((division.yes, division.no), samples, parts, strict=True)


class _Fit:
    def __init__(self, census: Census, min_cluster_size: float, budget: Budget) -> None:
        self.census, self.budget, space = census, budget, census.space
        self.geometry = geometry = Geometry(space, census.count, min_cluster_size)
        check_evenness(space, space.weight, census.count / max(1, len(space.table)))
        self.nothing = space.table.take(NO_ROWS)
        self.fewest_bins = 16 * len(geometry.numeric)
        moments = np.zeros((2, len(geometry.metric)))
        moments[0, WEIGHT] = space.weight
        node = geometry.summarised(NO_ROWS, census.count, space.centre, moments)
        whole = space.table if len(space.table) == census.count else None
        self.root = Branch(self, every_row(space.table), node, whole)

    def bins(self, nodes: int, exact: bool = False) -> int:
        """The bins for each of so many nodes."""
        lines = self.budget.sums // len(self.geometry.metric) // nodes
        free = max(lines - self.geometry.space.offsets[-1], self.fewest_bins)
        return int(free if exact else min(free, self.budget.bins + 4 * self.fewest_bins))

    def replay(self, k: int) -> tuple[Growth[Branch], dict[Path, float]]:
        """The growth by what is known, and for each node the gain that it must be searched for.

        A leaf must fall short of every split that was made while it was there.
        """
        self.geometry.heuristic.clear()
        growth = Growth(self.root)
        growth.extend(k)
        bars: dict[Path, float] = {(): np.inf}
        leaves: list[Path] = [()]
        for label, division in growth.steps:
            bars |= {path: min(bars[path], division.gain) for path in leaves}
            path = leaves[label]
            leaves[label] = (*path, True)
            leaves.append((*path, False))
            bars |= {path: 0.0, leaves[label]: np.inf, leaves[-1]: np.inf}
        for _, branch in self.root.walk():
            branch.rows = None
        return growth, bars if len(leaves) == k else dict.fromkeys(bars, 0.0)

    def route(self, bars: dict[Path, float], last_gain: float) -> dict[Path, Stop]:
        """What the next pass does at each node, or nothing if the tree is certain."""
        nodes = {path: branch for path, branch in self.root.walk() if path in bars}
        pending = [p for p, b in nodes.items() if not (b.settled or b.is_below(bars[p]))]
        if not pending:
            return {}
        spare = [p for p, b in nodes.items() if not b.exact and p not in pending]
        lines = self.fewest_bins + self.geometry.space.offsets[-1] + 3
        most = max(1, self.budget.sums // (lines * len(self.geometry.metric)))
        chosen = (sorted(pending, key=len) + spare)[:most]
        floors = {
            path: _CLEARLY
            * max(nodes[path].best.gain, _CLEARLY * (last_gain if path in spare else bars[path]))
            for path in chosen
        }
        # A guess is off by about so many rows.
        needs = {
            path: nodes[path].best.node.count ** (2 / 3)
            for path in chosen
            if nodes[path].exact or not 0 < nodes[path].best.gain < 0.8 * floors[path]
        }
        route: dict[Path, Stop] = {}

        def need(path: Path) -> float:
            return sum(each for other, each in needs.items() if other[: len(path)] == path)

        def visit(path: Path, room: float) -> None:
            branch, below = nodes[path], [(*path, True), (*path, False)]
            best, share = branch.best, room / (need(path) or 1)
            whole = path in floors and best.node.count <= room
            if path in floors:
                own = room if whole else share * needs.get(path, 0)
                if branch.exact and own < (doubts := doubtful_rows(best, floors[path])) <= room:
                    own = doubts
                bins = self.bins(len(chosen), branch.exact)
                request = plan_bins(
                    self.geometry,
                    best,
                    branch.sample,
                    floors[path],
                    bins,
                    int(own),
                    branch.exact,
                )
                branch.request = replace(request, whole=whole)
                branch.totals = branch.request.totals(self.nothing, NO_ROWS)[0]
                share = (room - own) / (sum(map(need, below)) or 1)
            division = best.division if below[0] in nodes and not whole else None
            route[path] = Stop(branch.request, division.question if division else None)
            for child in below if division else ():
                if any(other[: len(child)] == child for other in chosen):
                    visit(child, share * need(child))

        table = self.nothing
        visit((), self.budget.held / (table.numbers.shape[1] + table.codes.shape[1] / 4 + 1))
        return route

    def read(self, source: Source, route: dict[Path, Stop]) -> None:
        task, columns = partial(sum_batch, self.census.encoder, route), self.census.encoder.names
        found = source.fold(task, merge_sums, columns, "Checking the tree")
        for path, branch in self.root.walk():
            branch.totals = found.pop(path, branch.totals)
        self.root.absorb(self.nothing, True)
        for _, branch in self.root.walk():
            branch.request = branch.totals = None


def streamed_divclus(
    source: Source,
    k: int,
    *,
    sample_weight: Any = None,
    scale: bool = True,
    min_cluster_size: float = 1,
    budget: Budget = Budget(),
) -> Tree:
    """The tree that `divclus` gives on the whole table. ``sample_weight`` may name a column."""
    fit = _Fit(take_census(source, sample_weight, scale, budget.sample), min_cluster_size, budget)
    while True:
        growth, bars = fit.replay(k)
        last_gain = growth.steps[-1][1].gain if growth.steps else 0.0
        if not (route := fit.route(bars, last_gain)):
            break
        fit.read(source, route)
    tree = assemble(fit.geometry, growth.steps)
    report_limits(tree, k, fit.geometry)
    return tree
