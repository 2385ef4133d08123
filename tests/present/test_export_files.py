"""Frames as CSV, TSV, Excel and Parquet, read back by other programs."""

import csv
import os
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from present.runs import HOSTILE

from rulecut.core.errors import RulecutError, RulecutNotice
from rulecut.present.export.formats import write_frame

FORMULAS = ["=1+1", "@SUM(A1)", "+cmd|x", "-A1", " =2", "\t=3"]
PLAIN = ["-12.5", "+33 (0)1 23", "007", "1e5", "TRUE", "2024-01-02", "a,b", "a\nb", "é≤日本"]
MARKUP = ["<r>x</r>", "<r><t>a</t></r>", "{=1}", "http://example.org", "mailto:x", " padded "]


def test_excel_holds_every_text_as_it_is(tmp_path):
    texts = [*HOSTILE, *FORMULAS, *PLAIN, *MARKUP]
    write_frame(pd.DataFrame({"=name": texts}), tmp_path / "out.xlsx")
    (cells,) = openpyxl.load_workbook(tmp_path / "out.xlsx").active.columns
    assert [cell.value for cell in cells] == ["=name", *texts]
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}


def test_excel_keeps_numbers_and_every_digit_of_a_long_id(tmp_path):
    frame = pd.DataFrame(
        {"id": [2**53 + 1, 5], "n": [3, -4], "x": [0.1, np.nan], "yes": [True, False]}
    )
    write_frame(frame, tmp_path / "out.xlsx")
    rows = list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.values)
    assert rows[1:] == [("9007199254740993", 3, 0.1, True), ("5", -4, None, False)]


@pytest.mark.parametrize(("name", "separator"), [("out.csv", ","), ("out.TSV", "\t")])
def test_only_a_formula_gets_an_apostrophe_and_a_notice_says_so(tmp_path, name, separator):
    texts = [*FORMULAS, *PLAIN, "O'Brien", 'a"b']
    frame = pd.DataFrame({"=name": pd.Categorical(texts), "n": -1})
    with pytest.warns(RulecutNotice, match="7 of its cells"):
        write_frame(frame, tmp_path / name)
    with (tmp_path / name).open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file, delimiter=separator)
    assert header == ["'=name", "n"]
    assert rows == [["'" * (text in FORMULAS) + text, "-1"] for text in texts]


def test_parquet_changes_nothing(tmp_path):
    frame = pd.DataFrame({"=name": FORMULAS, "n": range(6)})
    write_frame(frame, tmp_path / "out.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "out.parquet"), frame)


def test_a_workbook_carries_no_time(tmp_path):
    write_frame(pd.DataFrame({"a": ["x"]}), tmp_path / "out.xlsx")
    with zipfile.ZipFile(tmp_path / "out.xlsx") as book:
        assert {entry.date_time[0] for entry in book.infolist()} == {1980}


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [
        ("out.txt", [1], "must end in .csv"),
        ("out.xlsx", range(1_048_576), "holds 1,048,575 rows"),
        ("out.xlsx", ["a", "b" * 32_768], "Column 'a', row 2"),
    ],
)
def test_what_a_format_cannot_hold_is_refused(tmp_path, name, values, message):
    with pytest.raises(RulecutError, match=message):
        write_frame(pd.DataFrame({"a": values}), tmp_path / name)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("rows", [10, 30_000])
def test_a_workbook_that_cannot_be_written_is_one_clear_error(tmp_path, rows):
    script = f"""
import resource, pandas
from rulecut import RulecutError
from rulecut.present.export.formats import write_frame
resource.setrlimit(resource.RLIMIT_FSIZE, (1024, 1024))
try:
    write_frame(pandas.DataFrame({{"a": range({rows})}}), "out.xlsx")
except RulecutError as error:
    print(error)
"""
    done = subprocess.run(
        [sys.executable, "-c", script],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert done.stdout.startswith("out.xlsx cannot be written: File too large.")
    assert done.stderr == ""
    assert not list(tmp_path.iterdir())
