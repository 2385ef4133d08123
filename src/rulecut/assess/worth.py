"""What segments tell of a table beyond what their own rules say."""

import numpy as np

from rulecut.assess.recurrence import Outline
from rulecut.assess.sample import MAX_ROWS
from rulecut.cluster.space.space import Space
from rulecut.data.columns import Column
from rulecut.data.copies import shown_name
from rulecut.data.table import Table
from rulecut.tree.tree import Tree

LEFT_RELATED = 0.03
"""The most of the columns' relations that remains within groups which account for a table."""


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

    def told(self, tree: Tree, table: Table) -> tuple[np.ndarray, np.ndarray]:
        """The share of each column that the questions explain beyond chance, in two parts.

        The second is theirs by design: a question's gain on its own column, and on another as far
        as that repeats it. ``table`` has the same rows as the space.
        """
        mass, means = self.points.means(tree.leaves(table), tree.n_leaves)
        sides, (others, own) = Outline.of(tree).sides * mass, np.zeros((2, len(self.names)))
        chance = np.sum(self.points.weights**2) / mass.sum() ** 2
        for place, split in enumerate(tree.splits):
            weights = sides[:, place].sum(axis=1)
            if weights.all():
                gains = (
                    self._shares(weights, sides[:, place] @ means / weights[:, None]) - 2 * chance
                )
                repeated = self._repeated(split.question.column, table)
                others += gains * (1 - repeated)
                own += gains * repeated
        return np.maximum(others, 0), np.maximum(own, 0)

    def left_related(self, labels: np.ndarray) -> float:
        """The share of the columns' squared covariances that remains within these groups."""
        rows = np.arange(0, len(labels), -(-len(labels) // MAX_ROWS))
        points, labels = self.points.take(rows), labels[rows]
        dense, owner = points.dense(), self.owner[points.metric > 0]
        centres, apart = (
            points.euclidean(points.means(labels)[1] - points.mean),
            owner[:, None] != owner,
        )
        weights = points.weights / points.weights.sum()

        def related(x: np.ndarray) -> float:
            """The squared covariances, less what chance could give."""
            covariance = (x.T * weights) @ x
            chance = np.outer(covariance.diagonal(), covariance.diagonal())[apart] * np.sum(
                weights**2
            )
            return np.sum(covariance[apart] ** 2 - chance) - 6 * np.linalg.norm(chance)

        left = related(dense - centres[labels])
        return float(left / max(related(dense), left)) if left > 0 else 0.0

    def shares(self, labels: np.ndarray) -> dict[str, float]:
        """For each column that varies, the share of its inertia that lies between the labels."""
        shares, varies = self._shares(*self.points.means(labels)), self.inertia > 0
        return dict(zip(self.names[varies].tolist(), shares[varies].tolist(), strict=True))

    def _repeated(self, column: Column, table: Table) -> np.ndarray:
        """For each column, the share of its inertia that this one gives away."""
        if column.name not in self._repeats:
            values = table.values(column)
            if not column.is_categorical:
                known = np.sort(values[~np.isnan(values)])
                edges = np.unique(known[np.arange(1, 12) * len(known) // 12])
                values = np.searchsorted(np.append(edges, np.inf), values)
            shares = self._shares(*self.points.means(values))
            self._repeats[column.name] = np.where(self.names == column.name, 1, shares)
        return self._repeats[column.name]

    def _shares(self, mass: np.ndarray, means: np.ndarray) -> np.ndarray:
        apart = means - np.average(means, axis=0, weights=mass)
        between = np.bincount(self.owner, mass @ apart**2 * self.points.metric)
        return np.minimum(between / np.maximum(self.inertia, 1e-300), 1)
