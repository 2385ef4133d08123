"""From a tree on codes, or on a sample, to a tree in the user's units, scored on every row."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from rulecut.cluster.grow.divclus import assemble
from rulecut.cluster.grow.nodes import Division, Grower, Node
from rulecut.cluster.grow.search.coding import Problem
from rulecut.cluster.grow.search.trees import Branch, CodedTree
from rulecut.tree.questions import question_key
from rulecut.tree.tree import Tree

_Route = tuple[object, ...]
"""The questions and answers that lead to a node."""


def rescored(grower: Grower, trees: Iterable[Tree]) -> Iterator[Tree]:
    """Trees that were grown on some of the grower's rows, with the sizes and gains of them all."""
    known: dict[_Route, Division] = {}
    for tree in trees:
        previous, known = known, {}  # Neighbouring trees often share their first questions.
        leaves: list[tuple[_Route, Node]] = [((), grower.root)]
        steps = []
        for split in tree.splits:
            route, node = leaves[split.cluster]
            route = (*route, question_key(split.question))
            division = known[route] = previous.get(route) or grower.divide(node, split.question)
            leaves[split.cluster] = (*route, True), division.yes
            leaves.append(((*route, False), division.no))
            steps.append((split.cluster, division))
        yield replace(assemble(grower, steps), heuristic=tree.heuristic)


def decoded(grower: Grower, problem: Problem, tree: CodedTree) -> Tree:
    """Splits are put in order of gain, so that `Tree.cut` keeps the most useful ones."""
    waiting: dict[int, tuple[Division, CodedTree, CodedTree]] = {}
    steps: list[tuple[int, Division]] = []

    def open_node(label: int, node: Node, branch: CodedTree) -> None:
        if branch is not None:
            waiting[label] = _divide(grower, problem, node, branch)

    open_node(0, grower.root, tree)
    while waiting:
        label = max(waiting, key=lambda label: waiting[label][0].gain)
        division, yes, no = waiting.pop(label)
        steps.append((label, division))
        open_node(label, division.yes, yes)
        open_node(len(steps), division.no, no)
    return assemble(grower, steps)


def _divide(
    grower: Grower, problem: Problem, node: Node, branch: Branch
) -> tuple[Division, CodedTree, CodedTree]:
    column, mask = problem.columns[branch.column], branch.mask
    missing = problem.data.widths[branch.column] - 1
    if column.is_categorical:
        division = grower.divide(node, grower.level_question(node, column, mask[: missing + 1]))
    else:
        edges, cut = problem.edges[branch.column], np.count_nonzero(mask[:missing])
        assert edges is not None
        edge = edges[cut - 1] if cut else -np.inf
        division = grower.divide_at(node, column, edge, bool(mask[missing]))
    # The question may have been put the other way round.
    code = problem.codes_of(branch.column, grower.values(column, division.yes.rows[:1]))[0]
    return (division, branch.yes, branch.no) if mask[code] else (division, branch.no, branch.yes)
