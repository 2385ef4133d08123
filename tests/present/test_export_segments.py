"""What `segment` writes for a person to open."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import openpyxl
import pandas as pd
import pytest

from rulecut.present.outputs import outputs


def test_the_list_of_outputs_is_what_is_written(shop):
    written = [
        shop.folder / "report.html",
        *shop.data.glob("export/*"),
        *shop.data.glob("figures/*"),
    ]
    assert {path.relative_to(shop.folder) for path in written} == set(outputs("shop"))


def test_the_workbook_has_each_segment_with_its_describing_column_first(shop):
    table = pd.read_excel(shop.data / "export" / "segments.xlsx", engine="openpyxl").set_index(
        "Name"
    )
    whole, table = table.loc["Whole table"], table.iloc[:-1]
    by_segment = shop.table.assign(left=shop.table["Churn"] == "Yes").groupby(shop.segments.labels)
    assert list(table)[:7] == [
        *("Segment", "Rule", "Rows", "Share", "Verdict", "Stability", "Churn = Yes")
    ]
    assert table["Rule"].tolist() == shop.segments.rules()
    assert table["Rows"].tolist() == by_segment.size().tolist()
    for title, column in {"Churn = Yes": "left", "visits": "visits", "age": "age"}.items():
        assert table[title].tolist() == pytest.approx(by_segment[column].mean().tolist())
    assert whole["visits"] == pytest.approx(shop.table["visits"].mean())


def test_names_reach_every_export_as_text(shop, edited):
    book = openpyxl.load_workbook((export := edited.data / "export") / "segments.xlsx")["Segments"]
    names = ["=1+1", "<u>O'Neil</u>", book["B4"].value]
    assert [(cell.value, cell.data_type) for cell in book["B"][1:3]] == [
        (n, "s") for n in names[:2]
    ]

    defused = np.array(["'=1+1", *names[1:]])
    labels = pd.read_csv(export / "labels.csv")
    assert labels.to_dict("list") == {
        "customer_id": shop.table["customer_id"].tolist(),
        "edited_k3": edited.segments.labels.tolist(),
        "edited_k3_name": defused[edited.segments.labels].tolist(),
    }
    assert pd.read_csv(export / "rules.csv")["name"].tolist() == defused.tolist()
    with closing(sqlite3.connect(":memory:")) as database:
        shop.table.to_sql("rows", database)
        found = database.execute(f"SELECT {(export / 'segments.sql').read_text()} FROM rows")
        assert [name for (name,) in found] == [names[label] for label in edited.segments.labels]


def test_writing_needs_neither_matplotlib_nor_scikit_learn_and_gives_the_same_bytes(shop):
    before = {path: (shop.folder / path).read_bytes() for path in outputs("shop")}
    script = """
import sys, pathlib
from rulecut.present.outputs import Result, write_outputs
write_outputs(Result.in_folder(pathlib.Path(), "shop", ["search", "kmeans"]))
print(sorted({"matplotlib", "sklearn"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=shop.folder) == b"[]\n"
    assert {path: (shop.folder / path).read_bytes() for path in before} == before


def test_the_crosstab_marks_only_what_did_not_form_the_segments(shop):
    sheet = openpyxl.load_workbook(shop.data / "export" / "segments.xlsx")["Crosstab"]
    rows = {(row[0].value, row[1].value): row[2:] for row in sheet.iter_rows()}
    churn = (shop.table["Churn"] == "Yes").groupby(shop.segments.labels).mean()
    k, overall = len(churn), (shop.table["Churn"] == "Yes").mean()
    assert [cell.value for cell in rows["Churn", "Yes"]] == pytest.approx(
        [*churn, overall, *(100 * churn / overall)]
    )
    assert "▲" in rows["Churn", "Yes"][churn.argmax()].number_format
    assert "▼" in rows["Churn", "Yes"][churn.argmin()].number_format
    assert {cell.number_format for cell in rows["age", "Average"][:k]} == {"0.0"}
    assert rows["visits", "Base (formed the segments)"][k].value == shop.table["visits"].count()
