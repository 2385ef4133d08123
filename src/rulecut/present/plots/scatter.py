"""The rows on the first two principal axes."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rulecut.present.palette import SHAPES, colour


def cluster_map(title: str, points: pd.DataFrame, labels: np.ndarray, titles: list[str]) -> Figure:
    figure = Figure(figsize=(6, 5))
    axes = figure.add_axes((0.11, 0.11, 0.86, 0.81))
    axes.set(title=title, xlabel=titles[0], ylabel=titles[1])
    clusters, sizes = np.unique(labels, return_counts=True)
    for cluster in clusters[np.argsort(-sizes, kind="stable")]:  # The small ones lie on top.
        own = points[labels == cluster]
        fill, shape = colour(cluster), SHAPES[cluster % len(SHAPES)]
        marker = [*shape, shape[0]]
        axes.plot(own["x"], own["y"], linestyle="", marker=marker, color=fill, mew=0, ms=5)
        box = {"boxstyle": "round,pad=0.25", "facecolor": "white", "edgecolor": fill}
        middle = own["x"].median(), own["y"].median()
        axes.text(*middle, str(cluster), ha="center", va="center", weight="bold", bbox=box)
    return figure
