"""The default run, against figures that were computed apart from rulecut."""

import numpy as np
import pandas as pd
import pytest
from driving import ROOT, Project

from rulecut import load_tree, read_table
from rulecut.cluster.methods import selectable

DATASETS = ["glass", "abalone", "zoo", "cmc", "protein"]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("default"))
    project.config = {}
    project.run()
    return project.results


@pytest.fixture(scope="module")
def table(results):
    return lambda name: pd.read_parquet(results / f"{name}.parquet")


def test_scores_match_the_recomputed_figures(table, reference):
    scores = table("scores")
    assert len(scores) == len(DATASETS) * len(selectable()) * 14
    both = scores.merge(reference("explained_inertia"), on=["dataset", "method", "k"]).dropna(
        subset="recomputed"
    )
    gaps = (both["explained_inertia"] - both["recomputed"]).groupby(both["method"])
    assert gaps.size().min() >= 4 * 14
    assert gaps.min()[["divclus", "ward"]].min() > -0.01
    assert gaps.max()[["divclus", "ward"]].max() < 0.01
    assert gaps.min()["ward_kmeans"] > -0.1
    wide = scores.pivot(index=["dataset", "k"], columns="method", values="explained_inertia")
    assert (wide["search"] >= wide["divclus"] - 1e-9).all()


def test_every_difference_from_the_paper_has_its_reason(table):
    published = table("published")
    differing = published[published["difference"].abs() > 0.1]
    assert len(differing) > 0
    assert not differing["reason"].str.contains("^$|No cause").any()


def test_the_stored_trees_give_the_stored_labels(results, table):
    rows = read_table(ROOT / "data/protein.csv", id="country")
    for method in ("divclus", "search"):
        labels = table(f"datasets/protein/labels/{method}")
        assert labels["country"].tolist() == rows.index.tolist()
        for k in range(2, 16):
            tree = load_tree(results / f"datasets/protein/trees/{method}.parquet", k=k)
            assert tree.predict(rows).tolist() == labels[f"k{k}"].tolist()


def test_the_studies_match_the_second_paper(table, reference):
    critical = table("partitions/critical_values").set_index(["study", "alpha"])["k"]
    assert critical["mixed-12", 0.1] == 4 and critical["balanced-100", 0.05] == 83

    counts = table("partitions/distribution").query("study == 'balanced-10'")["count"]
    assert counts.tolist() == reference("transfer_counts").query("sizes == '5 5'")["count"].tolist()

    for name, study, columns, tolerance in (
        ("index_extremes", "balanced-10", ["min", "max"], 1e-3),
        ("index_statistics", "balanced-100", ["mean"], 0.02),
    ):
        expected = reference(name).set_index(["k", "index"])
        found = table(f"partitions/{name}").set_index(["study", "k", "index"]).loc[study]
        np.testing.assert_allclose(
            found.loc[expected.index, columns], expected[columns], atol=tolerance
        )


def test_agreement_and_stability_cover_every_table(table):
    agreement = table("agreement")
    pairs = agreement[agreement["method_b"].isin(selectable())]
    assert pairs.groupby("dataset").size().to_dict() == dict.fromkeys(DATASETS, 10 * 14)
    assert set(agreement.loc[agreement.index.difference(pairs.index), "dataset"]) == {
        *("glass", "zoo", "cmc")
    }
    stability = table("stability")
    assert set(stability["dataset"]) == set(DATASETS)
    assert stability["jaccard"].between(0, 1).all()
