"""A map of the rows on the first two principal axes."""

from typing import Any

import numpy as np
import pandas as pd

from rulecut.cluster.space.space import Space
from rulecut.core.compute.seeds import stream
from rulecut.core.limits import MAX_CLUSTERS
from rulecut.data.copies import shown_name

MAP_ROWS = 2_000
_NAMES_PER_END = 3


def principal_map(space: Space) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Some rows' coordinates; every axis's share of the inertia, and what pulls to each end."""
    points = space.points()
    shares, axes = points.principal_axes()
    plane = np.zeros((len(axes), 2))
    for j in np.flatnonzero(shares[:2] > 1e-9):
        plane[:, j] = axes[:, j] * np.sign(axes[np.abs(axes[:, j]).argmax(), j])
    size = min(MAP_ROWS, len(points))
    rows = np.sort(stream(0, "map").choice(len(points), size, replace=False))
    x, y = (points.take(rows).dense(points.mean) @ plane).T
    names = np.array(_coordinate_names(space), object)
    ends = {
        axis: [_strongest(names, sign * plane[:, j]) for sign in (-1, 1)]
        for j, axis in enumerate("xy")
    }
    frame = pd.DataFrame({"position": rows, "x": x, "y": y})
    return frame, {"shares": shares[:MAX_CLUSTERS].tolist(), "ends": ends}


def _coordinate_names(space: Space) -> list[str]:
    numbers = [shown_name(column) for column in space.table.numeric]
    levels = [
        f"{shown_name(column)} {level}"
        for column in space.table.categorical
        for level in (*(f"= {level}" for level in column.levels), "is missing")
    ]
    counted = np.concatenate([space.scale, space.level_metric]) > 0
    return [name for name, counts in zip(numbers + levels, counted, strict=True) if counts]


def _strongest(names: np.ndarray, loadings: np.ndarray) -> list[str]:
    order = np.argsort(-loadings, kind="stable")[:_NAMES_PER_END]
    return names[order[loadings[order] > np.abs(loadings).max() / 3]].tolist()
