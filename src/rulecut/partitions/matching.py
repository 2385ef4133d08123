"""Maximum-weight matching of the rows and columns of sparse tables.

Many small tables are matched in one call, as the blocks of one block-diagonal table.
"""

import numpy as np

from rulecut.core.compute.compiler import kernel

_FAR = 1 << 62


def match(starts: np.ndarray, columns: np.ndarray, counts: np.ndarray, width: int) -> np.ndarray:
    """Each row's cell in a maximum matching, or -1 for a row that is left out.

    Row i has the cells ``starts[i]:starts[i + 1]`` of ``columns`` and ``counts``.
    """
    chosen = np.full(len(starts) - 1, -1, np.int64)
    work = np.empty((7, width), np.int64)
    work[0], work[1], work[2] = 0, -1, _FAR
    # Any other layout, read-only included, would compile the kernel again.
    starts, columns, counts = (
        np.require(x, np.int64, ["C", "W"]) for x in (starts, columns, counts)
    )
    _augment(starts, columns, counts, chosen, np.zeros_like(chosen), *work)
    return chosen


def matched_counts(
    starts: np.ndarray, columns: np.ndarray, counts: np.ndarray, width: int
) -> np.ndarray:
    """The number of elements that each row keeps in a maximum matching."""
    chosen = match(starts, columns, counts, width)
    return np.where(chosen >= 0, counts[chosen], 0)


def matched_totals(tables: np.ndarray) -> np.ndarray:
    """The weight of a maximum matching of each table of a three-dimensional stack."""
    if tables.shape[1] > tables.shape[2]:
        tables = tables.transpose(0, 2, 1)
    size, p, q = tables.shape
    columns = np.broadcast_to(np.arange(size * q).reshape(size, 1, q), tables.shape).ravel()
    starts = np.arange(0, tables.size + 1, q)
    return matched_counts(starts, columns, tables.ravel(), size * q).reshape(size, p).sum(axis=1)


@kernel
def _augment(
    starts: np.ndarray,
    columns: np.ndarray,
    counts: np.ndarray,
    chosen: np.ndarray,
    profit: np.ndarray,
    price: np.ndarray,
    owner: np.ndarray,
    distance: np.ndarray,
    via_row: np.ndarray,
    via_cell: np.ndarray,
    touched: np.ndarray,
    queue: np.ndarray,
) -> None:
    """The Hungarian method (Kuhn 1955), adding one row at a time by a shortest augmenting path.

    The duals satisfy profit[row] + price[column] ≥ count, with equality on matched cells. A path
    ends at a free column, or by leaving a row out, which costs that row's profit. The search
    settles columns level by level and only ever visits the cells that it reaches.
    """
    for root in range(len(chosen)):
        row = dropped = root
        base = drop_cost = reached = head = tail = 0
        level, end = -_FAR, -1
        while True:
            if base < drop_cost:
                drop_cost, dropped = base, row
            for cell in range(starts[row], starts[row + 1]):
                column = columns[cell]
                length = base + price[column] - counts[cell]
                if length < drop_cost and length < distance[column]:
                    if distance[column] == _FAR:
                        touched[reached] = column
                        reached += 1
                    distance[column], via_row[column], via_cell[column] = length, row, cell
                    if length == level:
                        queue[tail] = column
                        tail += 1
                        if owner[column] < 0:
                            end = column
                            break
            if end < 0 and head == tail:
                nearest = drop_cost
                for i in range(reached):
                    if level < distance[touched[i]] < nearest:
                        nearest = distance[touched[i]]
                level = nearest
                for i in range(reached):
                    column = touched[i]
                    if distance[column] == level and level < drop_cost:
                        queue[tail] = column
                        tail += 1
                        if owner[column] < 0:
                            end = column
                            break
            if end >= 0 or level == drop_cost:
                break
            row = owner[queue[head]]
            head += 1
            base = level + profit[row]

        profit[root] = -level
        for i in range(head):
            column = queue[i]
            price[column] += level - distance[column]
            profit[owner[column]] -= level - distance[column]
        for i in range(reached):
            distance[touched[i]] = _FAR

        if end < 0 and dropped != root:
            end = columns[chosen[dropped]]
            chosen[dropped] = -1
        while end >= 0:
            row = via_row[end]
            released = -1 if row == root else columns[chosen[row]]
            chosen[row], owner[end] = via_cell[end], row
            end = released
