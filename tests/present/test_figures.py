"""The SVG files."""

from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from present.runs import METHODS

from rulecut import load_tree
from rulecut.core.phrases import fixed, percent
from rulecut.present.branches import nest
from rulecut.present.figures import dataset_figures
from rulecut.present.wording import shortened, width

OVERLAPS = """texts => {
    const boxes = texts.map(text => text.getBoundingClientRect());
    const page = document.documentElement.getBoundingClientRect();
    const outside = a => a.left < page.left || a.right > page.right;
    const cross = (a, b) => a.left < b.right && b.left < a.right
        && a.top + 3 < b.bottom && b.top + 3 < a.bottom;
    const hidden = (a, i) => outside(a) || boxes.slice(0, i).some(b => cross(a, b));
    return texts.filter((_, i) => hidden(boxes[i], i)).map(text => text.textContent);
}"""


def labels_of(path):
    return [element.text for element in ElementTree.parse(path).iterfind(".//{*}text")]


def test_the_dendrogram_has_its_questions_and_sizes_as_text(hostile):
    data = hostile / "datasets" / "hostile"
    labels = labels_of(data / "figures" / "dendrogram.svg")
    answers = [label for label in labels if label[0] in "↑↓"]
    assert len(answers) == 28
    for hostile_text in ("<u>kind</u> & $y$", "=2+2"):
        assert any(hostile_text in answer for answer in answers)
    sizes = [
        np.bincount(pd.read_parquet(data / "labels" / f"{method}.parquet")["k15"])
        for method in ("divclus", "ward")
    ]
    shown = [int(label.split()[0]) for label in labels if label.endswith((" row", " rows"))]
    assert [sorted(shown[:15]), sorted(shown[15:])] == [sorted(each) for each in sizes]


def test_both_dendrograms_have_their_heights_on_one_scale(hostile):
    data = hostile / "datasets" / "hostile"
    root = ElementTree.parse(data / "figures" / "dendrogram.svg")
    boxes = [
        [int(box.get(a, 0)) for a in ("x", "width", "height")] for box in root.iterfind("{*}rect")
    ]
    ends = [x + across for x, across, down in boxes if down == 1]
    uprights = [x for x, across, down in boxes if across == 2 and down > 2]
    gains = (
        load_tree(data / "trees" / "divclus.parquet", k=15).splits[0].gain,
        pd.read_parquet(data / "hierarchy.parquet")["gain"][0],
    )
    lengths = ends[0] - min(uprights), ends[1] - min(x for x in uprights if x > ends[0] + 5)
    assert lengths[0] / lengths[1] == pytest.approx(gains[0] / gains[1], abs=0.01)


def test_no_text_of_the_dendrogram_is_hidden(hostile, visit):
    page = visit(hostile / "datasets" / "hostile" / "figures" / "dendrogram.svg")
    assert page.locator("text").count() > 60
    assert page.locator("text").evaluate_all(OVERLAPS) == []


def test_a_fork_below_a_later_one_is_raised_and_no_other():
    root = nest([(0, 50, 6, 4, "", ""), (0, 2, 1, 5, "", ""), (2, 10, 2, 3, "", "")], 10)
    forks = {node.gain: node for node in root.in_order() if node.children}
    assert [gain for gain, fork in forks.items() if fork.raised] == [2]
    assert forks[10].height == 10 < forks[2].height < forks[50].height == 50


def test_a_tiny_table_has_no_figure_of_evidence(tiny):
    names = {path.stem for path in (tiny / "datasets" / "tiny" / "figures").glob("*.svg")}
    assert names == {"explained-inertia", "gaps", "dendrogram", "map"}


def test_the_figures_are_the_same_on_every_run(hostile, tmp_path):
    out = tmp_path / "hostile" / "figures"
    dataset_figures(hostile, "hostile", METHODS, out)
    first = hostile / "datasets" / "hostile" / "figures"
    assert {path.name: path.read_bytes() for path in out.iterdir()} == {
        path.name: path.read_bytes() for path in first.glob("[!.]*")
    }


@pytest.mark.parametrize(
    ("share", "text"),
    [(0, "0%"), (1e-5, "<0.1%"), (0.004, "0.4%"), (0.5, "50%"), (0.9999, ">99.9%"), (1, "100%")],
)
def test_a_share_is_never_rounded_to_none_or_all(share, text):
    assert percent(share) == text


def test_numbers_and_names_are_written_for_a_reader():
    assert [fixed(x) for x in (-0.01, -1234.56, np.nan, None)] == ["0.0", "−1,234.6", "–", "–"]
    short = shortened("日本" * 40 + "\n≤ 12.5", 30)
    assert width(short) <= 30
    assert short.endswith(" ≤ 12.5")
