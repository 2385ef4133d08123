"""What a study's page opens with: its two questions, and their answers from the scores."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from rulecut.cluster.methods import METHODS
from rulecut.core.phrases import counted, fixed, joined, percent
from rulecut.pipeline.result import Result
from rulecut.present.page.markup import inline_svg
from rulecut.present.plots import curves
from rulecut.present.plots.canvas import as_svg

_TIE = 0.005
"""Scores closer than this, in points, are equal to the two decimals that the page prints."""
_MOST_FIGURES = 24


def study(
    results: Sequence[Result], published: Sequence[Any], partitions: Sequence[Any]
) -> dict[str, Any]:
    """``published`` and ``partitions`` are as `papers` gives them."""
    scores = pd.concat({each.name: each.scores for each in results}, names=["table", None])
    wide = scores.reset_index("table").pivot(
        index=["table", "k"], columns="method", values="explained_inertia"
    )
    methods = [name for name, method in METHODS.items() if name in wide and method.selectable]
    wide = wide[methods].dropna()
    wide = wide[wide.index.get_level_values("k") > 1]
    printed = {each["name"]: each for each in published}
    rows = [pair for each in results for pair in _between_methods(each)]
    return {
        "cost": cost(wide),
        "closeness": closeness(partitions, pd.DataFrame(rows)),
        "methods": methods,
        "ks": sorted(set(scores["k"])),
        "means": wide.groupby("table").mean().to_dict("index"),
        "ranks": (-wide.round(2)).rank(axis=1).mean().to_dict(),
        "tables": [
            {
                "name": each.name,
                "rows": each.table["rows"],
                "approximate": set(each.scores["method"][each.scores["approximate"]]),
                "published": printed.get(each.name),
                "figure": _curves(each, printed.get(each.name)) if place < _MOST_FIGURES else None,
            }
            for place, each in enumerate(results)
        ],
    }


def cost(wide: pd.DataFrame) -> list[str]:
    """From explained inertia by table and K, with a column for each method."""
    rules, free = ([m for m in wide if METHODS[m].rules == has] for has in (True, False))
    if wide.empty or not (rules and free):
        return ["This run cannot tell. It takes a method with rules, and one without, at K > 1."]
    best, ks = wide[free].max(axis=1), wide.index.get_level_values("k")
    span = f"K = {ks.min()}" + f" to {ks.max()}" * (ks.nunique() > 1)
    names = wide.index.unique("table")
    tables = counted(len(names), "table") if len(names) > 1 else names[0]
    rival = METHODS[free[0]].title if len(free) == 1 else "the best method without rules"
    gaps = [f"{METHODS[m]} {_behind((best - wide[m]).mean())}" for m in rules]
    sentences = [
        f"In points of explained inertia against {rival}, {joined(gaps)}, on average on "
        f"{tables} at {span}."
    ]
    for other in (method for method in free if METHODS[method].hierarchy):
        wins = [f"{METHODS[m]} in {(wide[m] - wide[other] > -_TIE).sum():,}" for m in rules]
        sentences.append(
            f"Of these {counted(len(wide), 'case')}, {METHODS[other]} is matched or beaten by "
            f"{' and by '.join(wins)}."
        )
    behind = best - wide[rules].max(axis=1)
    if behind.max() >= 0.05:
        table, k = behind.idxmax()
        worst = f"{fixed(behind.max())} points behind, on {table} at K = {k}"
        sentences.append(f"At worst, the best rules are {worst}.")
    return sentences


def closeness(partitions: Sequence[Any], pairs: pd.DataFrame) -> list[str]:
    """From the studies of partitions, and the comparisons of the methods with each other."""
    sentences = ["Count the transfers: the fewest elements to move to turn one into the other."]
    if decided := [each for each in partitions if each["critical"][0]["k"] >= 0]:
        largest = max(decided, key=lambda each: sum(each["sizes"]))
        row, sizes = largest["critical"][0], largest["sizes"]
        classes = f"{len(sizes):,} class{'es' * (len(sizes) > 1)}"
        sentences.append(
            f"For {counted(sum(sizes), 'element')} in {classes}, up to "
            f"{counted(row['k'], 'transfer')} is closer than chance, at the "
            f"{100 * row['alpha']:g}% level."
        )
    if len(pairs):
        apart = f"{percent(pairs['transfer_share'].mean())} of the rows apart"
        if "chance_mean" in pairs:
            apart += f", against {percent((pairs['chance_mean'] / pairs['rows']).mean())} by chance"
        sentences.append(f"The partitions of two of this run's methods are on average {apart}.")
    return sentences


def _behind(points: float) -> str:
    return f"{'gains' if points < 0 else 'loses'} {fixed(abs(points))}"


def _between_methods(result: Result) -> list[dict[str, Any]]:
    return [
        pair
        for pair in result.records("agreement")
        if pair["k"] > 1 and {pair["method_a"], pair["method_b"]} <= set(result.methods)
    ]


def _curves(result: Result, published: Any) -> str:
    points = pd.DataFrame(published["cells"].values()) if published else None
    salt = f"study/{result.name}"
    return inline_svg(as_svg(salt, curves.explained_inertia, result.scores, result.name, points))
