"""Cluster profiles against means, shares and shuffles worked out one at a time."""

from itertools import permutations

import naive
import numpy as np
import pandas as pd
import pytest

from rulecut import RulecutError, profiles, type_columns
from rulecut.assess.profiles import MAX_TRAITS

ROWS = 80
GROUP = np.arange(ROWS) % 3
LABELS = {"mine": pd.DataFrame({"k3": GROUP})}


def table():
    rng = np.random.default_rng(0)

    def gaps(values):
        return pd.Series(values).mask(rng.random(ROWS) < 0.2)

    return pd.DataFrame(
        {
            "income": 1000 * GROUP + rng.normal(50_000, 900, ROWS),
            "age": gaps(30 + 5 * GROUP + rng.normal(size=ROWS)),
            "town": gaps(np.array(["A", "B", "C", "<D>"])[GROUP + rng.integers(2, size=ROWS)]),
            "member": rng.random(ROWS) < 0.2 + 0.3 * GROUP,
        }
    )


@pytest.fixture(params=["equal", "weighted"])
def weights(request):
    drawn = np.random.default_rng(1).integers(0, 5, ROWS).astype(float)
    return np.ones(ROWS) if request.param == "equal" else drawn


def values_of(X, trait):
    """The number, or the 0 and 1, of which the trait is the mean."""
    column = X[trait.column]
    if trait.kind == "mean":
        return column.to_numpy(float)
    hits = column.isna() if trait.is_missing else column.astype(str) == trait.level
    return hits.to_numpy(float)


def test_sizes(weights):
    found = profiles(table(), LABELS, sample_weight=weights).clusters
    assert found["rows"].tolist() == [np.sum((c == GROUP) & (weights > 0)) for c in range(3)]
    shares = [weights[c == GROUP].sum() / weights.sum() for c in range(3)]
    np.testing.assert_allclose(found["share"], shares)


def test_means_and_shares(weights):
    X = table()
    traits = profiles(X, LABELS, sample_weight=weights).traits
    # Two means, four towns, two shares missing, and the level of `member` that is in excess.
    assert traits.groupby("cluster").size().tolist() == [9, 9, 9]
    for trait in traits.itertuples():
        values = values_of(X, trait)
        known = ~np.isnan(values)
        inside = known & (trait.cluster == GROUP)
        assert trait.value == pytest.approx(np.average(values[inside], weights=weights[inside]))
        assert trait.overall == pytest.approx(np.average(values[known], weights=weights[known]))
    for _, tests in traits.groupby("cluster")["test_value"]:
        assert tests.abs().round(8).is_monotonic_decreasing


def test_test_values_follow_lebart():
    X = table()
    for trait in profiles(X, LABELS).traits.itertuples():
        values = values_of(X, trait)
        known, inside = (x[~np.isnan(x)] for x in (values, values[trait.cluster == GROUP]))
        n, size = len(known), len(inside)
        error = np.sqrt((n - size) / (n - 1) * known.var() / size)
        assert trait.test_value == pytest.approx((inside.mean() - known.mean()) / error)


def test_weighted_test_values_count_standard_errors_of_all_shuffles():
    x, weights = np.array([1.0, 2, 4, 7, 11, 16]), np.array([1, 3, 2, 1, 5, 2])
    inside = np.array([0, 0, 1, 0, 1, 1]) == 1

    def lead(values):
        return np.average(values[inside], weights=weights[inside]) - np.average(
            values, None, weights
        )

    labels = {"mine": pd.DataFrame({"k2": inside.astype(int)})}
    found = profiles(x, labels, sample_weight=weights).traits["test_value"][1]
    error = np.std([lead(np.array(order)) for order in permutations(x)])
    # The variance of the values is the weighted one.
    ratio = np.cov(x, aweights=weights, bias=True) / x.var()
    assert found == pytest.approx(lead(x) / (error * ratio**0.5))


def test_typical_rows_are_the_nearest_to_the_mean(weights):
    Z = naive.embed(table(), weights)
    typical = profiles(table(), LABELS, sample_weight=weights).typical
    assert typical["rank"].tolist() == [1, 2, 3] * 3
    for cluster, found in typical.groupby("cluster"):
        rows = np.flatnonzero((cluster == GROUP) & (weights > 0))
        distances = np.sum((Z[rows] - np.average(Z[rows], 0, weights[rows])) ** 2, axis=1)
        assert found["position"].tolist() == rows[np.argsort(distances)[:3]].tolist()


def test_importance_is_each_columns_own_explained_inertia(weights):
    X = table()
    found = profiles(X, LABELS, sample_weight=weights).importance.set_index("column")
    assert set(found.index) == set(X)
    for name in X:
        expected = naive.explained(naive.embed(X[[name]], weights), GROUP, weights) / 100
        assert found["separation"][name] == pytest.approx(expected)


def test_columns_that_only_describe_do_not_make_a_row_typical():
    X = table().assign(truth=np.array(list("xyz"))[GROUP], extra=np.arange(ROWS) ** 2, same=1.0)
    X = X.assign(w=1 + np.arange(ROWS) % 4)
    typed = type_columns(X, describe=["extra"], class_column="truth", ignore=["age"], weight="w")
    found = profiles(typed, LABELS)
    roles = dict.fromkeys(["income", "town", "member"], "active")
    for frame in (found.importance, found.traits):
        assert dict(zip(frame["column"], frame["role"], strict=True)) == roles | {
            "extra": "describe",
            "truth": "class",
        }
    assert found.importance.set_index("column")["separation"]["truth"] == pytest.approx(1)
    plain = profiles(X[list(roles)], LABELS, sample_weight=X["w"])
    pd.testing.assert_frame_equal(found.typical, plain.typical)
    pd.testing.assert_frame_equal(found.clusters, plain.clusters)


def test_texts_are_in_the_users_units():
    X = pd.DataFrame(
        {
            "day": pd.to_datetime(["2020-01-01", "2020-01-03", "2021-06-01", "2021-06-05"]),
            "dose": [0.00001, 0.00002, 0.00008, 0.00009],
            "pet": ["cat", "dog", "dog", "dog"],
        }
    )
    traits = profiles(X, {"mine": pd.DataFrame({"k2": [0, 0, 1, 1]})}).traits
    first = traits[traits["cluster"] == 0].set_index("column")
    assert first["value_text"].to_dict() == {"day": "2020-01-02", "dose": "0.000015", "pet": "50%"}
    assert first.loc["pet", ["level", "overall_text"]].tolist() == ["cat", "25%"]


def test_a_cluster_with_no_known_value_has_no_mean():
    X = pd.DataFrame({"x": [1, 2, 3, np.nan, np.nan], "y": [0, 1, 0, 8, 9]})
    traits = profiles(X, {"mine": pd.DataFrame({"k2": [0, 0, 0, 1, 1]})}).traits
    (trait,) = traits[(traits["cluster"] == 1) & (traits["column"] == "x")].itertuples()
    assert (trait.is_missing, trait.value_text, trait.overall_text) == (True, "100%", "40%")


def test_only_the_strongest_traits_are_kept():
    X = np.random.default_rng(0).normal(size=(ROWS, 50))
    X[:, 40] += 5 * GROUP
    traits = profiles(X, LABELS).traits
    assert traits.groupby("cluster").size().tolist() == [MAX_TRAITS] * 3
    assert traits["column"][0] == "x40"


def test_tiny_tables_one_cluster_and_unused_labels():
    found = profiles([[0], [1]], {"mine": pd.DataFrame({"k1": [0, 0], "k5": [0, 3]})})
    assert found.clusters[["k", "cluster", "rows"]].to_numpy().tolist() == [
        [1, 0, 2],
        [5, 0, 1],
        [5, 3, 1],
    ]
    assert found.traits["k"].tolist() == [5, 5]
    assert found.typical["position"].tolist() == [0, 1, 0, 1]
    assert found.importance["separation"].tolist() == [0, 1]


def test_labels_must_fit_the_table():
    with pytest.raises(RulecutError, match="'mine' labels 80 rows, not 10"):
        profiles(table()[:10], LABELS)
