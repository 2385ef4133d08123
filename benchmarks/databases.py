"""Reading and labelling a table in a database, beside fetching it whole with pandas.

PostgreSQL and MySQL join in under ``bash .ci/servers``.
"""

import os
import sqlite3
import tempfile
import warnings
from collections.abc import Iterator
from time import perf_counter

import duckdb
import pandas as pd

from benchmarks.measure import Row, duration, in_new_process, row
from rulecut import DivClus, Tree
from rulecut.sources.database import open_database
from rulecut.sources.database.drivers import connect
from rulecut.sources.database.into import predict_into

DIGITS = 6
"""The table has 10 to this power rows."""
TABLE = "rulecut_benchmark"


def _urls(folder: str) -> Iterator[str]:
    sqlite3.connect(f"{folder}/a.db").close()
    duckdb.connect(f"{folder}/a.duckdb").close()
    yield from (f"sqlite:///{folder}/a.db", f"duckdb:///{folder}/a.duckdb")
    yield from filter(None, map(os.environ.get, ("RULECUT_TEST_POSTGRES", "RULECUT_TEST_MYSQL")))


def _run(url: str, *statements: str) -> None:
    with connect(url, writing=True) as connection:
        for statement in (*statements, "COMMIT"):
            connection.run(statement)


def _creation() -> str:
    """Eight numbers and two categories."""
    ten = "(" + " UNION ALL ".join(f"SELECT {i} AS n" for i in range(10)) + ")"
    count = " + ".join(f"d{i}.n * {10**i}" for i in range(DIGITS))
    rows = f"SELECT {count} AS i FROM {', '.join(f'{ten} d{i}' for i in range(DIGITS))}"
    double = "CAST(i * {} % 1009 AS FLOAT(53)) / 7 AS x{}"
    columns = [double.format(7 + 6 * j, j) for j in range(8)]
    columns += [f"CASE WHEN i % {j} = 0 THEN 'north' ELSE 'south' END AS c{j}" for j in (3, 7)]
    return f"CREATE TABLE {TABLE} AS SELECT {', '.join(columns)} FROM ({rows}) AS counted"


def _whole(url: str, limit: str = "") -> pd.DataFrame:
    with connect(url) as connection, warnings.catch_warnings(action="ignore"):
        return pd.read_sql_query(f"SELECT * FROM {TABLE} {limit}", connection.link)


def _seconds(how: str, url: str, tree: Tree) -> float:
    start = perf_counter()
    if how == "pandas":
        tree.predict(_whole(url))
    elif how == "into":
        predict_into(tree, url, f"{TABLE}_labels", table=TABLE)
    else:
        with open_database(url, table=TABLE) as source:
            assert sum(len(batch.rows) for batch in source.batches()) == 10**DIGITS
    return perf_counter() - start


def passes() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        for url in _urls(folder):
            _run(url, _creation())
            try:
                tree = DivClus(6).fit(_whole(url, "LIMIT 2000")).tree_
                peer, its_peak = in_new_process(_seconds, "pandas", url, tree)
                for how, work in (("pass", "one pass"), ("into", "predict --into")):
                    ours, peak = in_new_process(_seconds, how, url, tree)
                    yield row(
                        f"{url.partition(':')[0]}, {10**DIGITS:,} × 10: {work}",
                        f"{duration(ours)}, {peak / 1e6:,.0f} MB",
                        f"{duration(peer)}, {its_peak / 1e6:,.0f} MB (read_sql, then predict)",
                        f"{peer / ours:.1f}× as fast, {peak / its_peak:.2f}× the memory",
                    )
            finally:
                _run(url, f"DROP TABLE {TABLE}", f"DROP TABLE IF EXISTS {TABLE}_labels")


CASES = {"passes": passes}
