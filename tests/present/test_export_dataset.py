"""A run's export folder, against its Parquet files."""

import sqlite3
from contextlib import closing

import openpyxl
import pandas as pd
import pytest
from present.runs import IDS, METHODS

from rulecut import load_tree
from rulecut.present.export import dataset
from rulecut.present.export.dataset import export_dataset


def sheets(path):
    return {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(path)}


def test_the_labels_are_those_of_every_method_and_k(hostile):
    data = hostile / "datasets" / "hostile"
    header, *rows = sheets(data / "export" / "labels.xlsx")["Labels"]
    book, text = pd.DataFrame(rows, columns=header), pd.read_csv(data / "export" / "labels.csv")
    assert book["=name"].tolist() == IDS
    assert text["'=name"].tolist() == ["'" * name.startswith("=") + name for name in IDS]
    assert "31 of its cells" in (data / "export" / "README.txt").read_text()
    assert book.shape == text.shape == (len(IDS), 1 + 5 * 14)
    for method in METHODS:
        labels = pd.read_parquet(data / "labels" / f"{method}.parquet")
        for k in range(2, 16):
            name = f"{method}_k{k}"
            assert book[name].tolist() == text[name].tolist() == labels[f"k{k}"].tolist()


def test_each_exported_rule_selects_its_cluster(hostile):
    data = hostile / "datasets" / "hostile"
    rules, labels = (pd.read_csv(data / "export" / f"{name}.csv") for name in ("rules", "labels"))
    assert len(rules) == 2 * sum(range(2, 16))
    with closing(sqlite3.connect(":memory:")) as database:
        pd.read_csv(hostile.with_suffix(".csv")).to_sql("source", database, index_label="place")
        for rule in rules.itertuples():
            found = database.execute(f"SELECT place FROM source WHERE {rule.sql} ORDER BY place")
            members = labels.index[labels[f"{rule.method}_k{rule.k}"] == rule.cluster].tolist()
            assert [place for (place,) in found] == members
            assert rule.rows == len(members)


def test_the_workbook_of_rules_opens_at_the_suggested_k(hostile):
    data = hostile / "datasets" / "hostile"
    book = sheets(data / "export" / "rules.xlsx")
    assert list(book) == ["K = 6", "All rules", "About"]
    tree = load_tree(data / "trees" / "search.parquet", k=6)
    assert [row[4] for row in book["K = 6"][1:]] == tree.rules(sizes=False)


def test_a_k_past_the_distinct_rows_has_the_clusters_that_exist(tiny):
    rules = pd.read_csv(tiny / "datasets" / "tiny" / "export" / "rules.csv")
    assert rules.groupby("k").size().tolist() == [1, 2, 3, 4, 4, 4, 4]
    assert rules["rule"][0] == "all rows"


@pytest.mark.parametrize(
    ("limits", "columns", "note"),
    [
        ({"_CELLS_FOR_EVERY_K": 0}, [f"{m}_k6" for m in METHODS], "for K = 6 only"),
        ({"_CELLS_FOR_EVERY_K": 0, "_CELLS_FOR_EVERY_METHOD": 0}, ["search_k6"], "K = 6 only"),
        ({"_MOST_ROWS": 179}, None, "over 179 rows is slow to write. Use labels.csv"),
    ],
)
def test_a_workbook_says_what_it_leaves_out(hostile, tmp_path, monkeypatch, limits, columns, note):
    for name, value in limits.items():
        monkeypatch.setattr(dataset, name, value)
    export_dataset(hostile, "hostile", METHODS, tmp_path)
    book = sheets(tmp_path / "labels.xlsx")
    assert note in book["About"][1][0]
    assert note in (tmp_path / "README.txt").read_text()
    assert pd.read_csv(tmp_path / "labels.csv").shape == (180, 71)
    if columns:
        assert list(book["Labels"][0][1:]) == columns
        assert len(book["Labels"]) == 181
    else:
        assert list(book) == ["About"]


def test_without_a_rule_tree_there_are_no_rules(hostile, tmp_path):
    export_dataset(hostile, "hostile", ["ward"], tmp_path)
    names = {path.name for path in tmp_path.iterdir()}
    assert names == {"README.txt", "labels.csv", "labels.xlsx", "segments.xlsx", "segments.pptx"}
    assert list(pd.read_csv(tmp_path / "labels.csv"))[1:] == [f"ward_k{k}" for k in range(2, 16)]


def test_the_exports_are_the_same_on_every_run(hostile, tmp_path):
    export_dataset(hostile, "hostile", METHODS, tmp_path)
    first = hostile / "datasets" / "hostile" / "export"
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {
        path.name: path.read_bytes() for path in first.glob("[!.]*")
    }
