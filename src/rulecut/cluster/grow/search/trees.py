"""Trees as the search holds them: nested tuples of coded questions, with None for a leaf."""

from collections.abc import Iterator
from typing import NamedTuple, Optional

import numpy as np

Path = tuple[bool, ...]
"""The answers that lead from the root to a node."""


class Branch(NamedTuple):
    column: int
    mask: np.ndarray
    yes: Optional["Branch"] = None
    no: Optional["Branch"] = None


CodedTree = Branch | None


def nodes(tree: CodedTree, path: Path = ()) -> Iterator[tuple[Path, CodedTree]]:
    """Every node, each before its children."""
    waiting = [(path, tree)]
    while waiting:
        path, node = waiting.pop()
        yield path, node
        if node is not None:
            waiting += [((*path, False), node.no), ((*path, True), node.yes)]


def leaf_count(tree: CodedTree) -> int:
    return 1 if tree is None else leaf_count(tree.yes) + leaf_count(tree.no)


def rule_length(tree: CodedTree, used: frozenset[int] = frozenset()) -> int:
    """The conditions of all the rules together, once those on one column are merged."""
    if tree is None:
        return len(used)
    used |= {tree.column}
    return rule_length(tree.yes, used) + rule_length(tree.no, used)


def subtree(tree: CodedTree, path: Path) -> CodedTree:
    for answer in path:
        assert tree is not None
        tree = tree.yes if answer else tree.no
    return tree


def graft(tree: CodedTree, path: Path, new: CodedTree) -> CodedTree:
    if not path:
        return new
    assert tree is not None
    if path[0]:
        return Branch(tree.column, tree.mask, graft(tree.yes, path[1:], new), tree.no)
    return Branch(tree.column, tree.mask, tree.yes, graft(tree.no, path[1:], new))


def prune(tree: CodedTree, path: Path) -> CodedTree:
    """Remove a node and the question above it. Its rows go down its sibling's subtree."""
    return graft(tree, path[:-1], subtree(tree, (*path[:-1], not path[-1])))


def flatten(tree: CodedTree, width: int) -> tuple[np.ndarray, np.ndarray, list[Path]]:
    """The kernels' form of a tree, and each node's path."""
    listed = list(nodes(tree))
    number = {path: i for i, (path, _) in enumerate(listed)}
    links, masks = np.full((len(listed), 3), -1, np.int32), np.zeros((len(listed), width), bool)
    for i, (path, node) in enumerate(listed):
        if node is not None:
            links[i], masks[i] = (node.column, i + 1, number[(*path, False)]), node.mask
    return links, masks, list(number)


def unflatten(links: np.ndarray, masks: np.ndarray) -> CodedTree:
    built: list[CodedTree] = [None] * len(links)
    for i, (column, yes, no) in reversed(list(enumerate(links.tolist()))):
        if column >= 0:
            built[i] = Branch(column, masks[i], built[yes], built[no])
    return built[0]
