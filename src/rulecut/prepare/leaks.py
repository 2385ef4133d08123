"""Columns that give an outcome away, by their values or by their gaps."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from rulecut.core.compute.seeds import stream
from rulecut.data.columns import Column
from rulecut.prepare import notices
from rulecut.prepare.draft import FEWEST_ROWS, Draft
from rulecut.prepare.relations import binned

_GIVES_AWAY = 0.9
"""The share of an outcome's variance. Half of it is enough for a column's gaps."""


def leave_out_leaks(draft: Draft, outcomes: Sequence[str], *, aimed: bool) -> None:
    for name in outcomes:
        outcome = draft.columns[name]
        values = draft.numbers(outcome)
        rows = stream(0, "leaks").permutation(np.flatnonzero(~np.isnan(values)))
        counts = np.unique(values[rows], return_counts=True)[1]
        if len(rows) < FEWEST_ROWS or len(rows) - counts.max() < 5:
            continue
        is_class = outcome.kind == "nominal" or len(counts) == 2
        y = values[rows] if is_class else pd.Series(values[rows]).rank().to_numpy()
        xs = {column.name: draft.numbers(column)[rows] for column in draft.open()}
        by_gaps = [
            name
            for name, x in xs.items()
            if np.isnan(x).any() and _dependence(np.isnan(x), y, is_class) >= 0.5
        ]
        by_values = [
            draft.columns[name]
            for name, x in xs.items()
            if name not in by_gaps and _dependence(x, y, is_class) >= _GIVES_AWAY
        ]
        groups = is_class or len(counts) <= 11
        measures = [c.name for c in by_values if c.kind == "numeric" and groups]
        measures = [name for name in measures if len(np.unique(xs[name])) > len(counts) + 1]
        if measures:
            rest = [c for c in draft.open() if c not in by_values and c.name not in by_gaps]
            if len(rest) <= len(measures) or not (aimed or _is_news(draft, rest, rows, y)):
                by_values = [column for column in by_values if column.name not in measures]
        for names, gaps in (([column.name for column in by_values], False), (by_gaps, True)):
            wording = partial(notices.leak, outcome=outcome.name, by_gaps=gaps)
            draft.set_aside(names, wording, "ignore")


def _dependence(x: np.ndarray, y: np.ndarray, is_class: bool) -> float:
    """How much more alike in y neighbours in x are than any two rows, as in Chatterjee's ξ.

    It is 0 for no relation and 1 where x decides y, however many values x has. The rows must be
    in a random order. Gaps in x are neighbours.
    """
    steps = np.diff(y[np.argsort(x, kind="stable")])
    if is_class:
        shares = np.unique(y, return_counts=True)[1] / len(y)
        return float(1 - np.mean(steps != 0) / (1 - shares @ shares))
    return float(1 - np.mean(steps**2) / (2 * y.var()))


def _is_news(draft: Draft, rest: list[Column], rows: np.ndarray, classes: np.ndarray) -> bool:
    """Whether the other columns together, by least squares, leave much of the classes unexplained.

    If they do not, the classes are plain groups, which a real measure may well part exactly.
    """
    rows, classes = rows[:3000], classes[:3000]
    narrow = [column for column in rest if len(column.levels) < 30]
    codes = [binned(draft.numbers(c)[rows], c.is_categorical, bins=11) for c in narrow]
    x = np.column_stack([np.ones(len(rows)), *(c[:, None] == np.unique(c)[1:] for c in codes)])
    x = x[:, : min(len(rows) // 2, 500)]
    y = (classes[:, None] == np.unique(classes)).astype(float)
    fit, _, rank, _ = np.linalg.lstsq(x, y, rcond=None)
    return bool(np.sum((y - x @ fit) ** 2) / (len(rows) - rank) > y.var(axis=0).sum() / 3)
