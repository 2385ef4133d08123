"""`predict` gives the labels of the fit, however the same rows arrive."""

import csv

import numpy as np
import openpyxl
import pandas as pd
import pytest

from rulecut import DivClus
from rulecut.core.errors import RulecutError
from rulecut.core.notices import collect_notices
from rulecut.data.columns import declared_columns
from rulecut.data.read import read_new_rows, read_table, type_columns
from rulecut.data.series import encode, match_columns

pl = pytest.importorskip("polars")

WRITTEN = {
    "flag": (["TRUE", "FALSE"], {}),
    "flag with gaps": (["true", "false", "True", ""], {}),
    "code": (["007", "010", "120"], {}),
    "code with gaps": (["01", "02", "03", "NA"], {}),
    "number as level": (["1", "2", "3", ""], {"kinds": "nominal"}),
    "decimal as level": (["1.50", "2.25", "3.00"], {"kinds": "ordinal"}),
    "money": (["$1,200", " $-   ", "($35.50)", "$7"], {}),
    "percent": (["12%", "7.5%", "45%", ""], {}),
    "thousands": (["1,200.5", "30", "4,000"], {}),
    "decimal comma": (["1,55", "20,1", "0,3"], {}),
    "number with gaps": (["1.5", " ", "?", "8", "20"], {}),
    "marked": (["1", "4", "-9", "6"], {"missing": [-9]}),
    "binned": (["$5", "$40", "$90", ""], {"bins": [10, 50]}),
    "spelled": (["red", " Red", "blue ", "n/a"], {}),
    "none": (["None", "Mild", "Severe"], {}),
    "day": (["31/01/2024", "01/02/2024", "05/11/2023", ""], {}),
    "day as number": (["20240131", "20230601", "20220315"], {"kinds": "date"}),
    "time": (["09:30:00", "13:05:10", "22:00:00"], {"kinds": "numeric"}),
}
HEADERS = ["{}", " {} ", "{}\nof all", "Other"]


def arrivals(path, columns):
    """The file's rows, as each tool hands them over, and as it saves them again."""
    by_pandas, by_polars = pd.read_csv(path), pl.read_csv(path)
    by_pandas.to_parquet(parquet := path.with_suffix(".parquet"))
    by_pandas.to_excel(book := path.with_suffix(".xlsx"), index=False)
    frames = {"pandas": by_pandas, "polars": by_polars}
    frames["text"] = pd.read_csv(path, dtype=str, keep_default_na=False)
    yield from frames.items()
    yield "read_excel", pd.read_excel(book, engine="openpyxl")
    sources = frames | {"csv": path}
    if not any("None" in column.levels for column in columns):  # pandas has lost that level.
        sources |= {"parquet": parquet, "xlsx": book}
    for name, source in sources.items():
        yield f"read_new_rows of {name}", read_new_rows(source, columns)


@pytest.mark.parametrize("seed", range(len(WRITTEN)))
def test_the_same_rows_get_the_same_labels(tmp_path, seed):
    rng = np.random.default_rng(seed)
    forms = [list(WRITTEN)[seed], *rng.choice(list(WRITTEN), 2)]
    header = [rng.choice(HEADERS).format(f"col {j}") for j in range(3)]
    cells = [rng.permutation(np.resize(WRITTEN[form][0], 40)) for form in forms]
    with (path := tmp_path / "rows.csv").open("w", newline="") as file:
        rows = zip(*cells, range(40, 0, -1), strict=True)
        csv.writer(file).writerows([[*header, "id"], *rows])
    options = {}
    for name, form in zip(read_table(path), forms, strict=True):
        for keyword, value in WRITTEN[form][1].items():
            options.setdefault(keyword, {})[name] = value
    model = DivClus(40).fit(read_table(path, **options))
    assert len(model.tree_.columns) == 3
    for how, rows in arrivals(path, model.tree_.columns):
        assert model.predict(rows).tolist() == model.labels_.tolist(), how
        assert set(model.tree_.flags(rows)) == {""}, how


def test_true_booleans_predict_text(tmp_path):
    flags = [True, False, True]
    model = DivClus(2).fit(type_columns(pd.DataFrame({"paid": flags})))
    for cells in (["TRUE", "FALSE", "true"], [1, 0, 1]):
        assert model.predict(pd.DataFrame({"paid": cells})).tolist() == model.labels_.tolist()


def test_a_percentage_in_a_workbook_and_in_text(saved, tmp_path):
    points = [1, 7, 12, 13, 45, 57]
    text = saved("n,rate\n" + "".join(f"1,{x}%\n" for x in points))
    book = openpyxl.Workbook()
    book.active.cell(1, 2, "rate")
    for i, x in enumerate(points):
        book.active.cell(i + 2, 2, x / 100).number_format = "0.0%"
    book.save(sheet := tmp_path / "rates.xlsx")
    for fitted, other in ((text, sheet), (sheet, text)):
        model = DivClus(6).fit(read_table(fitted))
        for rows in (read_new_rows(other, model.tree_.columns), read_table(other)):
            assert model.predict(rows).tolist() == model.labels_.tolist()
    assert model.predict(pd.read_csv(text)).tolist() == model.labels_.tolist()
    with collect_notices() as said:
        DivClus(6).fit(read_table(text)).predict(pd.read_excel(sheet, engine="openpyxl"))
    assert "multiply the column by 100" in said[-1]


def test_a_file_without_names_in_pandas(saved):
    frame = read_table(path := saved("1,red\n5,blue\n9,red\n"))
    columns = list(declared_columns(frame).values())
    assert match_columns(pd.read_csv(path, header=None), columns).shape == (3, 2)


@pytest.mark.parametrize(
    ("cell", "message"),
    [("lots", "is not one"), ("1,200", "decimal comma"), ("12%", "not in the unit")],
)
def test_a_doubtful_cell_is_never_guessed(cell, message):
    (column,) = declared_columns(type_columns(pd.DataFrame({"x": [1, 5]}))).values()
    with pytest.raises(RulecutError, match=f"'x' must hold numbers: '{cell}' .*{message}"):
        encode(column, pd.Series(["3", cell]))


def test_optional_columns_and_ids_of_a_frame():
    trained = type_columns(pd.DataFrame({"x": [1, 5], "y": [2, 3], "z": [0, 9]}))
    x, y, z = declared_columns(trained).values()
    new = pd.DataFrame({" X": ["4"], "y": ["lots"]}, pd.Index(["a"], name="who"))
    with collect_notices() as said:
        rows = read_new_rows(new, [x], optional=[y, z], id="who")
    assert rows.to_dict("index") == {"a": {"x": 4}}
    assert "left out" in said[0]
