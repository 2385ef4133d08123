"""`predict --into` makes its table whole or not at all, with the labels of `predict`."""

from contextlib import closing
from dataclasses import replace

import pandas as pd
import pyarrow as pa
import pytest
from sources.logs import order_lines, tree_of_customers
from tree.sql.cases import CASES, asking, read
from tree.sql.engines import PLACE, DuckDB, MySQL, SQLite

from rulecut import DivClus, RulecutError, RulecutNotice, type_columns
from rulecut.data.columns import Column
from rulecut.sources.database import labelling, mysql
from rulecut.sources.database.connection import Connection
from rulecut.sources.database.into import predict_into
from rulecut.sources.labels import predict
from rulecut.tree.questions import Question
from rulecut.tree.scope import parse_where

SMALL = asking(Question(Column("Spend", "numeric"), 5.0))
SHOP = pa.table({"spend": [1.0, 9.0, 2.0], "name": ["a", "b", "c"]})


def stored(database, table, columns="cluster"):
    return database.run(f"SELECT {columns} FROM {database.name(table)} ORDER BY {PLACE}")


def tables(database):
    listing = {"sqlite": "SELECT name FROM sqlite_master", "postgres": PG_TABLES}
    return sorted(name for (name,) in database.run(listing.get(database.dialect, "SHOW TABLES")))


PG_TABLES = "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"


def test_the_new_table_has_the_rows_and_their_clusters(database):
    database.load(SHOP)
    named, target = replace(SMALL, names=("O'Low \\", "High")), 'x"; DROP TABLE t; --`%s'
    assert predict_into(named, database.url, target, table="t") == [2, 1]
    assert stored(database, target, "*") == [
        (0, 1.0, "a", 0, "O'Low \\"),
        (1, 9.0, "b", 1, "High"),
        (2, 2.0, "c", 0, "O'Low \\"),
    ]
    query = "SELECT * FROM t WHERE name NOT LIKE 'c%'"
    assert predict_into(SMALL, database.url, "few", query=query, id=PLACE) == [1, 1]
    assert stored(database, "few", "*") == [(0, 0), (1, 1)]
    with pytest.warns(RulecutNotice, match="the new one is 'rulecut_cluster'"):
        predict_into(SMALL, database.url, "again", table=target)
    assert stored(database, "again", "rulecut_cluster") == [(0,), (1,), (0,)]


@pytest.mark.parametrize(
    "name", ["awkward_names", "numbers_as_text-blanks", "mean_of-words", "choices_apart_by-;"]
)
def test_on_awkward_and_derived_columns(database, name):
    case = CASES[name]()
    database.load(case.stored)
    predict_into(case.tree, database.url, "labels", table="t")
    assert [label for (label,) in stored(database, "labels")] == case.labels


@pytest.mark.parametrize("cells", [["No", "Yes"], [0, 1]])
def test_yes_and_no_that_are_stored_as_booleans(database, cells):
    tree = DivClus(2).fit(frame := read("member\n{}\n{}\n{}\n".format(*cells, cells[0]))).tree_
    database.load(pa.table({"member": [False, True, False]}))
    predict_into(tree, database.url, "labels", table="t")
    expected = tree.predict(frame).tolist()
    assert [label for (label,) in stored(database, "labels")] == expected
    assert predict(tree, database.url, options={"table": "t"}).tolist() == expected


def test_a_scope_and_the_users_labels(database):
    rows = pd.DataFrame({"spend": [1.0, 9.0, 2.0, 8.0], "plan": ["a", "a", "b", "a"]})
    tree = replace(SMALL, scope=parse_where("plan = a", type_columns(rows)), given=("x", "X"))
    database.load(pa.table(rows.assign(plan=["a", " A", "b", "a"])))
    with pytest.warns(RulecutNotice, match="1 of the rows got no segment"):
        assert predict_into(tree, database.url, "labels", table="t") == [1, 2]
    assert stored(database, "labels") == [("x",), ("X",), (None,), ("X",)]


@pytest.mark.filterwarnings("ignore::rulecut.RulecutNotice")
def test_a_log_gives_a_table_of_customers(database):
    log = order_lines()
    tree = replace(tree_of_customers(log), names=("Few", "Some", "It's many"))
    database.load(pa.table(log.assign(day=log["day"].dt.date)))
    expected = tree.predict(log)
    sizes = predict_into(tree, database.url, "labels", query="SELECT * FROM t")
    assert sizes == expected.value_counts().sort_index().tolist()
    found = database.run("SELECT customer, cluster, name FROM labels ORDER BY customer")
    assert found == [(id, label, tree.names[label]) for id, label in expected.items()]


def test_new_spellings_go_with_their_level(database):
    tree = DivClus(3).fit(read("plan,y\n" + "free,1\npro,1\nteam,1\n" * 2)).tree_
    cells = ["free", "pro", "team", "school", None]
    database.load(pa.table({"plan": [*cells, " FREE", "Pro ", "TEAM", "School", ""]}))
    with pytest.warns(RulecutNotice, match="unseen in training, in 2 rows"):
        predict_into(tree, database.url, "labels", table="t")
    expected = tree.predict(pd.DataFrame({"plan": cells * 2})).tolist()
    assert [label for (label,) in stored(database, "labels")] == expected


def test_blanks_and_strays_among_numbers_that_training_never_saw(database, monkeypatch):
    monkeypatch.setattr(labelling, "CHECKED_ROWS", 1)
    tree = asking(Question(Column("spend", "numeric"), 5.0))
    cells = ["1", "9", " ", "n/a", "-", "2e0"]
    database.load(pa.table({"spend": cells}))
    predict_into(tree, database.url, "labels", table="t")
    assert stored(database, "labels") == [(0,), (1,), (1,), (1,), (1,), (0,)]
    for stray, cause in [("1 kg", "'1 kg' is not one"), ("1,200.5", "mislabel|gave an error")]:
        database.load(pa.table({"spend": ["1", "9", stray]}))
        with pytest.raises(RulecutError, match=cause):
            predict_into(tree, database.url, "more", table="t")
    assert tables(database) == ["labels", "t"]


def test_types_that_the_rules_sql_cannot_read_are_converted(server):
    server.run(
        f"CREATE TABLE t ({PLACE} INT, spend {'BIT(4)' if server.quote == '`' else 'MONEY'})"
    )
    server.run("INSERT INTO t VALUES (0, 1), (1, 9)")
    predict_into(SMALL, server.url, "labels", table="t")
    assert stored(server, "labels") == [(0,), (1,)]


def test_dates_in_text_are_read_or_refused(database):
    text = "day,y\n01/02/2024,1\n02/02/2024,1\n20/06/2024,1\n01/07/2024,1\n"
    tree = DivClus(2).fit(frame := read(text)).tree_
    database.load(pa.table({"day": ["01/02/2024", "1 July 2024"]}))
    with pytest.raises(RulecutError, match=r"does not read 'day' as rulecut does|gave an error"):
        predict_into(tree, database.url, "labels", table="t")
    assert tables(database) == ["t"]
    database.load(pa.table({"day": ["01/02/2024", "01/07/2024"]}))
    predict_into(tree, database.url, "labels", table="t")
    assert [label for (label,) in stored(database, "labels")] == tree.predict(frame)[::3].tolist()


def test_a_table_is_replaced_only_when_asked_and_never_an_input(database):
    database.load(SHOP)
    database.load(pa.table({"cluster": [7]}), "labels")
    with pytest.raises(RulecutError, match=r"has 'labels' already.*replace=True"):
        predict_into(SMALL, database.url, "labels", table="t")
    assert stored(database, "labels") == [(7,)]
    for rows in ({"table": "t"}, {"query": "SELECT spend FROM t"}):
        with pytest.raises(RulecutError, match="the rows are read from it"):
            predict_into(SMALL, database.url, "t", replace=True, **rows)
    predict_into(SMALL, database.url, "labels", table="t", replace=True)
    assert stored(database, "labels") == [(0,), (1,), (0,)]
    assert tables(database) == ["labels", "t"]


def test_a_fault_late_in_the_rows_leaves_the_old_table(database, monkeypatch):
    monkeypatch.setattr(labelling, "CHECKED_ROWS", 1)
    database.load(pa.table({"x": [1, -(2**63)], "spend": [1, 2]}))
    database.load(pa.table({"cluster": [7]}), "labels")
    query = "SELECT spend, ABS(x) AS size FROM t"  # The second row overflows.
    for target in ("labels", "new"):
        with pytest.raises(RulecutError, match="gave an error"):
            predict_into(SMALL, database.url, target, query=query, replace=True)
    assert tables(database) == ["labels", "t"]
    assert stored(database, "labels") == [(7,)]


def test_a_connection_that_drops_before_the_end_leaves_the_old_table(server, monkeypatch):
    server.load(SHOP)
    server.load(pa.table({"cluster": [7]}), "labels")
    run = Connection.run

    def dropping(self, sql):
        if sql.startswith(("COMMIT", "RENAME")):
            server.drop_other_connections()
        return run(self, sql)

    monkeypatch.setattr(Connection, "run", dropping)
    with pytest.raises(RulecutError, match="was lost"):
        predict_into(SMALL, server.url, "labels", table="t", replace=True)
    assert stored(server, "labels") == [(7,)]
    assert tables(server) == ["labels", "t"]


@pytest.mark.slow
def test_a_mysql_that_requires_primary_keys(tmp_path, monkeypatch):
    opening = mysql.MySQL.opening
    strict = ["SET sql_require_primary_key = ON"]
    monkeypatch.setattr(mysql.MySQL, "opening", lambda self: strict + opening(self))
    with closing(MySQL(tmp_path)) as database:
        database.load(SHOP)
        predict_into(SMALL, database.url, "labels", table="t", id=PLACE)
        assert stored(database, "labels", "*") == [(0, 0), (1, 1), (2, 0)]


@pytest.mark.parametrize(
    ("kind", "option"), [(SQLite, "mode=ro"), (DuckDB, "access_mode=read_only")]
)
def test_a_url_that_asks_only_to_read_is_not_written_to(tmp_path, kind, option):
    with closing(kind(tmp_path)) as database:
        database.load(SHOP)
    with pytest.raises(RulecutError, match=r"read-?only"):
        predict_into(SMALL, f"{database.url}?{option}", "labels", table="t")


def test_a_missing_column_is_named(database):
    database.load(SHOP.rename_columns(["spent", "name"]))
    with pytest.raises(RulecutError, match=r"no column 'Spend'.*Did you mean 'spent'"):
        predict_into(SMALL, database.url, "labels", table="t")
