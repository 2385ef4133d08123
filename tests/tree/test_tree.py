"""A fitted tree: cutting it, showing it, and giving it new rows."""

import numpy as np
import pandas as pd
import pytest

from rulecut import DivClus, RulecutError, type_columns


@pytest.fixture(scope="module")
def tree():
    frame = pd.DataFrame({"x": [1, 2, 8, 9, 8, 9], "c": list("aaaabb"), "same": 0})
    return DivClus(3, scale=False).fit(frame).tree_


def test_it_prints_as_its_rules(tree):
    assert repr(tree).splitlines() == [
        "3 clusters that explain 97.9% of the inertia",
        "  0: x ≤ 5 [2 rows]",
        "  1: x > 5 and c = a [2 rows]",
        "  2: x > 5 and c = b [2 rows]",
    ]
    assert repr(tree.cut(1)).splitlines() == [
        "1 cluster that explains 0.0% of the inertia",
        "  0: all rows [6 rows]",
    ]


def test_a_notebook_gets_a_row_per_cluster(tree):
    html = tree._repr_html_()
    assert html.count("<tr>") == 4
    assert "x &gt; 5 and c = b" in html
    assert "97.9%" in html


def test_a_cut_is_the_tree_that_fewer_clusters_would_give():
    X = np.random.default_rng(0).normal(size=(50, 3))
    whole = DivClus(6).fit(X).tree_
    assert [whole.cut(k) for k in range(1, 7)] == [DivClus(k).fit(X).tree_ for k in range(1, 7)]


@pytest.mark.parametrize("k", [0, 4, 2.0, "2"])
def test_an_impossible_cut_is_refused(tree, k):
    with pytest.raises(RulecutError, match="1 to 3 clusters"):
        tree.cut(k)


def test_columns_are_matched_by_name(tree):
    new = pd.DataFrame({"other": [[1], [2], [3]], "c": list("bab"), "x": [0, 7, 7]}, [5, 5, 0])
    assert tree.predict(new).tolist() == [0, 1, 2]
    assert tree.predict(new[:0]).tolist() == []


@pytest.mark.parametrize(
    "dtype", ["Int64", "float32", "object", "str", "category", "int8[pyarrow]"]
)
def test_numbers_may_come_in_any_type(tree, dtype):
    x = pd.Series([0, 7, None], dtype="Int64").astype(dtype)
    new = pd.DataFrame({"x": x, "c": "a"})
    assert tree.predict(new).tolist() == [0, 1, 1]
    assert tree.flags(new).tolist() == ["", "", "missing value in x"]


def test_dates_may_come_in_any_type():
    days = pd.Series(pd.to_datetime(["2020-01-01", "2022-01-01", "2022-01-01", None]))
    forms = [days, days.dt.date, days.astype("timestamp[s][pyarrow]"), days.dt.as_unit("ns")]
    for training in forms:
        tree = DivClus(2).fit(training[:3].to_frame("d")).tree_
        for new in [*forms, days.astype(str), days.astype("category"), days.dt.tz_localize("UTC")]:
            assert tree.predict(new.to_frame("d")).tolist() == [0, 1, 1, 1]
    for new in (["01/02/2020"], [20200101]):
        with pytest.raises(RulecutError, match="'d' must hold dates in ISO 8601 form"):
            tree.predict(pd.DataFrame({"d": new}))


@pytest.mark.parametrize("levels", [[1, 2], ["1", "2"]])
def test_codes_match_as_text_whole_numbers_or_floats(levels):
    tree = DivClus(2).fit(pd.DataFrame({"c": pd.Categorical(levels)})).tree_
    for new in ([2, 1], [2.0, 1.0], ["2", "1"]):
        assert tree.predict(pd.DataFrame({"c": new})).tolist() == [1, 0]
        assert not tree.flags(pd.DataFrame({"c": new})).any()


def test_a_binned_column_takes_numbers_in_any_type_or_its_own_labels():
    typed = type_columns(pd.DataFrame({"age": ["20", "?", "60", "70"]}), bins={"age": [30]})
    model = DivClus(3).fit(typed)
    for new in ([30, None, 31, 99], ["30", "?", "31", "99"], typed["age"]):
        assert model.predict(pd.DataFrame({"age": new})).tolist() == model.labels_.tolist()


def test_a_column_named_like_a_number_is_quoted():
    assert DivClus(2).fit(pd.DataFrame([1, 9])).tree_.rules(sizes=False) == ['"0" ≤ 5', '"0" > 5']


def test_a_new_ordinal_level_counts_as_known():
    grades = pd.Categorical(["a", "b", "a", "b", None], ordered=True)
    frame = pd.DataFrame({"g": grades, "x": [0, 0, 0, 0, 1]})
    tree = DivClus(2).fit(type_columns(frame, inertia_only=["x"])).tree_
    assert tree.rules(sizes=False) == ["g is known", "g is missing"]
    assert tree.predict(pd.DataFrame({"g": ["z", None]})).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("new", "message"),
    [
        (pd.DataFrame({"c": ["a"]}), "lacks: 'x'"),
        (pd.DataFrame({"x": ["many"], "c": "a"}), "'x' must hold numbers"),
        (pd.DataFrame({"x": pd.to_datetime(["2020-01-01"]), "c": "a"}), "'x' must hold numbers"),
        (pd.DataFrame({"x": [1, np.inf], "c": "a"}), "'x' holds infinity in row 1"),
        (np.zeros((1, 2)), "3 columns, not 2"),
    ],
)
def test_bad_new_rows_are_refused(tree, new, message):
    with pytest.raises(RulecutError, match=message):
        tree.predict(new)
