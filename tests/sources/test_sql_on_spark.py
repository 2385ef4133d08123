"""The dialect for Spark gives `predict`'s labels. It is here to share this folder's session."""

import pytest
from tree.sql.cases import CASES, check
from tree.sql.engines import Spark
from tree.sql.logs import LOGS, check_log, superstore
from tree.sql.misread import MISREAD, check_stops


@pytest.fixture(scope="module")
def engine(spark):
    return Spark(spark)


@pytest.mark.slow
@pytest.mark.parametrize("name", CASES)
def test_sql_gives_the_labels_of_predict(engine, name):
    check(engine, name)


@pytest.mark.slow
@pytest.mark.parametrize("name", LOGS)
def test_the_query_rolls_up_a_log_as_predict_does(engine, name):
    check_log(engine, *LOGS[name]())


@pytest.mark.slow
def test_on_the_raw_lines_of_a_real_log(engine, real_data):
    check_log(engine, *superstore(real_data))


@pytest.mark.slow
@pytest.mark.parametrize("dialect", ["spark", None])
@pytest.mark.parametrize("ansi", ["true", "false"])
def test_sql_gives_the_right_label_or_fails(engine, dialect, ansi):
    engine.session.conf.set("spark.sql.ansi.enabled", ansi)
    try:
        for name in MISREAD:
            check_stops(engine, name, dialect)
    finally:
        engine.session.conf.unset("spark.sql.ansi.enabled")
