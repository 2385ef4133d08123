"""The tree laid out from left to right, and the segments of each K beside those shown."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rulecut.assess.words import STABLE
from rulecut.cluster.methods import METHODS
from rulecut.pipeline.run import Run
from rulecut.present.branches import Node, nest_tree
from rulecut.tree.tree import Tree


class Branch(NamedTuple):
    """One answer, in a grid that has a line for each leaf."""

    answer: str
    question: int | None
    side: str
    depth: int
    line: int
    lines: int
    rows: int
    segment: int | None
    """For a leaf, or for a fork all of whose rows were merged into one segment."""


def branches(tree: Tree) -> list[Branch]:
    root = nest_tree(tree)
    leaves, numbers = [root], {}
    for number, split in enumerate(tree.splits):
        numbers[fork := leaves[split.cluster]] = number
        leaves[split.cluster] = fork.children[0]
        leaves.append(fork.children[1])

    def below(
        node: Node, question: int | None, side: str, depth: int, line: int
    ) -> Iterator[Branch]:
        ends = {each.cluster for each in node.in_order() if not each.children}
        later: list[Branch] = []
        for child, own in zip(node.children if len(ends) > 1 else (), ("yes", "no"), strict=False):
            later += below(
                child, numbers[node], own, depth + 1, line + (later[0].lines if later else 0)
            )
        lines = sum(each.segment is not None for each in later) or 1
        segment = None if later else ends.pop()
        yield Branch(node.answer, question, side, depth, line, lines, node.rows, segment)
        yield from later

    return list(below(root, None, "", 0, 0))


class Part(NamedTuple):
    rule: str
    share: float
    like: int | None
    """The segment shown that has much the same rows, if there is one."""


def by_k(run: Run) -> dict[int, list[Part]]:
    """The segments that each K gives on this basis. Each lies where most of its rows lie now."""
    if not METHODS[base := run.spec.base].selectable:
        return {}
    shown, count = run.labels(run.lead, [run.k])[0].to_numpy(), run.shown.n_clusters
    found = {}
    for k in run.spec.ks:
        tree, labels = run.tree(base, k), run.labels(base, [k])[0].to_numpy()
        both = np.bincount(labels * count + shown, minlength=tree.n_clusters * count)
        both = both.reshape(-1, count)
        jaccards = both / np.maximum(1, both.sum(0) + both.sum(1, keepdims=True) - both)
        parts = [
            Part(rule, size / tree.n_rows, int(own.argmax()) if own.max() >= STABLE else None)
            for rule, size, own in zip(tree.rules(sizes=False), tree.sizes, jaccards, strict=True)
        ]
        found[k] = [parts[i] for i in np.argsort(both.argmax(1), kind="stable")]
    return found
