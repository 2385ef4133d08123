"""The printed text, the SQL and `predict` select the same rows."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from tree.reading import assert_agree, by_duckdb, by_sqlite, by_text
from tree.samples import mixed_table, new_rows

from rulecut import DivClus, RuleSearch, read_table, type_columns

MODELS = [DivClus(7), RuleSearch(5, effort=0.01)]
each_model = pytest.mark.parametrize("model", MODELS, ids=["divclus", "search"])


@each_model
@pytest.mark.parametrize("seed", range(36))
def test_on_training_rows_and_new_rows(model, seed):
    frame, levels = mixed_table(seed)
    tree = model.fit(frame).tree_
    labels = assert_agree(tree, frame, levels)
    assert labels.tolist() == model.labels_.tolist()
    assert np.bincount(labels).tolist() == tree.sizes
    assert not tree.flags(frame).any()
    assert_agree(tree, new_rows(frame, tree, seed), levels)


def survey(rng, n, extra):
    """Rows as a file writes them, and as they are meant. ``extra`` is only in new rows."""
    cells = {
        "colour": [("red", "red")] * 4 + [("Red ", "red"), ("blue", "blue"), ("?", None)],
        "size": [("S", "S"), ("L", "L"), ("XL", "XL"), ("XL", "XL"), ("xl", "XL"), ("n/a", None)],
        "code": [(1, 1), (2, 2), (5, 5), (-9, None)],
        "income": [(x, x) for x in (10.5, 20.0, 35.0, 80.0)] + [(-999.0, None)],
        "age": [(x, x) for x in (18, 26, 27, 39, 40, 75)] + [(-1, None)],
        "hour": [(x, x) for x in (0, 6, 7, 12, 18, 23)],
        "until": [(pd.Timestamp(f"{y}-03-01"),) * 2 for y in (2020, 2021, 2023)]
        + [(pd.Timestamp("9999-12-31"), None)],
    }
    raw, clean = {}, {}
    for name, pairs in cells.items():
        pairs = pairs + [(x, x) for x in extra.get(name, ())]
        chosen = [pairs[i] for i in rng.integers(len(pairs), size=n)]
        raw[name] = [written for written, _ in chosen]
        clean[name] = pd.Series([meant for _, meant in chosen], dtype=object)
    return pd.DataFrame(raw), pd.DataFrame(clean)


@each_model
@pytest.mark.parametrize("seed", range(7))
def test_on_a_file_with_spellings_marks_and_bins(model, seed, saved):
    rng = np.random.default_rng(seed)
    raw, clean = survey(rng, 150, {})
    order = ["XS", "S", "M", "L", "XL"]
    frame = read_table(
        saved(raw.to_csv(index=False)),
        kinds={"code": "nominal", "hour": "nominal"},
        orders={"size": order},
        bins={"age": [26, 32, 39], "hour": [6, 12, 18]},
        missing={"code": [-9], "income": [-999], "age": [-1], "until": ["9999-12-31"]},
    )
    # Enough clusters that the second column cannot supply every question.
    model = clone(model).set_params(n_clusters=8)
    tree = model.fit(frame.iloc[:, [seed, (seed + 1) % 7]]).tree_
    assert frame.columns[seed] in [column.name for column in tree.columns]
    levels = {"colour": ["red", "blue"], "size": order, "code": [1, 2, 5]}
    assert assert_agree(tree, raw, levels, clean).tolist() == model.labels_.tolist()
    assert tree.predict(frame).tolist() == model.labels_.tolist()
    extra = {"colour": ["green", None], "size": ["XS", "M", "XXL"], "code": [7], "age": [30, 32]}
    raw, clean = survey(rng, 200, extra | {"hour": [None], "income": [None, 15.0]})
    assert_agree(tree, raw, levels, clean)


def test_a_date_that_marks_a_gap_is_one_in_sqlite_with_or_without_its_time():
    days = pd.DataFrame({"d": ["2020-01-01", "2020-01-02", "2024-01-01", "9999-12-31"]})
    model = DivClus(2).fit(type_columns(days, missing={"d": ["9999-12-31"]}))
    assert model.labels_.tolist() == [0, 0, 1, 0]
    for stored in (days, days + " 00:00:00"):
        assert by_sqlite(model.tree_.to_sql(), stored) == [0, 0, 1, 0]


def test_a_mark_that_the_user_turned_into_a_level_is_a_level(saved):
    frame = read_table(saved("c,x\n" + "a,1\nb,5\n?,9\n" * 4))
    frame["c"] = frame["c"].cat.add_categories("?").fillna("?")
    tree = DivClus(3).fit(frame[["c"]]).tree_
    new = pd.DataFrame({"c": ["a", "b", "?", None]})
    assert len(set(assert_agree(tree, new, {"c": ["a", "b", "?"]})[:3])) == 3


def test_a_column_of_text_and_numbers_is_text_in_sql():
    model = DivClus(3).fit(pd.DataFrame({"c": [1, 2, "3+", "1"] * 3}))
    assert "mixes text" in model.notices_[0]
    text = pd.DataFrame({"c": ["1", "2", "3+", "1"] * 3})
    assert (
        assert_agree(model.tree_, text, {"c": ["1", "2", "3+"]}).tolist() == model.labels_.tolist()
    )


def test_a_float32_on_a_threshold_passes_in_either_precision():
    for low in np.arange(1, 40) / 10:
        frame = pd.DataFrame({"x": np.float32([low, low + 0.1])})
        tree = DivClus(2).fit(frame).tree_
        bound = float(tree.rules(sizes=False)[0].removeprefix("x ≤ "))
        assert (frame["x"] <= bound).tolist() == [True, False]
        assert tree.predict(np.float32([[bound]])) == tree.predict([[bound]]) == 0


def test_times_with_a_zone_are_printed_with_theirs():
    frame = pd.DataFrame(
        {"t": pd.to_datetime(["2024-01-01 08:00+09:00", "2024-01-01 12:00+09:00"])}
    )
    assert DivClus(2).fit(frame).tree_.rules(sizes=False) == [
        "t < 2024-01-01 UTC",
        "t ≥ 2024-01-01 UTC",
    ]


@pytest.mark.parametrize("typed", [lambda frame: frame, type_columns], ids=["frame", "reader"])
def test_an_ordinal_level_that_training_lacks_follows_the_order(typed):
    order = ["XS", "S", "M", "L", "XL"]
    sizes = pd.Categorical(["S"] * 3 + ["L"] * 9, order, ordered=True)
    tree = DivClus(2).fit(typed(pd.DataFrame({"size": sizes}))).tree_
    new = pd.DataFrame({"size": order})
    assert assert_agree(tree, new, {"size": order}).tolist() == [0, 0, 1, 1, 1]
    assert (tree.flags(new) != "").tolist() == [True, False, True, False, True]


def test_the_reader_of_rules_can_tell_rows_apart():
    frame = pd.DataFrame({"x": [1.0, 2.0, None], "a b": ["u", "v, w", "z"]})
    rules = ['(x ≤ 1 or missing) and a b ≠ "v, w"', "1 < x ≤ 2", "a b in {u} or new"]
    met = by_text(rules, frame, {"a b": ["u", "v, w"]})
    assert met.T.tolist() == [[True, False, True], [False, True, False], [True, False, True]]


@each_model
@pytest.mark.parametrize(
    "name", ["dogs.csv", "loire-wine.csv", "penguins_raw.csv", "telco.csv", "adult.data"]
)
def test_on_real_tables(model, name, real_data):
    frame = read_table(real_data / "tables" / name)
    tree = model.fit(frame).tree_
    rows = frame[[column.name for column in tree.columns]].iloc[:1500]
    levels = {name: rows[name].cat.categories for name in rows.select_dtypes("category")}
    assert assert_agree(tree, rows, levels).tolist() == model.labels_[:1500].tolist()


def test_the_sql_runs_on_a_file_s_own_spellings(real_data):
    path = real_data / "tables" / "adult.data"
    model = DivClus(15).fit(read_table(path))
    raw = pd.read_csv(path, names=model.feature_names_in_)
    for engine in (by_sqlite, by_duckdb):
        assert engine(model.tree_.to_sql(), raw) == model.labels_.tolist()
    assert model.predict(raw).tolist() == model.labels_.tolist()
