"""What a rule tree is made of: its splits in order, and the cluster of each leaf."""

from dataclasses import dataclass

import numpy as np

from rulecut.data.columns import Column, Level
from rulecut.tree.questions import Condition, Question
from rulecut.tree.rollup import Rollup
from rulecut.tree.scope import Scope


@dataclass(frozen=True)
class Split:
    """Rows of the leaf ``cluster`` that answer yes stay in it; the others make the next leaf."""

    cluster: int
    question: Question
    gain: float
    """The inertia between the two sides, in percent of the total."""
    yes_rows: int
    no_rows: int


@dataclass(frozen=True, repr=False)
class Splits:
    """All that a tree file holds of one tree."""

    splits: tuple[Split, ...]
    n_rows: int
    inputs: tuple[str, ...]
    """The training columns in order, by which an array's columns are known."""
    proven: bool = False
    """True if no tree with as many clusters explains more."""
    heuristic: tuple[str, ...] = ()
    """The columns with too many levels for every grouping to have been tried."""
    cluster_of: tuple[int, ...] = ()
    """For each leaf, its cluster. Unless it is given, each leaf is a cluster of its own."""
    names: tuple[str, ...] = ()
    """The clusters' names, if they have any. A named cluster may have no leaf."""
    merge_loss: float = 0.0
    """The inertia between leaves of the same cluster, in percent of the total."""
    given: tuple[Level, ...] = ()
    """The user's own label of each cluster, if the tree stands for such labels."""
    scope: Scope | None = None
    """The rows that get a cluster, if not all do."""
    rollup: Rollup | None = None
    """How a log becomes the rows that the questions and the scope are about."""

    def __post_init__(self) -> None:
        stated = tuple(map(int, self.cluster_of))
        own = stated == tuple(range(len(stated)))
        object.__setattr__(self, "cluster_of", tuple(range(self.n_leaves)) if own else stated)
        labels = (x.item() if isinstance(x, np.generic) else x for x in self.given)
        object.__setattr__(self, "given", tuple(labels))

    def __setstate__(self, state: dict[str, object]) -> None:
        self.__dict__.update(state)
        self.__post_init__()  # A pickle of format version 1 has no `cluster_of`.

    @property
    def n_leaves(self) -> int:
        return len(self.splits) + 1

    @property
    def n_clusters(self) -> int:
        return len(self.names or self.given) or max(self.cluster_of) + 1

    @property
    def columns(self) -> list[Column]:
        """The columns that the questions ask about."""
        return list({s.question.column.name: s.question.column for s in self.splits}.values())

    def paths(self) -> list[list[Condition]]:
        """For each leaf, the answers that lead to it from the root."""
        paths: list[list[Condition]] = [[]]
        for split in self.splits:
            path = paths[split.cluster]
            paths[split.cluster] = [*path, split.question.yes]
            paths.append([*path, split.question.no])
        return paths
