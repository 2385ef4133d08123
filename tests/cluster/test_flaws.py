"""The flaws of a tree, against a count that follows every row."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

from rulecut.cluster.grow.nodes import Grower
from rulecut.cluster.grow.search.coding import whole_problem
from rulecut.cluster.grow.search.flaws import Flaws
from rulecut.cluster.grow.search.optimizer import Optimizer
from rulecut.cluster.space.space import as_space


def leaves(node):
    return 1 if node is None else leaves(node.yes) + leaves(node.no)


def counted(node, problem, rule, k):
    """``rule`` has, for each condition, the codes that it lets through."""
    rows = problem.data.codes.tolist()
    failing = [[key for key, codes in rule.items() if row[key[0]] not in codes] for row in rows]
    if node is None:
        few = 0.02 * failing.count([])
        needless = sum(failing.count([key]) <= few for key in rule)
        fourth = len({column for column, _ in rule}) > 3
        return Counter({"needless": needless, "condition": len(rule) / k, "fourth column": fourth})
    j, found = node.column, Counter()
    gap, nominal = problem.data.widths[j] - 1, problem.data.nominal[j]
    here = [row[j] for row, failed in zip(rows, failing, strict=True) if not failed]
    sides = [{c for c in range(gap + 1) if node.mask[c] == answer} for answer in (True, False)]
    listed = min(len(side & set(here) - {gap}) for side in sides)
    if nominal or problem.columns[j].has_missing:
        found["rows missing"] = (gap > 1) * here.count(gap) / len(rows)
        found["is missing"] = listed == 0
    if problem.columns[j].has_missing:
        found["or missing"] = leaves(node.yes if node.mask[gap] else node.no)
    if nominal:
        found["level"], sides = max(0, listed - 2), [side & set(here) for side in sides]
    for child, side in zip((node.yes, node.no), sides, strict=True):
        key = j, nominal or 0 in side
        found.update(counted(child, problem, rule | {key: rule.get(key, side) & side}, k))
    return found


@pytest.mark.parametrize("seed", range(12))
def test_flaws_are_those_that_the_rows_show(seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(150, 3)).round(1), columns=list("abc"))
    frame = frame.assign(d=rng.choice(list("pqrstuv"), 150), e=rng.choice(list("xy"), 150))
    frame = frame.mask(rng.random(frame.shape) < [0, 0.2, 0, 0.1, 0.3])
    problem = whole_problem(Grower(as_space(frame)))
    flaws = Flaws(problem)
    for k in (1, 4, 12, 25):
        tree, found = Optimizer(problem, None).grow(None, k, rng), Counter()
        for flaw, count in flaws.found(tree):
            found[flaw] += count
        assert dict(+found) == pytest.approx(dict(+counted(tree, problem, {}, k)))
