"""Weighted points of a space, and the inertia of their partitions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from rulecut.cluster.space import kernels
from rulecut.core.compute.threads import MANY_ROWS, exact_sums


@dataclass(frozen=True)
class Points:
    """Each point is its row of ``z``, followed by ones at the positions ``levels`` names.

    ``metric`` weighs the squared difference of each coordinate. Means, of clusters or of the
    whole, are dense vectors in the same coordinates.
    """

    z: np.ndarray
    levels: np.ndarray
    metric: np.ndarray
    weights: np.ndarray

    def __len__(self) -> int:
        return len(self.weights)

    def take(self, rows: np.ndarray | slice, weights: np.ndarray | None = None) -> "Points":
        weights = self.weights[rows] if weights is None else weights
        return Points(self.z[rows], self.levels[rows], self.metric, weights)

    def means(self, labels: np.ndarray, k: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """The weight and the mean of each cluster. An empty cluster has the mean 0."""
        labels = _for_kernels(labels)
        if labels.min(initial=0) < 0 or len(labels) != len(self):
            raise ValueError("Each point needs a label from 0.")
        sums = np.zeros((max(k, labels.max(initial=-1) + 1), len(self.metric) + 1))
        kernels.cluster_sums(self.z, self.levels, self.weights, labels, sums)
        mass = sums[:, -1].copy()
        return mass, sums[:, :-1] / np.where(mass > 0, mass, 1)[:, None]

    def means_of(
        self, partitions: Sequence[np.ndarray], ks: Iterable[int]
    ) -> list[tuple[np.ndarray, np.ndarray]]:
        """`means` for each partition and its ``k``.

        Where many points share all their labels, they are summed once, as one heavier point.
        """
        points = self
        if len(self) >= MANY_ROWS and len(partitions) > 2:
            cells, members = _cells(partitions)
            if 2 * len(members) * len(self.metric) <= self.z.size + self.levels.size:
                mass, means = self.means(cells)
                points = Points(means, np.empty((len(mass), 0), np.int16), self.metric, mass)
                partitions = [labels[members] for labels in partitions]
        return [points.means(*each) for each in zip(partitions, ks, strict=True)]

    def distances(self, labels: np.ndarray, means: np.ndarray) -> np.ndarray:
        """The squared distance from each point to the mean that its label names."""
        p, out = self.z.shape[1], np.empty(len(self))
        norms = np.sum(means[:, p:] ** 2 * self.metric[p:], axis=1)
        labels = _for_kernels(labels)
        kernels.own_distances(self.z, self.levels, self.metric, labels, means, norms, out)
        return np.maximum(out, 0, out=out)

    @cached_property
    def mean(self) -> np.ndarray:
        return self.means(np.zeros(len(self), np.int32))[1][0]

    def spreads(self) -> np.ndarray:
        """Each point's share of the inertia, as a weighted squared distance to the mean."""
        return self.weights * self.distances(np.zeros(len(self), np.int32), self.mean[None])

    @cached_property
    def inertia(self) -> float:
        return float(self.spreads().sum())

    def explained(self, labels: np.ndarray) -> float:
        """E(P), in percent."""
        return self.explained_by(*self.means(labels))

    def explained_by(self, mass: np.ndarray, means: np.ndarray) -> float:
        between = np.sum(mass[:, None] * (means - self.mean) ** 2 * self.metric)
        return float(min(100.0, 100 * between / self.inertia))

    def dense(self, origin: np.ndarray | None = None) -> np.ndarray:
        """Euclidean coordinates from ``origin``, or else from the mean. Meant for few points."""
        matrix = np.zeros((len(self), len(self.metric)))
        matrix[:, : self.z.shape[1]] = self.z
        np.put_along_axis(matrix, self.levels.astype(np.intp) + self.z.shape[1], 1.0, axis=1)
        return self.euclidean(matrix - (self.mean if origin is None else origin))

    def euclidean(self, vectors: np.ndarray) -> np.ndarray:
        counted = self.metric > 0
        return np.ascontiguousarray(vectors[:, counted] * np.sqrt(self.metric[counted]))

    def distinct(self) -> tuple["Points", np.ndarray]:
        """The distinct points with their copies' weights summed, and each row's point."""
        firsts, copy_of = distinct_rows(self.z, self.levels)
        if len(firsts) == len(self):
            return self, copy_of
        return self.take(firsts, np.bincount(copy_of, self.weights)), copy_of

    def sampling_odds(self) -> np.ndarray:
        """Half by weight and half by inertia, so that a small, far group is not missed."""
        return (self.weights / self.weights.sum() + self.spreads() / self.inertia) / 2

    def sample(self, size: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """About ``size`` rows, with weights that stand for all."""
        if len(self) <= size:
            return np.arange(len(self)), self.weights
        chance = np.minimum(1, self.sampling_odds() * size)
        rows = np.flatnonzero(rng.random(len(self)) < chance)
        return rows, self.weights[rows] / chance[rows]

    def principal_axes(self) -> tuple[np.ndarray, np.ndarray]:
        """Each axis's percentage of the inertia, largest first, and the axes as columns."""
        p, width = self.z.shape[1], len(self.metric)
        with exact_sums():
            if len(self) < width:
                scaled = self.dense() * np.sqrt(self.weights)[:, None]
                _, singular, axes = np.linalg.svd(scaled, full_matrices=False)
                return 100 * singular**2 / self.inertia, axes.T
            moments = np.zeros((width, width))
            for start in range(0, len(self), 2**16):
                z = self.z[start : start + 2**16]
                moments[:p, :p] += z.T @ (z * self.weights[start : start + 2**16, None])
            sums = np.zeros((width - p, width + 1))
            for column in self.levels.T:
                labels = column.astype(np.int32)
                kernels.cluster_sums(self.z, self.levels, self.weights, labels, sums)
            moments[p:] = sums[:, :-1]
            moments[:p, p:] = moments[p:, :p].T
            moments -= self.weights.sum() * np.outer(self.mean, self.mean)
            values, axes = np.linalg.eigh(self.euclidean(self.euclidean(moments).T))
        return 100 * np.maximum(values[::-1], 0) / self.inertia, axes[:, ::-1]


def _cells(partitions: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The partition of which each of these is a coarsening, and a row of each of its classes."""
    cells, count = np.zeros(len(partitions[0]), np.int64), 1
    for labels in partitions:
        if count * (k := int(labels.max()) + 1) >= 2**63:
            cells, count = pd.factorize(cells)[0], len(cells)
        cells *= k
        cells += labels
        count *= k
    cells, distinct = pd.factorize(cells, size_hint=1)
    members = np.empty(len(distinct), np.intp)
    members[cells] = np.arange(len(cells))
    return cells, members


def _for_kernels(labels: np.ndarray) -> np.ndarray:
    """Any other layout, read-only included, would compile a kernel again."""
    return np.require(labels, np.int32, ["C", "W"])


def distinct_rows(numbers: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first row of each set of equal rows, and for each row the number of its set."""
    n = len(numbers)
    first = np.empty(n, np.int64)
    slots = np.full(2 << n.bit_length(), -1, np.int32)
    kernels.first_copies(numbers.view(np.uint64), codes, slots, first)
    is_first = first == np.arange(n)
    return np.flatnonzero(is_first), (np.cumsum(is_first) - 1)[first]
