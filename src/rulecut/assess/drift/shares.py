"""Whether a share has changed by more than chance, and by enough to matter."""

import math

import numpy as np

from rulecut.assess.drift import notices
from rulecut.core.notices import notify
from rulecut.tree.tree import Tree

_GROSS_ODDS = 3.0
_GROSS_CHANCE = 1e-6
_TERMS = 20_000
"""A tail is summed over so many counts. Beyond them lies nothing that a float holds."""


def fisher(then: int, of_then: int, now: int, of_now: int) -> float:
    """Fisher's exact test that ``then`` of ``of_then`` and ``now`` of ``of_now`` share one rate.

    It is twice the smaller tail.
    """
    total, drawn = of_then + of_now, then + now
    if now * of_then < then * of_now:  # Count the other rows, so that the tail is the upper one.
        now, drawn = of_now - now, total - drawn
    first = _log_choose(drawn, now) + _log_choose(total - drawn, of_now - now)
    counts = np.arange(now, min(drawn, of_now, now + _TERMS), dtype=float)
    steps = (
        (drawn - counts) * (of_now - counts) / (counts + 1) / (total - drawn - of_now + counts + 1)
    )
    tail = math.exp(first - _log_choose(total, of_now)) * (1 + np.cumprod(steps).sum())
    return min(1.0, 2 * float(tail))


def odds_change(then: np.ndarray, now: np.ndarray) -> np.ndarray:
    """By what factor, up or down, the odds of each count among its fellows have changed."""
    before, after = ((counts + 0.5) / (counts.sum() - counts + 0.5) for counts in (then, now))
    return np.maximum(before / after, after / before)


def chances(then: np.ndarray, now: np.ndarray) -> np.ndarray:
    """`fisher` for each count among its fellows."""
    totals = int(then.sum()), int(now.sum())
    pairs = zip(then.tolist(), now.tolist(), strict=True)
    return np.array([fisher(a, totals[0], b, totals[1]) for a, b in pairs])


def warn_of_gross_shift(tree: Tree, sizes: np.ndarray) -> None:
    """Give a notice if new rows fill the clusters in a way that training makes unbelievable."""
    then = np.array(tree.sizes)
    odds = odds_change(then, sizes) * (chances(then, sizes) < _GROSS_CHANCE)
    if odds.max() >= _GROSS_ODDS:
        worst = int(odds.argmax())
        shares = then[worst] / then.sum(), sizes[worst] / sizes.sum()
        notify(notices.gross_shift(tree.titles[worst], *shares))


def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)
