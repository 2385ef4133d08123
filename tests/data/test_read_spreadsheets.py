"""What spreadsheets, statistics programs and other locales do to cells."""

import datetime
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from rulecut.core.errors import RulecutError
from rulecut.data.columns import Column, declared_columns
from rulecut.data.read import read_new_rows, read_table, type_columns
from rulecut.data.series import encode

Day = pd.Timestamp


def codes(frame):
    return {notice.code: notice for notice in frame.attrs["rulecut"]["notices"]}


def assert_read_again(path, frame, name, other):
    """New rows get the values of training, from the file and from another reader's frame."""
    column = Column.from_json(declared_columns(frame)[name].to_json())
    for rows in (read_new_rows(path, [column]), other):
        np.testing.assert_array_equal(encode(column, rows[name]), encode(column, frame[name]))


@pytest.fixture
def sheet(tmp_path):
    def sheet(rows, merged=()):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        for cells in merged:
            book.active.merge_cells(cells)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return sheet


@pytest.mark.parametrize("name", ["half-converted-dates.xlsx", "serial-dates.xlsx"])
@pytest.mark.parametrize("options", [{}, {"kinds": {"joined": "date"}}])
def test_dates_in_two_forms(raw, name, options):
    frame = read_table(raw(name), **options)
    assert frame["joined"].between("2023-03-01", "2023-05-31").all()
    assert_read_again(raw(name), frame, "joined", pd.read_excel(raw(name), engine="openpyxl"))


@pytest.mark.parametrize("form", ["%d/%m/%Y", "%m/%d/%Y"])
@pytest.mark.parametrize("swapped", [False, True])
def test_only_swapped_dates_are_swapped_back(sheet, form, swapped):
    days = pd.date_range("2023-03-01", periods=70)
    cells = [
        day.strftime(form)
        if day.day > 12
        else datetime.date(day.year, *(day.month, day.day)[:: -1 if swapped else 1])
        for day in days
    ]
    frame = read_table(sheet([["day"], *zip(cells)]))
    assert frame["day"].tolist() == days.tolist()
    assert codes(frame)["dates_swapped"].values == {"mended": swapped}


@pytest.mark.parametrize(
    ("first", "last"), [(1945, 2002), (1931, 1960), (1999, 2003), (2021, 2031)]
)
@pytest.mark.parametrize("form", ["%d/%m/%y", "%d-%b-%y"])
def test_years_of_two_digits(saved, first, last, form):
    days = [Day(year, 3, 25) for year in range(first, last + 1)]
    frame = read_table(path := saved("\n".join(["day", *(day.strftime(form) for day in days)])))
    assert frame["day"].tolist() == days
    assert codes(frame)["century_chosen"].values == {"first": first, "last": last}
    assert_read_again(path, frame, "day", pd.read_csv(path))


def test_old_trees_keep_their_century():
    column = Column.from_json({"name": "d", "kind": "date", "notation": {"dayfirst": True}})
    assert encode(column, pd.Series(["25/03/68"]))[0] == Day("2068-03-25").value / 1000


def test_merged_cells_cover_their_rows(raw):
    frame = read_table(raw("merged-cells.xlsx"))
    assert frame["region"].value_counts().tolist() == [40, 40, 40]


@pytest.mark.parametrize("options", [{}, {"header_rows": 2}])
def test_merged_names_of_groups(raw, options):
    frame = read_table(path := raw("merged-header.xlsx"), **options)
    names = [f"{season} - {x}" for season in ("Spring", "Autumn") for x in ("spend", "visits")]
    assert (list(frame), len(frame), frame.index[0]) == (names, 120, "S0")
    columns = [declared_columns(frame)[name] for name in names]
    pd.testing.assert_frame_equal(read_new_rows(path, columns, id="shop"), frame)


def test_a_merged_title_and_three_rows_of_header_away_from_the_corner(sheet):
    rows = [
        [None, "Sales"],
        [None, "land", "Shop", None, None, "n"],
        [None, None, "Spring", None, "Rest"],
        [None, None, 2023, 2024],
        *([None, "ab"[i % 2], i / 2, i % 3, i % 4, i % 5] for i in range(9)),
    ]
    frame = read_table(sheet(rows, ["B1:D1", "B2:B4", "C2:E2", "C3:D3", "E3:E4", "F2:F4"]))
    names = ["land", "Shop - Spring - 2023", "Shop - Spring - 2024", "Shop - Rest", "n"]
    assert (list(frame), len(frame)) == (names, 9)


def test_merged_cells_of_an_open_document(tmp_path):
    def cell(text, spans=""):
        return f'<table:table-cell office:value-type="string" {spans}><text:p>{text}</text:p></table:table-cell>'  # noqa: E501

    covered, gap = "<table:covered-table-cell/>", "<table:table-cell/>"
    rows = [gap + cell("region") + cell("size")]
    for region in ("North", "South"):
        rows += [gap + cell(region, 'table:number-rows-spanned="3"') + cell("1")]
        rows += [gap + covered + cell(size) for size in "23"]
    body = f'<table:table-row table:number-rows-repeated="2">{gap}</table:table-row>'
    body += "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(path := tmp_path / "book.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="A">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    assert read_table(path)["region"].tolist() == ["North"] * 3 + ["South"] * 3


def test_one_merged_name_takes_no_row_of_data(sheet):
    rows = [["land", "size", None], *(["ab"[i % 2], i / 2, i % 3] for i in range(9))]
    assert len(read_table(sheet(rows, ["B1:C1"]))) == 9


def test_names_of_groups_in_text(saved):
    text = ",Spring,,Autumn,\nshop,spend,n,spend,n\n" + "a,1.5,2,3,4\nb,2.5,3,1,1\n" * 3
    frame = read_table(saved(text), header_rows=2)
    assert (list(frame)[1:3], len(frame)) == (["Spring - spend", "Spring - n"], 6)


def test_a_top_code_is_the_highest_value(raw):
    frame = read_table(path := raw("top-coded"))
    assert ((frame["age"] == 35).sum(), frame["age"].max(), frame["age"].count()) == (7, 35, 120)
    assert codes(frame)["open_ends"].values == {"ends": {"35 or older": 35}}
    assert_read_again(path, frame, "age", pd.read_csv(path))


@pytest.mark.parametrize(
    ("text", "number"),
    [("Less than 1 year", 0), ("mehr als 30", 31), ("31 i więcej", 31), ("50+", 50), ("<0.5", 0.5)],
)
def test_open_ends_in_any_language(text, number):
    frame = type_columns(pd.DataFrame({"v": [*map(str, range(1, 31)), *[text] * 20]}))
    assert frame["v"].tolist() == [*range(1, 31), *[number] * 20]


def test_an_open_end_among_percentages():
    texts = [*(f"{i}%" for i in range(20)), "50% or more"]
    assert type_columns(pd.DataFrame({"v": texts}))["v"].tolist() == [*range(20), 50]


@pytest.mark.parametrize("text", ["over 10", "31 - Refused", "about 70"])
def test_other_texts_are_no_open_end(text):
    with pytest.raises(RulecutError, match="is not a number"):
        type_columns(pd.DataFrame({"v": [*map(str, range(1, 31)), text]}))


def test_all_problems_are_told_at_once(saved):
    rows = [f"{i},{i % 7},2024-01-{i % 20 + 1:02}" for i in range(2, 60)]
    columns = list(declared_columns(read_table(saved("\n".join(["a,b,c", *rows])))).values())
    rows[3:9] = ["x,1,2024-01-01", "y,2,soon", "1,2", "a,b,c", "1,2,3,4", "NA,inf,2024-01-01"]
    path = saved("\n".join(["a,b,c", *rows]))
    told = ["line 7 has 2 fields and line 9 has 4", "repeated at line 8", "'x' is not a number"]
    told += ["'b', line 10: 'inf'", "'c', line 6: 'soon'", "5 problems"]
    with pytest.raises(RulecutError) as error:
        read_table(path)
    assert not [x for x in [*told, "--missing a=x,y,NA"] if x not in str(error.value)]
    with pytest.raises(RulecutError) as error:
        read_new_rows(path, columns)
    assert not [x for x in told if x not in str(error.value)]


@pytest.mark.parametrize(
    ("word", "encoding"), [("Łódź", "cp1250"), ("北京", "gbk"), ("東京", "cp932")]
)
def test_a_garbled_word_is_shown_with_the_likely_encodings(saved, word, encoding):
    path = saved("town,n\n" + f"{word},1\nBern,2\n" * 3, encoding=encoding)
    frame = read_table(path)
    (garbled,) = set(frame["town"]) - {"Bern"}
    said = codes(frame)["not_utf8"]
    assert repr(garbled) in said
    assert encoding in said
    assert repr(garbled) not in said.shared
    with pytest.raises(RulecutError) as error:
        read_table(path, ignore=[word])
    assert said in str(error.value)
    assert word in read_table(path, encoding=encoding)["town"].tolist()


def test_a_stray_byte_in_spss_is_a_matter_of_encoding(raw):
    pytest.importorskip("pyreadstat")
    with pytest.raises(RulecutError, match="--encoding cp1252"):
        read_table(raw("spss-stray-byte.sav"))
    assert len(read_table(raw("spss-stray-byte.sav"), encoding="cp1252")) == 120


def test_times_in_spss(tmp_path):
    seconds = (datetime.date(2024, 1, 31) - datetime.date(1582, 10, 14)).days * 86_400.0
    data = {"took": [1e5, 60, 5], "at": [34_200.0, 60, 5], "day": [seconds, 0, seconds + 86_400]}
    pytest.importorskip("pyreadstat").write_sav(
        pd.DataFrame(data),
        tmp_path / "a.sav",
        variable_format={"took": "TIME10", "at": "TIME8", "day": "EDATE10"},
        missing_ranges={"day": [0]},
    )
    frame = read_table(tmp_path / "a.sav")
    assert frame["took"].tolist() == data["took"]
    assert frame["day"].tolist() == [Day("2024-01-31"), pd.NaT, Day("2024-02-01")]
    assert [c.notation.time for c in declared_columns(frame).values()] == [
        "duration",
        "clock",
        None,
    ]


def test_dates_in_stata(tmp_path):
    forms = {"%tm": 769, "%tdnn/dd/CCYY": 23_407, "%tq": 257, "%th": 129, "%ty": 2024, "%tw": 3329}
    forms |= {"%tc": 23_407 * 864e5 + 36e5, "%-td": 23_407}
    names = [f"v{j}" for j in range(len(forms))]
    pytest.importorskip("pyreadstat").write_dta(
        pd.DataFrame(
            [list(forms.values()), *([x] * len(forms) for x in (1990, None))],
            columns=names,
            dtype=float,
        ),
        tmp_path / "a.dta",
        variable_format=dict(zip(names, forms, strict=True)),
    )
    frame = read_table(tmp_path / "a.dta")
    days = ["02-01", "02-01", "04-01", "07-01", "01-01", "01-08", "02-01 01:00", "02-01"]
    assert frame.iloc[0].tolist() == [Day(f"2024-{day}") for day in days]
    assert frame.iloc[2].isna().all()


def test_sparks_far_dates(tmp_path):
    days = [datetime.datetime(9999, 12, 31), datetime.datetime(2024, 1, 1)]
    path = tmp_path / "a.parquet"
    pq.write_table(pa.table({"d": days}), path, use_deprecated_int96_timestamps=True)
    assert read_table(path)["d"].tolist() == days


@pytest.mark.parametrize("values", [[True, False], [1, 0]])
def test_a_database_may_hold_yes_and_no_as_truth_values(values):
    column, rows = Column("v", "nominal", levels=("No", "Yes")), pd.DataFrame({"v": values})
    assert read_new_rows(rows, [column])["v"].tolist() == ["Yes", "No"]
    assert encode(column, rows["v"]).tolist() == [1, 0]
    assert read_new_rows(rows, [Column("v", "numeric")])["v"].tolist() == [1, 0]
