"""Small inputs on which other tools go wrong, each with others of its kind."""

import math
from fractions import Fraction
from html.parser import HTMLParser

import naive
import numpy as np
import pandas as pd
import pytest
from tree.reading import assert_agree, by_text

from rulecut import (
    DivClus,
    RulecutError,
    RulecutNotice,
    RuleSearch,
    ceiling,
    compare,
    explained_inertia,
    kmeans,
    read_table,
    type_columns,
    ward,
)


@pytest.fixture(params=["divclus", "search"])
def fit(request):
    def fitted(X, k):
        model = DivClus(k) if request.param == "divclus" else RuleSearch(k, effort=0.02)
        return model.fit(pd.DataFrame(X) if isinstance(X, dict) else X)

    return fitted


def rules(model):
    return model.tree_.rules(sizes=False)


def test_pair_counts_do_not_overflow():
    i = np.arange(200_000)
    found = compare(i // 100_000, i % 2)
    assert found["adjusted_rand"] == pytest.approx(float(Fraction(-1, 199_998)), rel=1e-12)
    assert found["wallace"] == pytest.approx(float(Fraction(49_999, 99_999)), rel=1e-12)


@pytest.mark.parametrize(("a", "b"), [([0, 1, 2], [0, 1, 2]), ([1, 1, 1], [2, 2, 2])])
def test_equal_trivial_partitions_agree_fully(a, b):
    found = compare(a, b)
    assert found["transfer"] == 0
    assert [found[name] for name in ("rand", "jaccard", "adjusted_rand", "wallace")] == [1] * 4
    assert math.isnan(found["lerman"])


def test_labels_may_be_text_or_negative_but_not_of_different_lengths():
    assert compare(list("aabb"), [-1, -1, -5, 3]) == compare([0, 0, 1, 1], [0, 0, 1, 2])
    with pytest.raises(RulecutError, match=r"3\D+5"):
        compare([0, 1, 2], [0, 1, 2, 3, 4])


@pytest.mark.parametrize(("values", "k"), [([0, 1, 10, 11], 3), ([0, 1, 5], 2), ([0, 1, 5], 3)])
@pytest.mark.parametrize("method", [ward, kmeans])
def test_tied_heights_give_exactly_k_clusters(method, values, k):
    assert method(np.c_[values], [k])[f"k{k}"].nunique() == k


def test_too_few_distinct_rows_give_fewer_clusters_and_a_notice(fit):
    X = [[0], [0], [1], [1]]
    with pytest.warns(RulecutNotice, match="Only 2 of the 3"):
        model = fit(X, 3)
    assert model.labels_.tolist() == [0, 0, 1, 1]
    assert (model.n_clusters_, model.explained_inertia_) == (2, pytest.approx(100))
    for method in (ward, kmeans):
        with pytest.warns(RulecutNotice, match="Only 2 of the 3"):
            assert explained_inertia(X, method(X, [3])["k3"]) == pytest.approx(100)


def test_one_cluster(fit):
    frame = pd.DataFrame({"x": [1, 2, 4]})
    model = fit(frame, 1)
    assert (rules(model), model.explained_inertia_) == (["all rows"], 0)
    assert model.feature_importances_.tolist() == [0]
    assert assert_agree(model.tree_, frame).tolist() == [0, 0, 0]
    assert ward(frame, [1])["k1"].tolist() == kmeans(frame, [1])["k1"].tolist() == [0, 0, 0]


@pytest.mark.parametrize(
    "X", [[[1], [2], [9]], pd.Series([1, 2, 9], name="x"), pd.DataFrame({"c": list("aab")})]
)
def test_a_single_column(fit, X):
    labels = fit(X, 2).predict(X)
    assert labels[0] == labels[1] != labels[2]


@pytest.mark.slow
def test_more_columns_than_rows(fit):
    X = np.random.default_rng(0).normal(size=(5, 60))
    model = fit(X, 3)
    assert model.explained_inertia_ == pytest.approx(naive.explained(naive.embed(X), model.labels_))
    assert model.explained_inertia_ <= ceiling(X, [3])[3]
    assert ward(X, [3])["k3"].nunique() == 3


@pytest.mark.parametrize(
    "values",
    [
        [16777216, 16777217],
        [2**53 - 2, 2**53 - 1],
        [1.0, np.nextafter(1, 2)],
        [1e-200, 2e-200],
        [1_700_000_000_000_000_000, 1_700_000_001_000_000_000],
        pd.to_datetime([1_700_000_000_000_000_000, 1_700_000_001_000_000_000]),
    ],
)
def test_close_values_can_be_separated(fit, values):
    frame = pd.DataFrame({"x": values})
    assert assert_agree(fit(frame, 2).tree_, frame).tolist() == [0, 1]


def test_whole_numbers_too_close_for_a_float_get_a_notice(fit):
    assert "beyond 2^53" in fit({"x": [0, 2**60, 2**60 + 1]}, 2).notices_[0]


@pytest.mark.parametrize(
    ("values", "threshold"),
    [
        ([0.00001, 0.00002, 0.00008, 0.00009], "0.00005"),
        ([2, 3], "2"),
        ([0, 100], "50"),
        ([-3, 4], "0"),
        ([-0.31, -0.29], "-0.3"),
        ([1234.5, 2765.4], "2000"),
        ([0.12345, 0.12347], "0.12346"),
    ],
)
def test_the_threshold_is_the_shortest_decimal_in_the_gap(fit, values, threshold):
    assert rules(fit({"x": values}, 2)) == [f"x ≤ {threshold}", f"x > {threshold}"]


def test_a_new_row_on_a_threshold(fit):
    tree = fit({"x": [0.1, 0.2, 0.4, 0.5]}, 2).tree_
    assert assert_agree(tree, pd.DataFrame({"x": [0.3, 0.1 + 0.2]})).tolist() == [0, 1]
    tree = fit({"d": pd.to_datetime(["2023-11-05", "2024-02-10"])}, 2).tree_
    new = pd.DataFrame({"d": pd.to_datetime(["2023-12-31", "2024-01-01"])})
    assert assert_agree(tree, new).tolist() == [0, 1]


def test_constant_columns_and_unused_levels_are_left_out(fit):
    useful = {"x": [1.0, 2.0, 9.0], "c": pd.Categorical(list("aab"), list("abz"))}
    model = fit({"tenth": [0.1] * 3, "one": ["u"] * 3, "empty": [np.nan] * 3, **useful}, 2)
    assert model.notices_ == [
        "Unused levels of 'c' are left out: 'z'.",
        "Constant columns are left out: 'tenth', 'one', 'empty'.",
    ]
    assert model.explained_inertia_ == pytest.approx(fit(useful, 2).explained_inertia_)
    assert model.feature_importances_[:3].tolist() == [0, 0, 0]


def test_na_and_none_are_countries(fit, saved):
    frame = read_table(saved("country,x\nNA,1\nNone,1\nFR,1\n,1\n"))
    assert sorted(frame["country"].cat.categories) == ["FR", "NA", "None"]
    assert frame["country"].isna().tolist() == [False, False, False, True]
    levels = {"country": ["FR", "NA", "None"]}
    assert len(set(assert_agree(fit(frame, 4).tree_, frame, levels))) == 4


@pytest.mark.parametrize("mark", ["NA", "?", " "])
def test_a_mark_in_a_numeric_column_is_missing(fit, saved, mark):
    path = saved(f"x,c\n1.5,a\n{mark},a\n2,a\n9,a\n10,a\n")
    frame = read_table(path)
    np.testing.assert_array_equal(frame["x"], [1.5, np.nan, 2, 9, 10])
    model = fit(frame, 2)
    assert model.predict(pd.read_csv(path, dtype=str)).tolist() == model.labels_.tolist()


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA])
def test_a_row_with_a_missing_category_meets_its_rule(fit, gap):
    frame = pd.DataFrame({"c": ["a", "a", gap, "b", "b", "c"], "x": [0, 1, 0, 8, 9, 8]})
    for k in (2, 3, 4):
        model = fit(frame, k)
        met = by_text(rules(model), frame, {"c": list("abc")})
        assert met[2].tolist() == [label == model.labels_[2] for label in range(k)]


def test_a_new_level_follows_a_stated_branch_and_is_flagged(fit):
    model = fit({"c": list("aaabbc")}, 3)
    new = pd.DataFrame({"c": ["a", "z"]})
    with pytest.warns(
        RulecutNotice, match="'c' has levels unseen in training, in 1 of 2 rows: 'z'"
    ):
        labels = model.predict(new)
    assert model.tree_.rules(sizes=False, complete=True)[labels[1]].endswith("or new")
    assert model.tree_.flags(new).tolist() == ["", "unseen level in c"]


@pytest.mark.filterwarnings("error")
def test_a_batch_that_lacks_a_level_changes_nothing(fit):
    frame = pd.DataFrame({"c": list("aaabbc")})
    model = fit(frame, 3)
    for row, level in enumerate(frame["c"]):
        for batch in ([level], pd.Categorical([level]), pd.Categorical([level], list("zcba"))):
            assert model.predict(pd.DataFrame({"c": batch})) == model.labels_[row]


@pytest.mark.parametrize("levels", [20, 33, 200])
def test_many_levels_are_grouped_by_a_stated_heuristic(fit, levels):
    rng = np.random.default_rng(0)
    codes = rng.permutation(np.arange(1000) % levels)
    frame = pd.DataFrame({"c": codes.astype(str), "x": codes % 2 + rng.normal(size=1000) / 100})
    with pytest.warns(RulecutNotice, match="'c' is heuristic"):
        model = fit(frame, 2)
    assert compare(model.labels_, codes % 2)["transfer"] == 0


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("id", range(12)),
        ("customer_id", np.arange(12.0)),
        ("Unnamed: 0", range(12)),
        ("name", [f"person {i}" for i in range(12)]),
        ("name", [None, *(f"person {i}" for i in range(11))]),
        ("orderID", [f"o{min(i, 10)}" for i in range(12)]),
    ],
)
def test_an_id_never_enters_a_rule(fit, name, ids):
    x = [1, 2, 3] * 4
    model = fit({name: ids, "x": x}, 4)
    assert f"{name!r} names the rows" in model.notices_[0]
    assert rules(model) == rules(fit({"x": x}, 4))


@pytest.mark.parametrize(("name", "form"), [("id", "{}"), ("who", "person {}")])
def test_a_file_s_id_names_the_rows(fit, saved, name, form):
    lines = [f"{form.format(i)},{i % 3}" for i in range(12)]
    frame = read_table(saved("\n".join([f"{name},x", *lines])))
    assert frame.index.name == name
    assert [column.name for column in fit(frame, 4).tree_.columns] == ["x"]


def test_questions_on_one_column_merge(fit):
    assert sorted(rules(fit({"x": [0, 0, 4, 4, 8, 8]}, 3))) == ["2 < x ≤ 6", "x > 6", "x ≤ 2"]
    assert sorted(rules(fit({"c": list("aaabbc")}, 3))) == ["c = a", "c = b", "c = c"]
    order = pd.Categorical(list("abcdef"), ordered=True)
    frame = type_columns(pd.DataFrame({"o": order, "x": [0, 0, 5, 5, 10, 10]}), inertia_only=["x"])
    assert sorted(rules(fit(frame, 3))) == ["c ≤ o ≤ d", "o ≤ b", "o ≥ e"]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.texts.append(data)


@pytest.mark.parametrize("text", ["O'Brien", "<b>x</b>", "=1+1", "$x$", 'a"b', "&amp;", "'); --"])
def test_hostile_names_and_levels_stay_text(fit, text):
    frame = pd.DataFrame({text: [text, "plain", "plain"]})
    model = fit(frame, 2)
    assert assert_agree(model.tree_, frame, {text: [text, "plain"]}).tolist() == [0, 1, 1]
    html = model.tree_._repr_html_()
    assert Page(html).tags == {"table", "caption", "tr", "th", "td", "code"}
    assert set(rules(model)) <= set(Page(html).texts)
    assert "mathjax_ignore" in html
