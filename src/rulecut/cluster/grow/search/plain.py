"""Trading a little inertia for rules that can be read aloud."""

from collections.abc import Iterator

import numpy as np

from rulecut.cluster.grow.search import trees
from rulecut.cluster.grow.search.optimizer import Optimizer, Scored
from rulecut.cluster.grow.search.trees import Branch, CodedTree, Path

PRICES = {
    "condition": 0.02,  # In the mean rule.
    "needless": 0.04,  # A condition that shuts out no row which the rule's others let in.
    "level": 0.03,  # Each after the second of a list.
    "or missing": 0.01,
    "is missing": 0.3,
    "one column": 0.2,  # Three or more leaves that only restate it.
}
"""The share of its explained inertia that a tree may give up to be rid of each flaw."""
_RIVALS = 4
_ROUNDS = 4


def plainest(optimizer: Optimizer, tree: CodedTree, strictness: float = 1.0) -> Scored:
    """Swap questions while that is worth it at ``strictness`` times the `PRICES`."""
    k, floor = trees.leaf_count(tree), optimizer.score(None).value

    def merit(scored: Scored) -> float:
        price = sum(PRICES[flaw] * count for flaw, count in flaws(optimizer, scored.tree))
        return (scored.value - floor) / (1 + strictness * price)

    best = optimizer.score(tree)
    bar = merit(best)
    for _ in range(_ROUNDS):
        start = best
        for swapped in _swaps(optimizer, start.tree):
            trial = optimizer.refine(optimizer.grow(swapped, k), rounds=2, same_column=True)
            if trees.leaf_count(trial.tree) == k and (found := merit(trial)) > bar * (1 + 1e-9):
                best, bar = trial, found
        if best is start:
            break
    return best


def flaws(optimizer: Optimizer, tree: CodedTree) -> Iterator[tuple[str, float]]:
    """The keys of `PRICES`, each with how often the tree has that flaw."""
    data, k, asked = optimizer.data, trees.leaf_count(tree), set()
    waiting: list[tuple[CodedTree, dict[tuple[int, bool], np.ndarray]]] = [(tree, {})]
    while waiting:
        node, met = waiting.pop()
        failed = np.zeros(len(data.codes), np.int16)
        for passes in met.values():
            failed += ~passes
        if node is None:
            yield "condition", len(met) / k
            near = failed == 1
            yield "needless", sum(passes[near].all() for passes in met.values())
            continue
        asked.add(j := node.column)
        codes, missing = data.codes[:, j], data.widths[j] - 1
        held = np.bincount(codes[failed == 0], minlength=missing + 1) > 0
        listed = min(np.sum(held[:missing] & (node.mask[:missing] == side)) for side in (0, 1))
        yield "or missing" if listed else "is missing", held[missing]
        yield "level", max(0, listed - 2) * data.nominal[j]
        yes = node.mask.take(codes)
        for child, passes, side in ((node.yes, yes, True), (node.no, ~yes, False)):
            # A column's lower and upper bounds are two conditions, and its lists of levels one.
            key = j, bool(data.nominal[j] or side == node.mask[0])
            waiting.append((child, met | {key: met.get(key, True) & passes}))
    yield "one column", len(asked) == 1 and k > 2


def _swaps(optimizer: Optimizer, tree: CodedTree) -> Iterator[CodedTree]:
    """At each node, the best questions on other columns: above the same subtrees, and alone."""
    rows_at: dict[Path, np.ndarray] = {(): np.arange(len(optimizer.data.codes))}
    for path, node in trees.nodes(tree):
        if node is None:
            continue
        rows = rows_at[path]
        yes = optimizer.answers(node.column, node.mask, rows)
        rows_at[*path, True], rows_at[*path, False] = rows[yes], rows[~yes]
        gains, masks = optimizer.splits(rows)
        rivals = [j for j in np.argsort(-gains, kind="stable") if gains[j] > 0 and j != node.column]
        for j in map(int, rivals[:_RIVALS]):
            agree = np.mean(optimizer.answers(j, masks[j], rows) == yes) >= 0.5
            children = (node.yes, node.no) if agree else (node.no, node.yes)
            yield trees.graft(tree, path, Branch(j, masks[j], *children))
            if node.yes or node.no:
                yield trees.graft(tree, path, Branch(j, masks[j]))
