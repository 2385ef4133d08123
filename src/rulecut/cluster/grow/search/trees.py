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
    paths: list[Path] = []
    links: list[int] = []
    asked: list[tuple[int, np.ndarray]] = []
    waiting: list[tuple[Path, CodedTree, int]] = [((), tree, 0)]
    while waiting:
        path, node, link = waiting.pop()
        number = len(paths)
        paths.append(path)
        if link:
            links[link] = number
        if node is None:
            links += -1, -1, -1
        else:
            links += node.column, number + 1, -1
            asked.append((number, node.mask))
            waiting += ((*path, False), node.no, 3 * number + 2), ((*path, True), node.yes, 0)
    masks = np.zeros((len(paths), width), bool)
    for number, mask in asked:
        masks[number] = mask
    return np.array(links, np.int32).reshape(-1, 3), masks, paths


def unflatten(links: np.ndarray, masks: np.ndarray) -> CodedTree:
    built: list[CodedTree] = [None] * len(links)
    for i, (column, yes, no) in reversed(list(enumerate(links.tolist()))):
        if column >= 0:
            built[i] = Branch(column, masks[i], built[yes], built[no])
    return built[0]
