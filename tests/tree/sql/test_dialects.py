"""Each dialect's SQL gives `predict`'s labels in the real database."""

import re

import pytest
from tree.sql.cases import CASES, asking, check, prepared_file
from tree.sql.engines import PLACE

from rulecut.data.columns import Column
from rulecut.tree.questions import Question
from rulecut.tree.sql import rule_sql


@pytest.mark.parametrize("name", CASES)
def test_sql_gives_the_labels_of_predict(engine, name):
    check(engine, name)


STANDARD = "mean_of|choices_apart|padded|merged|truths-words|awkward|times_as|prepared.*pandas"


@pytest.mark.parametrize("name", [name for name in CASES if re.match(STANDARD, name)])
def test_standard_sql_computes_derived_columns_too(standard, name):
    case = CASES[name]()
    standard.load(case.stored)
    assert standard.labels(case.tree.to_sql()) == case.labels


@pytest.mark.parametrize("loader", ["text", "pandas"])
@pytest.mark.parametrize("name", ["telco.csv", "penguins_raw.csv"])
def test_on_the_raw_rows_of_a_real_table(engine, real_data, name, loader):
    case = prepared_file(real_data / "tables" / name, loader)
    check(engine, name, case)
    if engine.dialect != "mysql" and loader == "pandas":  # It leaves TotalCharges as text.
        assert engine.labels(case.tree.to_sql()) == case.labels


def test_each_cluster_s_condition_selects_its_rows(engine):
    case = CASES["merged_and_named"]()
    engine.load(case.stored)
    for label, rule in enumerate(case.tree.clauses()):
        condition = rule_sql(rule, dialect=engine.dialect)
        found = engine.run(f"SELECT {PLACE} FROM t WHERE {PLACE} > 9 AND {condition} ORDER BY 1")
        assert found == [(i,) for i, own in enumerate(case.labels) if own == label and i > 9]


def test_a_table_made_without_quotes_or_under_other_names(engine):
    tree = asking(Question(Column("NetSpend", "numeric"), 5), Question(Column("a", "numeric"), 5))
    engine.run("DROP TABLE IF EXISTS t")
    engine.run(f"CREATE TABLE t ({PLACE} INT, NetSpend INT, age INT)")
    engine.run("INSERT INTO t VALUES (0, 1, 9), (1, 9, 1), (2, 9, 9)")
    sql = tree.to_sql(engine.dialect, fold_names=True, columns={"a": "age"})
    assert engine.labels(sql) == [0, 1, 2]
