"""For each number of leaves in turn, the better of two local searches from different starts."""

from collections.abc import Iterator
from functools import partial
from itertools import count

from rulecut.cluster.grow.search.coding import Problem
from rulecut.cluster.grow.search.local import LocalSearch
from rulecut.cluster.grow.search.lookahead import Lookahead
from rulecut.cluster.grow.search.optimizer import Optimizer
from rulecut.cluster.grow.search.repair import repaired
from rulecut.cluster.grow.search.trees import CodedTree, rule_length
from rulecut.core.compute.seeds import stream
from rulecut.core.compute.threads import spread

TRIAL_ROWS = 5_000
REFINING_ROWS = 40_000
LEAF_WORK = 7e6
"""For each leaf of each K, at effort 1."""
_LOOKAHEAD_WORK = 1e8
_LOOKAHEAD_LEAVES = 16


def local_optima(
    whole: Problem,
    first: int,
    max_depth: int | None,
    effort: float,
    seed: int | None,
    *,
    trial_rows: int = TRIAL_ROWS,
    paid_leaves: int = 30,
) -> Iterator[CodedTree]:
    """Trees of at most ``first``, ``first + 1``, … leaves, in the codes of ``whole``.

    The work for one tree grows with its leaves, up to ``paid_leaves``.
    """
    larger = whole.sample(REFINING_ROWS, stream(seed, "refining"))
    coarse = larger.sample(trial_rows, stream(seed, "sample")).coarse()
    optimizers = [Optimizer(coarse, max_depth) for _ in range(2)]
    refiners = [Optimizer(larger, max_depth) for _ in range(2)]
    lookahead = Lookahead(Optimizer(coarse, max_depth), _LOOKAHEAD_WORK * effort)
    looked_ahead = lookahead.solve(_LOOKAHEAD_LEAVES)
    patience = (10 + len(coarse.points)) * max(effort, 1)  # Few rows allow few trees.

    def run(i: int, size: int, last: CodedTree) -> tuple[float, CodedTree, CodedTree]:
        start = looked_ahead[min(size, _LOOKAHEAD_LEAVES) - 1] if i else last
        chain = LocalSearch(optimizers[i], size, stream(seed, "chain", size, i))
        tree = chain.run(start, LEAF_WORK * effort * min(size, paid_leaves), patience).tree
        refiner = refiners[i]
        adopted = repaired(refiner, larger.adopt(tree, coarse))
        refined = refiner.refine(refiner.grow(adopted, size), rounds=8)
        return refined.value - refiner.tolerance * rule_length(tree), tree, refined.tree

    last: CodedTree = None
    for size in count(first):
        results = spread(partial(run, size=size, last=last), range(2))
        _, last, refined = max(results, key=lambda result: result[0])
        yield refined
