"""A list of splits as nested nodes, which is how a tree is drawn."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from rulecut.tree.questions import Condition
from rulecut.tree.text import condition_text
from rulecut.tree.tree import Tree

_STEP = 0.03
"""A raised fork lies this share of the greatest gain above its higher side."""


@dataclass(eq=False)
class Node:
    cluster: int
    rows: int
    answer: str = ""
    """What the rows on the branch into this node have in common."""
    gain: float = 0.0
    height: float = 0.0
    """Where the node is drawn: at its gain, unless a node below it lies higher."""
    children: list["Node"] = field(default_factory=list)
    """Yes, then no."""

    @property
    def raised(self) -> bool:
        return self.height > self.gain

    def in_order(self) -> Iterator["Node"]:
        """Every node, each fork between its two sides."""
        for child in self.children[:1]:
            yield from child.in_order()
        yield self
        for child in self.children[1:]:
            yield from child.in_order()


def nest(splits: Iterable[Sequence[Any]], rows: int) -> Node:
    """The root, from each split's cluster, gain, rows on each side and answer on each side."""
    root = Node(0, rows)
    leaves, forks = [root], []
    for cluster, gain, yes_rows, no_rows, yes, no in splits:
        fork = leaves[cluster]
        fork.gain = gain
        fork.children = [Node(cluster, yes_rows, yes), Node(len(leaves), no_rows, no)]
        leaves[cluster] = fork.children[0]
        leaves.append(fork.children[1])
        forks.append(fork)
    step = _STEP * max((fork.gain for fork in forks), default=0)
    for fork in reversed(forks):
        below = max(child.height for child in fork.children)
        fork.height = below + step if below > fork.gain + 1e-9 else fork.gain
    return root


def nest_tree(tree: Tree) -> Node:
    """Each answer is merged with those above it, so it names no level that is already ruled out.

    A leaf's ``cluster`` is its label, which several leaves may share.
    """
    splits = []
    paths: list[dict[str, Condition]] = [{}]
    for split in tree.splits:
        path, name = paths[split.cluster], split.question.column.name
        sides = split.question.yes, split.question.no
        yes, no = (path[name] & side if name in path else side for side in sides)
        paths[split.cluster] = path | {name: yes}
        paths.append(path | {name: no})
        answers = condition_text(yes), condition_text(no)
        splits.append((split.cluster, split.gain, split.yes_rows, split.no_rows, *answers))
    root, labels = nest(splits, tree.n_rows), tree.cluster_of
    for node in root.in_order():
        node.cluster = labels[node.cluster]
    return root


def places(root: Node, max_depth: int | None = None) -> dict[Node, tuple[float, int]]:
    """For a tree drawn from the top down, each node's place across, in leaves, and its depth."""
    placed: dict[Node, tuple[float, int]] = {}
    leaves = count()

    def place(node: Node, depth: int) -> float:
        below = [] if depth == max_depth else [place(child, depth + 1) for child in node.children]
        placed[node] = (sum(below) / 2 if below else next(leaves), depth)
        return placed[node][0]

    place(root, 0)
    return placed


def nest_hierarchy(top: Sequence[Mapping[str, Any]], rows: int) -> Node:
    """The top of Ward's hierarchy."""
    return nest([(s["cluster"], s["gain"], s["yes_rows"], s["no_rows"], "", "") for s in top], rows)
