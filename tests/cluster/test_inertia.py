"""The embedding and its scores, against the dense oracle."""

import naive
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist
from tree.samples import mixed_table

from rulecut import DivClus, RulecutError, RuleSearch, ceiling, explained_inertia, type_columns
from rulecut.cluster.space.space import as_space


@pytest.fixture(params=range(24))
def case(request):
    """A table without numbers that differ in their last digits, which the oracle cannot centre."""
    rng = np.random.default_rng(request.param)
    frame, _ = mixed_table(request.param, n=40)
    for name in frame.select_dtypes("number"):
        frame[name] -= frame[name].min()
    frame["spread"] = rng.normal(size=40)
    weights = [None, rng.random(40), rng.integers(0, 4, 40)][request.param % 3]
    return frame, {"sample_weight": weights, "scale": request.param % 5 > 0}


def dense(frame, options):
    return naive.embed(frame, options["sample_weight"], options["scale"])


def test_rows_are_as_far_apart_as_in_the_dense_embedding(case):
    frame, options = case
    ours = as_space(frame, **options).points().dense()
    expected = pdist(dense(frame, options))
    np.testing.assert_allclose(pdist(ours), expected, atol=1e-9 * expected.max())


def test_explained_inertia(case):
    frame, options = case
    labels = np.random.default_rng(0).integers(4, size=40)
    expected = naive.explained(dense(frame, options), labels, options["sample_weight"])
    assert explained_inertia(frame, labels, **options) == pytest.approx(expected, abs=1e-8)


def test_a_tree_reports_the_inertia_of_its_labels(case):
    frame, options = case
    weights = options["sample_weight"]
    model = DivClus(5, scale=options["scale"]).fit(frame, sample_weight=weights)
    for k in range(1, 6):
        tree = model.tree_.cut(k)
        expected = naive.explained(dense(frame, options), tree.predict(frame), weights)
        assert tree.explained_inertia == pytest.approx(expected, abs=1e-7)
        assert model.tree_.coarsening(k)[model.labels_].tolist() == tree.predict(frame).tolist()


@pytest.mark.parametrize("rows", [40, 6], ids=["tall", "wide"])
def test_ceiling(case, rows):
    frame, options = case
    weights = options["sample_weight"]
    frame, weights = frame[:rows], None if weights is None else weights[:rows]
    Z, ks = naive.embed(frame, weights, options["scale"]), [1, 2, 3, 5, 50]
    found = ceiling(frame, ks, sample_weight=weights, scale=options["scale"])
    assert found.index.tolist() == ks
    np.testing.assert_allclose(found, [naive.ceiling(Z, k, weights) for k in ks], atol=1e-7)


def test_the_total_counts_numbers_and_levels_less_one():
    frame = pd.DataFrame({"x": [1, 2, None, 9], "c": ["a", "b", "c", None], "b": [True, False] * 2})
    assert as_space(frame).inertia / 4 == pytest.approx(1 + 3 + 1)


def test_a_large_offset_costs_no_precision():
    X = np.random.default_rng(0).integers(0, 50, (80, 2)).astype(float)
    labels = X[:, 0] > 20
    assert explained_inertia(X + 1e12, labels) == pytest.approx(explained_inertia(X, labels))


def test_labels_of_any_type_give_one_score():
    X = [[0], [1], [5], [9]]
    forms = [[0, 0, 1, 1], [-7, -7, 2**62, 2**62], list("aabb"), pd.Categorical(list("yyxx"))]
    assert {round(explained_inertia(X, labels), 9) for labels in forms} == {83.251231527}


@pytest.mark.parametrize(
    ("labels", "message"),
    [([0, 1], "Expected 3 labels"), ([[0], [1], [1]], "one per row"), ([0, None, 1], "row 1")],
)
def test_bad_labels_are_refused(labels, message):
    with pytest.raises(RulecutError, match=message):
        explained_inertia([[0], [1], [2]], labels)


@pytest.mark.parametrize("size", [1e-140, 1e-158, 1e-170, 1e-290])
def test_tiny_unscaled_numbers_give_the_shares_of_everyday_ones(size):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 2)) * [1, 3] + 5 * rng.integers(3, size=(60, 1))
    for method in (DivClus, RuleSearch):
        labels = method(3, scale=False).fit(X).labels_
        expected = naive.explained(naive.embed(pd.DataFrame(X), None, False), labels, None)
        assert method(3, scale=False).fit(X * size).explained_inertia_ == pytest.approx(expected)
    assert explained_inertia(X * size, labels, scale=False) == pytest.approx(expected)
    np.testing.assert_allclose(ceiling(X * size, [2], scale=False), ceiling(X, [2], scale=False))


def test_a_renamed_describing_column_that_now_forms_clusters_is_named():
    frame = pd.DataFrame({"age": [20, 21, 60, 61], "churn": list("abab")})
    typed = type_columns(frame, describe=["churn"])
    assert not DivClus(2).fit(typed).notices_
    assert not DivClus(2).fit(typed.drop(columns="churn")).notices_
    (notice,) = DivClus(2).fit(typed.rename(columns={"churn": "left"})).notices_
    assert "'churn'" in notice and "'left'" in notice
