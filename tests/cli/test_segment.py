"""The analyst's loop on the command line: segment, edit, apply, and check next month."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from api.shops import customers
from driving import contents

from rulecut import load_segments, segment
from rulecut.cli import main

FLAGS = ["--describe", "churn", "region", "--ignore", "plan", "--clusters", "2-5"]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("made")
    customers()[0].to_csv(folder / "rows.csv", index=False)
    assert main(["segment", str(folder / "rows.csv"), "--out", str(folder / "out"), *FLAGS]) == 0
    return folder


@pytest.fixture
def rulecut(made, tmp_path, monkeypatch, capsys):
    """The command, beside a copy of the folder `out`. It gives what was printed."""
    shutil.copytree(made, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)

    def call(*words, status=0):
        capsys.readouterr()
        assert main(list(map(str, words))) == status, capsys.readouterr().err
        printed = capsys.readouterr()
        return printed.err if status == 1 else printed.out

    return call


def edits():
    return yaml.safe_load(Path("out/config.yaml").read_text()).get("edits", [])


def test_it_prints_each_rule_with_its_size_outcome_and_stability(rulecut):
    printed, found = rulecut("segment", "rows.csv", "--out", "out", *FLAGS), load_segments("out")
    assert found.k == 4 and printed.count(" stable\n") == 4
    for _, row in found.table().iterrows():
        assert row["rule"] in printed and f"{row['churn = Yes']:.0%}" in printed


def test_a_segment_answers_to_the_name_that_is_shown(rulecut):
    found = load_segments("out")
    names = found.table()["name"].tolist()
    assert found.merge(names[1:3]).rules() == found.merge([1, 2]).rules()


def test_the_command_takes_the_names_that_it_printed(rulecut):
    names = load_segments("out").table()["name"].tolist()
    assert all('"' not in name and "=" not in name for name in names)
    rulecut("edit", "out", "--rename", f"{names[3]}=Top", "--merge", f'"{names[1]}","{names[2]}"')
    assert edits() == [{"rename": {3: "Top"}}, {"merge": [1, 2]}]
    assert "no segment 'Nobody'" in rulecut("edit", "out", "--split", "Nobody", status=1)


def test_a_query_gives_the_id_of_training(rulecut):
    assert rulecut("rules", "out", "--table", "t").startswith('SELECT "customer_id", CASE')


def test_the_report_says_how_a_logs_dates_were_read(rulecut):
    rng = np.random.default_rng(0)
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 300, 400), "D")
    log = {"who": [f"c{i % 60}" for i in range(400)], "day": days.strftime("%d/%m/%Y")}
    pd.DataFrame(log | {"sales": rng.integers(5, 90, 400)}).to_csv("log.csv", index=False)
    rulecut("segment", "log.csv", "--per", "who", "--out", "log")
    assert "Read day before month: day." in Path("log/report.html").read_text("utf-8")


def test_a_number_that_was_asked_for_is_not_called_suggested(rulecut):
    assert '"suggested":4' in Path("out/report.html").read_text("utf-8").replace(" ", "")
    rulecut("segment", "rows.csv", "--out", "three", "-k", 3)
    assert '"suggested":null' in Path("three/report.html").read_text("utf-8").replace(" ", "")


@pytest.mark.parametrize("labels", [["0.5", "1.5"], ["007", "012"]])
def test_labels_that_look_like_numbers_reach_the_workbook_as_given(rulecut, labels):
    rows = pd.read_csv("rows.csv")
    rows.assign(tier=np.where(rows["spend"] > 4000, *labels)).to_csv("tiers.csv", index=False)
    rulecut("explain", "tiers.csv", "--labels", "tier", "--out", "why")
    sheet = pd.read_excel("why/datasets/tiers/export/segments.xlsx", dtype=str, engine="openpyxl")
    assert sorted(sheet["Segment"].dropna()) == labels


def test_edits_reach_rules_and_predict_and_can_be_undone(rulecut):
    before = rulecut("rules", "out")
    assert "rows moved" in rulecut("edit", "out", "--merge", "1,2", "--rename", "0==Loyal")
    assert edits() == [{"merge": [1, 2]}, {"rename": {0: "=Loyal"}}]
    assert rulecut("rules", "out").startswith("0 =Loyal: ")
    assert json.loads(rulecut("rules", "out", "--format", "json"))["k"] == 3
    assert "'=Loyal'" in rulecut("rules", "out", "--format", "sql", "--dialect", "mysql", "--names")
    assert rulecut("rules", "out", "-k", 4) == before
    rulecut("predict", "out", "rows.csv", "--out", "labels.parquet")
    labels, found = pd.read_parquet("labels.parquet"), load_segments("out")
    assert labels["cluster"].tolist() == found.labels.tolist()
    assert labels["name"].tolist() == [found.names[label] for label in found.labels]
    rulecut("edit", "out", "--undo", "--undo")
    assert (edits(), rulecut("rules", "out")) == ([], before)
    assert "0 edits to undo" in rulecut("edit", "out", "--undo", status=1)


@pytest.mark.parametrize(
    "words", [["--merge", "1,9"], ["--split", "0", "--on", "age", "--at", "999"], ["-k", "0"]]
)
def test_a_bad_edit_changes_nothing(rulecut, tmp_path, words):
    before = contents(tmp_path / "out"), (tmp_path / "out/config.yaml").read_text()
    rulecut("edit", "out", "--rename", "0=Fine", *words, status=1)
    assert (contents(tmp_path / "out"), (tmp_path / "out/config.yaml").read_text()) == before


def test_edits_survive_a_rerun_and_can_be_typed(rulecut, tmp_path):
    rulecut("edit", "out", "--split", "0", "--on", "region", "--at", "west")
    config = tmp_path / "out/config.yaml"
    config.write_text(config.read_text() + "  - rename: {4: Others}\n")
    for again in (
        ["edit", "out"],
        ["segment", "--out", "out"],
        ["segment", "rows.csv", "--out", "out", *FLAGS],
    ):
        rulecut(*again)
        assert load_segments("out").names[4] == "Others"
    config.write_text(config.read_text() + "  - {move: age, from: 1, to: 2}\n")
    assert 'Edit 3 in the config, {"move": "age"' in rulecut("segment", "--out", "out", status=1)
    rulecut("edit", "out", "--undo")
    assert len(edits()) == 2


def test_segments_of_a_frame_rerun_after_their_folder_has_moved(rulecut, tmp_path):
    found = segment(customers()[0], describe=["churn", "region"], ignore=["plan"], clusters=(2, 5))
    found.save("first")
    (tmp_path / "first").rename("second")
    rulecut("segment", "--out", "second")
    (tmp_path / "second").rename("third")
    rulecut("edit", "third", "--rename", "0=Loyal")
    rulecut("segment", "--out", "third")
    again = load_segments("third")
    assert (again.names[0], again.rules()) == ("Loyal", found.rules())


def test_the_report_says_when_an_edit_asks_about_a_describing_column(rulecut):
    def sentence():
        page = Path("out/report.html").read_text()
        return re.search(r"<b>churn\b.*?Overall it is.*?</p>", page)[0]

    assert "was not used to make the segments" in sentence()
    rulecut("edit", "out", "--split", "0", "--on", "churn")
    assert "by design" in sentence() and "was not used" not in sentence()


def test_a_name_never_lands_on_another_segment(rulecut):
    def rules():
        return re.sub(r" \[.*", "", rulecut("rules", "out"))

    rulecut("edit", "out", "--rename", "0=Loyal")
    before = rules()
    rulecut("segment", "rows.csv", "--out", "out", *FLAGS, "--describe", "age")
    assert rules() == before and before.startswith("0 Loyal: ")
    assert "'age'" in rulecut("segment", "--out", "out", "--ignore", "age", status=1)
    customers(seed=5)[0].sample(frac=1, random_state=0).to_csv("rows.csv", index=False)
    rulecut("segment", "rows.csv", "--out", "out", *FLAGS)
    assert rules() == before


def test_a_date_typed_into_the_config(rulecut, tmp_path):
    pd.DataFrame({"day": pd.date_range("2024-01-01", periods=60)}).to_csv("days.csv", index=False)
    rulecut("segment", "days.csv", "--out", "days", "--clusters", "1", "-k", "1")
    with (tmp_path / "days/config.yaml").open("a") as config:
        config.write("edits:\n  - {split: 0, column: day, at: 2024-02-10}\n")
    assert "day < 2024-02-10" in rulecut("segment", "--out", "days")


def test_the_workflow_gives_the_same_segments_and_replays_edits(rulecut):
    own = load_segments("out")
    methods = ["--methods", "search", "kmeans"]
    rulecut("run", "rows.csv", "--out", "study", "--prepare", *methods, *FLAGS)
    pd.testing.assert_frame_equal(load_segments("study").table(), own.table())
    rulecut("edit", "study", "--merge", "0,1", "--rename", "0=Both")
    expected = own.merge([0, 1]).rename({0: "Both"})
    pd.testing.assert_frame_equal(load_segments("study").table(), expected.table())


def test_drift_tells_by_its_status(rulecut, tmp_path):
    new = customers(1000, seed=1)[0]
    new.to_csv("same.csv", index=False)
    new.assign(age=new["age"] * 12).to_csv("months.csv", index=False)
    (tmp_path / "rows.csv").unlink()
    assert "still fit" in rulecut("drift", "out", "same.csv")
    assert "age went from" in rulecut("drift", "out", "months.csv", status=3).replace("\n", " ")
    assert "drifted" in (tmp_path / "out/drift.html").read_text()
    assert "absent.csv" in rulecut("drift", "out", "absent.csv", status=1)


def test_explain_from_a_column_and_from_a_file(rulecut):
    rows = pd.read_csv("rows.csv")
    rows["tier"] = np.where(rows["spend"] > 4000, "gold", "plain")
    rows.to_csv("tiers.csv", index=False)
    rows[["customer_id", "tier"]].iloc[::-1].to_csv("vendor.csv", index=False)
    for table, labels in (("tiers.csv", "tier"), ("rows.csv", "vendor.csv")):
        assert "100% of the rows" in rulecut("explain", table, "--labels", labels, "--out", "why")
        assert rulecut("rules", "why").startswith("gold: spend > ")
    rulecut("edit", "why", "--rename", "gold=Top")
    assert "On rows that were kept" in rulecut("explain", table, "--labels", labels, "--out", "why")
    assert rulecut("rules", "why").startswith("gold Top: ")


def test_telco(rulecut, real_data):
    table = real_data / "tables" / "telco.csv"
    rulecut("segment", table, "--describe", "Churn", "--out", "telco")
    found = load_segments("telco")
    assert 3 <= found.k <= 5 and found.tree.mean_rule_length <= 3
    assert found.predict(pd.read_csv(table)).tolist() == found.labels.tolist()


def test_the_workflow_gives_the_same_aimed_segments(rulecut):
    question = ["rows.csv", "--target", "churn", "--where", "region ≠ west", "--clusters", "2-3"]
    rulecut("segment", *question, "--out", "own")
    rulecut("run", *question, "--out", "study", "--prepare", "--methods", "kmeans")
    own, study = load_segments("own"), load_segments("study")
    assert own.k > 1 and (study.rules(), study.labels.tolist()) == (
        own.rules(),
        own.labels.tolist(),
    )
    pd.testing.assert_frame_equal(study.outcome(), own.outcome())


def test_another_candidate(rulecut):
    rng = np.random.default_rng(0)
    hidden = rng.normal(size=(300, 2)).repeat(3, axis=1) + rng.normal(0, 0.4, (300, 6))
    columns = ["meat", "wine", "fish", "tenure", "age", "rank"]
    pd.DataFrame(hidden.round(2), columns=columns).to_csv("themes.csv", index=False)
    rulecut("segment", "themes.csv", "--out", "out", "--clusters", "2-4")
    found = load_segments("out")
    offered = found.candidates()
    assert len(offered) > 1 and offered["rules"][0] == found.rules()
    rulecut("edit", "out", "--candidate", 1)
    for _ in range(2):
        other = load_segments("out")
        assert other.rules() == offered["rules"][1] == found.candidate(1).rules()
        assert other.basis == offered["basis"][1] and other.candidate(1).rules() == found.rules()
        rulecut("segment", "--out", "out")
    assert "no candidate 9" in rulecut("edit", "out", "--candidate", 9, status=1)
