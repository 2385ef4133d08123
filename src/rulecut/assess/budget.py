"""How many bootstrap refits a table can afford. Work is counted, so the answer is repeatable."""

from rulecut.assess import notices
from rulecut.cluster.space.space import Space
from rulecut.core.notices import notify

LEAST_REPLICATES = 10
_UNIT = 2e10
"""The work in a budget of 1: a minute or two on two cores."""


def affordable(space: Space, k: int, replicates: int, max_rows: int, budget: float | None) -> int:
    """``replicates``, or fewer with a notice if refits of DIVCLUS-T would exceed ``budget``."""
    if budget is None:
        return replicates
    work = _work(space, k, min(len(space.table), max_rows))
    count = min(replicates, max(LEAST_REPLICATES, int(budget * _UNIT / work)))
    if count < replicates:
        notify(notices.fewer_refits(count, replicates))
    return count


def _work(space: Space, k: int, rows: int) -> float:
    """A numeric column sums every coordinate, and a level meets every other in each node.

    The factors are fitted to timings: a column's bins cost as much as 100 rows for each leaf.
    """
    numeric, levels = len(space.table.numeric), int(space.offsets[-1])
    width = numeric + levels
    per_row = numeric * width + len(space.table.categorical) ** 2
    return (rows + 100 * k) * per_row + 10 * k * levels * width
