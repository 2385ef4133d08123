"""The client's table: every level and number by segment, each set against the other segments."""

import re
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
import pandas as pd
import scipy

from rulecut.assess.estimates import CONFIDENCE, group_means, ratio
from rulecut.assess.frames import stacked_frame
from rulecut.core.compute.threads import MANY_ROWS, spread
from rulecut.core.dtypes import TEXT
from rulecut.data.columns import Column, number_text
from rulecut.data.table import FORMING, described, row_weights, weight_column

TOTAL = -1
"""The ``cluster`` of the cells that cover all segments."""
RARER = "(rarer values)"
_ROLES = ("describe", "class", *FORMING, "aside")
_FEW_VALUES = 10
_SKEWED = 1.0
_LEAST_EXPECTED = 5
"""The cases on either side that a test of shares needs, and the rows that a test of means does."""
_ADDS_UP = re.compile("total|sum|revenue|sales|spen[dt]|profit|amount|amt|orders|quantity")
_DOES_NOT = re.compile(
    "age|average|avg|cha?nge?|days|distance|index|mean|median|months|pct|per|percent|price|"
    "rate|rating|ratio|recency|score|share|since|tenure|years?"
)
"""Words in the name of a number that tell whether its total means anything."""
_CELLS = {
    **dict.fromkeys(["column", "title", "statistic", "level"], TEXT),
    "formed": "bool",
    **dict.fromkeys(["cluster", "base"], "int64"),
    **dict.fromkeys(["value", "index", "t", "freedom"], "float64"),
}
Line = dict[str, Any]
"""A statistic in each segment, and last in them all."""


def crosstab(
    frame: pd.DataFrame, labels: np.ndarray, *, formed: Collection[str] = (), least_rows: int = 1
) -> pd.DataFrame:
    """A row for each cell. The describing columns come first.

    Parameters
    ----------
    formed
        The columns that made the segments. They differ by design, so they are not tested.
    least_rows
        Rarer levels are pooled, and a cell with a smaller base is left empty.

    Returns
    -------
    DataFrame
        ``statistic`` is the ``share`` of a ``level``, a ``mean``, a ``median``, or the segment's
        share of the ``total``. ``base`` counts the rows in which the column is known, and ``index``
        is 100 at the value of all segments. ``p_value`` sets the segment against all others, and
        ``adjusted`` is Holm's correction for the whole table. Where that is significant, ``mark``
        is 1 for higher and -1 for lower.
    """
    return tested(tallied(frame, labels, formed=formed, least_rows=least_rows))


def tallied(
    frame: pd.DataFrame, labels: np.ndarray, *, formed: Collection[str], least_rows: int
) -> pd.DataFrame:
    """The part of `crosstab` that needs the rows. Each test has its ``t`` and its ``freedom``."""
    labels, weights = np.asarray(labels, np.intp), row_weights(weight_column(frame), len(frame))
    k, counted = int(labels.max()) + 1, (labels >= 0) & (weights > 0)

    def of_column(typed: tuple[Column, np.ndarray]) -> list[Line]:
        (column, values), blocks = typed, []
        known = counted & (
            values < len(column.levels) if column.is_categorical else values == values
        )
        if not known.any():
            return []
        rows = slice(None) if known.all() else known
        groups = labels[rows]
        base = _with_total(np.bincount(groups, minlength=k))
        about = {"column": column.name, "title": column.title, "formed": column.name in formed}
        for line in _lines(column, values[rows], weights[rows], groups, k, least_rows):
            cells: Line = {"level": "", "index": np.nan, "t": np.nan, "freedom": np.inf} | line
            for name in ("value", "index", "t"):
                cells[name] = np.where(base < least_rows, np.nan, cells[name])
            blocks.append(about | cells | {"cluster": [*range(k), TOTAL], "base": base})
        return blocks

    columns = sorted(described(frame, _ROLES), key=lambda typed: typed[0].role not in _ROLES[:2])
    found = spread(of_column, columns, parallel=len(frame) >= MANY_ROWS)
    return stacked_frame([block for blocks in found for block in blocks], _CELLS)


def tested(tallies: pd.DataFrame) -> pd.DataFrame:
    """The rest of `crosstab`."""
    t, freedom = tallies["t"].mask(tallies["formed"]).to_numpy(), tallies["freedom"].to_numpy()
    normal = np.isinf(freedom)
    tails = scipy.special.ndtr(-np.abs(t)), scipy.special.stdtr(freedom, -np.abs(t))
    adjusted = _holm(p_values := 2 * np.where(normal, *tails))
    marks = np.where(adjusted < 1 - CONFIDENCE, np.sign(t), 0).astype("int64")
    cells = tallies.drop(columns=["t", "freedom"])
    return cells.assign(p_value=p_values, adjusted=adjusted, mark=marks)


def _lines(
    column: Column, values: np.ndarray, weights: np.ndarray, groups: np.ndarray, k: int, least: int
) -> Iterator[Line]:
    if column.is_categorical:
        codes, levels = values.astype(np.intp), [*map(column.level_title, column.levels)]
    elif column.kind == "date":
        moments = values.astype("datetime64[us]")
        years = moments.astype("datetime64[Y]")
        periods = years if np.ptp(years).astype(int) > 1 else moments.astype("datetime64[M]")
        distinct, codes = np.unique(periods, return_inverse=True)
        levels = [*map(str, distinct)]
    else:
        if len(distinct := pd.unique(values[:1000])) <= _FEW_VALUES:
            distinct = pd.unique(values)
        if not set(distinct[:3]) <= {0, 1} and not column.level_aliases:
            yield from _number(column, values, weights, groups, k, len(distinct) > _FEW_VALUES)
            return
        distinct, codes = np.unique(values, return_inverse=True)
        levels = [column.level_title(number_text(value)) for value in distinct]
    yield from _shares(codes, levels, weights, groups, k, least)


def _shares(
    codes: np.ndarray,
    levels: list[str],
    weights: np.ndarray,
    groups: np.ndarray,
    k: int,
    least: int,
) -> Iterator[Line]:
    """Tested by Pearson's chi-squared test of two shares."""
    rows, width = np.bincount(codes, minlength=len(levels)), len(levels) + 1
    codes = np.where(rows[codes] < least, len(levels), codes)
    cases = np.bincount(groups * width + codes, weights, k * width).reshape(k, width)
    weight, squares = cases.sum(axis=1), np.bincount(groups, weights**2, k)
    own, rest = ratio(weight**2, squares), ratio(_others(weight) ** 2, _others(squares))
    for level, found in zip([*levels, RARER], cases.T, strict=True):
        if not found.any():
            continue
        value = ratio(_with_total(found), _with_total(weight))
        others = ratio(_others(found), _others(weight))
        pooled = (own * value[:k] + rest * others) / (own + rest)
        enough = np.minimum(own, rest) * np.minimum(pooled, 1 - pooled) >= _LEAST_EXPECTED
        error = np.where(enough, pooled * (1 - pooled) * (1 / own + 1 / rest), np.nan)
        z = np.append((value[:k] - others) / np.sqrt(error), np.nan)
        yield {"statistic": "share", "level": level, "value": value, "index": _index(value), "t": z}


def _number(
    column: Column, values: np.ndarray, weights: np.ndarray, groups: np.ndarray, k: int, many: bool
) -> Iterator[Line]:
    """A mean is tested by Welch's test. A skewed amount's median is, by that test on ranks."""

    def indexed(statistic: str, value: np.ndarray) -> Line:
        index = _index(value) if values.min() >= 0 else np.nan
        return {"statistic": statistic, "value": value, "index": index}

    sums, weight = (_with_total(np.bincount(groups, x, k)) for x in (weights * values, weights))
    mean = ratio(sums, weight)
    centred = (values - mean[k]) / (np.ptp(values) or 1)
    squares = centred * centred * weights
    second, third = squares.sum() / weight[k], np.einsum("i,i", squares, centred) / weight[k]
    if skewed := many and abs(third) > _SKEWED * second**1.5:
        distinct, codes = np.unique(values, return_inverse=True)
        masses = [
            np.bincount(codes[groups == j], weights[groups == j], len(distinct)) for j in range(k)
        ]
        masses.append(whole := np.sum(masses, axis=0))
        ranks = (np.cumsum(whole) - whole / 2)[codes]
        medians = np.array([_median(distinct, mass) for mass in masses])
        yield indexed("mean", mean)
        yield indexed("median", medians) | _welch(ranks, weights, groups, k)
    else:
        yield indexed("mean", mean) | _welch(centred, weights, groups, k)
    if sums[k] > 0 and _adds_up(column, skewed):
        yield {"statistic": "total", "value": sums / sums[k]}


def _adds_up(column: Column, skewed: bool) -> bool:
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", column.title)]
    unit, time = column.notation.unit, column.notation.time
    if column.derived or unit == "%" or time == "clock" or any(map(_DOES_NOT.fullmatch, words)):
        return False
    return bool(skewed or unit or any(map(_ADDS_UP.fullmatch, words)))


def _welch(values: np.ndarray, weights: np.ndarray, groups: np.ndarray, k: int) -> Line:
    means = group_means(values[:, None], weights, groups, k)
    weight, size, mean, variance = (np.nan_to_num(each[:, 0]) for each in means[1:])
    others = 1 - np.eye(k)
    rest_weight = _others(weight)
    rest_mean = ratio(_others(weight * mean), rest_weight)
    rest_size = ratio(rest_weight**2, _others(np.nan_to_num(ratio(weight**2, size))))
    within = variance * (1 - 1 / np.maximum(size, 1))
    scatter = (others * (within + (mean - rest_mean[:, None]) ** 2)) @ weight
    errors = ratio(variance, size), ratio(ratio(scatter, rest_weight), rest_size - 1)
    freedom = ratio(
        sum(errors) ** 2, ratio(errors[0] ** 2, size - 1) + ratio(errors[1] ** 2, rest_size - 1)
    )
    enough = np.minimum(size, rest_size) >= _LEAST_EXPECTED
    t = np.where(enough, ratio(mean - rest_mean, np.sqrt(sum(errors))), np.nan)
    return {"t": np.append(t, np.nan), "freedom": np.append(freedom, np.nan)}


def _median(distinct: np.ndarray, mass: np.ndarray) -> float:
    """Halfway between two values, if exactly half of the weight lies on either side."""
    below = np.cumsum(mass)
    if not below[-1]:
        return np.nan
    return float(
        distinct[np.searchsorted(below, below[-1] * (0.5 + np.array([-1e-12, 1e-12])))].mean()
    )


def _holm(p_values: np.ndarray) -> np.ndarray:
    order = np.argsort(p_values, kind="stable")[: np.count_nonzero(p_values == p_values)]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def _index(value: np.ndarray) -> np.ndarray:
    return 100 * ratio(value, value[-1])


def _with_total(sums: np.ndarray) -> np.ndarray:
    return np.append(sums, sums.sum())


def _others(sums: np.ndarray) -> np.ndarray:
    """For each segment, the sum over all the others."""
    return (1 - np.eye(len(sums))) @ sums
