"""`segment`, `explain` and their folders, from Python."""

import json
from contextlib import suppress
from pathlib import Path

import naive
import numpy as np
import pandas as pd
import polars as pl
import pytest
from api.shops import OPTIONS, by_sql, customers

import rulecut
from rulecut import RulecutError, RulecutNotice, explain, load_segments, load_tree, segment
from rulecut.api import saving
from rulecut.cluster.methods import METHODS, Method
from rulecut.cluster.methods.fit import Fit
from rulecut.pipeline.config import changed
from rulecut.pipeline.result import Result

TESTS = Path(__file__).parents[1]


def test_it_finds_plain_groups_by_itself():
    frame, kind = customers()
    found = segment(frame, ignore=["plan"], **OPTIONS)
    assert (found.k, found.has_structure, found.verdict) == (4, True, "separate")
    assert rulecut.compare(found.labels, kind)["transfer"] == 0
    assert (found.table()["stability"] > 0.95).all()


def test_a_finished_run_holds_no_second_copy_of_its_rows():
    made = segment(customers()[0], ignore=["plan"], **OPTIONS)._run.made
    assert {"candidates", "labels"} <= {key.kind for key in made}
    assert not any(stored.at_hand for stored in made.values())


def test_one_cloud_is_not_called_groups():
    found = segment(np.random.default_rng(0).normal(size=(400, 3)), clusters=(2, 5))
    assert (found.has_structure, found.verdict) == (False, "cloud")


def test_the_table_is_true_to_the_rows(found, rows):
    table, groups = found.table(), rows.groupby(found.labels)
    assert list(table)[:5] == ["name", "rule", "rows", "share", "stability"]
    assert table["rule"].tolist() == found.rules()
    assert table["rows"].tolist() == groups.size().tolist()
    assert table["share"].tolist() == pytest.approx((groups.size() / len(rows)).tolist())
    assert table["age"].tolist() == pytest.approx(groups["age"].mean().tolist())
    churn = (rows["churn"] == "Yes").groupby(found.labels).mean()
    assert table["churn = Yes"].tolist() == pytest.approx(churn.tolist())


def test_unprepared_columns_give_the_papers_inertia(rows):
    found = segment(rows, k=3, as_is=["*"], method="divclus", **OPTIONS)
    forming = rows[["age", "spend", "plan"]]
    assert found.explained_inertia == pytest.approx(
        naive.explained(naive.embed(forming), found.labels)
    )
    assert found.labels.tolist() == rulecut.DivClus(3).fit(forming).labels_.tolist()


def test_a_file_and_its_frames_give_the_same_segments(found, rows, tmp_path):
    rows.to_csv(tmp_path / "rows.csv", index=False)
    for source in (tmp_path / "rows.csv", pl.from_pandas(rows), rows.astype(str)):
        assert found.predict(source).tolist() == found.labels.tolist()
    assert segment(tmp_path / "rows.csv", k=4, **OPTIONS).rules() == found.rules()


@pytest.mark.parametrize(
    ("name", "k", "least"),
    [
        ("spend", 5, 0.85),
        ("survey", 3, 0.75),
        ("missing-codes", 2, 0.9),
        ("one-outlier", 3, 0.95),
        ("multi-select-text", None, None),
    ],
)
def test_raw_tables(name, k, least, tmp_path):
    path = TESTS / "raw" / f"{name}.csv"
    raw = pd.read_csv(path)
    found = segment(path, describe=["truth"] * ("truth" in raw))
    assert found.predict(raw).tolist() == found.labels.tolist()
    assert by_sql(found.to_sql("sqlite"), raw) == found.labels.tolist()
    assert len(found.decisions) and str(found.decisions["reason"][0]) in " ".join(found.notices)
    assert k in (None, found.k)
    if "truth" in raw and least:
        assert rulecut.compare(found.labels, raw["truth"])["adjusted_rand"] >= least
    found.save(tmp_path)
    assert load_segments(tmp_path).predict(raw).tolist() == found.labels.tolist()


def test_a_folder_gives_back_all_that_was_saved(found, rows, tmp_path):
    edited = found.merge([0, 1]).rename({0: "Ünï <b>"})
    for saved in (edited, found):
        saved.save(tmp_path, discard_edits=True)
        loaded = load_segments(tmp_path)
        pd.testing.assert_frame_equal(loaded.table(), saved.table())
        assert (loaded.summary, loaded.notices) == (saved.summary, saved.notices)
        assert (loaded.tree, loaded.labels.tolist()) == (saved.tree, saved.labels.tolist())
    assert not (tmp_path / "datasets/table/trees/edited.parquet").exists()
    assert load_tree(tmp_path / "datasets/table/trees/search.parquet", k=4) == found.tree
    assert load_segments(tmp_path).split(0).k == 5


def test_saving_never_replaces_a_file_of_the_users(found, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(RulecutError, match=r"report\.html"):
        found.save(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["report.html"]
    with pytest.raises(RulecutError, match="holds no segments"):
        load_segments(tmp_path)


def test_it_never_changes(found):
    before = found.labels.tolist(), found.names, found.rules()
    with suppress(ValueError):
        found.labels[:] = 9
    found.names.clear()
    found.rename({0: "x"}).merge([0, 1])
    with pytest.raises(AttributeError):
        found.k = 3
    assert (found.labels.tolist(), found.names, found.rules()) == before


def test_another_k(found, rows):
    assert found.with_k(2).rules() == segment(rows, k=2, **OPTIONS).rules()
    assert (found.with_k(7).k, found.with_k(1).rules()) == (7, ["all rows"])
    with pytest.warns(RulecutNotice, match="edits"):
        assert found.rename({0: "x"}).with_k(3).names[0] == "Segment 0"


def test_users_text_stays_text_in_a_notebook(found):
    named = found.rename({0: "<script>x</script>"})
    assert "<script>" not in named._repr_html_() and "&lt;script&gt;" in named._repr_html_()
    assert all(rule in repr(named) for rule in named.rules())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 0}, "k must be at least 1"),
        ({"k": 2.5}, "whole number"),
        ({"clusters": (5, 2)}, "above max"),
        ({"clusters": "2-5"}, "pair"),
        ({"method": "ward"}, "no method that gives rules"),
        ({"column_weights": {"agee": 2}}, "age"),
        ({"column_weights": {"age": -1}}, "column_weights"),
        ({"describ": ["churn"]}, "describe"),
    ],
)
def test_bad_options(rows, options, message):
    with pytest.raises(RulecutError, match=message):
        segment(rows, **options)


@pytest.mark.parametrize("count", [2, 3, 9])
def test_tiny_tables(count, tmp_path):
    found = segment(pd.DataFrame({"x": np.arange(count) ** 2.0}))
    assert (found.k, found.has_structure) == (min(count, 3), None)
    found.save(tmp_path)
    assert "too small" in found.summary


def test_explain_gives_several_rules_to_a_label(rows, tmp_path):
    given = np.where((rows["age"] > 45) == (rows["spend"] > 3800), "same", "cross")
    found = explain(rows, given, describe=["churn"])
    assert (found.names, found.fidelity) == (["cross", "same"], 1)
    assert found.predict(rows).tolist() == given.tolist()
    assert by_sql(found.to_sql("sqlite", names=True), rows) == given.tolist()
    assert all(" or " in rule for rule in found.rules())
    few = explain(rows.assign(given=given), "given", max_rules=2)
    assert few.fidelity == pytest.approx(np.mean(few.labels == given))
    assert few.tree.n_leaves == 2 and few.fidelity < 0.9
    found.rename({0: "Odd"}).save(tmp_path)
    assert (load_segments(tmp_path).names, load_segments(tmp_path).fidelity) == (["Odd", "same"], 1)


def test_explain_may_ask_about_columns_that_would_form_no_segments(rows):
    assert "region" in segment(rows, k=2).decisions["columns"].explode().tolist()
    found = explain(rows, rows["region"] == "west")
    assert found.fidelity == 1 and [column.name for column in found.tree.columns] == ["region"]
    assert (
        found.split(False).k == 3 and found.labels.tolist() == (rows["region"] == "west").tolist()
    )


def test_explain_sorts_numbers_as_numbers_and_pairs_by_id(rows):
    given = pd.Series(np.where(rows["age"] > 45, 10, 9), rows["customer_id"]).iloc[::-1]
    found = explain(rows, given)
    assert (found.names, found.fidelity) == (["9", "10"], 1)
    ones = explain(rows, 1 + (rows["age"] > 45), max_rules=np.int64(2))
    assert ones.rename({"1": "Young"}).names == ["Young", "2"]


def test_numpy_options_and_a_folder_that_holds_a_study(rows, tmp_path):
    found = segment(rows, k=np.int64(2), column_weights={"age": np.float64(1.5)}, **OPTIONS)
    found.save(tmp_path)
    config = tmp_path / "config.yaml"
    config.write_text(config.read_text().replace("datasets: [table]", "datasets: [table, other]"))
    with pytest.raises(RulecutError, match="a study of 'table', 'other'"):
        found.save(tmp_path)


@pytest.mark.parametrize(
    ("labels", "message"),
    [([0, 1], "Expected 400 labels"), ([0] * 400, "from 2 to"), ([None, 0, 1, 1] * 100, "missing")],
)
def test_bad_labels(rows, labels, message):
    with pytest.raises(RulecutError, match=message):
        explain(rows, labels)


def fit(space, ks):
    """A sixth method: bands of the first column."""
    ranks = space.table.numbers[:, 0].argsort().argsort()
    return Fit(labels={k: ranks * k // len(ranks) for k in ks})


def test_a_sixth_method_needs_one_declaration(rows, tmp_path, monkeypatch):
    monkeypatch.setitem(METHODS, "bands", Method("bands", "Bands", "It cuts a column.", __name__))
    plain = segment(rows, as_is=["*"], **OPTIONS)
    run = plain._run.under(changed(plain._run.spec, methods=["search", "kmeans", "bands"]))
    saving.save(run, tmp_path)
    scores = pd.read_parquet(tmp_path / "scores.parquet").set_index(["method", "k"])
    labels = Result.in_folder(tmp_path, "table", ["bands"]).labels("bands", [2])["k2"].to_numpy()
    expected = naive.explained(naive.embed(rows[["age", "spend", "plan"]]), labels)
    assert scores.loc[("bands", 2), "explained_inertia"] == pytest.approx(expected)
    assert "Bands" in (tmp_path / "report.html").read_text("utf-8")


def test_a_released_folders_sql_sets_case_aside_as_its_predict_does():
    found = load_segments(TESTS / "golden/v2/segments")
    raw = pd.read_csv(TESTS / "golden/v2/members.csv")
    raw["q1"], raw["q2"] = raw["q1"].str.upper(), raw["q2"].str.lower()
    assert list(by_sql(found.to_sql("sqlite"), raw)) == found.labels.tolist()
    assert found.predict(raw).tolist() == found.labels.tolist()


@pytest.mark.parametrize("version", ["v2", "v3"])
def test_a_released_folder_gives_what_it_gave(version):
    golden = TESTS / "golden" / version
    expected = json.loads((golden / "segments.json").read_text(encoding="utf-8"))
    found, raw = load_segments(golden / "segments"), pd.read_csv(TESTS / "golden/v2/members.csv")
    assert (found.names, found.rules(complete=True)) == (expected["names"], expected["rules"])
    assert " ".join(map(str, found.labels)) == expected["labels"]
    in_sql = [-1 if label is None else label for label in by_sql(found.to_sql(), raw)]
    assert found.predict(raw).tolist() == in_sql == found.labels.tolist()
    assert found.table()["rows"].tolist() == np.bincount(found.labels[found.labels >= 0]).tolist()
    assert found.explained_inertia == pytest.approx(expected["explained_inertia"])


def test_an_outcomes_rate_is_among_the_rows_that_have_it():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"age": np.repeat([20, 60], 100) + rng.normal(size=200)})
    frame["left"] = rng.choice(np.array(["yes", "no", None]), 200, p=[0.4, 0.1, 0.5])
    found = segment(frame, describe=["left"], k=2)
    known = frame.assign(segment=found.labels).dropna()
    rates = (known["left"] == "yes").groupby(known["segment"]).mean()
    assert found.table()["left = yes"].tolist() == pytest.approx(rates.tolist())
    assert f"left = yes: {(known['left'] == 'yes').mean():.0%}" in str(found)


def test_boxes_to_tick_go_by_their_answers():
    rng, asked = np.random.default_rng(0), "Which do you serve? Please select all that apply. - "
    likes = rng.random((400, 2)).repeat(2, axis=1) + rng.normal(0, 0.1, (400, 4)) > 0.5
    dishes = ["Corn", "Rolls", "Yams", "Squash"]
    frame = pd.DataFrame({asked + d: np.where(likes[:, j], d, None) for j, d in enumerate(dishes)})
    found = segment(frame, k=4)
    for label, rule in enumerate(found.rules(sizes=False)):
        meets = np.ones(400, bool)
        for dish, state in (part.split(" is ") for part in rule.split(" and ")):
            meets &= likes[:, dishes.index(dish)] == {"ticked": True, "not ticked": False}[state]
        assert meets.tolist() == (found.labels == label).tolist()
    unticked = segment(frame, k=2, where=f'"{asked}Corn" is not ticked')
    assert (unticked.labels >= 0).tolist() == (~likes[:, 0]).tolist()


def test_a_mean_date_may_be_the_last_possible():
    ends = np.repeat(["2020-01-01", "9999-12-31"], 20)
    found = segment(pd.DataFrame({"age": np.repeat([20, 60], 20), "ends": ends}), describe=["ends"])
    assert [moment.year for moment in found.table()["ends"]] == [2020, 9999]


def test_rules_on_unrelated_columns_do_not_make_the_others_unrelated():
    rng = np.random.default_rng(0)
    items = rng.normal(size=(400, 2)).repeat(3, axis=1) + rng.normal(0, 0.5, (400, 6))
    frame = (
        pd.DataFrame(items).add_prefix("x").assign(age=rng.normal(size=400), pay=rng.random(400))
    )
    said = segment(frame, assign_by=["age", "pay"]).summary
    assert "chance" in said and "little to do with each other" not in said
