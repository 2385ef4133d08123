"""What segments tell of a table beyond what their own rules say."""

import numpy as np

from rulecut.assess.recurrence import Outline
from rulecut.cluster.space.space import Space
from rulecut.data.columns import Column
from rulecut.data.copies import shown_name
from rulecut.data.table import Table
from rulecut.tree.tree import Tree

_BINS = 12


class Telling:
    """Measures trees on the columns that count in a space, as shares of its inertia."""

    def __init__(self, space: Space) -> None:
        self.points, table = space.points(), space.table
        numbers = [c for c, scale in zip(table.numeric, space.scale, strict=True) if scale > 0]
        levels = [c for c in table.categorical for _ in range(len(c.levels) + 1)]
        self.names, self.owner = np.unique(
            [shown_name(column) for column in numbers + levels], return_inverse=True
        )
        spreads = (space.deviation * space.scale)[space.scale > 0] ** 2
        shares = space.level_metric * space.frequency * (1 - space.frequency)
        self.inertia = np.bincount(self.owner, np.append(spreads, shares)) * table.weights.sum()
        self._repeats: dict[str, np.ndarray] = {}

    def told(self, tree: Tree, table: Table, *, natural: bool = False) -> float:
        """The share that the tree's questions explain. ``table`` has the same rows as the space.

        Any cut of a column explains that column, and its copies. So a question's gain on a column
        counts less the more that column repeats the one asked about, unless the cuts are natural.
        """
        mass, means = self.points.means(tree.leaves(table), tree.n_leaves)
        sides, told = Outline.of(tree).sides * mass, 0.0
        for place, split in enumerate(tree.splits):
            weights = sides[:, place].sum(axis=1)
            if weights.all():
                gains = self._between(weights, sides[:, place] @ means / weights[:, None])
                own = 0 if natural else self._repeated(split.question.column, table)
                told += np.sum((gains - self.inertia / len(table)) * (1 - own))
        return max(0.0, float(told / self.inertia.sum()))

    def shares(self, labels: np.ndarray) -> dict[str, float]:
        """For each column that varies, the share of its inertia that lies between the labels."""
        between = self._between(*self.points.means(labels))
        found = zip(self.names.tolist(), between, self.inertia, strict=True)
        return {name: min(1.0, float(part / total)) for name, part, total in found if total > 0}

    def _repeated(self, column: Column, table: Table) -> np.ndarray:
        """For each column, the share of its inertia that this one gives away."""
        if column.name not in self._repeats:
            values = table.values(column)
            if not column.is_categorical:
                known = np.sort(values[~np.isnan(values)])
                edges = np.unique(known[np.arange(1, _BINS) * len(known) // _BINS])
                values = np.searchsorted(np.append(edges, np.inf), values)
            shares = self._between(*self.points.means(values)) / np.maximum(self.inertia, 1e-300)
            self._repeats[column.name] = np.where(self.names == column.name, 1, shares)
        return self._repeats[column.name]

    def _between(self, mass: np.ndarray, means: np.ndarray) -> np.ndarray:
        apart = means - np.average(means, axis=0, weights=mass)
        return np.bincount(self.owner, mass @ apart**2 * self.points.metric)
