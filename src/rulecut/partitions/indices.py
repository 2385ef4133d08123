"""The pair-counting indices (Denœud, Garreta and Guénoche, section 4), from exact integers."""

from typing import NamedTuple

import numpy as np

INDICES = ("rand", "jaccard", "adjusted_rand", "wallace", "lerman", "lerman_normalized")


class Margins(NamedTuple):
    """All that the indices need to know of each partition on its own."""

    joined: np.ndarray  # Pairs within a class: Σ nᵢ(nᵢ − 1)/2.
    squares: np.ndarray  # Σ nᵢ(nᵢ − 1)²: each element's number of classmates, squared.

    def take(self, which: np.ndarray) -> "Margins":
        return Margins(self.joined[which], self.squares[which])


def margins(sizes: np.ndarray) -> Margins:
    """The margins of each row of class sizes. Empty classes count for nothing."""
    sizes = sizes.astype(np.int64 if sizes[0].sum() < 1 << 20 else object)
    ordered = sizes * (sizes - 1)
    return Margins(ordered.sum(axis=1) // 2, (ordered * (sizes - 1)).sum(axis=1))


def pair_indices(n: int, common: np.ndarray, a: Margins, b: Margins) -> dict[str, np.ndarray]:
    """Each index, for partitions of n elements that both join ``common`` pairs."""
    integer = np.int64 if n <= 5_000 else object  # The largest product is about n⁵.
    common = common.astype(integer)
    a, b = (Margins(x.joined.astype(integer), x.squares.astype(integer)) for x in (a, b))
    pairs = n * (n - 1) // 2
    product, total = a.joined * b.joined, a.joined + b.joined
    excess = common * pairs - product  # pairs · (r − Exp(r))

    parts_a, parts_b = _variance_parts(n, a), _variance_parts(n, b)
    lerman = _ratio(excess, pairs * np.sqrt((parts_a * parts_b).sum(axis=0)), np.nan)
    own_a, own_b = (
        _ratio(x.joined * (pairs - x.joined), pairs * np.sqrt((parts**2).sum(axis=0)), np.nan)
        for x, parts in ((a, parts_a), (b, parts_b))
    )
    return {
        "rand": _ratio(pairs - total + 2 * common, np.array(pairs), 1.0),
        "jaccard": _ratio(common, total - common, 1.0),
        "adjusted_rand": _ratio(2 * excess, total * pairs - 2 * product, 1.0),
        "wallace": np.sqrt(_ratio(common * common, product, total == 0)),
        "lerman": lerman,
        "lerman_normalized": lerman / np.sqrt(own_a * own_b),
    }


def _variance_parts(n: int, x: Margins) -> np.ndarray:
    """Two numbers per partition, such that Var(r) is the dot product of two partitions' numbers.

    This is Lerman's variance rearranged so that nothing is subtracted after rounding. A
    partition's centred indicator of joined pairs is a sum of one effect per element, which lies
    in n − 1 dimensions, and a residual in n(n − 3)/2 dimensions. Shuffling acts on each space
    apart, and each adds the product of the two squared norms over its dimension.
    """
    parts = np.zeros((2, len(x.joined)))
    effects = n * x.squares - 4 * x.joined * x.joined
    if n > 2:
        parts[0] = effects / (n * (n - 2)) / (n - 1) ** 0.5
    if n > 3:
        whole = x.joined * (n * (n - 1) - 2 * x.joined)
        residual = whole * (n - 2) - effects * (n - 1)
        parts[1] = residual / (n * (n - 1) * (n - 2)) / (n * (n - 3) / 2) ** 0.5
    return parts


def _ratio(top: np.ndarray, bottom: np.ndarray, otherwise: float | np.ndarray) -> np.ndarray:
    zero = bottom == 0
    return np.where(zero, otherwise, (top / np.where(zero, 1, bottom)).astype(float))
