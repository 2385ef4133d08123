"""What survey tools and statistics programs export."""

import csv
import io
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest

from rulecut.core.errors import RulecutError
from rulecut.core.notices import collect_notices
from rulecut.data.columns import declared_columns
from rulecut.data.read import read_new_rows, read_table, type_columns
from rulecut.data.series import encode

ANSWERS = [
    [f"R_{i:03}", f"2025-03-{i + 1:02} 09:00:00", i % 5 + 1, ["tea", "milk"][i % 2]]
    for i in range(24)
]
NAMES = ["ResponseId", "StartDate", "Q1", "Q2"]
QUESTIONS = ["Response ID", "Start Date", "How often\ndo you cycle?", "Your drink"]
IMPORT_IDS = [f'{{"ImportId":"QID{j}"}}' for j in range(4)]
SPANS = [
    ["Respondent ID", "Which pets?", "", "", "", "Rate us", "", "", "", "Age"],
    ["", "Cat", "Dog", "Fish", "Bird", "Price", "Speed", "Staff", "Range", "Response"],
    *(
        [900 + 7 * i, *(pet * (i % n == 0) for pet, n in pets), i % 5, i % 4, i % 3, i % 2, 20 + i]
        for pets in [[("Cat", 2), ("Dog", 3), ("Fish", 4), ("Bird", 5)]]
        for i in range(24)
    ),
]


@pytest.fixture(params=["csv", "utf-16", "xlsx"])
def exported(request, saved, tmp_path):
    def export(rows):
        if request.param == "xlsx":
            book = openpyxl.Workbook()
            for row in rows:
                book.active.append(row)
            book.save(tmp_path / "export.xlsx")
            return tmp_path / "export.xlsx"
        text = io.StringIO()
        csv.writer(text, delimiter="," if request.param == "csv" else "\t").writerows(rows)
        return saved(text.getvalue(), encoding=request.param.replace("csv", "utf-8-sig"))

    return export


def notices(frame):
    return " ".join(frame.attrs["rulecut"]["notices"])


@pytest.mark.parametrize("name", ["subheader-row", "three-header-rows", "repeated-name"])
def test_every_respondent_and_no_other_row(raw, name):
    frame = read_table(raw(name))
    assert len(frame) == 60
    assert "--header-rows 1" in notices(frame) or "'Other.1'" in notices(frame)


@pytest.mark.parametrize(
    "extra", [[QUESTIONS], [QUESTIONS, IMPORT_IDS], [QUESTIONS, [], IMPORT_IDS]]
)
def test_question_texts_become_labels(exported, extra):
    clean = read_table(exported([NAMES, *ANSWERS]))
    frame = read_table(exported([NAMES, *extra, *ANSWERS]))
    pd.testing.assert_frame_equal(frame, clean)
    columns = declared_columns(frame)
    assert columns["Q1"].label == "How often do you cycle?"
    one = read_new_rows(exported([NAMES, *extra, ANSWERS[1]]), [columns["Q1"], columns["Q2"]])
    assert one.to_dict("records") == [{"Q1": 2, "Q2": "milk"}]


def test_a_question_spans_its_choices(exported):
    frame = read_table(path := exported(SPANS))
    assert list(frame) == [
        *(f"Which pets? - {pet}" for pet in SPANS[1][1:5]),
        *(f"Rate us - {item}" for item in SPANS[1][5:9]),
        "Age",
    ]
    assert (len(frame), frame.index.name) == (24, "Respondent ID")
    assert frame["Which pets? - Dog"].notna().sum() == 8
    used = [column for column in declared_columns(frame).values() if column.in_rules]
    pd.testing.assert_frame_equal(read_new_rows(path, used, id="Respondent ID"), frame)


def test_spans_need_no_placeholder(exported):
    assert len(read_table(exported([row[:-1] for row in SPANS]))) == 24


def test_questions_above_answers_in_words(saved):
    text = "Q1,Q2,Q3\nDo you cycle?,Do you walk?,Your home:\n" + "yes,no,flat\nno,yes,house\n" * 15
    assert len(read_table(saved(text))) == 30
    assert len(read_table(saved(text), header_rows=1)) == 31


def test_a_code_that_is_ticked_or_blank_is_a_level(saved):
    rows = "".join(f"{20 + i},{'1' * (i % 2)}\n" for i in range(20))
    frame = read_table(saved("Q1,Q2_1\nYour age,Pets - Cat\n" + rows))
    assert declared_columns(frame)["Q2_1"].levels == (1,)


def test_the_option_overrides_the_guess(saved):
    path = saved("a,b\n2023,2024\n1,2\n3,5\n")
    assert len(read_table(path)) == 3
    frame = read_table(path, header_rows=2)
    assert frame.to_dict("list") == {"a": [1, 3], "b": [2, 5]}
    assert declared_columns(frame)["b"].label == "2024"


@pytest.mark.parametrize(
    "first", ["Ann,Peru,Lima,7", "Ann,,,", ",Chile,Arica,7", "Ann,Peru,Lima,NA"]
)
def test_an_unusual_first_row_is_data(saved, first):
    rows = "".join(f"P{i},{['Chile,Arica', 'Cuba,Moa'][i % 2]},{i % 7}\n" for i in range(60))
    assert len(read_table(saved(f"who,land,town,n\n{first}\n{rows}"))) == 61


def test_a_frame_that_still_holds_the_header_gets_a_notice(raw):
    with collect_notices() as said:
        assert len(type_columns(pd.read_csv(raw("subheader-row")))) == 61
    assert "1 more row of a survey's header" in said[0]


def test_repeated_names_are_numbered_as_in_pandas(saved):
    path = saved("a,b,a,a.1,a\n1,2,3,4,5\n6,7,9,8,0\n")
    frame = read_table(path)
    pd.testing.assert_frame_equal(frame, pd.read_csv(path).rename_axis("row"))
    assert list(type_columns(frame.set_axis(list("abaca"), axis=1))) == [
        "a",
        "b",
        "a.1",
        "c",
        "a.2",
    ]
    assert list(read_table(path, names=list("vwxyz"), header=True)) == list("vwxyz")
    with pytest.raises(RulecutError, match="--names repeats 'v'"):
        read_table(path, names=list("vvxyz"), header=True)


def test_stata_marks_in_text(saved):
    frame = read_table(saved("x,c,end\n1.5,yes,.c\n.a,.b,.py\n.,.,.c\n.z,no,.h\n4,yes,.py\n"))
    assert frame.isna().sum().tolist() == [3, 2, 0]


AGREE = {1: "Disagree", 2: "Neutral", 3: "Agree"}
CODED = pd.DataFrame(
    {"q": [3, 1, 9, 2, 3, 1], "age": [30, -9, 41, 52, -8, 63], "land": [1, 2, 3, 1, 2, 3]},
    dtype=float,
)


@pytest.fixture
def spss(tmp_path):
    pytest.importorskip("pyreadstat").write_sav(
        CODED,
        tmp_path / "survey.sav",
        column_labels={"q": "Prices are fair"},
        variable_value_labels={
            "q": AGREE | {9: "Refused"},
            "age": {-9: "Not asked"},
            "land": {1: "Peru", 2: "Chile", 3: "Cuba"},
        },
        missing_ranges={"q": [9], "age": [{"lo": -9, "hi": -1}]},
        variable_measure={"q": "ordinal", "land": "nominal", "age": "scale"},
    )
    return tmp_path / "survey.sav"


def test_spss(spss):
    frame = read_table(spss)
    q, age, land = declared_columns(frame).values()
    assert (q.kind, q.levels, q.label) == ("ordinal", tuple(AGREE.values()), "Prices are fair")
    assert frame["q"].cat.codes.tolist() == [2, 0, -1, 1, 2, 0]
    np.testing.assert_array_equal(frame["age"], [30, np.nan, 41, 52, np.nan, 63])
    assert (age.kind, land.kind, frame["land"].iloc[0]) == ("numeric", "nominal", "Peru")
    assert read_table(spss, kinds={"q": "numeric"})["q"].max() == 3
    assert read_table(spss, missing={"land": [3]})["land"].isna().sum() == 2


def test_codes_and_labels_predict_alike(spss, saved):
    frame = read_table(spss)
    columns = list(declared_columns(frame).values())
    text = saved(CODED.to_csv(index=False))
    others = [CODED, pd.read_spss(spss), *(read_new_rows(path, columns) for path in (spss, text))]
    for column in columns:
        for other in others:
            found, expected = (encode(column, x[column.name]) for x in (other, frame))
            np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize("version", [10, 14])
def test_stata(tmp_path, version):
    pytest.importorskip("pyreadstat").write_dta(
        pd.DataFrame({"q": [3, 1, "a", 2], "x": [15, "b", 2, 7]}, dtype=object),
        tmp_path / "survey.dta",
        variable_value_labels={"q": AGREE | {"a": "Refused"}},
        missing_user_values={"q": ["a"], "x": ["b"]},
        version=version,
    )
    frame = read_table(tmp_path / "survey.dta")
    assert declared_columns(frame)["q"].levels == tuple(AGREE.values())
    assert frame.isna().sum().tolist() == [1, 1]
    assert "--kind q=nominal" in notices(frame)


def test_spss_that_cannot_be_read(spss, saved, monkeypatch):
    with pytest.raises(RulecutError, match="SPSS file cannot be read"):
        read_table(saved(spss.read_bytes()[:200]))
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(RulecutError, match=r"pip install 'rulecut\[spss\]'"):
        read_table(spss)
