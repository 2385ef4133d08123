"""The outcome as boosted trees expect it. Rules that follow this follow less of the noise."""

from collections.abc import Iterator

import numpy as np
from threadpoolctl import threadpool_limits

from rulecut.assess.target.column import Target
from rulecut.data.table import Table

_FEW_LEVELS = 12
_FOLDS = 5
_PRIOR_ROWS = 20
_LEAST_SHARE = 0.005


def expected(table: Table, target: Target, rng: np.random.Generator) -> np.ndarray:
    """For each row, an estimate of ``target.aim`` from the columns that rules may ask about.

    A share is given as its angle (the arcsine of its root), on which chance moves all shares alike.
    So 1% and 5% are about as far apart as 45% and 57%.
    """
    from sklearn.ensemble import HistGradientBoostingRegressor

    weights = target.weights / target.weights.mean()
    model = HistGradientBoostingRegressor(
        learning_rate=0.12,
        max_iter=40,
        max_leaf_nodes=8,
        min_samples_leaf=min(20, 1 + len(table) // 10),
        max_features=0.5,
        max_bins=63,
        early_stopping=False,
        random_state=int(rng.integers(2**31)),
    )
    mean = np.average(target.aim, 0, weights)
    centred = target.aim - mean
    unit = np.abs(centred).max() or 1
    scores = np.zeros(centred.shape)
    with threadpool_limits(1):  # As `exact_sums`, but also for scikit-learn's own threads.
        for j, y in enumerate(centred.T / unit):
            features = [x for x in _features(table, y, weights, rng) if not np.isnan(x).all()]
            if features and y.any():
                X = np.column_stack(features)
                scores[:, j] = model.fit(X, y, weights if np.ptp(weights) else None).predict(X)
    if target.kind == "flag" or scores.shape[1] > 1:
        edge = np.minimum(_LEAST_SHARE, np.minimum(mean, 1 - mean) / 4)
        return np.arcsin(np.sqrt(np.clip(mean + unit * scores, edge, 1 - edge)))
    return scores


def _features(
    table: Table, y: np.ndarray, weights: np.ndarray, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """A column of many levels becomes their mean outcome in other rows, so that none is learnt
    by heart."""
    for column in (column for column in table.columns if column.in_rules):
        values, width = table.values(column), len(column.levels) + 1
        if not column.is_categorical:
            yield values
        elif column.kind == "ordinal":
            yield np.where(values < width - 1, values, np.nan)
        elif len(present := np.unique(values)) <= _FEW_LEVELS:
            yield from ((values == code) * 1.0 for code in present[int(len(present) < 3) :])
        else:
            cells = rng.integers(_FOLDS, size=len(y)) * width + values
            sums, mass = (
                np.bincount(cells, each, _FOLDS * width).reshape(_FOLDS, width)
                for each in (weights * y, weights)
            )
            yield ((sums.sum(0) - sums) / (mass.sum(0) - mass + _PRIOR_ROWS)).ravel()[cells]
