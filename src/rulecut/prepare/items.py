"""Sets of questionnaire items that move together, each replaced by its mean."""

import re
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from rulecut.data.columns import Column, Derivation
from rulecut.prepare.plan import Plan, named

_FEWEST_ROWS = 30
_LEAST_CORRELATION = 0.2
_ALIKE, _ALIKE_SETS = 0.8, 0.92
"""The least correlation between two parts of one set, once corrected for their noise. It is
measured better, and must be higher, if each part has three items."""
_LEAST_RELIABILITY = 0.5  # Cronbach's alpha.
_MOST_ITEMS = 400


class _Item(NamedTuple):
    column: Column
    scores: np.ndarray
    low: float
    high: float


def average_items(plan: Plan) -> None:
    """Ask about the mean of each set, which is less noisy than any of its answers."""
    items = [item for column in plan.open() if (item := _item(plan, column))]
    if not 1 < len(items) <= _MOST_ITEMS or len(plan.sample) < _FEWEST_ROWS:
        return
    r = _correlations(np.column_stack([item.scores for item in items]))
    sets = [
        members
        for members in _sets(r, _same_scale(items), len(plan.sample))
        if len(members) > (1 if items[members[0]].column.is_categorical else 2)
        if _reliability(r, members) >= _LEAST_RELIABILITY
    ]
    # Together the means keep what their items shared, and a long set counts as a short one does.
    shared = [1 + (len(members) - 1) * _cohesion(r, members) for members in sets]
    for members in sets:
        signs = np.sign(r[members[0], members])
        signs *= 1 if signs.sum() >= 0 else -1
        weight = round(float(np.mean(shared)), 1)
        _average(plan, [items[i] for i in members], signs < 0, weight, _cohesion(r, members))


def _item(plan: Plan, column: Column) -> _Item | None:
    """An ordered column, or whole numbers on a scale such as 1 to 5, 0 to 10 or −3 to 3."""
    if column.role != "active" or column.derived or column.edges:
        return None
    values = plan.sampled(column)
    if column.kind == "ordinal" and 2 < (top := len(column.levels)) <= 11:
        return _Item(column, np.where(values < top, values + 1.0, np.nan), 1, top)
    known = values[~np.isnan(values)]
    if column.kind != "numeric" or not len(known):
        return None
    low, high = known.min(), known.max()
    usual = (0 <= low <= 3 <= high <= 10) or (-5 <= low == -high)
    if not usual or (known % 1).any() or len(np.unique(known)) < 3:
        return None
    everywhere = plan.values(column)
    if np.nanmin(everywhere) < low - 2 or np.nanmax(everywhere) > high + 2:
        return None
    return _Item(column, values, float(low), float(high))


def _same_scale(items: list[_Item]) -> np.ndarray:
    """Numbers may lack an end of their scale that nobody chose."""
    worded = np.array([item.column.is_categorical for item in items])
    ends = np.array([[item.low, item.high] for item in items])
    apart = np.abs(ends[:, None] - ends).max(axis=2)
    return apart <= np.where(worded[:, None] | worded, 0, 1)


def _correlations(scores: np.ndarray) -> np.ndarray:
    """Each over the rows that have both answers. Sums of whole numbers are exact in any order."""
    known, x = (~np.isnan(scores)).astype(float), np.nan_to_num(scores)
    rows, sums = known.T @ known, x.T @ known
    spread = rows * ((x * x).T @ known) - sums**2
    scale = np.sqrt(spread * spread.T)
    r = (rows * (x.T @ x) - sums * sums.T) / np.where(scale > 0, scale, np.inf)
    return np.where(rows >= _FEWEST_ROWS / 2, r, 0)


def _sets(r: np.ndarray, allowed: np.ndarray, rows: int) -> list[list[int]]:
    """Average linkage, which joins two sets only if they measure one thing.

    Then an item of one goes with the items of the other about as well as with its own.
    """
    between = np.where(allowed, np.abs(r), -np.inf)
    np.fill_diagonal(between, -np.inf)
    sets = [[i] for i in range(len(r))]
    within = np.maximum(between.max(axis=1), 0)
    least = max(_LEAST_CORRELATION, 3.5 / rows**0.5)
    while True:
        whole = np.array([len(members) > 2 for members in sets])
        bar = np.where(np.outer(whole, whole), _ALIKE_SETS, _ALIKE)
        alike = between >= np.maximum(least, bar * np.sqrt(np.outer(within, within)))
        if not alike.any():
            return sorted(sorted(members) for members in sets if members)
        a, b = divmod(int(np.where(alike, between, 0).argmax()), len(r))
        share = len(sets[a]) / (len(sets[a]) + len(sets[b]))
        between[a] = between[:, a] = share * between[a] + (1 - share) * between[b]
        between[b] = between[:, b] = -np.inf
        sets[a], sets[b] = sets[a] + sets[b], []
        within[a] = _cohesion(r, sets[a])


def _cohesion(r: np.ndarray, members: list[int]) -> float:
    """The mean correlation between two members, with reversed items turned round."""
    return float(np.abs(r[np.ix_(members, members)])[np.triu_indices(len(members), 1)].mean())


def _reliability(r: np.ndarray, members: list[int]) -> float:
    cohesion = _cohesion(r, members)
    return len(members) * cohesion / (1 + (len(members) - 1) * cohesion)


def _average(
    plan: Plan, items: list[_Item], backward: np.ndarray, weight: float, cohesion: float
) -> None:
    sources = tuple(item.column for item in items)
    names = [source.name for source in sources]
    low, high = min(item.low for item in items), max(item.high for item in items)
    mirrors = tuple(float(low + high) if flipped else None for flipped in backward)
    mean = Column(
        _name(names),
        "numeric",
        reason="the mean of items that move together",
        has_missing=all(source.has_missing for source in sources),
        weight=weight * float(np.mean([source.weight for source in sources])),
        derived=Derivation("mean", sources, mirrors=mirrors),
    )
    mean = plan.derive(mean, before=names[0])
    if mean.has_missing:
        mean = plan.revise(replace(mean, has_missing=bool(np.isnan(plan.values(mean)).any())))
    plan.set_aside(names)
    forward, ends = sources[int(backward.argmin())], f"{low:g} to {high:g}"
    if forward.is_categorical:
        ends = f"1 ({forward.levels[0]}) to {high:g} ({forward.levels[-1]})"
    turned = [name for name, flipped in zip(names, backward, strict=True) if flipped]
    plan.decide(
        "mean",
        [mean.name, *names],
        f"{mean.name!r}, from {ends}, stands for {named(names)}"
        + (f", with {named(turned)} reversed." if turned else "."),
        f"These answers move together (their mean correlation is {cohesion:.2f}), and their mean "
        "is steadier than any one of them.",
    )


def _name(names: list[str]) -> str:
    """``price mean`` for price_1 and price_2; otherwise from the names themselves."""
    stem = "".join(
        at[0] for at in takewhile(lambda at: len(set(at)) == 1, zip(*names, strict=False))
    )
    if any(name[len(stem) :][:1].isalpha() for name in names):
        stem = re.sub(r"[^\W\d_]+$", "", stem)
    stem = re.sub(r"[\W_]+$", "", re.sub(r"(?<![\d])\d+$", "", stem))
    if 3 <= len(stem) <= 30 and stem.casefold() not in ("item", "question", "var", "column"):
        return f"{stem} mean"
    listed = " ".join(names)
    return f"mean of {listed}" if len(listed) <= 24 else f"mean of {names[0]} etc."
