"""A study of one partition: how far random partitions lie, and how the indices fall with k."""

import pandas as pd
from matplotlib.figure import Figure

from rulecut.present.palette import MUTED
from rulecut.present.plots.canvas import chart, legend, series
from rulecut.present.wording import INDEX_NAMES


def distribution(rows: pd.DataFrame, critical: int, alpha: float) -> Figure:
    figure, axes = chart("Partitions within k transfers", "Transfers, k", "% of all partitions")
    look = series(0, len(rows))
    axes.plot(rows["k"], 100 * rows["cumulative"], drawstyle="steps-post", **look)
    axes.axhline(100 * alpha, color=MUTED, linestyle="--", lw=0.8, label=f"α = {100 * alpha:g}%")
    if critical >= 0:
        axes.axvline(critical, color=MUTED, linestyle=":", label=f"Critical value {critical:,}")
    axes.locator_params(axis="x", nbins=5)
    legend(figure)
    return figure


def index_curves(statistics: pd.DataFrame, column: str) -> Figure:
    """The mean or the deviation of each index that runs up to 1, which raw Lerman does not."""
    title = {"mean": "Mean", "std": "Standard deviation"}[column]
    figure, axes = chart(f"{title} of each index", "Random transfers from the partition, k", title)
    for place, index in enumerate(name for name in INDEX_NAMES if name != "lerman"):
        own = statistics[statistics["index"] == index].sort_values("k")
        axes.plot(own["k"], own[column], label=INDEX_NAMES[index], **series(place, len(own)))
    axes.set_ylim(bottom=min(0, axes.get_ylim()[0]))
    axes.locator_params(axis="x", nbins=6)
    legend(figure)
    return figure
