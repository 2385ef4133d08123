"""Curves over K: what each method explains, and the evidence for the suggested K."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rulecut.cluster.methods import METHODS
from rulecut.present.palette import MUTED
from rulecut.present.plots.canvas import chart, legend, series

_K = "Number of clusters, K"


def explained_inertia(
    scores: pd.DataFrame, title: str = "Explained inertia", published: pd.DataFrame | None = None
) -> Figure:
    """``published`` scores are rings in their method's colour, and take the ceiling's place."""
    figure, axes = chart(title, _K, "E(P), % of the total inertia")
    _by_method(axes, scores, "explained_inertia")
    if published is None:
        ceiling = scores.groupby("k")["ceiling"].first()
        axes.plot(ceiling, color=MUTED, linewidth=0.8, marker="_", label="Ceiling")
    else:
        ring: dict[str, Any] = {"ls": "", "marker": "o", "ms": 7, "fillstyle": "none", "mew": 0.7}
        for place, method in enumerate(METHODS):
            own = published[published["method"] == method]
            axes.plot(own["k"], own["published"], color=series(place, 0)["color"], **ring)
        axes.plot([], color=MUTED, label="Published", **ring)
    legend(figure)
    return figure


def gaps(scores: pd.DataFrame) -> Figure:
    figure, axes = chart("Gap to the best partition found", _K, "Points of E(P) behind")
    _by_method(axes, scores, "gap_to_best")
    widest = max(0.1, scores["gap_to_best"].max())
    axes.set_ylim(1.06 * widest, -0.04 * widest)
    legend(figure)
    return figure


def held_out(evidence: pd.DataFrame) -> Figure:
    figure, axes = chart("Inertia explained on held-out rows", _K, "% of the total")
    names = {"held_out": "This table", "reference": "Reference without clusters"}
    for place, (column, name) in enumerate(names.items()):
        axes.plot(evidence["k"], evidence[column], label=name, **series(2 * place, len(evidence)))
    legend(figure)
    return figure


def gap_statistic(evidence: pd.DataFrame, suggested: int | None) -> Figure:
    figure, axes = chart("Lead over the reference", _K, "Points of held-out inertia")
    k, gap, error = evidence["k"], evidence["gap"], evidence["gap_error"]
    look = series(0, len(evidence))
    axes.plot(k, gap, label="Lead", **look)
    axes.vlines(k, gap - error, gap + error, look["color"], linewidth=0.7, label="± its error")
    axes.axhline(0, color=MUTED, linewidth=0.8)
    if suggested:
        axes.axvline(suggested, color=MUTED, linestyle=":", label=f"Suggested K = {suggested}")
    legend(figure)
    return figure


def _by_method(axes: Axes, scores: pd.DataFrame, column: str) -> None:
    for place, (method, declared) in enumerate(METHODS.items()):
        name = declared.title
        own = scores[scores["method"] == method].sort_values("k")
        if len(own):
            name += " (approx.)" if own["approximate"].any() else ""
            axes.plot(own["k"], own[column], label=name, **series(place, len(own)))
