"""Public tables, as their authors saved them."""

import pandas as pd
import pytest

from rulecut.data.columns import declared_columns
from rulecut.data.read import read_new_rows, read_table


@pytest.mark.parametrize(
    ("name", "rows", "index", "left_out"),
    [
        (
            "penguins_raw.csv",
            344,
            "row",
            ["Sample Number", "Region", "Stage", "Individual ID", "Comments"],
        ),
        ("telco.csv", 7043, "customerID", ["customerID"]),
        ("adult.data", 32561, "row", []),
        ("dogs.csv", 27, "column_1", ["column_1"]),
        ("loire-wine.csv", 21, "column_1", ["column_1"]),
    ],
)
def test_tables_need_no_options(real_data, name, rows, index, left_out):
    path = real_data / "tables" / name
    frame = read_table(path)
    columns = declared_columns(frame).values()
    assert (len(frame), frame.index.name) == (rows, index)
    assert [column.name for column in columns if column.role == "ignore"] == left_out
    used = [column for column in columns if column.in_rules]
    again = read_new_rows(path, used, id=index, header=frame.attrs["rulecut"]["source"]["header"])
    pd.testing.assert_frame_equal(again, frame[[column.name for column in used]])


@pytest.mark.parametrize(
    ("name", "column", "kind", "gaps"),
    [
        ("penguins_raw.csv", "Sex", "nominal", 11),
        ("penguins_raw.csv", "Date Egg", "date", 0),
        ("telco.csv", "TotalCharges", "numeric", 11),
        ("telco.csv", "SeniorCitizen", "numeric", 0),
        ("adult.data", "column_14", "nominal", 583),
    ],
)
def test_quirks(real_data, name, column, kind, gaps):
    frame = read_table(real_data / "tables" / name)
    assert (declared_columns(frame)[column].kind, frame[column].isna().sum()) == (kind, gaps)


def test_flare_recipe(real_data):
    names = [f"c{j}" for j in range(13)]
    frame = read_table(
        real_data / "uci" / "flare.data1",
        names=names,
        skip_rows=1,
        separator="whitespace",
        use=names[:10],
        kinds={"*": "nominal"},
    )
    assert frame.shape == (323, 13)
    assert [column.kind for column in declared_columns(frame).values()][:10] == ["nominal"] * 10


def test_zoo_recipe(real_data):
    names = ["animal", *(f"c{j}" for j in range(16)), "type"]
    frame = read_table(
        real_data / "uci" / "zoo.data",
        names=names,
        id="animal",
        class_column="type",
        kinds={"*": "nominal"},
    )
    assert frame.shape == (101, 17)
    assert len(frame.loc["frog"]) == 2
    assert declared_columns(frame)["c12"].levels == (0, 2, 4, 5, 6, 8)


def test_cmc_quartiles(real_data):
    frame = read_table(real_data / "uci" / "cmc.data", bins={"column_1": 4, "column_4": 4})
    columns = declared_columns(frame)
    assert (columns["column_1"].edges, columns["column_4"].edges) == ((26, 32, 39), (1, 3, 4))
