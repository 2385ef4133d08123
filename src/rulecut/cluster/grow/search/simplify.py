"""Among the trees that give the very same clusters, one with the fewest conditions."""

from collections.abc import Iterator
from functools import reduce
from operator import or_

import numpy as np

from rulecut.cluster.grow.search import kernels, trees
from rulecut.cluster.grow.search.exhaustive import OverBudget
from rulecut.cluster.grow.search.optimizer import Optimizer
from rulecut.cluster.grow.search.trees import Branch, CodedTree

_BUDGET = 20_000
_MOST_GROUPS = 5
Leaves = frozenset[int]


def simplified(optimizer: Optimizer, tree: CodedTree) -> CodedTree:
    """Rebuild subtrees, from the smallest up, for as long as a small budget lasts."""
    scored = optimizer.score(tree)
    present = np.zeros((len(scored.paths), len(optimizer.data.widths), optimizer.width), bool)
    kernels.mark_codes(optimizer.data.codes, scored.leaves, present)
    listed = list(trees.nodes(tree))
    rebuilder = _Rebuilder(optimizer, present)
    original = tree
    for at in sorted(range(len(listed)), key=lambda at: trees.leaf_count(listed[at][1])):
        path, node = listed[at]
        span = range(at, at + 2 * trees.leaf_count(node) - 1)
        leaves = frozenset(i for i in span if listed[i][1] is None)
        above = (trees.subtree(original, path[:depth]) for depth in range(len(path)))
        used = frozenset(branch.column for branch in above if branch is not None)
        try:
            length, new = rebuilder.best(leaves, used, optimizer.max_depth - len(path))
        except OverBudget:
            break
        if length < trees.rule_length(trees.subtree(tree, path), used):
            tree = trees.graft(tree, path, new)
    return tree


class _Rebuilder:
    """Each leaf is known by the codes that it holds in each column, as the bits of an integer."""

    def __init__(self, optimizer: Optimizer, present: np.ndarray) -> None:
        self.optimizer, self.steps = optimizer, 0
        packed = np.packbits(present, axis=2, bitorder="little")
        self.bits = [[int.from_bytes(line.tobytes(), "little") for line in leaf] for leaf in packed]
        self._cuts: dict[Leaves, list[tuple[int, int, Leaves]]] = {}
        self._best: dict[tuple[Leaves, frozenset[int], float], tuple[float, CodedTree]] = {}

    def best(self, leaves: Leaves, used: frozenset[int], depth: float) -> tuple[float, CodedTree]:
        if len(leaves) == 1:
            return len(used), None
        if (key := (leaves, used, depth)) in self._best:
            return self._best[key]
        found: tuple[float, CodedTree] = np.inf, None
        cuts = self._clean_cuts(leaves) if depth > 0 else []
        for column, bits, yes in sorted(cuts, key=lambda cut: cut[0] not in used):
            asked = used | {column}
            if len(asked) * len(leaves) >= found[0]:
                break
            self._spend(2)
            (a, tree_a), (b, tree_b) = (self.best(s, asked, depth - 1) for s in (yes, leaves - yes))
            if a + b < found[0]:
                packed = np.frombuffer(
                    bits.to_bytes(self.optimizer.width // 8 + 1, "little"), np.uint8
                )
                mask = np.unpackbits(packed, bitorder="little")[: self.optimizer.width].astype(bool)
                found = a + b, Branch(column, mask, tree_a, tree_b)
        self._best[key] = found
        return found

    def _clean_cuts(self, leaves: Leaves) -> list[tuple[int, int, Leaves]]:
        """The questions that cut through no leaf: the column, the codes and the leaves of yes."""
        if leaves not in self._cuts:
            self._spend(len(leaves) * len(self.optimizer.data.widths))
            self._cuts[leaves] = []
            for column in range(len(self.optimizer.data.widths)):
                held = {leaf: self.bits[leaf][column] for leaf in sorted(leaves)}
                for bits in self._candidates(column, list(held.values())):
                    yes = frozenset(leaf for leaf, codes in held.items() if codes & bits)
                    if 0 < len(yes) < len(leaves) and not any(held[leaf] & ~bits for leaf in yes):
                        self._cuts[leaves].append((column, bits, yes))
        return self._cuts[leaves]

    def _candidates(self, column: int, held: list[int]) -> Iterator[int]:
        if not self.optimizer.data.nominal[column]:
            missing = 1 << int(self.optimizer.data.widths[column] - 1)
            for top in sorted({(codes & ~missing).bit_length() for codes in held}):
                yield (1 << top) - 1
                if any(codes & missing for codes in held):
                    yield (1 << top) - 1 | missing
            return
        groups: list[int] = []
        for codes in held:
            joined = reduce(or_, (group for group in groups if group & codes), codes)
            groups = [group for group in groups if not group & codes] + [joined]
        if len(groups) > _MOST_GROUPS:
            yield from groups
            return
        for choice in range(1, 1 << len(groups) - 1):
            yield reduce(or_, (group for i, group in enumerate(groups) if choice >> i & 1))

    def _spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > _BUDGET:
            raise OverBudget
