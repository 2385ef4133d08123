"""The range, mean and spread of numeric columns, in a form that adds up without cancelling."""

from dataclasses import dataclass

import numpy as np

from rulecut.cluster.space import kernels


@dataclass(frozen=True)
class Moments:
    """Of the known values of each column, in the rows that have a weight."""

    low: np.ndarray
    high: np.ndarray
    missing: np.ndarray
    mass: np.ndarray
    centre: np.ndarray
    remainder: np.ndarray
    """What ``centre`` lacks of the mean."""
    deviation: np.ndarray

    @classmethod
    def of(cls, numbers: np.ndarray, weights: np.ndarray) -> "Moments":
        ranges = np.repeat([[np.inf], [-np.inf], [0.0]], numbers.shape[1], axis=1)
        kernels.column_ranges(numbers, weights, ranges)
        low, high, missing = ranges
        with np.errstate(invalid="ignore", over="ignore"):  # Infinities are refused at the end.
            span = np.where(high - low > np.finfo(float).tiny, high - low, 0.0)
            centre, remainder = np.where(np.isfinite(low), low, 0.0), np.zeros(len(span))
            for _ in range(2):  # The second round is centred.
                centre, sums = centre + remainder, np.zeros(ranges.shape)
                kernels.column_moments(numbers, weights, centre, _ratio(1.0, span), sums)
                mean, square = _ratio(sums[1:], sums[0])
                remainder = mean * span
            deviation = np.sqrt(np.maximum(square - mean**2, 0)) * span
        return cls(low, high, missing, sums[0], centre, remainder, deviation)

    def __add__(self, other: "Moments") -> "Moments":
        """By the formulas of Chan, Golub and LeVeque, from the heavier side's centre."""
        mass = self.mass + other.mass
        share, rest = _ratio(self.mass, mass), _ratio(other.mass, mass)
        with np.errstate(invalid="ignore", over="ignore"):
            apart = (other.centre - self.centre) + (other.remainder - self.remainder)
            base = np.where(share >= rest, self.centre, other.centre)
            shift = np.where(
                share >= rest, self.remainder + rest * apart, other.remainder - share * apart
            )
            centre = base + shift
            within = np.hypot(self.deviation * np.sqrt(share), other.deviation * np.sqrt(rest))
            return Moments(
                np.minimum(self.low, other.low),
                np.maximum(self.high, other.high),
                self.missing + other.missing,
                mass,
                centre,
                (base - centre) + shift,
                np.hypot(within, apart * np.sqrt(share * rest)),
            )

    def filled_deviation(self, weight: float) -> np.ndarray:
        """With missing values at the mean, in rows of this weight in all."""
        return np.where(self.high > self.low, self.deviation * np.sqrt(self.mass / weight), 0.0)


def _ratio(top: np.ndarray | float, bottom: np.ndarray) -> np.ndarray:
    return np.divide(top, bottom, out=np.zeros(np.broadcast(top, bottom).shape), where=bottom > 0)
