"""Rule trees, Ward and k-means by brute force. Imports nothing from rulecut.

``Z`` is the dense embedding of `naive.embed`, and ``frame`` holds the columns that rules may ask.
"""

from functools import cache
from itertools import combinations

import naive
import numpy as np
import pandas as pd


def dense(frame, weights=None, scale=True):
    """The oracle's embedding, with offsets taken off first so that it keeps its own precision."""
    numbers = frame.select_dtypes("number")
    return naive.embed(frame.assign(**(numbers - numbers.median().fillna(0))), weights, scale)


def between(Z, weights, yes):
    """The inertia between the rows that answer yes and the others."""
    a, b = weights[yes].sum(), weights[~yes].sum()
    apart = weights[yes] @ Z[yes] / a - weights[~yes] @ Z[~yes] / b
    return a * b / (a + b) * (apart @ apart)


def questions(series):
    """The answers to every question that parts the rows of one column."""
    codes, _ = pd.factorize(series, sort=True)
    present = np.unique(codes)
    if _is_nominal(series):
        sizes = range(1, len(present))
        groups = [group for size in sizes for group in combinations(present[1:], size)]
    else:
        known = present[present >= 0]
        extras = [[], [-1]] if -1 in present else [[]]
        groups = [[*known[: i + 1], *extra] for i in range(len(known)) for extra in extras]
    return [yes for group in groups if not (yes := np.isin(codes, group)).all()]


def best_gain(Z, weights, frame, least=1):
    """The largest gain of any question. It sums by value first, so that large tables are quick."""
    Z = Z - np.average(Z, axis=0, weights=weights)
    terms = np.column_stack([np.ones(len(Z)), weights, weights[:, None] * Z])
    best = 0.0
    for _, series in frame.items():
        codes, values = pd.factorize(series, sort=True)
        sums = np.zeros((len(values) + 1, terms.shape[1]))
        np.add.at(sums, codes, terms)
        if _is_nominal(series):
            sums = sums[sums[:, 0] > 0]
            sides = np.zeros((1, sums.shape[1]))
            for level in sums[1:]:
                sides = np.vstack([sides, sides + level])
        else:
            below = np.cumsum(sums[:-1], axis=0)
            sides = np.vstack([below, below + sums[-1]])
        sides = sides[(sides[:, 0] >= least) & (len(Z) - sides[:, 0] >= least)]
        a, b = sides[:, 1:2], weights.sum() - sides[:, 1:2]
        apart = sides[:, 2:] / a - (sums.sum(axis=0) - sides)[:, 2:] / b
        best = max(best, np.sum(a * b / (a + b) * apart**2, axis=1).max(initial=0))
    return best


def best_tree_gain(Z, weights, frame, k, least=1, max_depth=None):
    """The largest between-inertia of any tree with at most ``k`` leaves."""
    asked = [yes for _, series in frame.items() for yes in questions(series)]

    @cache
    def solve(rows, leaves, depth):
        if leaves == 1 or depth == 0:
            return 0.0
        rows, best = np.array(rows), 0.0
        for yes in {yes[rows].tobytes(): yes[rows] for yes in asked}.values():
            if min(yes.sum(), (~yes).sum()) >= least:
                left, right = tuple(rows[yes].tolist()), tuple(rows[~yes].tolist())
                below = max(
                    solve(left, share, depth - 1) + solve(right, leaves - share, depth - 1)
                    for share in range(1, leaves)
                )
                best = max(best, between(Z[rows], weights[rows], yes) + below)
        return best

    return solve(tuple(np.flatnonzero(weights).tolist()), k, max_depth or k)


def inertia(Z, weights):
    return weights @ np.sum((Z - np.average(Z, axis=0, weights=weights)) ** 2, axis=1)


def merge_costs(centres, weights):
    """The inertia that merging each pair of clusters would add."""
    squares = np.sum((centres[:, None] - centres) ** 2, axis=2)
    costs = squares * np.outer(weights, weights) / np.add.outer(weights, weights)
    np.fill_diagonal(costs, np.inf)
    return costs


def cluster_means(Z, weights, labels):
    """The mean and the weight of each cluster, in the order of the sorted labels."""
    members = (labels == np.unique(labels)[:, None]) * weights
    return members @ Z / members.sum(axis=1, keepdims=True), members.sum(axis=1)


def ward(Z, weights):
    """The labels for each K, and the inertia that each merge adds."""
    labels, found, heights = np.arange(len(Z)), {}, []
    for k in range(len(Z), 1, -1):
        found[k] = labels
        costs = merge_costs(*cluster_means(Z, weights, labels))
        a, b = np.unique(labels)[[*np.unravel_index(costs.argmin(), costs.shape)]]
        labels = np.where(labels == a, b, labels)
        heights.append(costs.min())
    return found, heights


def lloyd(Z, weights, labels):
    """Move every row to its nearest mean until none moves."""
    while True:
        means, _ = cluster_means(Z, weights, labels)
        moved = np.argmin(np.sum((Z[:, None] - means) ** 2, axis=2), axis=1)
        if np.array_equal(moved, labels):
            return labels
        labels = moved


def same_partition(a, b):
    return np.array_equal(pd.factorize(np.asarray(a))[0], pd.factorize(np.asarray(b))[0])


def _is_nominal(series):
    return series.dtype.kind not in "iufM" and not getattr(series.dtype, "ordered", False)
