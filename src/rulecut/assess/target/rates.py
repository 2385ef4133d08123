"""Each segment's outcome, measured on the rows that were held out from its rules."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from rulecut.assess.estimates import CONFIDENCE, Means, group_means, ratio
from rulecut.assess.target.column import Target, held_out, read_target
from rulecut.data.columns import Column


def outcome(
    frame: pd.DataFrame,
    target: str,
    labels: np.ndarray,
    *,
    seed: int | None,
    prepared: Iterable[Column] = (),
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The outcome by segment. ``frame``, ``seed`` and the ``prepared`` columns are `aimed`'s.

    Returns
    -------
    DataFrame
        A row for each ``cluster`` and ``level``. A flag has one level, and a number the level "".
        ``rows`` counts the segment's held-out rows, and ``share`` is their share of all such rows.
        ``rate`` is the level's share or the number's mean, with its interval ``low`` to ``high``.
        ``lift`` is the rate over that of all rows, and ``captured`` the segment's share of all the
        cases or of the total. Those two are NaN for a number that can be negative.
    dict
        ``target``, its ``type``, and the ``level`` that the segments find best, with its
        ``overall`` rate. The ``rows`` held out, and those in which the outcome is ``missing``.
        Whether the segments differ by more than chance (``predicts``, by ``p_value``), the share
        of the level's variance that they have ``explained``, and its ``auc``. The segments in the
        ``order`` of their rates in the other rows, and the ``gains`` of the first few: their
        ``clusters``, ``share``, ``rate`` and ``captured``.
    """
    whole, labels = read_target(frame, target, prepared), np.asarray(labels)
    held, k = held_out(frame, target, seed), int(labels.max()) + 1
    tested, seen = held & (labels >= 0), ~held & (labels >= 0)
    test = whole.take(tested)
    means = group_means(test.values, test.weights, labels[tested], k)
    learnt = group_means(whole.values[seen], whole.weights[seen], labels[seen], k)
    overall = np.average(test.values, 0, test.weights)
    share = means.weight / means.weight.sum()
    lift = ratio(means.mean, overall * (whole.values.min() >= 0))
    low, high = means.t_interval() if whole.kind == "number" else means.wilson_interval()
    columns = {
        "cluster": np.arange(k)[:, None],
        "level": np.array(whole.levels, object),
        "rows": means.rows,
        "share": share,
        "rate": means.mean,
        "low": low if whole.values.min() < 0 else np.maximum(low, 0),
        "high": high,
        "lift": lift,
        "captured": np.where(share > 0, share * lift, 0.0),
    }
    table = pd.DataFrame(
        {name: np.broadcast_to(each, lift.shape).ravel() for name, each in columns.items()}
    )

    # Which level, which order and how many segments: the held-out rows decide none of these.
    focus = int(learnt.between.argmax())
    order = np.argsort(-np.nan_to_num(learnt.mean[:, focus], nan=-np.inf), kind="stable")
    average = np.average(whole.values[seen, focus], weights=whole.weights[seen])
    top = order[: np.count_nonzero(learnt.mean[:, focus] > average + 1e-12 * abs(average))]
    spread = np.average((test.values[:, focus] - overall[focus]) ** 2, weights=test.weights)
    p_value = _p_value(test, labels[tested], k)
    details = {
        "target": target,
        "type": whole.kind,
        "level": whole.levels[focus],
        "overall": float(overall[focus]),
        "rows": int(means.rows.sum()),
        "missing": whole.missing,
        "predicts": bool(p_value < 1 - CONFIDENCE),
        "p_value": p_value,
        "explained": float(means.between[focus] / spread) if spread else 0.0,
        "auc": None if whole.kind == "number" else _auc(means, focus, order),
        "order": order.tolist(),
        "gains": _gains(table[table["level"] == whole.levels[focus]].iloc[top]),
    }
    return table, details


def _p_value(test: Target, labels: np.ndarray, k: int) -> float:
    """Pearson's chi-squared test, or its like for one score, on the effective sample sizes."""
    means = group_means(test.aim, test.weights, labels, k)
    size, mean = means.size, np.nan_to_num(means.mean)
    overall = np.average(test.aim, 0, test.weights)
    one = test.aim.shape[1] == 1
    scale = np.average((test.aim - overall) ** 2, 0, test.weights) if one else overall
    freedom = (np.count_nonzero(size) - 1) * (np.count_nonzero(scale) - (not one))
    apart = mean - np.sum(size * mean, axis=0) / size.sum()
    statistic = np.nansum(ratio(size * apart**2, scale))
    return float(special.chdtrc(freedom, statistic)) if freedom > 0 else 1.0


def _auc(means: Means, focus: int, order: np.ndarray) -> float | None:
    """How often a row with the level is in an earlier segment than one without. Ties count half."""
    weight, rate = means.weight[order, 0], np.nan_to_num(means.mean[order, focus])
    cases, others = weight * rate, weight * (1 - rate)
    pairs = cases.sum() * others.sum()
    return float(others @ (np.cumsum(cases) - cases / 2) / pairs) if pairs else None


def _gains(top: pd.DataFrame) -> dict[str, Any] | None:
    if not (share := float(top["share"].sum())):
        return None
    captured = float(top["captured"].sum(skipna=False))
    return {
        "clusters": top["cluster"].tolist(),
        "share": share,
        "rate": float((top["share"] * top["rate"]).sum() / share),
        "captured": None if np.isnan(captured) else captured,
    }
