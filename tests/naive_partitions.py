"""Slow, obvious partition mathematics to test against. Imports nothing from rulecut."""

import math
from collections import Counter
from fractions import Fraction
from itertools import combinations, permutations

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import gammaln, softmax
from scipy.stats import chi2_contingency, chisquare


def labels_of(sizes):
    return np.repeat(np.arange(len(sizes)), sizes)


def canonical(labels):
    """The labels renumbered in their order of appearance."""
    seen = {}
    return tuple(seen.setdefault(label, len(seen)) for label in labels)


def all_partitions(n):
    found = [()]
    for _ in range(n):
        found = [(*start, label) for start in found for label in range(len(set(start)) + 1)]
    return found


def bell(n):
    numbers = [1]
    for m in range(n):
        numbers.append(sum(math.comb(m, k) * numbers[k] for k in range(m + 1)))
    return numbers[n]


def best_matching(table):
    return int(table[linear_sum_assignment(table, maximize=True)].sum())


def transfer(a, b):
    a, b = (np.unique(x, return_inverse=True)[1] for x in (a, b))
    table = np.zeros((a.max() + 1, b.max() + 1), int)
    np.add.at(table, (a, b), 1)
    return len(a) - best_matching(table)


def one_transfer_away(labels):
    return {
        canonical((*labels[:i], label, *labels[i + 1 :]))
        for i in range(len(labels))
        for label in range(max(labels) + 2)
    }


def transfers_by_search(start):
    """The distance from ``start`` to every partition, by breadth-first search over transfers."""
    distances, frontier, k = {}, {canonical(start)}, 0
    while frontier:
        distances |= dict.fromkeys(frontier, k)
        frontier = set().union(*map(one_transfer_away, frontier)) - set(distances)
        k += 1
    return distances


def common_pairs(a, b):
    return sum(a[i] == a[j] and b[i] == b[j] for i, j in combinations(range(len(a)), 2))


def lerman_by_permutation(a, b):
    shuffled = [common_pairs(a, order) for order in set(permutations(b))]
    if len(set(shuffled)) == 1:
        return math.nan
    return (common_pairs(a, b) - np.mean(shuffled)) / np.std(shuffled)


def lerman_by_formula(a, b):
    """Lerman's index as the paper prints it, in exact fractions. Needs four elements."""
    n = len(a)

    def moments(labels):
        sizes = Counter(labels).values()
        v1 = sum(s * (s - 1) for s in sizes)
        v2 = sum(s * (s - 1) * (s - 2) for s in sizes)
        return v1, v2, v1**2 - 2 * sum(s * (s - 1) * (2 * s - 3) for s in sizes)

    v1, v2, v3 = (x * y for x, y in zip(moments(a), moments(b), strict=True))
    mean = Fraction(v1, 2 * math.perm(n, 2))
    variance = mean + Fraction(v2, math.perm(n, 3)) + Fraction(v3, 4 * math.perm(n, 4)) - mean**2
    common = sum(math.comb(cell, 2) for cell in Counter(zip(a, b, strict=True)).values())
    return float(common - mean) / math.sqrt(variance) if variance else math.nan


def uniform_transfers(sizes, draws, rng):
    """Stam's method with every cell of the table drawn, and matched by SciPy."""
    n = sum(sizes)
    urns = np.arange(1, n + 60)
    chosen = rng.choice(urns, draws, p=softmax(n * np.log(urns) - gammaln(urns + 1)))
    tables = ([np.bincount(rng.integers(u, size=s), minlength=u) for s in sizes] for u in chosen)
    return np.array([n - best_matching(np.array(table)) for table in tables])


def neighbour_law(start, k):
    """The probability of each partition after k random moves."""
    law = {canonical(start): 1.0}
    for _ in range(k):
        after = Counter()
        for labels, chance in law.items():
            for i, own in enumerate(labels):
                options = len(set(labels)) + (labels.count(own) > 1)
                for label in range(options):
                    result = canonical((*labels[:i], label, *labels[i + 1 :]))
                    after[result] += chance / len(labels) / options
        law = after
    return law


def fit_to_law(sample, law):
    """The χ² p-value of a sample against {outcome: weight}, with rare outcomes pooled."""
    seen, total = Counter(sample), sum(law.values())
    if any(not law.get(outcome) for outcome in seen):
        return 0.0
    cells = sorted((weight / total * len(sample), seen[x]) for x, weight in law.items())
    expected, observed = np.array(cells).T
    pooled = max((expected < 5).sum(), np.searchsorted(expected.cumsum(), 5) + 1)
    edges = [0, *range(pooled, len(cells))]
    return chisquare(np.add.reduceat(observed, edges), np.add.reduceat(expected, edges)).pvalue


def same_law(x, y):
    """The χ² p-value of two integer samples sharing a law, with the tails pooled."""
    low, high = np.quantile(np.append(x, y), [0.01, 0.99], method="nearest")
    table = np.array(
        [np.bincount(s.clip(low, high) - low, minlength=high - low + 1) for s in (x, y)]
    )
    return chi2_contingency(table[:, table.any(axis=0)]).pvalue
