"""Whole queries, those that roll up a log, and the cells at which the SQL must stop."""

from dataclasses import replace

import pytest
from tree.sql.cases import CASES
from tree.sql.engines import PLACE
from tree.sql.logs import LOGS, check_log, superstore
from tree.sql.misread import MISREAD, check_stops

from rulecut import RulecutError


@pytest.mark.parametrize("name", LOGS)
def test_the_query_rolls_up_a_log_as_predict_does(engine, name):
    check_log(engine, *LOGS[name]())


def test_on_the_raw_lines_of_a_real_log(engine, real_data):
    check_log(engine, *superstore(real_data))


@pytest.mark.parametrize("name", MISREAD)
def test_sql_gives_the_right_label_or_fails(engine, name):
    check_stops(engine, name, engine.dialect)


@pytest.mark.parametrize("name", MISREAD)
def test_standard_sql_gives_the_right_label_or_fails(engine, name):
    check_stops(engine, name, None)


def test_a_query_gives_the_id_or_every_column(engine):
    case = CASES["bins"]()
    tree = replace(case.tree, given=tuple("abcde"))
    engine.load(case.stored, "order")
    expected = [(place, "abcde"[label]) for place, label in enumerate(case.labels)]
    assert sorted(engine.run(tree.to_query("order", engine.dialect, id=PLACE))) == expected
    assert [
        (r[0], r[-1]) for r in sorted(engine.run(tree.to_query("order", engine.dialect)))
    ] == expected


def test_a_table_s_name_stays_a_name():
    tree = CASES["bins"]().tree
    assert tree.to_query('crm.a"; --', "postgres").endswith('FROM "crm"."a""; --"')
    assert tree.to_query(["a.b"], "mysql").endswith("FROM `a.b`")
    for table in ("", "a..b", None, []):
        with pytest.raises(RulecutError, match="name of a table"):
            tree.to_query(table)


def test_mysql_reads_bits_and_stops_outside_utc(engine):
    if engine.dialect != "mysql":
        pytest.skip("only MySQL has these")
    case = CASES["yes_and_no_as-bool"]()
    engine.load(case.stored)
    engine.run("ALTER TABLE t MODIFY member BIT(1)")
    assert engine.labels(case.tree.to_sql("mysql")) == case.labels
    case = CASES["moments-zoned-as-zoned"]()
    engine.load(case.stored)
    engine.run("SET time_zone = '+09:00'")
    try:
        with pytest.raises(engine.connection.Error, match="SET time_zone"):
            engine.labels(case.tree.to_sql("mysql"))
    finally:
        engine.run("SET time_zone = '+00:00'")
