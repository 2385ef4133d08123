"""Bootstrap refits against trees that the estimator fits on the same resamples."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from rulecut import DivClus, RulecutError, RulecutNotice, RuleSearch, stability
from rulecut.assess.budget import affordable
from rulecut.assess.stability import bootstrap, quick_bootstrap, summarise
from rulecut.cluster.space.space import as_space
from rulecut.core.compute.seeds import stream
from rulecut.core.notices import collect_notices


def table(seed=0, rows=90):
    """Three groups, of which two overlap, in a table with every kind of column."""
    rng = np.random.default_rng(seed)
    group = np.arange(rows) % 3
    return pd.DataFrame(
        {
            "x": np.array([0, 2, 9])[group] + rng.normal(size=rows),
            "y": np.where(rng.random(rows) < 0.1, np.nan, group + rng.normal(size=rows)),
            "kind": np.array(list("abcd"))[group + (rng.random(rows) < 0.3)],
        }
    )


def resample(rows, number, seed=0):
    return np.sort((stream(seed, "bootstrap", number).random(rows) * rows).astype(int))


def best_jaccard(members, other, weights):
    return max(
        weights[members & (other == c)].sum() / weights[members | (other == c)].sum()
        for c in set(other)
    )


@pytest.mark.parametrize("weighted", [False, True])
def test_mean_best_jaccard(weighted):
    X = table()
    weights = np.random.default_rng(1).uniform(0.5, 3, len(X)) if weighted else np.ones(len(X))
    found = stability(X, [2, 5], replicates=8, random_state=3, sample_weight=weights).clusters
    assert found["k"].tolist() == [2] * 2 + [5] * 5
    assert (found["replicates"] == 8).all()
    assert found["jaccard"].min() < 0.9
    for k, rows in found.groupby("k"):
        own = DivClus(k).fit(X, sample_weight=weights).labels_
        refits = [
            DivClus(k).fit(X.iloc[drawn], sample_weight=weights[drawn]).predict(X)
            for drawn in (resample(len(X), number, 3) for number in range(8))
        ]
        expected = [[best_jaccard(own == c, other, weights) for other in refits] for c in range(k)]
        np.testing.assert_allclose(rows["jaccard"], np.mean(expected, axis=1), atol=1e-8)
        low = np.quantile(expected, 0.05, axis=1)
        np.testing.assert_allclose(rows["jaccard_low"], low, atol=1e-8)


def test_recurrence_and_range_of_a_threshold():
    """Two columns vie for the first question, and each wins in some resamples."""
    rng = np.random.default_rng(2)
    X = pd.DataFrame(rng.normal(size=(120, 2)) + 2.5 * (np.arange(120) % 2)[:, None]).add_prefix(
        "x"
    )
    own = DivClus(2).fit(X).tree_.splits[0].question
    asked = [DivClus(2).fit(X.iloc[resample(120, n)]).tree_.splits[0].question for n in range(60)]
    same = sorted(q.threshold for q in asked if q.column.name == own.column.name)
    assert 20 < len(same) < 60
    (row,) = stability(X, [2], replicates=60).questions.itertuples()
    tail = int(0.05 * (len(same) - 1))
    assert (row.column, row.threshold) == (own.column.name, own.threshold)
    assert row.recurrence == len(same) / 60
    assert (row.low, row.high) == (same[tail], same[-1 - tail])
    assert [float(end) for end in row.range_text.split(" to ")] == [row.low, row.high]


def test_a_question_recurs_when_the_splits_come_in_another_order():
    """Two pairs of groups are equally worth splitting."""
    rng = np.random.default_rng(0)
    x = np.repeat([0, 10, 100, 110], 30) + rng.normal(size=120)
    second = {DivClus(3).fit(x[resample(120, n), None]).tree_.splits[1].cluster for n in range(20)}
    assert second == {0, 1}
    questions = stability(x, [3, 4], replicates=20).questions
    assert questions["recurrence"][questions["k"] == 4].tolist() == [1, 1, 1]
    assert 0 < questions["recurrence"][questions["k"] == 3].iloc[1] < 1


def test_ranges_are_in_the_columns_own_terms():
    high = np.arange(60) % 2
    grades = pd.Categorical.from_codes(high + 1, ["poor", "fair", "good", "top"], ordered=True)
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(high * 700 + np.arange(60), unit="D")
    texts = {
        name: stability(pd.DataFrame({name: values}), [2], replicates=5).questions.iloc[0]
        for name, values in {"grade": grades, "day": days, "colour": high.astype(str)}.items()
    }
    assert [row["recurrence"] for row in texts.values()] == [1, 1, 1]
    assert texts["grade"]["range_text"] == "fair"
    assert texts["day"]["range_text"].startswith("202")
    assert texts["colour"]["range_text"] == ""
    assert np.isnan(texts["colour"]["threshold"])


def test_noise_is_less_stable_than_groups():
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(150, 4))
    groups = noise + 10 * (np.arange(150) % 3)[:, None]
    assert stability(groups, [3], replicates=10).clusters["jaccard"].min() > 0.95
    assert stability(noise, [3], replicates=10).clusters["jaccard"].max() < 0.75


@pytest.mark.parametrize(("method", "estimator"), [("divclus", DivClus), ("search", RuleSearch)])
def test_sharding_changes_nothing(method, estimator):
    X = table(rows=45)
    trees = {k: estimator(k).fit(X).tree_ for k in (2, 4)}
    whole = summarise(trees, bootstrap(X, trees, range(4), method=method))
    shards = [bootstrap(X, trees, part, method=method) for part in ([3, 1], [], [0], [2])]
    for one, other in zip(whole, summarise(trees, pd.concat(shards)), strict=True):
        assert len(one)
        pd.testing.assert_frame_equal(one, other, check_exact=True)


def test_the_search_is_refitted_by_the_search():
    X = table(rows=45)
    own = RuleSearch(4, max_depth=2).fit(X).labels_
    found = stability(X, [4], method="search", replicates=1, max_depth=2).clusters
    other = RuleSearch(4, max_depth=2).fit(X.iloc[resample(45, 0)]).predict(X)
    expected = [best_jaccard(own == c, other, np.ones(45)) for c in range(4)]
    np.testing.assert_allclose(found["jaccard"], expected, atol=1e-8)


def test_a_k_does_not_depend_on_the_others_but_on_the_seed():
    def at_three(ks, seed):
        clusters = stability(table(), ks, replicates=5, random_state=seed).clusters
        return clusters["jaccard"][clusters["k"] == 3].tolist()

    assert at_three([3], 0) == at_three([1, 3, 8], 0) != at_three([3], 1)


def test_a_large_table_is_sampled_with_a_notice():
    x = np.random.default_rng(0).normal(size=3000) + 50 * (np.arange(3000) < 30)
    with pytest.warns(RulecutNotice, match=r"samples of \d+ of the 3,000 rows"):
        found = stability(x, [2], replicates=10, max_rows=200, min_cluster_size=0.005)
    assert found.clusters["jaccard"].tolist() == [1, 1]


def test_a_tiny_table_gets_a_sentence():
    with pytest.warns(RulecutNotice, match="too small to measure stability"):
        tiny = stability(table(rows=6), [2, 3])
    none = stability(table(), [2], replicates=0)
    for empty, also, full in zip(tiny, none, stability(table(), [2], replicates=1), strict=True):
        assert empty.empty
        assert also.empty
        assert empty.dtypes.equals(full.dtypes)


def test_a_resample_may_lose_all_variation():
    found = stability([0] * 11 + [1], [1, 2, 5], replicates=30).clusters
    kept = np.mean([11 in resample(12, number) for number in range(30)])
    assert found["k"].tolist() == [1, 2, 2, 5, 5]
    assert found["jaccard"].iloc[0] == 1
    assert found["jaccard"].iloc[-1] == pytest.approx(kept + (1 - kept) / 12)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "ward"}, "Only rule trees"),
        ({"effort": 2}, "no option 'effort'"),
        ({"replicates": -1}, "replicates must be at least 0"),
        ({"replicates": 10**9}, "replicates must be at most 10,000"),
        ({"random_state": -1}, "random_state"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(RulecutError, match=message):
        stability(table(), [2], **options)


def test_mismatched_trees_and_shards_are_refused():
    trees = {3: DivClus(3).fit(table()).tree_}
    with pytest.raises(RulecutError, match="not fitted on this table"):
        bootstrap(table(rows=60), trees, [0])
    raw = bootstrap(table(), trees, [0])
    with pytest.raises(RulecutError, match="given twice"):
        summarise(trees, pd.concat([raw, raw]))


@pytest.mark.parametrize(
    ("width", "fewest", "most"), [(50, 100, 100), (400, 11, 99), (1500, 10, 10)]
)
def test_only_wide_tables_get_fewer_refits(width, fewest, most):
    space = as_space(np.random.default_rng(0).normal(size=(500, width)))
    with collect_notices() as notices:
        count = affordable(space, 15, 100, 20_000, 1)
    assert fewest <= count <= most and len(notices) == (count < 100)
    assert affordable(space, 15, 100, 20_000, None) == 100
    assert affordable(space, 15, 3, 20_000, 1) == 3


@pytest.mark.slow
def test_quick_refits_are_as_strict_as_full_searches():
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(200, 5))
    for X, low, high in ((noise, 0, 0.6), (noise + 10 * (np.arange(200) % 4)[:, None], 0.95, 1)):
        space, trees = as_space(X), {4: RuleSearch(4).fit(X).tree_}
        quick = quick_bootstrap(space, trees, range(8))
        full = bootstrap(space, trees, range(8), method="search")
        assert quick.dtypes.equals(full.dtypes)
        assert low < quick["jaccard"].mean() <= high
        assert quick["jaccard"].mean() == pytest.approx(full["jaccard"].mean(), abs=0.07)


def test_a_merged_segment_comes_back_if_its_parts_do():
    x = np.random.default_rng(0).normal(size=3000) + 20 * (np.arange(3000) % 3)
    tree = DivClus(3).fit(x[:, None]).tree_
    ends = tree.predict([[0], [40]])
    trees = {2: replace(tree, cluster_of=tuple(int(leaf in ends) for leaf in range(3)))}
    with pytest.warns(RulecutNotice, match=r"samples of [\d,]+ of the 3,000 rows"):
        found = summarise(trees, quick_bootstrap(as_space(x), trees, range(3)))
    assert found.clusters["jaccard"].tolist() == [1, 1]
    assert len(found.questions) == 2
    with pytest.raises(RulecutError, match="at most 10,000"):
        quick_bootstrap(as_space(x), trees, range(10**9))


def test_larger_ks_get_fewer_quick_refits():
    tree = DivClus(8).fit(table()).tree_
    trees = {k: tree.cut(k) for k in (2, 8)}
    found = summarise(trees, quick_bootstrap(as_space(table()), trees, range(4, 9))).clusters
    assert found.groupby("k")["replicates"].max().tolist() == [5, 2]
