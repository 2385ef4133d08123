"""How the clusters of a partition differ from the whole table, column by column."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rulecut.space.points import Points
from rulecut.space.space import embed
from rulecut.table.columns import Column, number_text
from rulecut.table.table import Table
from rulecut.tree.questions import moment_text

_MICROS = (86_400_000_000, 60_000_000, 1_000_000, 1_000, 1)


class Traits:
    """The means and shares by which clusters are described.

    In order: the mean of each number, the share of each level, and the share missing of each
    number that has gaps. Constant columns have none.
    """

    def __init__(self, table: Table) -> None:
        roles = {column.name: column.role for column in table.columns}
        active = tuple(replace(column, role="active") for column in table.columns)
        space = embed(replace(table, columns=active))
        table, self.points = space.table, space.points()
        varies = space.scale > 0
        numeric = [column for column in table.numeric if column.in_inertia]
        gapped = [j for j, column in enumerate(table.numeric) if column.has_missing]
        known = np.ascontiguousarray(~np.isnan(table.numbers[:, gapped]), np.float64)
        none = np.empty((len(table), 0), np.int16)
        self.known = Points(known, none, np.ones(len(gapped)), table.weights)
        self.p, self.width = len(numeric), len(self.points.metric)
        self.with_gaps = [i for i, column in enumerate(numeric) if column.has_missing]
        self.their_gaps = [i for i, j in enumerate(gapped) if varies[j]]

        entries: list[tuple[Column, Any, bool]] = [(column, None, False) for column in numeric]
        for column in table.categorical:
            entries += [(column, str(level), False) for level in column.levels]
            entries.append((column, None, True))
        entries += [(table.numeric[j], None, True) for j in gapped]
        self.columns = [column for column, _, _ in entries]
        self.about = pd.DataFrame(
            {
                "column": pd.array([column.name for column in self.columns], "str"),
                "role": pd.array([roles[column.name] for column in self.columns], "str"),
                "level": pd.array([level for _, level, _ in entries], "str"),
                "is_missing": np.array([missing for _, _, missing in entries], bool),
                "kind": pd.array(["mean"] * self.p + ["share"] * (len(entries) - self.p), "str"),
            }
        )
        self.centre, self.unit = np.zeros(len(entries)), np.ones(len(entries))
        self.centre[: self.p], self.unit[: self.p] = space.centre[varies], space.deviation[varies]

        self.overall = self._moments(np.zeros(len(table), np.int32))[0][0]
        self.variance = np.maximum(self.overall * (1 - self.overall), 0)
        self.variance[self.p : self.width] *= space.level_metric > 0
        self.variance[: self.p] = 1
        self.variance[self.with_gaps] /= self.known.mean[self.their_gaps]
        rows = np.full(len(entries), np.count_nonzero(table.weights))
        rows[self.with_gaps] = known[table.weights > 0].sum(axis=0)[self.their_gaps]
        self.variance *= rows / np.maximum(rows - 1, 1)

        # Of a column with two levels, the rarer one's lack says the same as the other's excess.
        self.owner, names = pd.factorize(self.about["column"][: self.width])
        used = np.bincount(self.owner, self.points.metric > 0)
        self.mirrored = np.append(used[self.owner] == 2, np.zeros(len(gapped), bool))
        self.freedom = np.maximum(used - 1, 1)
        self.varying = pd.DataFrame({"column": names, "role": names.map(roles)})[used > 0]

    def measure(self, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """By cluster and trait, the values and their test values; and each column's separation.

        A test value is the difference from the whole table in standard errors, were the values
        dealt to the rows at random (Lebart, Morineau and Piron). It is 0 where none is defined.
        """
        means, mass, squares = self._moments(labels)
        total, all_squares = mass.sum(axis=0), squares.sum(axis=0)
        with np.errstate(divide="ignore", invalid="ignore"):
            spread = squares * (1 / mass - 1 / total) ** 2 + (all_squares - squares) / total**2
            tests = (means - self.overall) / np.sqrt(self.variance * spread)
        tests[~np.isfinite(tests)] = 0

        # As in the space, a missing number sits at the mean here.
        weight = np.bincount(labels, self.points.weights)[:, None]
        shifts = ((means - self.overall) * mass)[:, : self.width]
        between = np.sum(shifts**2 / np.where(weight > 0, weight, 1), axis=0) * self.points.metric
        separation = np.bincount(self.owner, between) / self.freedom / weight.sum()
        return self.centre + means * self.unit, tests, separation[self.varying.index].clip(0, 1)

    @property
    def overall_values(self) -> np.ndarray:
        return self.centre + self.overall * self.unit

    def text(self, trait: int, value: float) -> str:
        """A value in the user's units, as precise as the spread of its column calls for."""
        if trait >= self.p:
            if 1e-12 < value < 0.005 or 0.995 <= value < 1 - 1e-12:
                return "<1%" if value < 0.5 else ">99%"
            return f"{abs(value):.0%}"
        deviation = self.unit[trait]
        if self.columns[trait].kind == "date":
            step = next((step for step in _MICROS if 2 * step < deviation), 1)
            return moment_text(round(value / step) * step)
        return number_text(round(value, 2 - math.floor(math.log10(deviation))))

    def _moments(self, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """By cluster and trait, over the known values: mean, weight and squared weights."""
        weight, means = self.points.means(labels)
        known = self.known.means(labels)[1]
        square, known_squares = replace(self.known, weights=self.known.weights**2).means(labels)
        means = np.hstack([means, 1 - known])
        mass, squares = (np.repeat(x[:, None], means.shape[1], axis=1) for x in (weight, square))
        known = known[:, self.their_gaps]
        means[:, self.with_gaps] /= np.where(known > 0, known, 1)
        mass[:, self.with_gaps] *= known
        squares[:, self.with_gaps] *= known_squares[:, self.their_gaps]
        return means, mass, squares
