"""`rules` and `predict`."""

import json
import shutil
import sqlite3

import pandas as pd
import pytest
from driving import shop

from rulecut import DivClus, read_table


def stored(segments, method, k):
    return pd.read_parquet(segments.dataset / f"labels/{method}.parquet")[f"k{k}"].tolist()


@pytest.mark.parametrize("method", ["divclus", "search"])
def test_sql_and_predict_give_the_stored_labels(segments, rulecut, tmp_path, method):
    choice = ["-k", 4, "--method", method]
    database = sqlite3.connect(":memory:")
    shop().to_sql("rows", database)
    sql = rulecut("rules", segments.out, *choice, "--format", "sql").out
    selected = [label for (label,) in database.execute(f"SELECT {sql} FROM rows")]
    assert selected == stored(segments, method, 4)

    rulecut("predict", segments.out, segments.table, *choice, "--out", tmp_path / "labels.csv")
    labels = pd.read_csv(tmp_path / "labels.csv")
    assert list(labels) == ["customer_id", "cluster", "flag"]
    assert labels["cluster"].tolist() == selected and labels["flag"].isna().all()


def test_text_and_json_default_to_the_suggested_k(segments, rulecut):
    answer = json.loads(rulecut("rules", segments.out, "--format", "json").out)
    assert (answer["method"], answer["k"]) == ("search", 3)
    labels = stored(segments, "search", 3)
    assert rulecut("rules", segments.out).out.splitlines() == [
        f"{label}: {cluster['rule']} [{labels.count(label)} rows]"
        for label, cluster in enumerate(answer["clusters"])
    ]


def test_new_rows_in_another_format_and_order(segments, rulecut, tmp_path):
    rows = shop().iloc[::-1, ::-1].rename(columns=str.upper).assign(extra="x")
    rows.to_excel(tmp_path / "new.xlsx", index=False)
    rulecut(
        "predict", segments.out, tmp_path / "new.xlsx", "-k", 3, "--out", tmp_path / "l.parquet"
    )
    labels = pd.read_parquet(tmp_path / "l.parquet")
    assert labels["cluster"].tolist() == stored(segments, "search", 3)[::-1]
    assert labels["customer_id"].iloc[0] == "C089"


def test_a_saved_tree_flags_unseen_levels_and_names_a_missing_column(rulecut, saved, tmp_path):
    tree, out = tmp_path / "tree.parquet", tmp_path / "labels.csv"
    DivClus(2).fit(pd.DataFrame({"channel": ["web", "web", "store"]})).tree_.save(tree)
    err = rulecut("predict", tree, saved("channel,n\nWeb ,1\npost,2\n"), "--out", out).err
    assert "unseen level in channel" in err
    assert pd.read_csv(out)["flag"].notna().tolist() == [False, True]
    err = rulecut("predict", tree, saved("age,n\n1,2\n"), "--out", out, fails=True).err
    assert "missing column 'channel'" in err and len(pd.read_csv(out)) == 2


def test_refusals(segments, rulecut, tmp_path):
    assert "1 to 4 clusters" in rulecut("rules", segments.out, "-k", 5, fails=True).err
    assert "no rule trees" in rulecut("rules", tmp_path, "-k", 2, fails=True).err
    assert "'other'" in rulecut("rules", segments.out, "--dataset", "other", fails=True).err
    arguments = ["predict", segments.out, segments.table, "--out"]
    assert "overwrite" in rulecut(*arguments, segments.table, fails=True).err
    assert ".parquet" in rulecut(*arguments, tmp_path / "labels.doc", fails=True).err


def test_trees_that_left_the_run_are_not_offered(segments, rulecut, tmp_path):
    out = shutil.copytree(segments.out, tmp_path / "out")
    shutil.copytree(segments.dataset, out / "datasets" / "earlier")
    assert rulecut("rules", out).out == rulecut("rules", segments.out).out


def test_a_file_of_another_sort_does_not_inherit_the_decimal_mark(rulecut, saved, tmp_path):
    tree, out = tmp_path / "tree.parquet", tmp_path / "labels.csv"
    DivClus(2).fit(read_table(saved("x;n\n1,5;1\n2,5;1\n900,5;1\n"))).tree_.save(tree)
    rulecut("predict", tree, saved("x;n\n1.234;1\n1,234;1\n"), "--decimal", ",", "--out", out)
    expected = pd.read_csv(out)["cluster"].tolist()
    rulecut("predict", tree, saved("x;n\n1.234;1\n1,234;1\n"), "--out", out)
    assert pd.read_csv(out)["cluster"].tolist() == expected and len(set(expected)) == 2
    doubtful = saved("x,n\n1.234,1\n")
    assert "--decimal" in rulecut("predict", tree, doubtful, "--out", out, fails=True).err
