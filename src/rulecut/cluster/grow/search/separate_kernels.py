"""The questions that best keep given clusters whole."""

import numpy as np

from rulecut.cluster.grow import gain_kernels
from rulecut.cluster.grow.gain_kernels import WEIGHT
from rulecut.cluster.grow.search import kernels
from rulecut.cluster.grow.search.kernels import Coded
from rulecut.core.compute.compiler import compiler, helper

kernel = compiler(gain_kernels.__file__, kernels.__file__)


@helper
def _mistakes(yes: np.ndarray, total: np.ndarray, sides: np.ndarray) -> float:
    """Send each cluster where most of it goes, but not all one way, and count what is cut off."""
    lost, kept, cheapest, turn = 0.0, 0, np.inf, 0
    for c in range(len(total)):
        sides[c] = 2 * yes[c] > total[c]
        kept += sides[c]
        lost += min(yes[c], total[c] - yes[c])
        if abs(2 * yes[c] - total[c]) < cheapest:
            cheapest, turn = abs(2 * yes[c] - total[c]), c
    if kept == 0 or kept == len(total):
        sides[turn] = not sides[turn]
        lost += cheapest
    return lost


@kernel
def separate(
    data: Coded,
    rows: np.ndarray,
    labels: np.ndarray,
    table: np.ndarray,
    lost: np.ndarray,
    masks: np.ndarray,
    sides: np.ndarray,
) -> None:
    """Per column, the question that cuts least weight off from its cluster (after IMM).

    ``sides`` tells which of the clusters answer yes. Its last line, and the last two of
    ``masks``, are scratch. So is ``table``: zeros, by cluster, for each code and two more.
    """
    k, total, yes = sides.shape[1], table[-1], table[-2]
    side, mask, held = sides[-1], masks[-1], masks[-2]
    for at in range(len(rows)):
        total[labels[at]] += data.heads[rows[at], WEIGHT]
    for column in range(len(data.widths)):
        last = data.widths[column] - 1
        for code in range(last + 1):
            held[code] = False
            for c in range(k):
                table[code, c] = 0.0
        for at in range(len(rows)):
            code = data.codes[rows[at], column]
            table[code, labels[at]] += data.heads[rows[at], WEIGHT]
            held[code] = True
        lost[column], cut, missing = np.inf, -1, 0
        for start in range(k if data.nominal[column] else 1 + held[last]):
            for c in range(k):
                side[c], yes[c] = c == start, start * table[last, c]
            # A grouping starts from one cluster's levels; then sides and levels take turns.
            for step in range(2 if data.nominal[column] else last):
                if data.nominal[column]:
                    for c in range(k):
                        yes[c] = 0.0
                    for code in range(last + 1):
                        balance = 0.0
                        for c in range(k):
                            balance += table[code, c] if side[c] else -table[code, c]
                        mask[code] = balance > 0
                        for c in range(k if mask[code] else 0):
                            yes[c] += table[code, c]
                elif held[step]:
                    for c in range(k):
                        yes[c] += table[step, c]
                else:
                    continue
                mistakes = _mistakes(yes, total, side)
                if mistakes < lost[column]:
                    lost[column], cut, missing = mistakes, step, start
                    for c in range(k):
                        sides[column, c] = side[c]
                    for code in range(last + 1 if data.nominal[column] else 0):
                        masks[column, code] = mask[code]
        for code in range(0 if data.nominal[column] else last + 1):
            masks[column, code] = code <= cut if code < last else missing == 1
