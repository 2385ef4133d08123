"""The methods against figures that other programs computed."""

import naive
import numpy as np
import pandas as pd
import pytest

from rulecut.cluster.baselines.methods import kmeans, ward
from rulecut.cluster.grow.divclus import divclus
from rulecut.cluster.grow.search.run import search
from rulecut.cluster.space.space import as_space

SEARCHED = ["glass", "abalone", "zoo", "flare", "cmc"]


@pytest.mark.parametrize("name", [*SEARCHED, "protein"])
def test_the_study_recomputed(study_table, reference, name):
    frame = study_table(name)
    Z, tree, ks = naive.embed(frame), divclus(as_space(frame), 15), range(2, 16)
    labels = {
        "divclus": {f"k{k}": tree.cut(k).predict(frame) for k in ks},
        "ward": ward(frame, ks),
        "ward_kmeans": kmeans(frame, ks),
    }
    expected = reference("explained_inertia").query("dataset == @name")
    found = [naive.explained(Z, labels[row.method][f"k{row.k}"]) for row in expected.itertuples()]
    assert len(found) >= 18
    np.testing.assert_allclose(found, expected["recomputed"], atol=1e-3)


@pytest.mark.parametrize("name", ["dogs", "loire-wine"])
def test_the_r_package(real_data, reference, name):
    frame = pd.read_csv(real_data / "tables" / f"{name}.csv", index_col=0)
    expected = reference("r_divclust").query("dataset == @name")
    tree = divclus(as_space(frame), expected["k"].max())
    found = [tree.cut(k).explained_inertia for k in expected["k"]]
    np.testing.assert_allclose(found, expected["divclus"], atol=1e-3)


def test_the_first_question_about_dogs(real_data):
    frame = pd.read_csv(real_data / "tables" / "dogs.csv", index_col=0)
    tree = divclus(as_space(frame), 2)
    large = tree.predict(frame)[frame["Size"] == "large"]
    assert tree.splits[0].question.column.name == "Size"
    assert len(set(large)) == 1
    assert tree.sizes[large[0]] == len(large)


@pytest.fixture(scope="module")
def trees():
    """The search's trees by table, so that no table is searched twice."""
    return {}


@pytest.mark.parametrize("names", [["glass", "zoo"], SEARCHED], ids=["bundled", "all"])
@pytest.mark.slow
def test_the_search_beats_the_best_trees_known(study_table, reference, trees, names):
    spaces = {name: as_space(study_table(name)) for name in names if name not in trees}
    trees |= {name: search(space, 15) for name, space in spaces.items()}
    cells = reference("rule_trees").query("dataset in @names")
    cells["search"] = [trees[row.dataset][row.k].explained_inertia for row in cells.itertuples()]
    means = cells.groupby("dataset").mean()
    assert (means["search"] >= means["best_known_tree"] - 0.05).all()
    assert (cells["search"] >= cells["divclus"] - 0.005).all()
    if names == SEARCHED:
        assert cells["search"].mean() >= 59.25
        assert (cells["search"].round(2) >= cells["ward"]).sum() >= 57
