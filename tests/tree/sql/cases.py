"""Trees, each with rows as a database might store them and the labels that they must get."""

import io
import tempfile
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.datasets import load_iris
from tree.samples import HOSTILE, KINDS, mixed_table, new_rows

from rulecut import DivClus, Tree, read_table, type_columns
from rulecut.cluster.grow.divclus import divclus
from rulecut.data.columns import Column, Derivation, Notation
from rulecut.data.read import read_new_rows
from rulecut.prepare import prepare
from rulecut.tree.questions import Question
from rulecut.tree.tree import Split

AWKWARD = [
    *HOSTILE,
    *["pro", "Pro", "Pena", "Peña", "a", "a ", "ß", "ss", "C:\\new", "\\", "ends\\", "\\\n", "\\%"],
    *["${x}", "${env:HOME}", "`tick`", "[b]", "😀", "😁", "\x07\x08\x0b\x0c\x1a\r", "''", "%", "_"],
]


@dataclass
class Case:
    tree: Tree
    stored: pa.Table
    labels: list
    only: tuple = ()
    """The dialects that have the stored types, if not all."""


CASES = {}


def case(*variants):
    """Declare a function as a case, or as one for each of its variants."""

    def declare(make):
        for variant in variants or [None]:
            name = make.__name__ if variant is None else f"{make.__name__}-{variant}"
            CASES[name] = cache(make if variant is None else partial(make, variant))

    return declare


def check(engine, name, case=None):
    case = case or CASES[name]()
    assert len(set(case.labels)) > 1
    no_singles = engine.dialect == "sqlite" and name.endswith("-float")
    if no_singles or engine.dialect not in (case.only or [engine.dialect]):
        pytest.skip("the database has no such type")
    engine.load(case.stored)
    assert engine.labels(case.tree.to_sql(engine.dialect)) == case.labels
    if case.tree.names:
        names = [case.tree.names[label] for label in case.labels]
        assert engine.labels(case.tree.to_sql(engine.dialect, names=True)) == names


def arrow(frame):
    columns = {name: pa.array(frame[name]) for name in frame}
    for name, column in columns.items():
        if pa.types.is_dictionary(column.type):
            columns[name] = column.dictionary_decode()
        elif pa.types.is_timestamp(column.type):
            columns[name] = column.cast(pa.timestamp("us", column.type.tz))
    return pa.table(columns)


def applied(tree, frame, stored=None, only=()):
    return Case(tree, pa.table(stored or arrow(frame)), tree.predict(frame).tolist(), only)


def fitted(frame, k, stored=None, only=()):
    model = DivClus(k).fit(frame)
    return Case(model.tree_, pa.table(stored or arrow(frame)), model.labels_.tolist(), only)


def read(text, **options):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "table.csv")).write_text(text, newline="")
        return read_table(path, **options)


def as_text(text):
    """The cells of a file as a database's import loads them, if it is not told their types."""
    return pd.read_csv(io.StringIO(text), dtype=str, na_filter=False, skip_blank_lines=False)


def asking(*questions):
    """A tree that puts each question to the rows that said no to all before it."""
    splits = tuple(Split(i, question, 1.0, 1, 1) for i, question in enumerate(questions))
    return Tree(splits, 1, tuple(question.column.name for question in questions))


@case(*range(2 * len(KINDS)))
def generated(seed):
    frame, _ = mixed_table(seed)
    tree = DivClus(7).fit(frame).tree_
    return applied(tree, new_rows(frame, tree, seed))


@case()
def awkward_levels():
    column = Column("c", "nominal", levels=tuple(AWKWARD))
    tree = asking(*(Question(column, codes=frozenset([i])) for i in range(len(AWKWARD))))
    return applied(tree, pd.DataFrame({"c": [*AWKWARD, "PRO", "a  ", None]}))


@case()
def awkward_names():
    names = ["O'B", 'a"b', "a`b", "a.b", "b\\s", "[x]", "two\nlines", "%s", "select", "été", "x y"]
    tree = asking(*(Question(Column(name, "numeric"), 0.5) for name in names))
    return applied(tree, pd.DataFrame(1 - np.eye(len(names)), columns=names))


@case()
def padded_and_wrapped_headers():
    text = ' spend ,"first\nvisit"\n1,5\n2,60\n90,6\n91,61\n'
    return fitted(read(text), 4, arrow(pd.read_csv(io.StringIO(text))))


@case("float", "decimal", "text")
def iris_stored_as(kind):
    frame = load_iris(as_frame=True).data
    store = {
        "float": lambda values: pa.array(values, pa.float32()),
        "decimal": lambda values: pa.array([Decimal(str(x)) for x in values], pa.decimal128(4, 1)),
        "text": lambda values: pa.array(map(str, values)),
    }[kind]
    return fitted(frame, 8, {name: store(frame[name].tolist()) for name in frame})


@case("float", "double")
def on_and_beside_thresholds_as(kind):
    cuts = [0.1, 0.49999999, 0.7, 0.8, 12345.67, 16777219.0]
    tree = asking(*(Question(Column("x", "numeric"), cut) for cut in cuts))
    singles = np.float32(cuts)
    singles = np.concatenate([singles, np.nextafter(singles, np.inf), np.nextafter(singles, 0)])
    if kind == "float":
        return applied(tree, pd.DataFrame({"x": [float(str(x)) for x in singles]}), {"x": singles})
    return applied(tree, pd.DataFrame({"x": [*singles.tolist(), *cuts, *np.nextafter(cuts, 1e9)]}))


@case("float", "double")
def fractional_mark_and_levels_as(kind):
    frame = pd.DataFrame({"x": [1.5, 1.6, 9.1, 9.2, -99.9] * 3, "dose": [0.1, 0.2, 0.7] * 5})
    typed = type_columns(frame, missing={"x": [-99.9]}, kinds={"dose": "nominal"})
    return fitted(typed, 9, arrow(frame.astype("float32" if kind == "float" else "float64")))


@case("numeric", "nominal")
def stored_nan(kind):
    values = np.array([1, 2, 50, 51, np.nan, np.nan, 1])
    frame = type_columns(pd.DataFrame({"x": values}), kinds={"x": kind})
    return fitted(frame, 5, {"x": pa.array(values, from_pandas=False)})


@case("blanks", "money", "commas", "percent")
def numbers_as_text(kind):
    cells = {
        "blanks": ["9", " 10", "100.5", "2e3", " ", "", "NA", "#DIV/0!", "-5"],
        "money": ['"$1,200.50"', "$9.00", '" $10,000 "', "($5.25)", "-$70", ""],
        "commas": ['"1.200,5"', '"9,25"', "10", '"-3,5"', '"100,0"', "NA"],
        "percent": ["9%", "10.5%", "100%", "-2%", "n/a"],
    }[kind]
    text = "x,y\n" + "".join(f"{cell},1\n" for cell in cells * 2)
    return fitted(read(text), 5, arrow(as_text(text)))


@case()
def money_stored_as_numbers():
    frame = read('x,y\n"1.200,5 €",1\n"9,25 €",1\n"10,75 €",1\n,1\n')
    return fitted(frame, 4, {"x": pa.array([1200.5, 9.25, 10.75, None])})


@case()
def marks_and_spellings_of_levels():
    text = "c,code\n" + "red,1\nRed ,2\nblue,-9\n\\N,5\n?,NA\n,1\nred,5\nblue,2\n" * 2
    frame = read(text, kinds={"code": "nominal"}, missing={"code": [-9, "NA"]})
    return fitted(frame, 8, arrow(as_text(text)))


@case()
def bins():
    ages = pd.DataFrame({"age": [18, 26, 27, 32, 39, 40, 75, -1]})
    frame = type_columns(ages, bins={"age": [26, 32, 39]}, missing={"age": [-1]})
    return fitted(frame, 5, arrow(ages))


@case()
def long_codes():
    codes = pd.DataFrame({"c": [2**60, 2**60 + 1, 2**60 + 2] * 2})
    return fitted(codes.astype("category"), 3, arrow(codes))


@case("text", "whole")
def zip_codes_as(kind):
    text = "zip,y\n" + "00501,1\n02134,1\n90210,1\n" * 2
    stored = as_text(text) if kind == "text" else pd.read_csv(io.StringIO(text))
    return fitted(read(text, kinds={"zip": "nominal"}), 3, arrow(stored))


@case(*(f"{a}-as-{b}" for a in ("words", "booleans") for b in ("bool", "int64", "double", "text")))
def truths(variant):
    trained, kind = variant.split("-as-")
    values = [True, False, None] * 2
    frame = pd.DataFrame({"member": pd.array(values, "boolean")})
    if trained == "words":
        frame = read("member,y\n" + "TRUE,1\nFALSE,1\n,1\n" * 2)
    words = pa.array(["TRUE", "FALSE", None] * 2)
    return fitted(frame, 3, {"member": words if kind == "text" else pa.array(values).cast(kind)})


@case("bool", "int64")
def yes_and_no_as(kind):
    frame = read("member,y\n" + "Yes,1\nNo,1\n,1\n" * 2)
    return fitted(frame, 3, {"member": pa.array([True, False, None] * 2).cast(kind)})


@case("numeric", "nominal")
def zero_and_one_as_booleans(kind):
    frame = read("member,y\n" + "1,1\n0,1\n,1\n" * 2, kinds={"member": kind})
    return fitted(frame, 3, {"member": [True, False, None] * 2})


def as_read(text, new, k, **options):
    """A tree of one file, with the labels that another gets once the reader has read it."""
    tree = DivClus(k).fit(read(text, **options)).tree_
    rows = as_text(new)
    return Case(tree, arrow(rows), tree.predict(read_new_rows(rows, tree.needs)).tolist())


@case("blank", "NA")
def other_spellings_of_levels_and(mark):
    levels = ["Pro", "New  York", "Éire", "Москва", "İzmir", "Na", "" if mark == "blank" else mark]
    others = [
        "PRO",
        " pro\t",
        "new york",
        "NEW   YORK\xa0",
        "éire",
        "МОСКВА",
        "Eire",
        " ",
        "newyork",
    ]
    text, new = (
        "c,y\n" + "".join(f"{c},1\n" for c in cells) for cells in (levels * 2, levels + others)
    )
    return as_read(text, new, 7, kinds={"c": "nominal"}, missing={"c": [mark]})


@case()
def marks_that_training_did_not_have():
    return as_read("x,y\n1,1\n2,1\n50,1\n", "x\n1\n50\n97\n98\n99\n", 3, missing={"x": [97, 99]})


@case()
def thousands_without_a_decimal_comma():
    text = 'x,y\n"9,5",1\n1.200,1\n"800,25",1\n-12.000,1\n"0,125",1\n1.200.000,1\n'
    return fitted(read(text), 6, arrow(as_text(text)))


@case(
    *(f"{form}-as-{kind}" for form in ("day", "month", "clock") for kind in ("text", "iso", "type"))
)
def year_last(variant):
    form, kind = variant.split("-as-")
    times = pd.to_datetime("2023-12-25") + pd.to_timedelta(np.arange(30) * 61, "h")
    if form == "clock":
        times = pd.to_datetime("2024-01-12") + pd.to_timedelta(np.arange(30) * 131, "min")
    cells = {
        "day": lambda t: f"{t:%d/%m/%Y}",
        "month": lambda t: f"{t.month}/{t.day}/{t.year}",
        "clock": lambda t: f"{t:%d.%m.%Y} {t.hour}:{t:%M}",
    }[form]
    text = "d,y\n" + "".join(f"{cells(t)},1\n" for t in times) + ",1\n"
    frame = read(text)
    stored = {"text": as_text(text), "iso": frame.astype("str"), "type": frame}[kind]
    return fitted(frame, 8, arrow(stored[["d"]]))


@case()
def days_with_am_and_pm():
    column = Column("t", "date", notation=Notation(plain=False, dayfirst=False))
    tree = asking(Question(column, pd.Timestamp("2024-02-01").value / 1000))
    cells = ["1/31/2024 11:59 PM", "2/1/2024 12:00:00 AM", "1/2/2024, 3:00 pm", "10/1/2024"]
    return applied(tree, pd.DataFrame({"t": cells}))


@case(*(f"{a}-as-{b}" for a in ("naive", "zoned") for b in ("date", "naive", "zoned", "text", "T")))
def moments(variant):
    trained, kind = variant.split("-as-")
    column = Column("t", "date", notation=Notation(timezone=trained == "zoned"))
    cuts = pd.to_datetime(
        ["2024-03-01", "2024-03-02 04:00", "2024-03-03 00:00:00.9996"], format="mixed"
    )
    tree = asking(*(Question(column, cut.value / 1000) for cut in cuts))
    steps = pd.to_timedelta(["-1us", "0us", "1us", "-5h", "5h", "1D"])
    times = pd.Series([cut + step for cut in cuts for step in steps] + [None]).dt.as_unit("us")
    if kind == "date":
        times = times.dt.floor("D")
    abroad = times.dt.tz_localize("UTC").dt.tz_convert("Asia/Kolkata")
    stored = {
        "date": pa.array(times).cast(pa.date32()),
        "naive": pa.array(times),
        "zoned": pa.array(abroad),
        "text": pa.array(times.astype(str)),
        "T": pa.array(abroad.astype(str).str.replace(" ", "T")),
    }[kind]
    return applied(tree, pd.DataFrame({"t": times}), {"t": stored})


@case("text", "date")
def marked_dates_as(kind):
    text = "d,y\n" + "2020-01-01,1\n2020-01-02,1\n2024-01-01,1\n9999-12-31,1\n,1\n"
    days = as_text(text).d
    stored = pa.array(days if kind == "text" else days.replace("", None))
    frame = read(text, missing={"d": ["9999-12-31"]})
    return fitted(frame, 4, {"d": stored if kind == "text" else stored.cast(pa.date32())})


@case("clock", "duration")
def times_of(kind):
    column = Column("t", "numeric", notation=Notation(time=kind))
    tree = asking(*(Question(column, cut) for cut in (30.5, 3600.0, 45000.0)))
    seconds = [0, 30.5, 30.500001, 3600, 3601, 45000, 86399, None]
    micros = pa.array([None if x is None else round(x * 1e6) for x in seconds])
    stored = micros.cast(pa.time64("us") if kind == "clock" else pa.duration("us"))
    only = ("duckdb", "postgres", "mysql", *["sqlite"] * (kind == "clock"))
    return applied(tree, pd.DataFrame({"t": seconds}), {"t": stored}, only)


@case()
def times_as_text():
    column = Column("t", "numeric", missing_marks=("",), notation=Notation(time="clock"))
    tree = asking(*(Question(column, cut) for cut in (1800.0, 34200.0, 43200.0, 45000.0, 50000.0)))
    cells = ["0:30", "12:30 AM", "12:31 am", "09:30:00", "9:30:01", "12:00 PM", "12:30:00 pm"]
    cells += ["1:00 PM", "13:53:20", "23:59", "0 days 09:30:00", "34200", "34201", "", None]
    return applied(tree, pd.DataFrame({"t": cells}))


@case()
def merged_and_named():
    frame, _ = mixed_table(9)
    tree = DivClus(6).fit(frame).tree_
    tree = replace(tree, cluster_of=(0, 1, 2, 0, 1, 3), names=("O'B \\", "${x}", "Peña 😀", "%s"))
    return applied(tree, new_rows(frame, tree, 9))


@case("labels", "codes")
def labelled_codes_as(kind):
    codes = {"Basic": 1.0, "Plus": 2.0, "Top": 3.0}
    column = Column("plan", "nominal", levels=tuple(codes), notation=Notation(codes=codes))
    tree = asking(*(Question(column, codes=frozenset([i])) for i in range(3)))
    stored = [*codes, None] if kind == "labels" else [1, 2, 3, None]
    return applied(tree, pd.DataFrame({"plan": [*codes, None]}), {"plan": stored})


@case(";", ",", " | ", "%", " ", "\\")
def choices_apart_by(separator):
    items = ["App", "app", "Apps", "My App", "A pp", "50_", "O'Brien", "b;c"]
    items = [item for item in items if separator not in item]
    source = Column("used", "nominal", missing_marks=("?", ""))
    questions = [
        Question(
            Column(
                f"used: {spellings}",
                "nominal",
                levels=(False, True),
                derived=Derivation("choice", (source,), separator, spellings),
            ),
            codes=frozenset([1]),
            missing=len(spellings) > 1,
        )
        for spellings in [(items[0],), tuple(items[3:5]), (items[-1],)]
    ]
    rng = np.random.default_rng(0)
    cells = [
        separator.join(
            " " * rng.integers(3) + item + " " * rng.integers(3)
            for item in rng.choice(items, rng.integers(1, 4))
        )
        for _ in range(80)
    ]
    return applied(asking(*questions), pd.DataFrame({"used": [*cells, "?", "??", "", None]}))


@case()
def choice_that_holds_the_separator():
    whole = "Ads (TV, Radio, Mail)"
    source = Column("used", "text", notation=Notation(separator=",", whole_choices=(whole,)))
    ways = (Derivation("choice", (source,), ",", (choice,)) for choice in ("Radio", whole))
    columns = (Column(str(way), "nominal", levels=(False, True), derived=way) for way in ways)
    cells = [f"{whole}, Radio", f"TV, {whole}", whole, "Ads (TV", "Radio"]
    tree = asking(*(Question(column, codes=frozenset([1])) for column in columns))
    return Case(tree, pa.table({"used": cells}), [0, 1, 1, 2, 0])


@case()
def top_coded():
    text = "age,y\n" + "".join(f"{age},1\n" for age in [*range(18, 35), "35 or older"] * 2)
    return fitted(read(text), 18, arrow(as_text(text)))


@case("words", "numbers", "text")
def mean_of(kind):
    rng = np.random.default_rng(0)
    scale = ["Never", "Rarely", "Sometimes", "Often", "Always"]
    if kind == "words":
        cells = [*scale, "often ", "Don't know", "new", None]
        extra = {"spellings": {"Often": ["often "]}, "missing_marks": ("Don't know",)}
        items = [Column(f"q{i}", "ordinal", levels=tuple(scale), **extra) for i in range(4)]
    else:
        cells = [1, 2, 3, 4, 5, 99, None] if kind == "numbers" else [*"12345", "99", " ", None]
        marks = ("97", "98", "99") if kind == "numbers" else ("99", " ")
        items = [Column(f"q{i}", "numeric", missing_marks=marks) for i in range(4)]
        items[2] = replace(items[2], kind="ordinal", levels=(1, 2, 3, 4, 5))
        items[3] = replace(items[3], kind="ordinal", levels=("low", "high"), edges=(2.0,))
    mirrors = (None, 6.0, 6.0, None)
    mean = Column("mean", "numeric", derived=Derivation("mean", tuple(items), mirrors=mirrors))
    cuts = [(5 / 3, False), (2.0, False), (7 / 3, True), (10 / 3, False)]
    tree = asking(*(Question(mean, cut, missing=missing) for cut, missing in cuts))
    rows = [[cells[i] for i in rng.integers(len(cells), size=4)] for _ in range(200)]
    frame = pd.DataFrame([*rows, [None] * 4], columns=[item.name for item in items])
    return applied(tree, frame)


RAW_FILES = Path(__file__).parents[2] / "raw"
RAW = ["survey", "multi-select-text", "multi-select-codes", "missing-codes", "money-acct", "spend"]


@case(*(f"{name}-as-{loader}" for name in RAW for loader in ("text", "pandas")))
def prepared(variant):
    name, loader = variant.split("-as-")
    return prepared_file(RAW_FILES / f"{name}.csv", loader)


@cache
def prepared_file(path, loader):
    """The first rows as the file has them, with the labels that they had in the fit."""
    _, tree, labels = prepared_fit(path)
    raw = as_text(path.read_text()) if loader == "text" else pd.read_csv(path)
    return Case(tree, arrow(raw[:1000]), labels[:1000].tolist())


@cache
def prepared_fit(path):
    frame = read_table(path)
    preparation = prepare(frame)
    tree = divclus(preparation.space(frame), 12)
    return frame, tree, tree.labels(preparation.table(frame))
