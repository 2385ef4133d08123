"""Saving leaves that were large enough in a sample, and prove too small on more rows."""

import numpy as np

from rulecut.cluster.grow.gain_kernels import COUNT
from rulecut.cluster.grow.search import trees
from rulecut.cluster.grow.search.optimizer import Optimizer, Scored
from rulecut.cluster.grow.search.trees import CodedTree, Path


def repaired(optimizer: Optimizer, tree: CodedTree) -> CodedTree:
    """Move cuts above the small leaves, for as long as fewer rows are lacking."""
    if optimizer.data.least <= 1:
        return tree
    current = optimizer.score(tree)
    for path in _lacking(optimizer, current):
        if lack := _lacking(optimizer, current).get(path):
            trials = [_widened(optimizer, current, path, depth, lack) for depth in range(len(path))]
            current = min(
                [current, *trials], key=lambda t: (sum(_lacking(optimizer, t).values()), -t.value)
            )
    return current.tree


def _lacking(optimizer: Optimizer, scored: Scored) -> dict[Path, float]:
    counts = np.bincount(scored.leaves, optimizer.data.heads[:, COUNT], len(scored.paths))
    return {
        path: optimizer.data.least - count
        for (path, node), count in zip(trees.nodes(scored.tree), counts, strict=True)
        if node is None and count < optimizer.data.least
    }


def _widened(optimizer: Optimizer, scored: Scored, path: Path, depth: int, lack: float) -> Scored:
    """Move the cut at ``depth`` until the leaf at ``path`` has ``lack`` more rows."""
    branch, side, leaf = (
        trees.subtree(scored.tree, path[:depth]),
        path[depth],
        scored.paths.index(path),
    )
    if branch is None or optimizer.data.nominal[branch.column]:
        return scored
    known, order = optimizer.data.widths[branch.column] - 1, 1 if side else -1

    def moved(codes: int) -> Scored:
        """With so many codes, counted from the leaf's end of the column, on the leaf's side."""
        mask = branch.mask.copy()
        mask[:known][::order][:codes] = side
        return optimizer.score(trees.graft(scored.tree, path[:depth], branch._replace(mask=mask)))

    rows = np.flatnonzero((moved(known).leaves == leaf) & (scored.leaves != leaf))
    counts = np.bincount(
        optimizer.data.codes[rows, branch.column], optimizer.data.heads[rows, COUNT], known
    )
    return moved(int(np.searchsorted(np.cumsum(counts[::order]), lack)) + 1)
