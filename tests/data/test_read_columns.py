"""Kinds, values and the options about columns."""

import csv
import decimal
import io
import json
import shlex

import numpy as np
import pandas as pd
import pytest

from rulecut.core.dtypes import TEXT
from rulecut.core.errors import RulecutError
from rulecut.core.limits import MAX_LEVELS
from rulecut.data.columns import declared_columns
from rulecut.data.read import column_report, read_table, type_columns

NAN = float("nan")


@pytest.fixture
def read(saved):
    """Read a file that has these columns and then one of whole numbers, called n."""

    def read(columns, sep=";", **options):
        columns = columns if isinstance(columns, dict) else {"v": columns}
        text = io.StringIO()
        writer = csv.writer(text, delimiter=sep)
        writer.writerow([*columns, "n"])
        writer.writerows([*row, i % 3] for i, row in enumerate(zip(*columns.values(), strict=True)))
        return read_table(saved(text.getvalue()), **options)

    return read


def notices(frame):
    return " ".join(frame.attrs["rulecut"]["notices"])


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        (["1.5", "NA", "?", " ", "", "#DIV/0!", "-", "2e3", "+.5"], [1.5, *[NAN] * 6, 2000, 0.5]),
        (["1,234.5", "12", "1,000"], [1234.5, 12, 1000]),
        (["1.234,5", "12", "1.000"], [1234.5, 12, 1000]),
        (["1\u00a0234,5", "2 000"], [1234.5, 2000]),
        (["1'234.5", "1,23,456.5"], [1234.5, 123456.5]),
        (["1,234,567", "2,000"], [1234567, 2000]),
        (["0,125", "1,250"], [0.125, 1.25]),
        (["$1,200", "-$5", "($7)", "$-2"], [1200, -5, -7, -2]),
        (["12,5 €", "3 €"], [12.5, 3]),
        (["12.5%", "7 %", "0"], [12.5, 7, 0]),
        (["−3", "4-", "１２"], [-3, -4, 12]),
        (["0.30000000000000004", "16777217.5"], [0.1 + 0.2, 16777217.5]),
    ],
)
def test_numbers(read, texts, numbers):
    np.testing.assert_array_equal(read(texts)["v"], numbers)


def test_whole_numbers_are_exact(read):
    assert read(["9007199254740993", "1"])["v"].tolist() == [9007199254740993, 1]
    assert read(["12.0", "1"])["v"].dtype == np.int64
    assert read(["12", "", "1"])["v"].dtype == np.float64


def test_a_number_that_reads_two_ways(read):
    for texts in (["1.234", "2.500"], ["1,234", "2,500"]):
        with pytest.raises(RulecutError, match=r"line 2: .*--decimal"):
            read(texts)
    assert read(["1.234", "2.500"], decimal=",")["v"].tolist() == [1234, 2500]
    assert read(["1.234", "2.500"], sep=",")["v"].tolist() == [1.234, 2.5]
    assert read({"v": ["1.234", "2.500"], "w": ["0,5", "1"]})["v"].tolist() == [1234, 2500]
    assert read({"v": ["1,234", "2,500"], "w": ["0,5", "1"]})["v"].tolist() == [1.234, 2.5]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["1", "2", "3", "about 4", "5"], "line 5: 'about 4' is not a number.*--missing 'v=about"),
        ([*range(30), *["unknown"] * 40], "line 32: 'unknown' is not a number"),
        ([*range(4001), "x", *range(4001)], "line 4003: 'x' is not a number"),
        (["1.5", "2.5", "3,5"], "line 4: '3,5' is not a number with the decimal mark"),
        (["$5", "€6"], "line 3: '€6' is not in"),
        (["12%", "0.12"], "line 3: '0.12' is not in %"),
        (["2024-01-01", "2024-02-30"], "line 3: '2024-02-30' is not a date"),
        (["31/01/2024", "30/01/2024", "01/29/2024"], "line 4: .* with the day first"),
        (["01/01/2024", "01/02/2024"], "line 3: .*--dayfirst or --monthfirst"),
    ],
)
def test_doubtful_cells_stop_the_reading(read, texts, message):
    with pytest.raises(RulecutError, match=message):
        read(texts)
    assert len(read(texts, ignore=["v"])) == len(texts)


def test_the_options_that_settle_a_stray_text(read):
    texts = ["1", "2", "3", "about 4", "5"]
    assert read(texts, missing={"v": ["about 4"]})["v"].isna().sum() == 1
    assert read(texts, kinds={"v": "nominal"})["v"].tolist() == texts


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2024-01-31", "2024-01-31"),
        ("2024/1/31", "2024-01-31"),
        ("31/01/2024 9:05", "2024-01-31 09:05"),
        ("1/31/24 12:05:01 AM", "2024-01-31 00:05:01"),
        ("02.01.2024", "2024-01-02"),
        ("31-Jan-24", "2024-01-31"),
        ("January 31st, 2024", "2024-01-31"),
        ("3. März 2024", "2024-03-03"),
        ("1er févr. 2024", "2024-02-01"),
        ("5 de diciembre de 2023", "2023-12-05"),
        ("7 stycznia 2024 10:30", "2024-01-07 10:30"),
        ("2024年3月5日", "2024-03-05"),
        ("2024-01", "2024-01-01"),
        ("2024-01-31T10:00:00.000000001", "2024-01-31 10:00:00.000000001"),
        ("2024-01-31T10:00:00+02:00", "2024-01-31 08:00Z"),
        ("9999-12-31", "9999-12-31"),
    ],
)
def test_dates(read, text, moment):
    dates = read([text, "2020-05-06", "NA"])["v"]
    assert dates.iloc[0] == pd.Timestamp(moment)
    assert dates.isna().tolist() == [False, False, True]


def test_the_order_of_day_and_month(read):
    texts = ["01/02/2024", "03/04/2024"]
    assert read(texts, dayfirst=True)["v"].dt.month.tolist() == [2, 4]
    assert read(texts, dayfirst=False)["v"].dt.month.tolist() == [1, 3]
    assert read({"v": texts, "w": ["1/30/2024", "2/2/2024"]})["v"].dt.month.tolist() == [1, 3]


@pytest.mark.parametrize("texts", [[45292, 45293], [20240101, 20240102], [2024, 2025]])
def test_numbers_that_the_user_calls_dates(read, texts):
    assert read(texts, kinds={"v": "date"})["v"].iloc[0] == pd.Timestamp("2024-01-01")


def test_na_is_a_country_or_a_gap(read):
    frame = read(
        {"land": ["NA", "None", "FR", ""], "x": [1, "NA", 3, 4], "sex": ["F", "M", "NA", "F"]}
    )
    columns = declared_columns(frame)
    assert columns["land"].levels == ("FR", "NA", "None")
    assert frame.isna().sum().tolist() == [1, 1, 1, 0]
    assert [columns[name].missing_marks for name in ("land", "x")] == [("",), ("NA",)]


def test_given_marks_replace_the_usual_ones(read):
    frame = read({"x": ["-9", "-9.0", "1.5", "2"], "c": ["?", "-9", "a", ""]}, missing={"*": [-9]})
    assert frame["x"].isna().tolist() == [True, True, False, False]
    assert frame["c"].isna().tolist() == [False, True, False, True]


def test_spellings_merge_whatever_the_row_order(read):
    texts = ["red", " Red", "red ", "dark  blue", "Dark blue"]
    for order in (texts, texts[::-1]):
        frame = read(order)
        column = declared_columns(frame)["v"]
        assert column.levels == ("Dark blue", "red")
        assert column.spellings == {"Dark blue": ["dark  blue"], "red": [" Red", "red "]}
        assert "merged in 'v'" in notices(frame)


def test_awkward_levels_stay_text(read):
    texts = ["O'Brien", "<b>x</b>", "=1+1", "$x$", 'a"b'] * 2
    assert read({'a"b': texts})['a"b'].tolist() == texts


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("v", [0, 1] * 10, "numeric"),
        ("v", [7 * i + 3 for i in range(30)], "numeric"),
        ("year", range(1990, 2020), "numeric"),
        ("index", [0.5, 1.25, 3.5], "numeric"),
        ("paid", [5, 3, 9], "numeric"),
        ("id", [1, 2, 3], "id"),
        ("Customer", range(1, 31), "id"),
        ("v", [f"A{i}" for i in range(30)], "id"),
        ("Sample Number", [1, 2, 1, 2], "id"),
        ("v", [f"L{i % 200}" for i in range(300)], "nominal"),
        ("v", ["01234", "75001", "01234"], "nominal"),
        ("zip", [10001, 75001, 10001], "nominal"),
        ("v", ["0", "1", "2", "3+", "0", "1"], "nominal"),
        ("v", ["yes", "", "yes"], "nominal"),
        ("v", ["1.2.10", "1.3.11", "1.2.10"], "nominal"),
        ("v", [f"the parcel came {i % 20} days late" for i in range(30)], "text"),
        ("v", [0.1, 0.1, 0.1], "constant"),
        ("v", [0.1, "", 0.1], "constant"),
        ("v", ["a", "A", "a"], "constant"),
        ("v", ["", "", ""], "constant"),
    ],
)
def test_kinds(read, name, values, kind):
    frame = read({name: values})
    column = declared_columns(frame)[name]
    assert column.kind == kind
    assert len(frame) == len(values)
    if kind in ("id", "text", "constant"):
        assert column.role == "ignore"
        assert repr(name) in notices(frame)


def test_ids(read):
    assert read({"id": ["007", "8"]}).index.tolist() == ["007", "8"]
    frame = read({"shop_id": [4, 4], "id": [7, 8], "ref_id": ["a", "b"]})
    assert (frame.index.name, frame.index.dtype) == ("id", np.int64)
    assert list(frame) == ["shop_id", "ref_id", "n"]
    assert read({"id": [7, 8]}, id=False).index.name == "row"
    frame = read(["frog", "frog", "NA"], id="V")
    assert frame.index.tolist() == ["frog", "frog", "NA"]
    assert "repeats 'frog'" in notices(frame)


def test_orders_and_bins(read):
    frame = read(
        {
            "size": ["l", "S", "l", ""],
            "age": [26, 27, 90, ""],
            "q": [4, 3, 2, 1],
            "k": [10, 9, 2, 2],
        },
        orders={"size": ["s", "m", "L"]},
        bins={"age": [26, 40, 50], "q": 2},
        kinds={"q": "nominal", "k": "ordinal"},
    )
    columns = declared_columns(frame)
    assert columns["size"].levels == ("S", "l")
    assert columns["age"].levels == ("≤ 26", "(26, 40]", "(40, 50]", "> 50")
    assert frame["age"].cat.codes.tolist() == [0, 1, 3, -1]
    assert (columns["q"].edges, columns["k"].levels) == ((2.0,), (2, 9, 10))
    assert [frame[name].cat.ordered for name in ("size", "age", "q")] == [True, True, False]
    assert json.loads(json.dumps(frame.attrs, allow_nan=False)) == frame.attrs


def test_roles(read):
    frame = read(
        {name: [1, 2, 5] for name in ("Unit Price", "w", "d", "i", "r", "c")},
        use=["unitprice"],
        weight="w",
        describe="d",
        inertia_only=["i"],
        rules_only=["r"],
        class_column="c",
        kinds={"*": "nominal", "d": "numeric"},
    )
    assert [(c.kind, c.role) for c in declared_columns(frame).values()] == [
        ("nominal", "active"),
        ("numeric", "weight"),
        ("numeric", "describe"),
        ("nominal", "inertia_only"),
        ("nominal", "rules_only"),
        ("nominal", "class"),
        ("numeric", "ignore"),
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ignore": ["sise"]}, "Did you mean 'size'"),
        ({"seperator": ";"}, "Did you mean 'separator'"),
        ({"kinds": {"n": "numerical"}}, "Did you mean 'numeric'"),
        ({"kinds": ["n"]}, "for each column by name"),
        ({"use": ["n"], "ignore": ["n"]}, "both --use and --ignore"),
        ({"id": "n", "describe": ["n"]}, "both --id and --describe"),
        ({"kinds": {"n": "date"}, "bins": {"n": 2}}, "both --bins and --kind date"),
        ({"bins": {"n": [2, 1]}}, "increasing edges"),
        ({"orders": {"size": ["S", "M"]}}, "line 3: 'L' is not among"),
        ({"kinds": {"size": "ordinal"}}, "--order size=L,S"),
        ({"rules_only": ["size", "n"]}, "No usable column for the inertia"),
        ({"encoding": "klingon"}, "unknown"),
        ({"separator": "::"}, "one ASCII character"),
        ({"skip_rows": -1}, "count from 0"),
        ({"sheet": "a"}, "only to a workbook"),
    ],
)
def test_bad_options(read, options, message):
    with pytest.raises(RulecutError, match=message):
        read({"size": ["S", "L", "S"]}, **options)


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ([1, -2], "line 3: the weight -2 is negative"),
        ([1, "NA"], "line 3: the weight is missing"),
        ([1, "inf"], "line 3: 'inf' is infinite"),
        ([1, "heavy"], "line 3: 'heavy' is not a number"),
        ([0, 0], "every weight is zero"),
    ],
)
def test_bad_weights(read, weights, message):
    with pytest.raises(RulecutError, match=message):
        read(weights, weight="v")


def test_limits_on_levels(read):
    many = [f"L{i}" for i in range(MAX_LEVELS + 1)] * 3
    with pytest.raises(RulecutError, match=r"1,001 levels.*--ignore v"):
        read(many, describe=["v"])
    assert declared_columns(read(many))["v"].kind == "text"
    assert read(many, use=["n"])["v"].tolist() == many
    wide = dict.fromkeys("abcde", many[:900] * 2)
    with pytest.raises(RulecutError, match="levels in all"):
        read(wide, use=list(wide))
    assert "Left out (too many different texts): 'a'." in notices(read(wide))


def test_frames_in_memory():
    original = pd.DataFrame(
        {
            "charges": ["1.5", " ", None, "3"],
            "mixed": [1, "2.5", None, 1.234],
            "exact": [decimal.Decimal("1.5"), None, decimal.Decimal(2), decimal.Decimal(3)],
            "flag": [True, None, False, True],
            "count": pd.array([1, None, -9, 4], "Int64"),
            "single": np.float32([0.1, 0.2, 0.3, 0.4]),
            "code": pd.Categorical(["1", "NA", "1", "2"]),
            "tags": [["a"], [], ["b"], None],
            7: [1.0, 2.0, 3.0, 5.0],
        },
        index=[9, 7, 5, 3],
    )
    before = original.copy(deep=True)
    frame = type_columns(original, missing={"count": [-9]})
    pd.testing.assert_frame_equal(original, before)
    assert not original.attrs
    assert frame.index.equals(pd.RangeIndex(4))
    assert frame.dtypes.astype(str).tolist() == [
        *("float64", "float64", "float64", "category", "float64"),
        *("float32", "category", TEXT.name, "int64"),
    ]
    assert frame.isna().sum().tolist() == [2, 1, 1, 1, 2, 0, 0, 1, 0]
    np.testing.assert_array_equal(frame["mixed"], [1, 2.5, NAN, 1.234])
    assert declared_columns(frame)["code"].levels == ("1", "2", "NA")
    with pytest.raises(RulecutError, match=r"row 1 \(counting from 0\): 'inf' is infinite"):
        type_columns(pd.DataFrame({"x": [1, np.inf]}))


def test_an_override_from_the_report_changes_the_decision(read):
    table = {"Joe's id": ["a", "a", "b"], "same": [1, 1, 1]}
    report = column_report(list(declared_columns(read(table)).values()))
    assert list(report) == ["column", "kind", "role", "reason", "override"]
    assert report["kind"].tolist() == ["id", "constant", "numeric"]
    option, argument = shlex.split(report["override"][0])
    name, kind = argument.split("=")
    assert option == "--kind"
    assert declared_columns(read(table, kinds={name: kind}))[name].role == "active"


def test_doubts_that_change_nothing_are_noticed(read):
    frame = read({"town": ["Paris", "Paris."] * 3, "joined": range(45000, 45060, 10)})
    assert "'Paris.' and 'Paris'" in notices(frame)
    assert "--kind joined=date" in notices(frame)


def test_quantile_bins_of_a_constant(read):
    assert declared_columns(read([4, 4, 4], bins={"v": 2}))["v"].kind == "constant"


def test_zero_weights_and_a_column_that_outweighs_the_rest_are_noticed(read):
    table = {"town": [f"t{i % 15}" for i in range(90)], "x": [1.5, 2, 4] * 30, "w": [0, 1, 2] * 30}
    said = notices(read(table, weight="w"))
    assert "weight is 0 in 30 rows" in said
    assert "as much as 14 numeric columns, against 2" in said
    assert "numeric columns" not in notices(read(table, describe=["town"]))


def test_an_answer_that_recurs_among_a_few_numbers_is_a_level(saved):
    cells = ["9", "10", "11", "12"] * 200 + ["other"] * 6
    frame = read_table(saved("grade,x\n" + "".join(f"{c},{i % 7}\n" for i, c in enumerate(cells))))
    assert (frame["grade"] == "other").sum() == 6 and frame["grade"].notna().all()


def test_small_numbers_that_never_coincide_were_handed_out():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"cost": rng.integers(200, 9000, 1000), "day": np.arange(1000) + 100})
    frame["seqn"] = rng.choice(np.arange(200, 9000), 1000, replace=False)
    typed = type_columns(frame)
    assert (typed.index.name, list(typed)) == ("seqn", ["cost", "day"])
