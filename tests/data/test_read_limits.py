"""Files that would take all the memory, in a process that is told it has little."""

import gzip
from types import SimpleNamespace

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from rulecut.core.errors import RulecutError
from rulecut.core.limits import MAX_LINE_BYTES, TooLarge
from rulecut.data.read import read_table, text_layout


@pytest.fixture
def _little_memory(monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=8_000_000))


def workbook(path, cells):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["a", "b"])
        for i in range(1, 201):
            sheet.write_row(i, 0, [i % 9, i % 7])
        for row, column, text in cells:
            sheet.write_string(row, column, text)
    return path


@pytest.mark.usefixtures("_little_memory")
@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"a,b\n" + b"1,2\n" * 600_000, "quarter of the 0.008 GB"),
        (gzip.compress(b"a,b\n" + b"1,2\n" * 600_000), "quarter of the 0.008 GB"),
        (b"a,b\n" + b"1,2\n" * 150_000, "limit is 200,000 cells"),
    ],
    ids=["bytes", "gzip", "cells"],
)
def test_text_beyond_the_memory(saved, data, message):
    with pytest.raises(TooLarge, match=rf"table\.csv: .*{message}"):
        read_table(saved(data))


@pytest.mark.usefixtures("_little_memory")
def test_one_text_that_fills_every_row(tmp_path):
    texts = pa.DictionaryArray.from_arrays(np.zeros(200, "i4"), ["x" * 32_000])
    pq.write_table(pa.table({"t": texts}), tmp_path / "t.parquet", store_schema=False)
    book = workbook(tmp_path / "t.xlsx", [(i, 2, "x" * 32_000) for i in range(200)])
    for path in (tmp_path / "t.parquet", book):
        with pytest.raises(TooLarge, match="GB of text"):
            read_table(path)


@pytest.mark.usefixtures("_little_memory")
def test_a_stray_cell_far_from_the_table(tmp_path):
    frame = read_table(workbook(tmp_path / "t.xlsx", [(1_048_575, 89, " ")]))
    assert frame["a"].tolist() == [i % 9 for i in range(1, 201)]
    with pytest.raises(TooLarge, match="row 1,048,576 and column CL"):
        read_table(workbook(tmp_path / "t.xlsx", [(1_048_575, 89, "x")]))


def test_an_endless_line(saved):
    with pytest.raises(RulecutError, match="Line 2 is longer than the limit of 16 MB"):
        read_table(saved(b"a,b\n" + b"x" * (2 * MAX_LINE_BYTES + 9)))


@pytest.mark.parametrize("notes", ['{"index_col', "{}", "[]", '{"index_columns": 3, "columns": 4}'])
def test_parquet_whose_pandas_notes_are_damaged(tmp_path, notes):
    table = pa.table({"a": [1, 2, 4]}).replace_schema_metadata({"pandas": notes})
    pq.write_table(table, tmp_path / "t.parquet")
    frame = read_table(tmp_path / "t.parquet")
    assert frame["a"].tolist() == [1, 2, 4]
    assert "damaged" in frame.attrs["rulecut"]["notices"][0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be"])
def test_the_layout_of_a_large_file_comes_from_its_start(saved, encoding):
    row = f';"{"é" * 50}\n{"x" * 51}";1,5\n'
    text = "\ufeff" * encoding.endswith("be") + "Sales\n\n;note;n\n" + row * 30_000 + "a;b;c;d;e\n"
    layout = text_layout(saved(text, encoding=encoding))
    assert (layout.names, layout.above, layout.source["separator"]) == ([None, "note", "n"], 3, ";")


def test_lines_are_counted_far_into_a_file(saved):
    rows = ['1,"two\nlines"', "2,x,", "", *["3,y"] * 300_000]
    assert len(read_table(saved("\n".join(["a,b", *rows])))) == 300_002
    for last, message in (("4", "line 300006 has 1 field"), ('4,"y\n5,z', "opens at line 300006")):
        with pytest.raises(RulecutError, match=message):
            read_table(saved("\n".join(["a,b", *rows, last])))
