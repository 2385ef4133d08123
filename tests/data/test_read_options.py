"""The options: their one declaration, their types, patterns, and their names in messages."""

import argparse
import inspect
import shlex
import subprocess
import sys
from dataclasses import fields

import numpy as np
import pandas as pd
import pytest

from rulecut.cli.reader_flags import add_column_flags, add_file_flags, column_options, file_options
from rulecut.core.errors import RulecutError
from rulecut.core.options import option, option_form
from rulecut.data.columns import declared_columns
from rulecut.data.options import ReadOptions, schema_entries
from rulecut.data.read import read_table

TABLE = "cust_id,q1,q2,q*,Q[a]1,w\n1,1,5,2,1,1\n2,2,4,3,0,2\n3,3,1,2,1,1\n"
OPTIONS = [field.name for field in fields(ReadOptions)]


def parsed(words):
    parser = argparse.ArgumentParser()
    add_column_flags(parser)
    add_file_flags(parser)
    args = parser.parse_args(words)
    return file_options(args) | column_options(args), set(vars(args))


def test_every_option_has_its_keyword_help_flag_and_schema():
    assert list(inspect.signature(read_table).parameters)[1:-1] == OPTIONS
    assert all(f"\n{name} : " in read_table.__doc__ for name in OPTIONS)
    assert parsed([]) == ({}, set(OPTIONS))
    assert list(schema_entries()) == OPTIONS


def test_the_declaration_imports_nothing_heavy():
    code = "import sys, rulecut.cli.reader_flags; print({'numpy', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("ignore", ["a,b", "-c", '"d"']),
        ("missing", {"a=b": ["-9", "1,5"], "c": ["don't know"]}),
        ("kinds", {"-x": "nominal"}),
        ("bins", {"a": [10.0, 20.5], "b": 4}),
        ("header", False),
        ("dayfirst", False),
        ("header_rows", 1),
    ],
)
def test_advice_can_be_pasted(name, value):
    assert parsed(shlex.split(option(name, value)))[0] == {name: value}
    with option_form("keyword"):
        assert eval(f"dict({option(name, value)})") == {name: value}


@pytest.mark.parametrize(
    ("form", "advice"),
    [
        ("flag", "--missing v=x"),
        ("keyword", "missing={'v': ['x']}"),
        ("config", '`missing: {"v": ["x"]}`'),
    ],
)
def test_a_message_speaks_the_callers_language(saved, form, advice):
    with option_form(form), pytest.raises(RulecutError) as error:
        read_table(saved("v\n1\n2\nx\n4\n5\n"))
    assert advice in str(error.value)
    assert (" --" in str(error.value)) == (form == "flag")


@pytest.mark.parametrize("name", OPTIONS)
@pytest.mark.parametrize("value", [{"w": {"q1": 3}}, [["w"]], len], ids=["dict", "nested", "call"])
def test_every_option_checks_its_type(saved, name, value):
    with pytest.raises(RulecutError, match=f"{option(name)} takes"):
        read_table(saved(TABLE), **{name: value})


@pytest.mark.parametrize(
    "options",
    [
        *({"weight": {"w": 3}}, {"weight": np.ones(3)}, {"ignore": {"w": True}}, {"id": True}),
        *({"sheet": True}, {"header": 0}, {"skip_rows": 1.5}, {"names": set("abcdef")}),
        *({"orders": {"w": {1, 2}}}, {"bins": {"w": "4"}}, {"bins": {"w": True}}, {"separator": 9}),
    ],
    ids=lambda options: " ".join(options),
)
def test_plausible_mistakes_are_refused(saved, options):
    with pytest.raises(RulecutError, match="takes"):
        read_table(saved(TABLE), **options)


def test_containers_of_numpy_and_pandas_are_taken(saved):
    frame = read_table(saved(TABLE), ignore=pd.Index(["w"]), bins={"q1": np.int64(3)})
    columns = declared_columns(frame)
    assert (columns["w"].role, columns["q1"].edges) == ("ignore", (1, 2))


@pytest.mark.parametrize(
    ("options", "active"),
    [
        ({"use": ["q?"]}, ["q1", "q2", "q*"]),
        ({"use": ["q*"]}, ["q*"]),
        ({"use": ["Q[a]*"]}, ["Q[a]1"]),
        ({"use": ["q[12]"], "ignore": ["q2"]}, ["q1"]),
        ({"describe": ["q?"], "use": ["q2", "w"]}, ["q2", "w"]),
        ({"use": ["*"], "weight": "w*"}, ["q1", "q2", "q*", "Q[a]1"]),
    ],
)
def test_patterns_yield_to_names(saved, options, active):
    frame = read_table(saved(TABLE), **options)
    assert [name for name, c in declared_columns(frame).items() if c.role == "active"] == active
    assert frame.index.name == "cust_id"


def test_patterns_in_options_by_column(saved):
    frame = read_table(saved(TABLE), kinds={"q?": "ordinal", "q2": "numeric"}, missing={"q?": [5]})
    columns = declared_columns(frame)
    assert [columns[name].kind for name in ("q1", "q2", "w")] == ["ordinal", "numeric", "numeric"]
    assert (columns["q2"].has_missing, list(columns["q2"].given)) == (
        True,
        ["kind", "missing"],
    )
    with pytest.raises(RulecutError, match=r"'z\*', which matches no column"):
        read_table(saved(TABLE), ignore=["z*"])
    with pytest.raises(RulecutError, match="--weight takes one column, not 'q1', 'q2'"):
        read_table(saved(TABLE), weight="q?")
