"""A study of one's own, from the config alone."""

import re
from statistics import mean, stdev

import pandas as pd
import pytest
from driving import ROOT, Project, of

from rulecut.core.files.ownership import check_folder
from rulecut.pipeline.config import load_yaml, resolve
from rulecut.pipeline.layout import Key
from rulecut.present.page.variants import comparison, variants_page
from rulecut.workflow.paths import Paths
from rulecut.workflow.plan import Plan


def test_variants_are_added_compared_and_dropped(base, finished, tmp_path):
    finished.config |= {"variants": {"plain": {}}, "seeds": [0, 1]}
    assert finished.run() == of("shop/variants/plain/seed-1", "kmeans score") | {
        "variants",
        "record",
    }

    finished.config["variants"] |= {"raw": {"scale": False}}
    first = of("shop/variants/raw/seed-0", "encode divclus kmeans score")
    second = of("shop/variants/raw/seed-1", "kmeans score")
    assert finished.run() == first | second | {"variants", "record"}
    check_folder(finished.results, Paths(Plan(resolve(finished.config), ROOT)).replaceable())
    scores = pd.read_parquet(finished.results / "variants.parquet")
    assert len(scores) == 2 * 2 * 2 * 2 and set(scores["dataset"]) == {"shop"}
    assert "scale: false" in (finished.results / "variants.html").read_text()

    alone = Project(tmp_path / "alone", scale=False, seed=1)
    alone.run("results/datasets/shop/scores.parquet")
    for variant, seed, project in (("plain", 0, base), ("raw", 1, alone)):
        expected = pd.read_parquet(project.results / "datasets/shop/scores.parquet")
        own = scores[(scores["variant"] == variant) & (scores["seed"] == seed)]
        pd.testing.assert_frame_equal(own[expected.columns].reset_index(drop=True), expected)

    finished.config = base.config
    assert finished.run() == {"variants", "record"}
    assert pd.read_parquet(finished.results / "variants.parquet").empty
    assert "compares no variants" in (finished.results / "variants.html").read_text()


def test_the_example_shares_only_what_a_variant_leaves_alone():
    plan = Plan(resolve(load_yaml(ROOT / "workflow/configs/variants.yaml")), ROOT)

    def maker(variant, *key):
        return plan.maker(f"glass/variants/{variant}/seed-2", Key(*key)).removeprefix("glass")

    assert len(plan.variants) == 2 * 3 * 3
    assert maker("papers", "labels", "ward") == maker("unscaled", "table") == ""
    assert maker("papers", "labels", "search") == "/variants/papers/seed-2"
    assert maker("unscaled", "labels", "ward_kmeans") == "/variants/unscaled/seed-0"
    assert maker("prepared", "table") == "/variants/prepared/seed-0"
    assert maker("prepared", "labels", "ward") == "/variants/prepared/seed-2"  # Its basis is drawn.


def test_seeds_alone_make_one_variant_and_a_variant_overrules_an_entry():
    given = {"datasets": ["zoo"], "seeds": [3, 4]}
    assert [each.spec.seed for each in Plan(resolve(given), ROOT).variants.values()] == [3, 4]
    given |= {"variants": {"a": {"min_cluster_size": 5, "search": {"max_depth": 2}}}}
    options = Plan(resolve(given), ROOT).specs["zoo/variants/a/seed-3"].options("search")
    assert options == {"effort": 1, "max_depth": 2, "min_cluster_size": 5}


def test_ranks_gaps_and_spread():
    found = {  # By method and seed, at K = 1, 2 and 3.
        ("divclus", 0): [0, 40, 60],
        ("divclus", 1): [0, 40, 60],
        ("kmeans", 0): [0, 40.001, 66],
        ("kmeans", 1): [0, 38, 63],
    }
    scores = pd.DataFrame(
        {"method": method, "seed": seed, "k": k, "explained_inertia": score}
        for (method, seed), own in found.items()
        for k, score in enumerate(own, start=1)
    ).assign(dataset="t", variant="v", approximate=False)
    compared = comparison(scores[scores["k"] > 1])
    ranks = {"divclus": mean([1.5, 2, 1, 2]), "kmeans": mean([1.5, 1, 2, 1])}
    assert compared["ranks"] == {"v": ranks}
    assert compared["gaps"]["v"] == pytest.approx({"divclus": 9.001 / 4, "kmeans": 2 / 4})
    spread = mean([stdev([40.001, 38]), stdev([66, 63])])
    assert compared["tables"]["t"]["v"]["kmeans"]["spread"] == pytest.approx(spread)

    page = variants_page(scores, {"v": {"where": "<b>"}})
    text = re.sub(r"<[^>]*>", "", page)
    assert "50.00 ± 0.00" in text and f"51.75 ± {spread:.2f}" in text and "&lt;b&gt;" in page
