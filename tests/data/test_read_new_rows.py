"""Files read for prediction, and files of labels."""

import pandas as pd
import pytest

from rulecut.core import store
from rulecut.core.errors import RulecutError
from rulecut.data.columns import Column, Notation, declared_columns
from rulecut.data.read import read_labels, read_new_rows, read_table
from rulecut.data.series import encode

TRAINING = """id;land;legs;price;day;age
01;NA;2;1,5;31/01/2024;20
02;FR;4;-9;01/03/2024;50
03;;4;2,25;05/03/2024;70
"""
X, COLOUR = Column("x", "numeric"), Column("colour", "nominal", levels=("blue", "red"))


@pytest.fixture
def trained(saved):
    options = {"kinds": {"legs": "nominal"}, "bins": {"age": [30]}, "missing": {"price": [-9]}}
    frame = read_table(saved(TRAINING, "training.csv"), **options)
    return frame, [column for column in declared_columns(frame).values() if column.in_rules]


def test_the_training_file_reads_back(saved, trained):
    frame, columns = trained
    again = read_new_rows(saved(TRAINING), columns, id="id")
    pd.testing.assert_frame_equal(again.drop(columns="age"), frame.drop(columns="age"))
    assert again["age"].tolist() == [20, 50, 70]


def test_one_row_follows_the_training_conventions(saved, trained):
    path = saved("junk;AGE;Day;price; Legs;land;junk\ninf;33;01/02/2024;1,250;4;na;x\n")
    frame = read_new_rows(path, trained[1], id="id")
    assert frame.index.name == "row"
    assert frame.to_dict("records") == [
        {"land": "NA", "legs": 4, "price": 1.25, "day": pd.Timestamp("2024-02-01"), "age": 33}
    ]


@pytest.mark.parametrize(
    ("levels", "texts", "expected"),
    [
        (("blue", "red"), [" RED", "Green"], ["red", "Green"]),
        ((False, True), ["true", "FALSE", "1"], [True, False, True]),
        ((1, 2), ["1.0", "3", "x"], [1, 3, "x"]),
        (("007", "010"), ["7", "010"], ["007", "010"]),
        (("1.1", "1.10"), ["1.1", "1.10"], ["1.1", "1.10"]),
    ],
)
def test_levels_are_matched_or_kept(saved, levels, texts, expected):
    path = saved("\n".join(["v", *texts]))
    assert read_new_rows(path, [Column("v", "nominal", levels=levels)])["v"].tolist() == expected


@pytest.mark.parametrize("text", ["red,1\n", "colour,x\nred,1\n", "X,colour,more\n1,red,\n"])
def test_training_without_a_header(saved, text):
    frame = read_new_rows(saved(text), [X, COLOUR], header=False, names=["colour", "x"])
    assert frame.to_dict("list") == {"x": [1], "colour": ["red"]}


def test_an_empty_last_cell_without_a_header(saved):
    frame = read_new_rows(saved("red,1,\n"), [Column("column_3", "numeric")], header=False)
    assert frame["column_3"].isna().tolist() == [True]


def test_raw_frames_get_the_codes_that_files_get(saved):
    frame = read_table(saved("c,x\nred,1\nblue,2\n"), missing={"*": ["-9"]})
    rows = pd.DataFrame({"c": [" RED", "", "-9", "green"], "x": [1, -9, 2, 3]})
    colour, x = declared_columns(frame).values()
    for new in (rows, read_new_rows(rows, [colour, x])):
        assert encode(colour, new["c"]).tolist() == [1, 2, 2, 3]
        assert pd.isna(encode(x, new["x"])).tolist() == [False, True, False, False]
    old = Column.from_json({k: v for k, v in colour.to_json().items() if k != "loose"})
    assert encode(old, rows["c"]).tolist() == [3, 3, 3, 3]


def test_the_notation_of_old_files_becomes_fields():
    bag = {
        "decimal": ",",
        "marks": ["-9"],
        "role": "active",
        "same_as": [[0, "b", 1]],
        "flag": True,
    }
    column = Column.from_json({"name": "a", "kind": "numeric", "notation": bag})
    assert column.notation == Notation(decimal=",", marks=("-9",))
    assert (column.choice_role, column.same_as, column.flag) == ("active", ((0, "b", 1),), True)
    assert Column.from_json(column.to_json()) == column


def test_a_gap_is_missing_though_training_had_none(saved):
    assert read_new_rows(saved("x\nNA\n2\n"), [X])["x"].isna().tolist() == [True, False]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,color\n1,red\n", "missing column 'colour'. Did you mean 'color'"),
        ("x,colour\n1,red\nlots,red\n", "'x', line 3: 'lots' is not a number"),
        ("x,colour\n12%,red\n", "is a percentage"),
        ("x,colour,x\n1,red,2\n", "Duplicate header"),
    ],
)
def test_bad_new_files(saved, text, message):
    with pytest.raises(RulecutError, match=rf"table\.csv: .*{message}"):
        read_new_rows(saved(text), [X, COLOUR])


@pytest.mark.parametrize("as_index", [False, True])
def test_new_rows_in_parquet(tmp_path, as_index):
    new = pd.DataFrame({"id": [5], "X": [1.5], "colour": ["Red"], "other": [[1]]})
    (new.set_index("id") if as_index else new).to_parquet(tmp_path / "new.parquet")
    frame = read_new_rows(tmp_path / "new.parquet", [X, COLOUR], id="id")
    assert frame.to_dict("index") == {5: {"x": 1.5, "colour": "red"}}


@pytest.mark.parametrize(
    ("text", "options", "name", "labels"),
    [
        ("row,k2,k3\n0,0,2\n1,1,0\n", {"column": "k3"}, "row", {0: 2, 1: 0}),
        ("id,cluster,flag\n07,1,\n08,0,unseen\n", {}, "id", {"07": 1, "08": 0}),
        ("name;group\nAl;a\nBo;b\nCy;a\n", {}, "name", {"Al": "a", "Bo": "b", "Cy": "a"}),
        ("label,patient_id\n-1,5\n3,6\n", {}, "patient_id", {5: -1, 6: 3}),
        ("a,b\n1,5\n2,6\n", {"id": "b"}, "b", {5: 1, 6: 2}),
        ("k2,k3\n0,2\n1,0\n", {"column": "k2"}, None, {0: 0, 1: 1}),
        ("label\na\nb\na\n", {}, None, {0: "a", 1: "b", 2: "a"}),
        ("2\n2\n1\n", {}, None, {0: 2, 1: 2, 2: 1}),
    ],
)
def test_labels(saved, text, options, name, labels):
    series = read_labels(saved(text), **options)
    assert (series.index.name, series.to_dict()) == (name, labels)


def test_our_own_labels(tmp_path):
    store.write(tmp_path / "a.parquet", "labels", pd.DataFrame({"dog": ["x", "y"], "k2": [1, 0]}))
    assert read_labels(tmp_path / "a.parquet").to_dict() == {"x": 1, "y": 0}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("row,k2,k3\n0,0,2\n1,1,0\n", "'k2', 'k3'. Choose one with --column"),
        ("id,label\n5,a\n6,b\n5,a\n", "line 4: the id '5' is repeated from line 2"),
        ("id,label\n5,a\n6,\n", "line 3: the label is missing"),
        ("id,label\n5,1\n6,NA\n", "line 3: the label is missing"),
        ("label\n1\n\n2\n", "line 3: the label is missing"),
        ("id,label\n5,a\n,b\n", "line 3: the id is missing"),
    ],
)
def test_bad_labels(saved, text, message):
    with pytest.raises(RulecutError, match=message):
        read_labels(saved(text))


def test_a_file_that_contradicts_the_training_decimal_mark(saved):
    column = Column("x", "numeric", notation=Notation(decimal=","))
    with pytest.raises(RulecutError, match="--decimal"):
        read_new_rows(saved("x;y\n1,250;0.5\n"), [column])


def test_a_level_spelled_like_a_column_is_no_header(saved):
    path = saved("red,1\ncolour,2\nblue,3\n")
    assert len(read_new_rows(path, [COLOUR], header=False, names=["colour", "x"])) == 3
