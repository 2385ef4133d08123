"""The space and its inertia, written out slowly and densely. Imports nothing from rulecut."""

import numpy as np
import pandas as pd


def embed(frame, weights=None, scale=True):
    """One coordinate per number or date, and one per level, with missing as a level."""
    frame = pd.DataFrame(frame)
    shares = _shares(weights, len(frame))
    coordinates = []
    for _, series in frame.items():
        if series.dtype.kind == "M":
            series = (series - series.min()) / pd.Timedelta(microseconds=1)
        if series.dtype.kind in "iuf":
            coordinates.append(_number(series.to_numpy(float, na_value=np.nan), shares, scale))
        else:
            coordinates += _indicators(series, shares)
    return np.column_stack(coordinates)


def explained(Z, labels, weights=None):
    """100 · (1 − within-cluster inertia / total inertia)."""
    Z, labels, shares = np.asarray(Z), np.asarray(labels), _shares(weights, len(Z))
    within = sum(_inertia(Z[labels == c], shares[labels == c]) for c in set(labels.tolist()))
    return float(100 * (1 - within / _inertia(Z, shares)))


def ceiling(Z, k, weights=None):
    """The share of the k − 1 largest eigenvalues, in percent."""
    covariance = np.cov(Z, rowvar=False, aweights=_shares(weights, len(Z)), bias=True)
    values = np.linalg.eigvalsh(np.atleast_2d(covariance))[::-1]
    return float(100 * values[: k - 1].sum() / values.sum())


def _shares(weights, rows):
    weights = np.ones(rows) if weights is None else np.asarray(weights, float)
    return weights / weights.sum()


def _number(values, shares, scale):
    counted = ~np.isnan(values) & (shares > 0)
    if len(set(values[counted])) < 2:
        return np.zeros(len(values))
    centred = np.nan_to_num(values - np.average(values[counted], weights=shares[counted]))
    return centred / np.sqrt(shares @ centred**2) if scale else centred


def _indicators(series, shares):
    cells = [None if pd.isna(cell) else cell for cell in series]
    coordinates = []
    for level in dict.fromkeys(cells):
        indicator = np.array([cell == level for cell in cells], float)
        if (frequency := shares @ indicator) > 0:
            coordinates.append((indicator - frequency) / np.sqrt(frequency))
    return coordinates


def _inertia(Z, shares):
    if not shares.any():
        return 0.0
    return shares @ np.sum((Z - np.average(Z, axis=0, weights=shares)) ** 2, axis=1)
