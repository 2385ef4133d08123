"""What the SQL says, what it refuses, and the dialects that no test can run."""

import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import pyarrow as pa
import pytest
import sqlglot
from sqlglot import exp
from tree.sql.cases import AWKWARD, CASES, asking
from tree.sql.engines import DuckDB, SQLite

from rulecut import RulecutError
from rulecut.data.columns import Column, Notation
from rulecut.tree.questions import Question
from rulecut.tree.sql import DIALECTS, case_sql, rule_sql
from rulecut.tree.sql.caveats import NOT_RUN, caveats

SPEND = asking(Question(Column("Spend", "numeric"), 0.8))


def test_the_dialects_are_known_without_any_library():
    code = "import sys, rulecut.tree.sql; print({'numpy', 'pandas', 'sqlglot'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_without_a_dialect_the_text_is_plain():
    first, check, *rules = SPEND.to_sql().splitlines()
    assert first == "CASE" and "name a dialect" in check
    assert rules == [
        '  WHEN "Spend" <= 0.8 THEN 0',
        '  WHEN ("Spend" > 0.8 OR "Spend" IS NULL) THEN 1',
        "END",
    ]
    assert (rule_sql([[]]), rule_sql([])) == ("1 = 1", "1 = 0")
    low, high = SPEND.clauses()
    assert case_sql([low, [], high]) == SPEND.to_sql().replace(") THEN 1", ") THEN 2")


@pytest.mark.parametrize("dialect", ["postgresql", "", 3, ["mysql"]])
def test_an_unknown_dialect_is_refused(dialect):
    with pytest.raises(RulecutError, match=r"no SQL dialect .*'mysql'|Did you mean 'postgres'"):
        SPEND.to_sql(dialect)


@pytest.mark.parametrize(
    ("column", "dialect", "cause"),
    [
        (Column("c", "nominal", levels=("a\0b", "c")), "postgres", r"'a\\x00b'.*NUL"),
        (Column("${x}", "numeric"), "spark", r"Spark cannot name the column '\$\{x\}'"),
        (
            Column("t", "numeric", notation=Notation(time="duration")),
            "sqlite",
            "'t' holds durations",
        ),
    ],
)
def test_what_a_dialect_cannot_say_is_refused_by_name(column, dialect, cause):
    with pytest.raises(RulecutError, match=cause):
        asking(Question(column, 1.0, frozenset([0]))).to_sql(dialect)


def test_folded_names_are_warned_of_and_written_on_request():
    assert "calls 'Spend' 'spend'" in caveats(SPEND.columns, "postgres")[0]
    assert "calls 'Spend' 'SPEND'" in caveats(SPEND.columns, "snowflake")[1]
    assert caveats(SPEND.columns, "postgres", fold_names=True) == []
    assert caveats(SPEND.columns, "duckdb") == caveats(SPEND.columns, None) == []
    assert '"SPEND"' in SPEND.to_sql("snowflake", fold_names=True)
    spaced = asking(Question(Column("Net Spend", "numeric"), 1.0))
    assert '"Net Spend"' in spaced.to_sql("postgres", fold_names=True)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_names_come_back_from_the_text_as_they_went_in(dialect):
    case = CASES["awkward_names"]()
    names = [name for name in AWKWARD if "${" not in name and "\\\n" not in name]
    tree = replace(case.tree, names=tuple(names[-case.tree.n_clusters :]))
    parsed = sqlglot.parse_one(tree.to_sql(dialect, names=True), dialect)
    results = [branch.args["true"] for branch in parsed.args["ifs"]]
    assert tuple(result.name for result in results if result != exp.Null()) == tree.names
    found = {".".join(part.name for part in c.parts) for c in parsed.find_all(exp.Column)}
    assert found == set(case.stored.column_names)


def test_a_name_that_bigquery_forbids_is_warned_of_until_another_is_given():
    tree = asking(Question(Column("Spend ($)", "numeric"), 1.0))
    assert "columns={'Spend ($)': 'Spend____'}" in caveats(tree.needs, "bigquery")[-1]
    named = caveats(tree.needs, "bigquery", columns={"Spend ($)": "spend"})
    assert [notice.code for notice in named] == ["sql_never_run"]


def test_several_missing_codes_are_one_list():
    sql = CASES["mean_of-numbers"]().tree.cut(2).to_sql("tsql")
    assert "NOT IN (97, 98, 99)" in sql and sql.count("NULLIF") == 2


def test_sql_server_gets_unicode_strings_exact_comparisons_and_no_booleans():
    levels = CASES["awkward_levels"]().tree.cut(2).to_sql("tsql")
    assert "COLLATE Latin1_General_100_BIN2 + N'|') = N'O''Brien|'" in levels
    truths = sqlglot.parse_one(CASES["truths-booleans-as-bool"]().tree.to_sql("tsql"), "tsql")
    assert not truths.find(exp.Boolean) and "1|" in [n.name for n in truths.find_all(exp.National)]
    assert "(N'a\\' + N'\nb')" in replace(SPEND, names=("a\\\nb", "c")).to_sql("tsql", names=True)


@pytest.fixture(scope="module")
def duck(tmp_path_factory):
    with closing(DuckDB(tmp_path_factory.mktemp("database"))) as database:
        database.run("SET TimeZone = 'UTC'")
        yield database


@pytest.mark.parametrize("dialect", NOT_RUN)
@pytest.mark.parametrize(
    "name",
    [
        *["awkward_levels", "stored_nan-numeric", "numbers_as_text-blanks", "mean_of-words"],
        *["choices_apart_by-;", "truths-words-as-int64", "moments-naive-as-date", "bins"],
        "times_as_text",
    ],
)
def test_a_dialect_that_is_not_run_gives_the_labels_once_translated(duck, dialect, name):
    """This checks the logic, and no more. DuckDB's own collation is the binary one."""
    case = CASES[name]()
    sql = case.tree.to_sql(dialect).replace(" COLLATE Latin1_General_100_BIN2", "")
    parsed = sqlglot.parse_one(sql, dialect)
    if dialect == "tsql":
        parsed = from_sql_server(parsed)
    duck.load(case.stored)
    assert duck.labels(parsed.sql("duckdb")) == case.labels


def from_sql_server(parsed):
    """What sqlglot does not translate: + between texts, [0-9] in LIKE, and N before a string."""
    for node in reversed(list(parsed.walk())):
        if isinstance(node, exp.National):
            node.replace(exp.Literal.string(node.name))
        elif isinstance(node, exp.Add) and (node.left.is_string or node.right.is_string):
            node.replace(exp.DPipe(this=node.left, expression=node.right))
        elif isinstance(node, exp.Like) and "[0-9]" in node.right.name:
            pattern = "^" + node.right.name.replace("%", ".*").replace("_", ".")
            node.replace(exp.RegexpLike(this=node.left, expression=exp.Literal.string(pattern)))
    return parsed


def test_sqlite_does_not_take_an_absent_column_for_a_string(tmp_path):
    with closing(SQLite(tmp_path)) as database:
        database.load(pa.table({"other": [1]}))
        with pytest.raises(sqlite3.OperationalError, match="no such column: Spend"):
            database.labels(SPEND.to_sql("sqlite"))
