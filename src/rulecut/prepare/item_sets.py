"""Which items measure one thing, from their correlations alone."""

import numpy as np

_LEAST_CORRELATION = 0.2
_ALIKE, _ALIKE_SETS = 0.7, 0.92
"""The least correlation between two parts of one set, once corrected for their noise. It is
measured better, and must be higher, if each part has three items."""


def correlations(scores: np.ndarray) -> np.ndarray:
    """Each over the rows that have both answers. Sums of whole numbers are exact in any order."""
    known, x = (~np.isnan(scores)).astype(float), np.nan_to_num(scores)
    rows, sums = known.T @ known, x.T @ known
    spread = np.maximum(rows * ((x * x).T @ known) - sums**2, 0)
    scale = np.sqrt(spread * spread.T)
    r = (rows * (x.T @ x) - sums * sums.T) / np.where(scale > 0, scale, np.inf)
    return np.where(rows >= min(15, len(scores)), r, 0)


def signs(r: np.ndarray) -> np.ndarray:
    """-1 for the items that run against most of the others, by the first principal axis."""
    found = np.where(np.linalg.eigh(r)[1][:, -1] < 0, -1, 1)
    return found * (np.sign(found.sum()) or found[0])


def cohesion(r: np.ndarray) -> float:
    """The mean correlation between two items."""
    return float(r[np.triu_indices(len(r), 1)].mean())


def item_sets(r: np.ndarray, allowed: np.ndarray, rows: int, named: np.ndarray) -> list[list[int]]:
    """The sets of three or more whose mean is reliable: Cronbach's alpha is at least a half.

    ``allowed`` says which two items may share a set, and ``named`` which belong to a battery.
    """
    chance = 3.5 / rows**0.5
    links = np.where(allowed, np.abs(r), -np.inf)
    np.fill_diagonal(links, -np.inf)
    sets = _linked(links, max(_LEAST_CORRELATION, chance))
    # A weak item belongs to the set that it goes with best, if that is half as well as its members.
    whole = [members for members in sets if len(members) > 2]
    within = [cohesion(links[np.ix_(members, members)]) for members in whole]
    cores = [list(members) for members in whole]
    for (item,) in (members for members in sets if len(members) == 1 and whole):
        fits = [links[item, core].mean() for core in cores]
        best = int(np.argmax(fits))
        if fits[best] >= max(chance, within[best] * (0.5 if named[item] else 0.6)):
            whole[best].append(item)

    def alpha(members: list[int]) -> float:
        own = r[np.ix_(members, members)]
        mean = cohesion(own * np.outer(*[signs(own)] * 2))
        return len(own) * mean / (1 + (len(own) - 1) * mean)

    return sorted(sorted(members) for members in whole if alpha(members) >= 0.5)


def _linked(links: np.ndarray, least: float) -> list[list[int]]:
    """Average linkage, which joins two sets only if they measure one thing.

    Then an item of one goes with the items of the other about as well as with its own.
    """
    between, sets = links.copy(), [[i] for i in range(len(links))]
    within = np.maximum(between.max(axis=1), 0)
    while True:
        whole = np.array([len(members) > 2 for members in sets])
        bar = np.where(np.outer(whole, whole), _ALIKE_SETS, _ALIKE)
        alike = between >= np.maximum(least, bar * np.sqrt(np.outer(within, within)))
        if not alike.any():
            return [members for members in sets if members]
        a, b = divmod(int(np.where(alike, between, 0).argmax()), len(links))
        share = len(sets[a]) / (len(sets[a]) + len(sets[b]))
        between[a] = between[:, a] = share * between[a] + (1 - share) * between[b]
        between[b] = between[:, b] = -np.inf
        sets[a], sets[b] = sets[a] + sets[b], []
        within[a] = cohesion(links[np.ix_(sets[a], sets[a])])
