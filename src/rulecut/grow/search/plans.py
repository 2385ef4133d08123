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


Plan = Branch | None


def nodes(plan: Plan, path: Path = ()) -> Iterator[tuple[Path, Plan]]:
    """Every node, each before its children."""
    waiting = [(path, plan)]
    while waiting:
        path, node = waiting.pop()
        yield path, node
        if node is not None:
            waiting += [((*path, False), node.no), ((*path, True), node.yes)]


def leaf_count(plan: Plan) -> int:
    return 1 if plan is None else leaf_count(plan.yes) + leaf_count(plan.no)


def rule_length(plan: Plan, used: frozenset[int] = frozenset()) -> int:
    """The conditions of all the rules together, once those on one column are merged."""
    if plan is None:
        return len(used)
    used |= {plan.column}
    return rule_length(plan.yes, used) + rule_length(plan.no, used)


def subtree(plan: Plan, path: Path) -> Plan:
    for answer in path:
        assert plan is not None
        plan = plan.yes if answer else plan.no
    return plan


def graft(plan: Plan, path: Path, new: Plan) -> Plan:
    if not path:
        return new
    assert plan is not None
    if path[0]:
        return Branch(plan.column, plan.mask, graft(plan.yes, path[1:], new), plan.no)
    return Branch(plan.column, plan.mask, plan.yes, graft(plan.no, path[1:], new))


def prune(plan: Plan, path: Path) -> Plan:
    """Remove a node and the question above it. Its rows go down its sibling's subtree."""
    return graft(plan, path[:-1], subtree(plan, (*path[:-1], not path[-1])))


def flatten(plan: Plan, width: int) -> tuple[np.ndarray, np.ndarray, list[Path]]:
    """The kernels' form of a plan, and each node's path."""
    listed = list(nodes(plan))
    number = {path: i for i, (path, _) in enumerate(listed)}
    links, masks = np.full((len(listed), 3), -1, np.int32), np.zeros((len(listed), width), bool)
    for i, (path, node) in enumerate(listed):
        if node is not None:
            links[i], masks[i] = (node.column, i + 1, number[(*path, False)]), node.mask
    return links, masks, list(number)


def unflatten(links: np.ndarray, masks: np.ndarray) -> Plan:
    built: list[Plan] = [None] * len(links)
    for i, (column, yes, no) in reversed(list(enumerate(links.tolist()))):
        if column >= 0:
            built[i] = Branch(column, masks[i], built[yes], built[no])
    return built[0]
