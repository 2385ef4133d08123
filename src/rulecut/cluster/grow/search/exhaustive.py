"""Dynamic programming over every question, memoised by a node's rows: the proven optimum."""

from dataclasses import dataclass

import numpy as np

from rulecut.cluster.grow.search import kernels
from rulecut.cluster.grow.search.optimizer import Optimizer
from rulecut.cluster.grow.search.trees import Branch, CodedTree

_NODE_WORK = 60_000


class OverBudget(Exception):
    pass


@dataclass(frozen=True)
class _Questions:
    """A node's questions, each with its gain and the best further gain on either side."""

    columns: np.ndarray
    masks: np.ndarray
    gains: np.ndarray


class Exhaustive:
    """The optimum among all trees with at most k leaves. Raises `OverBudget` when work runs out."""

    def __init__(self, optimizer: Optimizer, budget: float) -> None:
        self.optimizer, self.budget = optimizer, budget
        self._questions: dict[bytes, _Questions] = {}
        self._best: dict[tuple[bytes, int, float], tuple[float, CodedTree]] = {}

    def solve(self, k: int) -> CodedTree:
        return self._solve(np.arange(len(self.optimizer.data.codes)), k, self.optimizer.max_depth)[
            1
        ]

    def _solve(self, rows: np.ndarray, k: int, depth: float) -> tuple[float, CodedTree]:
        depth = min(depth, k - 1, len(rows) - 1)
        if depth <= 0:
            return 0.0, None
        k = int(min(k, len(rows), 2.0**depth))
        key = rows.tobytes(), k, depth
        if key not in self._best:
            self._best[key] = self._one_split(rows) if k == 2 else self._many_splits(rows, k, depth)
        return self._best[key]

    def _one_split(self, rows: np.ndarray) -> tuple[float, CodedTree]:
        gains, masks = self.optimizer.splits(rows)
        j = int(gains.argmax())
        return (
            (gains[j], Branch(j, masks[j])) if gains[j] > self.optimizer.tolerance else (0.0, None)
        )

    def _many_splits(self, rows: np.ndarray, k: int, depth: float) -> tuple[float, CodedTree]:
        asked = self._ask(rows)
        own, after = asked.gains[:, 0], asked.gains[:, 1:]
        tried = np.flatnonzero(own > -np.inf)
        if not len(tried):
            return 0.0, None
        if k == 3:
            tried = tried[[np.argmax((own + after.max(axis=1))[tried])]]
        best, choice = self.optimizer.tolerance, None
        for q in tried:
            self._spend(_NODE_WORK // 8 * k + 4 * len(rows))
            yes = self.optimizer.answers(asked.columns[q], asked.masks[q], rows)
            sides = rows[yes], rows[~yes]
            for share in range(1, k):
                shares = share, k - share
                gain = own[q] + sum(
                    after[q, side]
                    if leaves == 2
                    else self._solve(sides[side], leaves, depth - 1)[0]
                    for side, leaves in enumerate(shares)
                )
                if gain > best:
                    best, choice = gain, (q, sides, shares)
        if choice is None:
            return 0.0, None
        q, sides, shares = choice
        children = (self._solve(*part, depth - 1)[1] for part in zip(sides, shares, strict=True))
        return best, Branch(int(asked.columns[q]), asked.masks[q], *children)

    def _ask(self, rows: np.ndarray) -> _Questions:
        key, data = rows.tobytes(), self.optimizer.data
        if key not in self._questions:
            present = np.zeros((1, len(data.widths), self.optimizer.width), bool)
            kernels.mark_codes(data.codes[rows], np.zeros(len(rows), np.int32), present)
            found = [np.flatnonzero(line) for line in present[0]]
            count = sum(
                2 ** (len(codes) - 1) - 1 if nominal else len(codes) * (1 + int(codes[-1] == last))
                for codes, nominal, last in zip(found, data.nominal, data.widths - 1, strict=True)
            )
            each = (
                self.optimizer.split_work(len(rows))
                + self.optimizer.column_work
                + 1_000 * len(found)
            )
            self._spend(_NODE_WORK * len(found) + count * each)
            masks = [self._masks(j, codes) for j, codes in enumerate(found)]
            columns = np.repeat(np.arange(len(masks)), [len(block) for block in masks])
            asked = np.vstack(masks)
            gains = self.optimizer.look_ahead(rows, columns, asked)
            self._questions[key] = _Questions(columns, asked, gains)
        return self._questions[key]

    def _masks(self, column: int, codes: np.ndarray) -> np.ndarray:
        """Every question that parts the codes present."""
        width = self.optimizer.width
        if self.optimizer.data.nominal[column]:
            groupings = np.arange(1, 2 ** (len(codes) - 1))
            masks = np.zeros((len(groupings), width), bool)
            masks[:, codes] = groupings[:, None] >> np.arange(len(codes)) & 1
            return masks
        missing = self.optimizer.data.widths[column] - 1
        masks = np.arange(width) <= codes[:-1, None]
        if codes[-1] != missing:
            return masks
        return np.vstack([masks, masks[:-1] | (np.arange(width) == missing)])

    def _spend(self, work: int) -> None:
        if self.optimizer.work + work > self.budget:
            raise OverBudget
        self.optimizer.work += work
