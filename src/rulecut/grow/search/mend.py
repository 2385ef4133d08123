"""Saving leaves that were large enough in a sample, and prove too small on more rows."""

import numpy as np

from rulecut.grow.gain_kernels import COUNT
from rulecut.grow.search import plans
from rulecut.grow.search.plans import Path, Plan
from rulecut.grow.search.workshop import Scored, Workshop


def mended(shop: Workshop, plan: Plan) -> Plan:
    """Move cuts above the small leaves, for as long as fewer rows are lacking."""
    if shop.data.least <= 1:
        return plan
    current = shop.score(plan)
    for path in _lacking(shop, current):
        if lack := _lacking(shop, current).get(path):
            trials = [_widened(shop, current, path, depth, lack) for depth in range(len(path))]
            current = min(
                [current, *trials], key=lambda t: (sum(_lacking(shop, t).values()), -t.value)
            )
    return current.plan


def _lacking(shop: Workshop, scored: Scored) -> dict[Path, float]:
    counts = np.bincount(scored.leaves, shop.data.heads[:, COUNT], len(scored.paths))
    return {
        path: shop.data.least - count
        for (path, node), count in zip(plans.nodes(scored.plan), counts, strict=True)
        if node is None and count < shop.data.least
    }


def _widened(shop: Workshop, scored: Scored, path: Path, depth: int, lack: float) -> Scored:
    """Move the cut at ``depth`` until the leaf at ``path`` has ``lack`` more rows."""
    branch, side, leaf = (
        plans.subtree(scored.plan, path[:depth]),
        path[depth],
        scored.paths.index(path),
    )
    if branch is None or shop.data.nominal[branch.column]:
        return scored
    known, order = shop.data.widths[branch.column] - 1, 1 if side else -1

    def moved(codes: int) -> Scored:
        """With so many codes, counted from the leaf's end of the column, on the leaf's side."""
        mask = branch.mask.copy()
        mask[:known][::order][:codes] = side
        return shop.score(plans.graft(scored.plan, path[:depth], branch._replace(mask=mask)))

    rows = np.flatnonzero((moved(known).leaves == leaf) & (scored.leaves != leaf))
    counts = np.bincount(shop.data.codes[rows, branch.column], shop.data.heads[rows, COUNT], known)
    return moved(int(np.searchsorted(np.cumsum(counts[::order]), lack)) + 1)
