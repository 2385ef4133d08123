"""Cells that could be misread: lists, grades, zeros, times, codes and outliers."""

import datetime
from itertools import combinations

import numpy as np
import openpyxl
import pandas as pd
import pytest

from rulecut.core.errors import RulecutError
from rulecut.data.choices import split_choices
from rulecut.data.columns import declared_columns, quantity_text
from rulecut.data.read import read_table, type_columns
from rulecut.data.suspects import missing_codes, outliers


def typed(texts, **options):
    frame = pd.DataFrame({"v": texts, "n": np.arange(len(texts)) % 3})
    frame = type_columns(frame, **options)
    return frame["v"], declared_columns(frame)["v"], notices(frame)


def notices(frame):
    return " ".join(frame.attrs["rulecut"]["notices"])


def test_lists_of_codes_are_no_decimals(raw):
    frame = read_table(path := raw("multi-select-codes"))
    assert frame["channels"].tolist() == pd.read_csv(path)["channels"].tolist()
    assert declared_columns(frame)["channels"].notation.separator == ","
    assert "--decimal ," in notices(frame)
    assert read_table(path, decimal=",")["channels"].iloc[1] == 1.2


@pytest.mark.parametrize(
    ("texts", "separator"),
    [
        (["1", "2,3,10", "3,1", "2"], ","),
        (["bus;car", "car", "walk;bus", "car; walk"], ";"),
        (["Bus, Car", "Car, Walk", "Walk", "Bus, Car, Walk"], ","),
        (["a|b", "b", "a|c", "c"], "|"),
        (["tap well", "well river", "tap", "river", "tap well river", "river tap", "well"], " "),
        (["1 2", "2 3", "1", "3", "2", "1 2 3", "3 1"], " "),
        (["North", "South", "East", "West", "North East", "South West", "North West"], None),
        (["Agree", "Strongly agree", "Disagree", "Strongly disagree"], None),
        (["Paris, France", "Lyon, France", "Rome, Italy"], None),
        (["Yes, often", "Yes, rarely", "No"], None),
        (["$0 - $24,999", "$25,000 - $49,999", "$50,000+"], None),
    ],
)
def test_multi_selects_are_marked(texts, separator):
    values, column, _ = typed(texts * 3)
    assert (values.tolist(), column.notation.separator) == (texts * 3, separator)
    assert typed(texts * 3, use=["n"])[1].notation.separator is None


@pytest.mark.parametrize("choices", ["abcdefghijkl", [str(code) for code in range(1, 13)]])
@pytest.mark.parametrize("options", [{}, {"use": ["v"]}])
def test_any_number_of_combinations_arrives_as_text(choices, options):
    texts = [",".join(some) for size in range(1, 7) for some in combinations(choices, size)]
    values, column, _ = typed(texts, **options)
    assert values.tolist() == texts
    assert (column.kind, column.notation.separator) == ("text", ",")
    assert column.choice_role == "active"


@pytest.mark.parametrize("name", ["space-choices", "comma-in-choice"])
def test_five_choices_from_a_form(raw, name):
    frame = read_table(raw(name))
    column = list(declared_columns(frame).values())[-1]
    assert (
        len({x for cell in frame[column.name] for x in split_choices(cell, column.notation)}) == 5
    )


@pytest.mark.parametrize(
    "choices",
    [
        ["Ads (TV, Radio)", "Radio", "Mail", "Web"],
        ["Yes, by bus", "Yes, by car", "Walking", "Cycling"],
        ["Books, etc.", "Films, etc.", "Sport", "Art"],
        ["news", "food, drink", "art", "sport"],
    ],
)
def test_a_choice_may_hold_commas(choices):
    lists = [list(some) for size in (1, 2, 3) for some in combinations(choices, size)]
    values, column, _ = typed([", ".join(some) for some in lists] * 3)
    assert [split_choices(cell, column.notation) for cell in values] == lists * 3


def test_decimal_commas_stay_numbers(saved):
    frame = read_table(saved("stars;n\n1,5;1\n2,5;2\n3;1\n4,5;2\n"))
    assert (frame["stars"].tolist(), notices(frame)) == ([1.5, 2.5, 3, 4.5], "")
    values, _, said = typed(["3,1", "2,4", "5"])
    assert values.tolist() == [3.1, 2.4, 5]
    assert "If it lists choices" in said


@pytest.mark.parametrize("zero", [" $-   ", "$ -", "$-??", "- $"])
def test_the_accounting_zero(zero):
    np.testing.assert_array_equal(typed([zero, " $1,200.50 ", "-"])[0], [0, 1200.5, np.nan])


@pytest.mark.parametrize("texts", [["1-", "2", "2-", "3+"], ["1-", "2-", "3-"]])
def test_grades_are_levels(texts):
    values, _, said = typed(texts * 2)
    assert values.tolist() == texts * 2
    assert "--kind v=numeric" in said


def test_a_trailing_minus_is_named():
    values, _, said = typed(["120-", "45", "7"])
    assert values.tolist() == [-120, 45, 7]
    assert "'120-' in 'v' is read as -120" in said


@pytest.mark.parametrize(
    "levels", [["S", "M", "L", "XL"], ["XS", "M", ""], ["A", "B", "AB", "O"], ["I", "II", "III"]]
)
def test_na_is_missing_among_sizes_and_grades(levels):
    assert "NA" not in typed([*levels, "NA"] * 2)[1].levels


def test_na_is_missing_unless_the_order_lists_it():
    assert typed(["lo", "hi", "", "NA"], orders={"v": ["lo", "hi"]})[0].isna().sum() == 2


@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf"])
def test_one_stray_byte_is_named_by_its_line(saved, start):
    data = start + "town,n\nZürich,1\n".encode() + b"caf\xe9,2\n" + "Málaga,3\n".encode()
    with pytest.raises(RulecutError, match=r"Line 3 has a byte that is not in utf-8 \(0xE9\)"):
        read_table(saved(data))


@pytest.mark.parametrize("form", ["xlsx", "parquet"])
def test_times_are_quantities(tmp_path, form):
    data = {
        "at": [datetime.time(9, 30), None, datetime.time(17, 0, 5)],
        "took": [datetime.timedelta(minutes=90), datetime.timedelta(hours=26), None],
    }
    path = tmp_path / f"times.{form}"
    if form == "parquet":
        pd.DataFrame(data).to_parquet(path)
    else:
        book = openpyxl.Workbook()
        for row in [list(data), *zip(*data.values(), strict=True)]:
            book.active.append(row)
        book.save(path)
    frame = read_table(path)
    shown = [
        [quantity_text(column, value) for value in frame[name].dropna()]
        for name, column in declared_columns(frame).items()
    ]
    assert shown == [["09:30", "17:00:05"], ["1 h 30 min", "1 d 2 h"]]
    assert frame["took"].iloc[0] == 5400


def test_times_in_text_are_quantities_on_request():
    assert typed(["9:30", "1:15 pm"], kinds={"v": "numeric"})[0].tolist() == [34_200, 47_700]


@pytest.mark.parametrize(
    ("form", "step", "start"), [("08:{:02}", 60, 28_800), ("26:{:02}:00", 60, 93_600)]
)
def test_many_different_times_in_text_are_quantities(form, step, start):
    values = typed([form.format(i) for i in range(60)])[0]
    assert values.tolist() == [start + step * i for i in range(60)]


def test_missing_codes_are_named_with_their_remedy(raw):
    said = notices(read_table(raw("missing-codes")))
    for advice in ("--missing q1=99", "--missing q2=99", "--missing q3=-9", "--missing age=999"):
        assert advice in said
    assert notices(read_table(raw("missing-codes"), missing={"*": [99, -9, 999]})) == ""
    assert "--missing v=99,NA" in typed([*"12345" * 3, "99", "NA"])[2]


def test_an_outlier_is_named_by_its_line(raw):
    assert "in 'spend', 50000 at line 302" in notices(read_table(raw("one-outlier")))


@pytest.mark.parametrize(
    ("low", "high", "codes"),
    [
        *((1, 5, codes) for codes in ([], [9], [8, 9], [-1], [-9, -8, 99])),
        *((0, 10, [98, 99]), (18, 80, [99]), (0, 500, [-1]), (0, 90_000, [-9, 999_999])),
        *((-3, 3, [-9]), (-3, 3, []), (-1, 1, []), (0, 9, []), (0, 99, []), (-9, 9, [])),
    ],
)
def test_codes_lie_apart(low, high, codes):
    values = np.r_[np.random.default_rng(0).integers(low, high + 1, 600), np.repeat(codes, 20)]
    assert missing_codes(np.r_[values, np.nan]) == codes


def test_ordinary_columns_raise_no_suspicion():
    rng = np.random.default_rng(0)
    for _ in range(30):
        for values in (rng.poisson(2, 500), rng.normal(40, 15, 500).round(), rng.gamma(1, 9, 500)):
            assert (missing_codes(values), len(outliers(values))) == ([], 0)
    assert missing_codes(np.repeat([9, 19, 49, 99], 20)) == []


def test_outliers_at_both_ends():
    values = np.random.default_rng(0).normal(size=20_000)
    values[[5, 70, 900]] = [4e4, np.nan, -9e3]
    assert outliers(values).tolist() == [5, 900]


def test_one_time_among_texts_is_a_level():
    assert typed(["early", "late", datetime.time(9, 30)] * 3)[1].kind == "nominal"
