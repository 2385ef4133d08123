"""How far one column has shifted, and how likely so large a shift is by chance."""

import math
from typing import Any

import numpy as np

from rulecut.assess.drift.counts import ColumnCounts
from rulecut.assess.drift.shares import chances, fisher, share_text
from rulecut.core.phrases import listing
from rulecut.data.columns import Column, quantity_text
from rulecut.tree.questions import moment_text

_HEAP = 0.3
"""A value that so many rows share, such as 0, is also set aside, to compare the others alone."""


def column_shift(
    column: Column, then: ColumnCounts, now: ColumnCounts
) -> tuple[dict[str, Any], list[tuple[float, float]]]:
    """The column's row of the table, and each of its tests as a shift and its chance.

    A shift is the largest change in a share of the rows: in those below some value
    (Kolmogorov and Smirnov's distance), in any set of levels, or in those that are missing.
    """
    before, after = then.cells, now.cells
    rows = int(before.sum()), int(after.sum())
    if column.is_categorical:
        changes = after / rows[1] - before / rows[0]
        used = np.count_nonzero(before + after)
        tests = [(np.abs(changes).sum() / 2, chances(before, after).min() * max(1, used - 1))]
        most = int(np.abs(changes[:-2]).argmax())
        texts = [
            f"{share_text(cells[most] / cells.sum())} {column.levels[most]}"
            for cells in (before, after)
        ]
    else:
        tests = [_smirnov(before[:-2], after[:-2])]
        if before[heap := int(before[:-2].argmax())] > _HEAP * before[:-2].sum():
            tests.append(_smirnov(np.delete(before[:-2], heap), np.delete(after[:-2], heap)))
        gaps = int(before[-2]), int(after[-2])
        chance = fisher(gaps[0], rows[0], gaps[1], rows[1])
        tests += [(abs(gaps[1] / rows[1] - gaps[0] / rows[0]), chance)] if any(gaps) else []
        texts = [_mean_text(column, counts) for counts in (then, now)]
    tests = [(float(shift), min(1.0, float(chance) * len(tests))) for shift, chance in tests]
    shift, chance = min(tests, key=lambda test: (test[1], -test[0]))
    row = {
        "then": texts[0],
        "now": texts[1],
        "shift": shift,
        "missing_then": before[-2] / rows[0],
        "missing_now": after[-2] / rows[1],
        "unseen_rows": int(after[-1]),
        "unseen_share": after[-1] / rows[1],
        "unseen_levels": listing((level for level, _ in now.unseen.most_common()), 5),
        "p_value": chance,
    }
    return row, tests


def _smirnov(before: np.ndarray, after: np.ndarray) -> tuple[float, float]:
    m, n = int(before.sum()), int(after.sum())
    if not (m and n):
        return 0.0, 1.0
    distance = float(np.abs(np.cumsum(before) / m - np.cumsum(after) / n).max())
    return distance, 2 * math.exp(-2 * distance**2 * m * n / (m + n))


def _mean_text(column: Column, counts: ColumnCounts) -> str:
    if not (known := int(counts.cells[:-2].sum())):
        return "no values"
    mean = counts.total / known
    if column.kind == "date":
        return f"mean {moment_text(mean)[:10]}"
    mean = float(f"{mean:.4g}")
    large = 1e4 <= abs(mean) < 1e15 and "time" not in column.notation
    return f"mean {mean:,.0f}" if large else f"mean {quantity_text(column, mean)}"
