"""Formats, encodings, dialects and layouts, and the files that are refused."""

import datetime
import gzip
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest

from rulecut.core.errors import RulecutError
from rulecut.core.limits import MAX_COLUMNS
from rulecut.core.notices import collect_notices
from rulecut.data.columns import declared_columns
from rulecut.data.read import read_table

PLAIN = "city,size,price\nZürich,3,1200.5\nParis,4,7.25\nZürich,9,31\n"
HEADER, BODY = PLAIN.split("\n", 1)
EXPECTED = {
    "city": ["Zürich", "Paris", "Zürich"],
    "size": [3, 4, 9],
    "price": [1200.5, 7.25, 31.0],
}
FORMS = {
    "plain": PLAIN,
    "crlf": PLAIN.replace("\n", "\r\n"),
    "cr": PLAIN.replace("\n", "\r"),
    "no final newline": PLAIN.strip(),
    "tabs": PLAIN.replace(",", "\t"),
    "bars": PLAIN.replace(",", "|"),
    "decimal commas": PLAIN.replace(",", ";").replace(".", ","),
    "aligned": PLAIN.replace(",", "  \t "),
    "padded": PLAIN.replace(",", " , "),
    "padded quotes": PLAIN.replace(",1200.5", ', "1,200.5"'),
    "title": "Sales, by city\n\n" + PLAIN,
    "title with separators": "Sales,,\n,,\n" + PLAIN,
    "comments": "# made: today\n# by: export\n" + PLAIN,
    "details": "Report,Sales\nYear,2024\n\n" + PLAIN,
    "group names": "Place,,\n" + PLAIN,
    "sep line": "sep=;\n" + PLAIN.replace(",", ";"),
    "blank rows": "\n" + PLAIN.replace("Paris", "\n  \n,,\nParis") + ",,\n\n",
    "trailing columns": PLAIN.replace("\n", ",,\n"),
    "trailing separator in data": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "leading column": "".join(f",{line}\n" for line in PLAIN.splitlines()),
    "total": PLAIN + "Total,16,1238.75\n",
    "dashes": f"{HEADER}\n---,---,---\n{BODY}",
    "decomposed accent": PLAIN.replace("ü", "u\u0308", 1),
    "bom": b"\xef\xbb\xbf" + PLAIN.encode(),
    "utf-16": PLAIN.encode("utf-16"),
    "utf-32": PLAIN.encode("utf-32"),
    "latin-1": PLAIN.encode("latin-1"),
    "gzip": gzip.compress(PLAIN.encode(), mtime=0),
}


def notices(frame):
    return " ".join(frame.attrs["rulecut"]["notices"])


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_table(saved, form):
    frame = read_table(saved(FORMS[form], "table.txt"))
    assert frame.to_dict("list") == EXPECTED
    assert frame.index.equals(pd.RangeIndex(3))
    assert frame.index.name == "row"


@pytest.mark.parametrize("form", ["title", "details", "blank rows", "total", "dashes"])
def test_no_row_is_skipped_silently(saved, form):
    with collect_notices() as raised:
        frame = read_table(saved(FORMS[form]))
    assert raised == frame.attrs["rulecut"]["notices"]
    assert "Skipped" in notices(frame)


def test_a_total_that_is_no_sum_is_kept(saved):
    frame = read_table(saved(PLAIN + "Total,2,5\n"))
    assert len(frame) == 4
    assert "is not the sum" in notices(frame)


@pytest.mark.parametrize("word", ["é", "São Paulo", "Tromsø", "°C µm", "Œuvre €", "£5 note"])
def test_short_windows_files(saved, word):
    frame = read_table(saved(f"a,b\n{word},1\nx,2\n", encoding="cp1252"))
    assert frame["a"].tolist() == [word, "x"]
    assert frame.attrs["rulecut"]["source"]["encoding"] == "cp1252"
    assert "--encoding" in notices(frame)


@pytest.mark.parametrize("word", ["é", "👩‍💻 ✅", "30 ℃ № 2", "東京", "Казань", "\x1b[31mred"])
def test_valid_utf8_is_never_taken_for_another_encoding(saved, word):
    assert read_table(saved(f"a,b\n{word},1\nx,2\n"))["a"].tolist() == [word, "x"]


def test_a_given_encoding(saved):
    path = saved("a,b\nКазань,1\nx,2\n", encoding="cp1251")
    assert read_table(path, encoding="cp1251")["a"].iloc[0] == "Казань"
    with pytest.raises(RulecutError, match="not in utf-8"):
        read_table(path, encoding="utf8")


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        (BODY, ["column_1", "column_2", "column_3"], 3),
        ("red,yes\nblue,no\nred,no\nblue,yes\n", ["column_1", "column_2"], 4),
        ("colour,member\nblue,no\nred,no\nblue,yes\n", ["colour", "member"], 3),
        ("1,5;2,5\n3,5;4,5\n", ["column_1", "column_2"], 2),
        ("5,,,\n1,2,3,4\n2,3,5,7\n4,3,1,1\n", [f"column_{j}" for j in (1, 2, 3, 4)], 4),
        ("land,2019,2020\na,5,6\nb,7,2\na,1,1\n", ["land", "2019", "2020"], 3),
        ("0,1,2\n0.5,6,1\n7,2,3\n", ["0", "1", "2"], 2),
        ("price\n1,5\n2,25\n3\n", ["price"], 3),
        ("town\nNew York\nSan Jose\nNew York\n", ["town"], 3),
        ("x\n1\n\n3\n\n", ["x"], 3),
        ('"a" "b"\n"r1" 1 2\n"r2" 3 5\n', ["a", "b"], 2),
        ('a,b\n"two\n\nlines",1\nx,2\n', ["a", "b"], 2),
        ('a,b\n5" nail,1\n6" nail,2\n', ["a", "b"], 2),
    ],
)
def test_header_and_shape(saved, text, names, rows):
    frame = read_table(saved(text, "table.data"))
    assert (list(frame), len(frame)) == (names, rows)


def test_names_and_skip_rows(saved):
    names = ["a", "b", "c"]
    assert len(read_table(saved(BODY), names=names)) == 3
    assert list(read_table(saved(PLAIN), names=names, header=True)) == names
    frame = read_table(saved("1,2,3\n" + PLAIN), skip_rows=1)
    assert frame.to_dict("list") == EXPECTED
    assert frame.attrs["rulecut"]["source"]["skip_rows"] == 1
    with pytest.raises(RulecutError, match="3 columns, but 2 names"):
        read_table(saved(BODY), names=["a", "b"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (" \n\n", "is empty"),
        ("a,b\n", "header but no rows"),
        ("a,b\n,\n", "header but no rows"),
        ("a,b\n1,2\n\n3\n4,5\n", "line 4 has 1 field"),
        ('a,b\n"x\ny",2\n3,4,5\n6,7\n', "line 4 has 3 fields"),
        ("a,b\nx,y,z\nx,u,v\nw,y,v\n", "line 2 has 3 fields"),
        ('a,b\n1,x\n2,"y\n3,z\n4,x\n', "quote opens at line 3"),
        ('a,b\n1,x\n2,"y\n3,z\n4,"w"\n', "quote opens at line 3"),
        (PLAIN + PLAIN, "header is repeated at line 5"),
        ("t\n\na,b\n1,2\n\n3,-inf\n", "'b', line 6: '-inf' is infinite"),
        ("a,b\n1,2\n3,1e999\n", "line 3: '1e999' is infinite"),
        ("a,b\n1,x\n1,x\n", "No usable column"),
        (gzip.compress(PLAIN.encode(), mtime=0)[:-9], "gzip file is damaged"),
        (b"PK\x03\x04 cut short", "cannot be opened as a workbook"),
        (b"PAR1\x15 cut short", "Parquet file is damaged"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x01\0", "not a text table"),
        (PLAIN.encode("utf-16-le"), "--encoding utf-16-le"),
    ],
)
def test_bad_files_are_named(saved, content, message):
    with pytest.raises(RulecutError, match=rf"table\.csv: .*{message}"):
        read_table(saved(content))


def test_absent_file_and_too_many_columns(saved, tmp_path):
    with pytest.raises(RulecutError, match="no such file"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(RulecutError, match="limit is 2,000"):
        read_table(saved((",".join(["1"] * (MAX_COLUMNS + 1)) + "\n") * 3))


@pytest.fixture
def workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "Blank"
    sheet = book.create_sheet("Sales")
    sheet["B2"] = "Sales report"
    rows = [
        ["id", "day", "paid", "rate", "code"],
        ["007", datetime.date(2024, 2, 1), True, 1.234, 1],
        ["008", datetime.datetime(2024, 3, 1, 12), False, "n/a", 2],
        ["009", None, None, 2.345, 1],
    ]
    for i, row in enumerate(rows):
        for j, value in enumerate(row):
            sheet.cell(4 + i, 2 + j, value)
    other = book.create_sheet("Other")
    for row in (["x"], [1], [2], ["oops"], [4], [5]):
        other.append(row)
    book.save(tmp_path / "book.xlsx")
    return tmp_path / "book.xlsx"


def test_workbook(workbook):
    frame = read_table(workbook, kinds={"code": "nominal"})
    assert frame.index.tolist() == ["007", "008", "009"]
    assert frame["day"].tolist()[:2] == [
        pd.Timestamp("2024-02-01"),
        pd.Timestamp("2024-03-01 12:00"),
    ]
    np.testing.assert_array_equal(frame["rate"], [1.234, np.nan, 2.345])
    columns = declared_columns(frame)
    assert [repr(columns[name].levels) for name in ("paid", "code")] == ["(False, True)", "(1, 2)"]
    assert frame.attrs["rulecut"]["source"]["sheet"] == "Sales"
    assert "--sheet for 'Other'" in notices(frame)


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ("other", "row 4: 'oops'"),
        (3, "row 4: 'oops'"),
        ("Sale", "Did you mean 'Sales'"),
        ("Blank", "is empty"),
    ],
)
def test_sheet_option(workbook, sheet, message):
    with pytest.raises(RulecutError, match=message):
        read_table(workbook, sheet=sheet)


def test_a_cover_sheet_is_passed_over_or_named(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    book.active.title = "Cover"
    book.active.append(["Exported on Monday"])
    sheet = book.create_sheet("Data")
    for row in (["x"], [1], [5]):
        sheet.append(row)
    book.save(path)
    frame = read_table(path)
    assert frame["x"].tolist() == [1, 5]
    assert "Sheet 'Data' is read. Pass --sheet for 'Cover'" in notices(frame)
    book["Cover"].append(["Confidential"])
    book.save(path)
    with pytest.raises(RulecutError, match="not on sheet 'Cover', pass --sheet"):
        read_table(path)


def test_the_habits_of_pandas_get_a_pointer(saved):
    with pytest.raises(RulecutError, match="Did you mean 'separator'"):
        read_table(saved("x\n1\n2\n"), sep=";")
    with pytest.raises(RulecutError, match="use type_columns"):
        read_table(pd.DataFrame({"x": [1, 2]}))


def test_day_numbers_with_a_time_of_day_get_a_hint(saved):
    frame = read_table(saved("seen\n" + "".join(f"4533{i}.51\n" for i in range(6))))
    assert "--kind seen=date" in notices(frame)


def test_parquet_keeps_types_and_index(tmp_path):
    original = pd.DataFrame(
        {
            "paid": [True, False, True],
            "size": pd.Categorical(["S", "L", "S"], ["S", "M", "L"], ordered=True),
            "count": [2**60, 2**60 + 1, 0],
            "at": pd.to_datetime([1, 2, 3], unit="ns"),
        },
        index=pd.Index(["a", "b", "c"], name="who"),
    )
    original.to_parquet(tmp_path / "table.parquet")
    frame = read_table(tmp_path / "table.parquet")
    assert frame.to_dict() == original.to_dict()
    assert frame.index.name == "who"
    assert declared_columns(frame)["size"].levels == ("S", "L")
    assert "Unused levels of 'size'" in notices(frame)


def test_import_stays_light():
    code = "import sys, rulecut.data.read; print({'sklearn', 'scipy', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
