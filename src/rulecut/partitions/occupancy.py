"""Kernels that drop classes of elements into urns without visiting each element or urn.

A class's row of the contingency table is held as its *occupancy*: the number of urns with 0, 1,
2, … of its elements. That takes about log n numbers.
"""

import math

import numpy as np
from numba.extending import register_jitable

from rulecut.core.compute.compiler import kernel

# Urns hold about log n ≤ 21 elements on average. None comes near this, in any number of draws.
LEVELS = 2_048
_ONE_BY_ONE = 80  # Below this many elements, a batch costs more than it saves.


@register_jitable(error_model="numpy")
def binomial(rng: np.random.Generator, trials: int, chance: float) -> int:
    """A binomial variate: by inversion for a small mean, else by BTRS (Hörmann 1993)."""
    flipped = chance > 0.5
    p = 1 - chance if flipped else chance
    mean, odds = trials * p, p / (1 - p)
    k = 0
    if mean < 10:
        u = rng.random()
        if u >= 1 - mean:  # Otherwise u < (1 − p)^trials for sure.
            mass = math.exp(trials * math.log1p(-p))
            while u >= mass and k < trials and mass > 0:
                u -= mass
                k += 1
                mass *= odds * (trials - k + 1) / k
    else:
        deviation = math.sqrt(mean * (1 - p))
        b = 1.15 + 2.53 * deviation
        a = -0.0873 + 0.0248 * b + 0.01 * p
        while True:
            u, v = rng.random() - 0.5, rng.random()
            edge = 0.5 - abs(u)
            x = (2 * a / edge + b) * u + mean + 0.5
            if not 0 <= x < trials + 1:
                continue
            k = int(x)
            if edge >= 0.07 and v <= 0.92 - 4.2 / b:
                break
            v *= (2.83 + 5.1 / b) * deviation / (a / (edge * edge) + b)
            mode = int((trials + 1) * p)
            if abs(k - mode) <= 30:  # The ratio of two near masses is a short product.
                ratio = 1.0
                for i in range(min(k, mode) + 1, max(k, mode) + 1):
                    ratio *= odds * (trials - i + 1) / i
                if v <= (ratio if k > mode else 1 / ratio):
                    break
            elif math.log(v) <= (
                (k - mode) * math.log(odds)
                + (math.lgamma(mode + 1.0) - math.lgamma(k + 1.0))
                + (math.lgamma(trials - mode + 1.0) - math.lgamma(trials - k + 1.0))
            ):
                break
    return trials - k if flipped else k


@kernel
def draw_top_cells(
    rng: np.random.Generator,
    sizes: np.ndarray,
    urn_counts: np.ndarray,
    starts: np.ndarray,
    columns: np.ndarray,
    counts: np.ndarray,
    pool: np.ndarray,
    held: np.ndarray,
    trial: np.ndarray,
    onward: np.ndarray,
) -> int:
    """Write a block-diagonal table, one block per urn count, and return its number of columns.

    Each of a block's p rows gets only its p largest cells. The other rows take at most p − 1
    columns, so a maximum matching never needs more. The last four arrays are working space.
    """
    cell = width = row = 0
    for draw in range(len(urn_counts)):
        urns = urn_counts[draw]
        used = 0
        for group in range(len(sizes)):
            left = sizes[group]
            held[0], top = urns, 0

            # Give every urn a Poisson number of elements, and reject the batch if that is too
            # many. Whatever their total, the elements of a batch are spread uniformly.
            while left > _ONE_BY_ONE:
                rate = (left - math.sqrt(left)) / urns
                reach = int(rate + 12 * math.sqrt(rate)) + 16  # The tail past it is below 1e-30.
                beyond = onward[reach] = 0.0
                for gain in range(reach - 1, -1, -1):
                    beyond = (1 + beyond) * (rate / (gain + 1))  # P(X > gain) / P(X = gain)
                    onward[gain] = beyond / (1 + beyond)  # P(X > gain | X ≥ gain)
                added, highest = 0, -1
                for level in range(top + 1):
                    rising, gain = held[level], 0
                    while gain == 0 or rising > 0:
                        if level + gain > highest:
                            highest = level + gain
                            trial[highest] = 0
                        further = binomial(rng, rising, onward[gain])
                        trial[level + gain] += rising - further
                        added += further
                        rising = further
                        gain += 1
                if added <= left:
                    left -= added
                    top = highest
                    for level in range(top + 1):
                        held[level] = trial[level]

            # From here held[level] counts the urns with at least that many, fullest first.
            for level in range(top - 1, -1, -1):
                held[level] += held[level + 1]
            held[top + 1] = 0
            for _ in range(left):
                urn, level = int(rng.random() * urns), 1
                while urn < held[level]:
                    level += 1
                held[level] += 1
                if level > top:
                    top = level
                    held[top + 1] = 0

            # Put the fullest cells into distinct random urns, numbered as they first turn up.
            # pool[:others] are the urns of earlier rows that this row has not taken yet.
            others = used
            for rank in range(min(len(sizes), held[1])):
                while rank >= held[top]:
                    top -= 1
                urn = int(rng.random() * (urns - rank))
                if urn < others:
                    others -= 1
                    pool[urn], pool[others] = pool[others], pool[urn]
                    columns[cell] = pool[others]
                else:
                    columns[cell] = pool[used] = width + used
                    used += 1
                counts[cell] = top
                cell += 1
            row += 1
            starts[row] = cell
        width += used
    return width
