"""Columns that are ignored, and those that name people and things and measure nothing."""

import json

import numpy as np
import pandas as pd
import pytest

from rulecut.core.dtypes import TEXT
from rulecut.core.notices import collect_notices, encoded
from rulecut.data.columns import declared_columns
from rulecut.data.read import read_new_rows, read_table, type_columns
from rulecut.data.read.ids import distinct_count
from rulecut.data.storage import load_table, save_table
from rulecut.data.table import as_table

ROWS = 400


def draw(low, high, size=ROWS):
    return np.random.default_rng(0).integers(low, high, size)


def column_of(values, name="v", **options):
    frame = pd.DataFrame({"n": np.arange(len(values)) % 7, name: values})
    return declared_columns(type_columns(frame, **options))[name]


def test_nothing_of_an_ignored_column_is_kept(raw, tmp_path):
    ignored = ["email", "full name", "contact me at", "diagnosis", "phone"]
    frame = read_table(raw("people"), ignore=ignored)
    save_table(tmp_path / "table.parquet", frame, "people.csv")
    stored = load_table(tmp_path / "table.parquet")
    kept = (stored.to_csv() + json.dumps(encoded(stored.attrs))).lower()
    assert stored.index.name == "row"
    assert not [x for x in (".example", "surname", "dxflu", "no thanks", "77009") if x in kept]
    with collect_notices() as said:
        as_table(frame.assign(more=frame["spend"] * 2))
    assert not said


def test_an_ignored_word_is_not_quoted_for_its_encoding(saved):
    path = saved("who,town,n\nÞórður,Århus,1\nÆsa,Køge,2\nBo,Køge,4\n", encoding="cp1252")
    said = json.dumps(encoded(read_table(path, ignore=["who"]).attrs), ensure_ascii=False)
    assert ("Þórður" in said, "Æsa" in said, "Køge" in said) == (False, False, True)


@pytest.mark.parametrize("as_text", [False, True])
@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("v", 7_700_900_000 + draw(0, 99_999)),
        ("v", np.tile(draw(708_000_000, 828_000_000, 80), 5)),
        ("v", np.random.default_rng(0).permutation(600)[:ROWS] + 61_617),
        ("KUNDENNR", draw(100_000, 999_999)),
        ("v", [f"+44 7700 9{x:05}" for x in draw(0, 99_999, 40)] * 10),
        ("v", [f"(555) 010-{x:04}" for x in draw(0, 9_999, 40)] * 10),
        ("v", [f"06.12.34.56.{x:02}" for x in range(40)] * 10),
        ("v", [f"p{x}@mail.example" for x in draw(0, 40)]),
        ("v", ["no"] * 390 + [f"p{x}@mail.example" for x in range(10)]),
    ],
)
def test_numbers_and_addresses_that_were_handed_out(name, values, as_text):
    values = [str(x) for x in values] if as_text else values
    column = column_of(values, name)
    assert (column.kind, column.role, column.levels) == ("id", "ignore", ())
    assert column_of(values, name, use=[name]).role == "active"


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("salary", draw(20_000, 99_999)),
        ("price", draw(100, 999) * 1_000_000),
        ("revenue", np.random.default_rng(0).lognormal(20, 1, ROWS).round()),
        ("seconds", draw(1_700_000_000, 1_730_000_000)),
        ("day", 45_000 + np.arange(ROWS)),
        ("weight", draw(10_000, 10_300)),
        ("market cap", draw(100, 90_000)),
        ("cap", draw(1, 9) * 5_000),
    ],
)
def test_large_measures_stay_measures(name, values):
    assert column_of(values, name).kind == "numeric"


@pytest.mark.parametrize("name", ["Postal Code", "PLZ", "Código postal", "billingZip"])
def test_postcodes_only_describe(name):
    column = column_of(np.tile(draw(1_000, 99_999, 40), 10), name)
    assert (column.kind, column.role) == ("nominal", "describe")


def test_postcodes_by_any_name_follow_their_regions():
    codes = draw(10_000, 99_999)
    table = {"v": codes, "pay": codes[::-1], "land": [chr(65 + x // 5_000) * 3 for x in codes]}
    frame = type_columns(pd.DataFrame(table), id=False)
    assert [c.kind for c in declared_columns(frame).values()] == ["id", "numeric", "nominal"]
    assert frame["v"].tolist() == [str(code) for code in codes]


def test_twenty_digits_stay_apart(raw):
    frame = read_table(raw("long-numbers"))
    assert frame.index.tolist() == pd.read_csv(raw("long-numbers"), dtype=str)["sim"].tolist()
    assert len(column_of([f"8944000000000000027{i % 3}" + "1" for i in range(30)]).levels) == 3


def test_a_gap_does_not_round_long_codes():
    assert len(column_of([*(str(10**17 + i) for i in range(5)), ""] * 5).levels) == 5


def test_codes_of_which_some_have_a_letter_are_no_faulty_numbers():
    codes = [f"{20_000 + i}{'ABC'[i % 3] * (i % 9 == 0)}" for i in range(200)]
    assert column_of(codes * 5).kind == "nominal"


def test_a_word_in_the_name_drops_no_column(raw):
    columns = declared_columns(read_table(raw("comment-in-name")))
    assert [column.role for column in columns.values()] == ["active"] * 3
    assert column_of(["Yes", "No"] * 20, "Do you have a photo ID").role == "active"
    asked_of_few = [f"it was about {i} times too dear" for i in range(6)] * 4 + [None] * 60
    assert column_of(asked_of_few, "Notes").role == "active"


@pytest.mark.parametrize("form", ["C-{}", "{}"])
def test_a_log_keeps_its_customers_and_is_not_stopped_by_its_products(saved, form):
    who = draw(100, 300, 4_000)
    log = pd.DataFrame({"customer_id": map(form.format, who), "who": [f"Name {x}" for x in who]})
    log = log.assign(product=[f"Lamp {i % 1_500}" for i in range(len(log))], paid=who % 17)
    frame = read_table(path := saved(log.to_csv(index=False)))
    columns = declared_columns(frame)
    assert [c.kind for c in columns.values()] == ["id", "id", "text", "numeric"]
    assert frame["customer_id"].astype(str).tolist() == log["customer_id"].tolist()
    pd.testing.assert_frame_equal(read_new_rows(path, list(columns.values())), frame)


@pytest.mark.parametrize("form", ["C{}", "é-{:012}", "{:x>36}", "{:x>90}"])
@pytest.mark.parametrize("twin", [None, 7, 24_999])
def test_one_repeat_among_many_ids_is_found(form, twin):
    ids = [form.format(i) for i in range(25_000)]
    ids[12_000] = ids[12_000] if twin is None else ids[twin]
    assert distinct_count(pd.Index(ids, dtype=TEXT)[3:]) == len(set(ids[3:]))
