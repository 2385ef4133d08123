"""What columns and codes are called, and the user's own scales."""

import pandas as pd
import pytest

from rulecut.core.errors import RulecutError
from rulecut.data.columns import declared_columns
from rulecut.data.read import load_codebook, read_table, type_columns

TABLE = pd.DataFrame({"mnt": [5, 99, 12, 7], "reg": [1, 2, 3, 1], "q1": [1, 2, 3, 9]})
BOOK = {
    "mnt": {"title": "Spent on meat", "levels": {"99": "Refused"}},
    "reg": {"title": "Region", "levels": {"1": "North", "2": "South", "3": "No"}},
    "q1": {"title": "", "levels": {"1": "Never", "2": "Often", "3": "Always", "9": "Don't know"}},
}
LONG = """column,title,code,label
mnt,Spent on meat,99,Refused
reg,Region,1,North
,,2,South
reg,,3,No
q1,,1,Never
,,2,Often
,,3,Always
,,9,Don't know
"""
WIDE = """Variable;Label;Values
mnt;Spent on meat;99=Refused
reg;Region;1 = North, 2 = South, 3 = No
q1;;"1=Never; 2=Often; 3=Always; 9=Don't know"
"""
YAML = """mnt: {label: Spent on meat, values: {99: Refused}}
reg:
  title: Region
  levels: {1: North, 2: South, 3: No}
q1: {1: Never, 2: Often, 3: Always, 9: Don't know}
"""


def test_every_form_of_codebook_says_the_same(saved, tmp_path):
    pd.read_csv(saved(LONG)).to_excel(tmp_path / "book.xlsx", index=False)
    files = [saved(LONG, "a.csv"), saved(WIDE, "b.csv"), saved(YAML, "c.yaml")]
    for source in [*files, tmp_path / "book.xlsx", BOOK]:
        assert load_codebook(source) == BOOK


def test_codes_keep_their_values_and_get_names(saved):
    frame = type_columns(TABLE, codebook=saved(YAML, "c.yaml"))
    amount, region, often = declared_columns(frame).values()
    assert [c.title for c in (amount, region, often)] == ["Spent on meat", "Region", "q1"]
    assert [c.kind for c in (amount, region, often)] == ["numeric", "nominal", "ordinal"]
    assert [region.level_title(x) for x in frame["reg"]] == ["North", "South", "No", "North"]
    assert (frame["reg"].tolist(), often.levels) == ([1, 2, 3, 1], (1, 2, 3))
    assert frame.isna().sum().tolist() == [1, 0, 1]
    as_number = declared_columns(type_columns(TABLE, codebook=BOOK, kinds={"reg": "numeric"}))[
        "reg"
    ]
    assert (as_number.kind, as_number.level_title(2.0)) == ("numeric", "South")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.yaml", "mtn: Meat\nrge: Region", "'mtn'.*'rge'"),
        ("a.yaml", "mnt: Same\nreg: Same", "calls several columns 'Same'"),
        ("a.yaml", "mnt: reg", "calls several columns 'reg'"),
        ("a.yaml", "reg: {1: North, 2: North}", "several codes of 'reg'"),
        ("a.yaml", "reg: [North, South]", "must be a title"),
        ("a.yaml", "reg: {", "a.yaml: This is not valid YAML"),
        ("a.yaml", "", "Expected lines"),
        ("a.csv", "x,y\nreg,Region", "headings `column` and `title`"),
        ("a.csv", "column,code,label\nreg,1,", "line 2, a column, a code or its label is lacking"),
        ("a.csv", "column,code,label\nreg,1,North\nreg,1,South", "line 3, 'reg' or its code"),
    ],
)
def test_a_bad_codebook_is_refused(saved, name, text, message):
    with pytest.raises(RulecutError, match=message):
        type_columns(TABLE, codebook=saved(text, name))


def test_a_files_own_labels_are_short_and_distinct(tmp_path):
    stem = "How much do you agree with each of the following statements? - "
    labels = {"mnt": stem + "Prices are fair", "reg": "Other", "q1": "Other"}
    path = tmp_path / "a.sav"
    pytest.importorskip("pyreadstat").write_sav(
        TABLE, path, column_labels=labels, variable_value_labels={"mnt": {5: "Five"}}
    )
    columns = declared_columns(read_table(path))
    assert [c.title for c in columns.values()] == ["Prices are fair", "reg: Other", "q1: Other"]
    assert columns["mnt"].level_title(5) == "Five"
    assert declared_columns(read_table(path, codebook={"q1": "Mine"}))["q1"].title == "Mine"


def test_qualtrics_questions_are_titles(raw):
    columns = declared_columns(read_table(raw("three-header-rows")))
    assert [columns[name].title for name in ("Seconds", "Q3")] == ["Time taken", "Your age"]


def test_the_users_own_scales(saved):
    table = pd.DataFrame({"v": ["zawsze", "Nigdy", "Nie wiem", "czasem", "NA"] * 2})
    scales = saved("Polish:\n  scales: [nigdy < czasem < zawsze]\n  no answer: nie wiem", "s.yaml")
    frame = type_columns(table, scales=scales)
    assert frame["v"].cat.codes.tolist() == [2, 0, -1, 1, -1] * 2
    assert frame["v"].cat.ordered
    with pytest.raises(RulecutError, match="Did you mean 'scales'"):
        type_columns(table, scales={"Polish": {"scale": ["a < b"]}})
