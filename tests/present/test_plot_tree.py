"""`plot_tree`, and the look of any number of curves."""

from dataclasses import replace
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from rulecut import DivClus, RulecutError
from rulecut.present.plots.canvas import chart, legend, series
from rulecut.present.plots.tree import plot_tree


@pytest.fixture(scope="module")
def model():
    rng = np.random.default_rng(0)
    names = ["$x$ \\frac", "days_between_the_first_order_and_the_latest_complaint", "age"]
    return DivClus(9).fit(pd.DataFrame(rng.normal(size=(200, 3)).round(2), columns=names))


def axes():
    return FigureCanvasAgg(Figure()).figure.add_subplot()


def leaves(boxes):
    lines = [box.get_text().splitlines() for box in boxes]
    return sorted((own[-1], own[-2]) for own in lines if own[-1].startswith("Segment"))


def test_every_node_has_a_box_and_none_hides_another(model):
    boxes = plot_tree(model, ax=(ax := axes()))
    ax.figure.canvas.draw()
    assert len(boxes) == 17
    assert boxes[0].get_text() == "All rows\n200 rows"
    sizes = np.bincount(model.labels_)
    assert leaves(boxes) == [(f"Segment {i}", f"{size} rows") for i, size in enumerate(sizes)]
    extents = [box.get_bbox_patch().get_window_extent() for box in boxes]
    assert not any(a.overlaps(b) for a, b in combinations(extents, 2))


def test_it_takes_a_tree_or_whatever_holds_one(model):
    drawn = [
        [box.get_text() for box in plot_tree(holder, ax=axes(), max_depth=1)]
        for holder in (model, model.tree_, SimpleNamespace(tree=model.tree_))
    ]
    assert drawn[0] == drawn[1] == drawn[2]
    assert [text.endswith("(…)") for text in drawn[0]] == [False, True, True]
    with pytest.raises(RulecutError, match="This DivClus holds no rule tree"):
        plot_tree(DivClus(2))


def test_merged_leaves_carry_their_segments_name(model):
    tree = replace(model.tree_.cut(3), cluster_of=(0, 1, 0), names=("Loyal", "Segment 1"))
    names = [name for name, _ in leaves(plot_tree(tree, ax=axes()))]
    assert names == ["Segment 0: Loyal", "Segment 0: Loyal", "Segment 1"]


def test_twelve_curves_differ_and_their_legend_fits():
    figure, ax = chart("Title", "x", "y")
    looks = [series(place, 2) for place in range(12)]
    for place, look in enumerate(looks):
        ax.plot([0, place], label=f"Method {place}", **look)
    legend(figure)
    FigureCanvasAgg(figure).draw()
    assert len({look["color"] for look in looks}) == 12
    box = figure.legends[0].get_window_extent()
    assert 0 <= box.y0 < box.y1 <= ax.xaxis.label.get_window_extent().y0
