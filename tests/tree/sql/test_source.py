"""A table or a query in a real database, read in passes."""

import datetime as dt
import socket
import sys
import time
import traceback
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pyarrow as pa
import pytest
from tree.sql.engines import PLACE, DuckDB, MySQL, PostgreSQL, SQLite

from rulecut import RulecutError
from rulecut.sources.base import batch_rows
from rulecut.sources.database import is_database, open_database
from rulecut.sources.database.address import parse
from rulecut.sources.database.drivers import connect
from rulecut.sources.opening import public


def whole(source, columns=None):
    return pa.Table.from_batches(batch.rows for batch in source.batches(columns))


def numbers(rows):
    """A query for so many rows, in any dialect."""
    digits = "(" + " UNION ALL ".join(f"SELECT {i} AS n" for i in range(10)) + ")"
    places = range(len(str(rows - 1)))
    value = " + ".join(f"d{i}.n * {10**i}" for i in places)
    tables = ", ".join(f"{digits} d{i}" for i in places)
    return f"SELECT {value} AS x FROM {tables} WHERE {value} < {rows}"


def told(error):
    """All that a traceback would show, and the errors that this one holds."""
    assert error.__context__ is None and error.__cause__ is None
    return "".join(traceback.format_exception(error))


def test_each_type_keeps_its_values(database):
    table = pa.table(
        {
            "whole": [2**62 + 1, None, -3],
            "double": [0.1 + 0.2, None, 1e300],
            "single": pa.array([0.8, None, 12345.67], pa.float32()),
            "price": pa.array([Decimal("19.99"), None, Decimal("-0.1")], pa.decimal128(8, 2)),
            "account": pa.array([10**17 + 1, None, 1], pa.decimal128(18, 0)),
            "text": ["Peña 😀", None, ""],
            "flag": [True, None, False],
            "day": [dt.date(2024, 2, 29), None, dt.date(9999, 12, 31)],
            "time": [dt.datetime(2024, 3, 1, 1, 2, 3, 4), None, dt.datetime(1969, 1, 1)],
        }
    )
    database.load(table)
    expected = table.to_pydict() | {"single": [0.8, None, 12345.67], "price": [19.99, None, -0.1]}
    if isinstance(database, SQLite):  # It has no singles, and its dates are text.
        expected["single"] = table["single"].to_pylist()
        expected |= {name: [x and str(x) for x in expected[name]] for name in ("day", "time")}
    with open_database(database.url, table="t") as source:
        found = whole(source)
        assert found.schema == source.schema
        assert whole(source, ["text", "whole"]) == found.select(["text", "whole"])
    assert found.drop_columns(PLACE).to_pydict() == expected
    assert found["price"].type == pa.float64()


NOON = dt.datetime(2024, 3, 1, 12, tzinfo=dt.UTC)
UUID = "123e4567-e89b-12d3-a456-426614174000"
LIKE_POSTGRES = [
    ("TIMESTAMPTZ", "'2024-03-01 17:30:00+05:30'", NOON),
    ("DATE", "'infinity'", dt.date(9999, 12, 31)),
    ("TIMESTAMP", "'infinity'", dt.datetime(9999, 12, 31)),
    ("TIME", "'09:30:00'", dt.time(9, 30)),
    ("INTERVAL", "'36 hours'", dt.timedelta(hours=36)),
    ("UUID", f"'{UUID}'", UUID),
    ("NUMERIC(30, 0)", str(10**29 + 1), 10**29 + 1),
]
OWN_TYPES = {
    "sqlite": [("BLOB", "x'00ff'", "00ff"), ("", "NULL", None)],
    "duckdb": [
        *LIKE_POSTGRES,
        ("INTEGER[]", "[1, 2]", "[1, 2]"),
        ("ENUM ('a', 'b')", "'b'", "b"),
        ("UBIGINT", str(2**64 - 1), 2**64 - 1),
        ("TIMESTAMP_NS", "'2024-03-01 12:00:00.000000001'", NOON.replace(tzinfo=None)),
    ],
    "postgres": [
        *LIKE_POSTGRES,
        ("INTEGER[]", "'{1,2}'", "{1,2}"),
        ("NUMERIC", "1.25", 1.25),
        ("MONEY", "1200.5", 1200.5),
        ("CHAR(5)", "'ab'", "ab"),
        ("JSONB", "'[1]'", "[1]"),
    ],
    "mysql": [
        ("TIMESTAMP", "'2024-03-01 17:30:00+05:30'", NOON),
        ("BIGINT UNSIGNED", str(2**64 - 1), 2**64 - 1),
        ("DECIMAL(19, 0) UNSIGNED", "9" * 19, int("9" * 19)),
        ("BIT(1)", "1", 1),
        ("BINARY(2)", "x'00ff'", "00ff"),
        ("ENUM('a', 'b')", "'b'", "b"),
        ("TIME", "'36:00:00'", dt.timedelta(hours=36)),
        ("DATE", "'0000-00-00'", None),
        ("YEAR", "2024", 2024),
    ],
}


def test_a_database_s_own_types(database):
    kinds, cells, expected = zip(*OWN_TYPES[database.dialect], strict=True)
    database.run(f"CREATE TABLE own ({', '.join(f'c{i} {k}' for i, k in enumerate(kinds))})")
    lax = " IGNORE" if database.dialect == "mysql" else ""
    database.run(f"INSERT{lax} INTO own VALUES ({', '.join(cells)})")
    with open_database(database.url, table="own") as source:
        assert tuple(whole(source).to_pylist()[0].values()) == expected


def test_a_column_of_sqlite_with_text_far_below_its_numbers_is_text(tmp_path):
    database = SQLite(tmp_path)
    database.run(f"CREATE TABLE t AS SELECT x + 0.1 AS x FROM ({numbers(1000)})")
    database.run("INSERT INTO t VALUES (0.1 + 0.2), (' ')")
    with open_database(database.url, table="t") as source:
        assert whole(source)["x"].to_pylist()[-3:] == ["999.1", "0.30000000000000004", " "]


def test_names_stay_text(database):
    name, columns = "a.b\"; DROP TABLE t; -- `%s' {}", ['x" FROM t; --', "y`%(z)s {}", "select"]
    database.load(pa.table({column: [1, 2] for column in columns}), name)
    with open_database(database.url, table=name) as source:
        assert whole(source, columns).to_pydict() == {column: [1, 2] for column in columns}


def test_a_table_is_found_in_any_case_or_with_its_schema(database):
    database.load(pa.table({"x": [1]}), "Customers")
    schema = {"postgres": "public", "mysql": urlsplit(database.url).path[1:]}
    for name in ("customers", f"{schema.get(database.dialect, 'main')}.Customers"):
        with open_database(database.url, table=name) as source:
            assert len(whole(source)) == 1
    with pytest.raises(RulecutError, match=r"no table 'custmers'\. Did you mean 'Customers'"):
        open_database(database.url, table="custmers")
    with pytest.raises(RulecutError, match=r"either table=… or query=…\..*'Customers'"):
        open_database(database.url)


def test_a_query_is_taken_as_typed_and_only_reads(database):
    database.load(pa.table({"c": ["50%", "x"]}))
    for query in ("SELECT c FROM t WHERE c LIKE '5%';\n", "SELECT '50%' AS c -- a remark"):
        with open_database(database.url, query=query) as source:
            assert whole(source).to_pydict() == {"c": ["50%"]}
    for query in ("DELETE FROM t", "SELECT absent FROM t"):
        with pytest.raises(RulecutError, match="gave an error"):
            open_database(database.url, query=query)
    assert database.run("SELECT COUNT(*) FROM t") == [(2,)]
    with (
        open_database(database.url, query="SELECT c FROM t WHERE 1 = 0") as source,
        pytest.raises(RulecutError, match="has no rows"),
    ):
        whole(source)


def test_batches_are_bounded_and_a_pass_may_be_left(database):
    rows = batch_rows(1) + 10
    with open_database(database.url, query=numbers(rows)) as source:
        next(iter(source.batches()))
        sizes = [len(batch.rows) for batch in source.batches()]
        next(iter(source.batches()))
    assert sum(sizes) == rows and max(sizes) <= batch_rows(1)


def test_every_pass_reads_the_rows_of_the_start(database):
    database.load(pa.table({"x": [1, 2, 3]}))
    with open_database(database.url, table="t") as source:
        database.run("UPDATE t SET x = 9 WHERE x = 1")
        first = whole(source, ["x"])
        database.run("DELETE FROM t WHERE x = 2")
        assert whole(source, ["x"]) == first == pa.table({"x": [1, 2, 3]})


def test_rows_that_no_snapshot_holds_still_are_refused(database):
    random = "RAND()" if database.dialect == "mysql" else "RANDOM()"
    with open_database(database.url, query=f"SELECT {random} AS x") as source:
        whole(source)
        with pytest.raises(RulecutError, match="gave other rows when it was read again"):
            whole(source)


def test_a_dropped_connection_gives_an_error_without_the_password(server):
    with open_database(server.url, query=numbers(10**5 * 9)) as source:
        batches = source.batches()
        next(batches)
        server.drop_other_connections()
        with pytest.raises(RulecutError, match=r"connection to .* was lost") as caught:
            list(batches)
    assert "p%40ss" not in told(caught.value) + source.name


def test_a_password_is_read_in_each_form_and_never_shown(server):
    server.load(pa.table({"x": [1]}))
    escaped = urlsplit(server.url).password
    plain = unquote(escaped)
    in_options = server.url.replace(f":{escaped}", "") + f"?password={plain}"
    with_driver = server.url.replace("://", "+driver://")
    for url in (server.url.replace(escaped, plain), in_options, with_driver):
        with open_database(url, table="t") as source:
            assert len(whole(source)) == 1
            assert plain[-8:] not in source.name + repr(source.connection.address)
    for url in (server.url.replace("@", "x@"), server.url + "_absent", server.url + "?a=b"):
        with pytest.raises(RulecutError) as caught:
            open_database(url, table="t")
        assert plain[-8:] not in told(caught.value)


def test_a_saved_url_keeps_all_but_its_passwords(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    options = "options=-csearch_path%3Deu%20-cwork_mem%3D9MB&sslmode=verify-ca"
    typed = (
        f"postgresql://a:1,[::1]:2/shop?user=me&password=x&sslpassword=y&{options}&sslrootcert=c"
    )
    again = parse(saved := public(typed))
    assert saved.startswith(f"postgresql://me@a:1,[::1]:2/shop?{options}&sslrootcert=")
    assert again.hosts == (("a", "1"), ("::1", "2")) and public(saved) == saved
    assert again.options["sslrootcert"] == str(tmp_path / "c")


def test_the_first_host_that_answers_is_used(server):
    server.load(pa.table({"x": [1]}))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = server.url.replace("@", f"@127.0.0.1:{closed.getsockname()[1]},")
        with open_database(url, table="t") as source:
            assert len(whole(source)) == 1


def test_an_update_that_keeps_the_row_count_is_noticed(database):
    database.load(pa.table({"x": [1, 2], "plan": ["a", "b"]}))
    with open_database(database.url, table="t") as source:
        source.watch(["x", "plan"])
        whole(source)
    database.run("UPDATE t SET x = 3 - x")
    with open_database(database.url, table="t") as later:
        later.expect(source.digest)
        with pytest.raises(RulecutError, match="has changed since"):
            whole(later, ["plan"])


@pytest.mark.slow
def test_postgresql_keeps_its_options_and_its_snapshot_while_idle(tmp_path):
    with closing(PostgreSQL(tmp_path)) as database:
        database.load(pa.table({"x": [1]}))
        database.run("CREATE SCHEMA eu; CREATE TABLE eu.t AS SELECT 2 AS x")
        database.run(
            f"ALTER DATABASE {database.database} SET idle_in_transaction_session_timeout = 300"
        )
        saved = public(f"{database.url}?options=-csearch_path%3Deu")
        with open_database(f"{saved}&password={urlsplit(database.url).password}", table="t") as t:
            time.sleep(0.5)
            assert whole(t).to_pydict() == {"x": [2]}


@pytest.mark.slow
def test_mysql_gives_the_protection_that_is_asked_for(tmp_path):
    def cipher(options):
        with connect(f"{database.url}?{options}") as connection:
            return connection.run("SHOW SESSION STATUS LIKE 'Ssl_cipher'")[0][1]

    with closing(MySQL(tmp_path)) as database:
        own = Path(database.run("SELECT @@datadir")[0][0], "ca.pem")
        if not own.exists():
            pytest.skip("The server's own authority is on another machine.")
        other = own.with_name("client-cert.pem")
        for options in ("ssl-mode=REQUIRED", f"ssl_ca={own}", f"ssl-mode=verify_ca&ssl-ca={own}"):
            assert cipher(options)
        assert not cipher("ssl-mode=DISABLED") and not cipher("ssl_disabled=on")
        for options in (
            f"ssl_ca={other}",
            f"ssl_ca={own}&ssl_verify_identity=true",
            "ssl_verify_cert=on",
            "ssl_verify_cert=required",
        ):
            with pytest.raises(RulecutError, match="certificate verify failed"):
                cipher(options)
        for options, message in [
            ("ssl_verify_cert=ture", "takes 'TRUE'"),
            ("sslmode=require", "Did you mean 'ssl_mode'"),
            (f"ssl_disabled=1&ssl_ca={own}", "Keep one"),
        ]:
            with pytest.raises(RulecutError, match=message):
                cipher(options)


def test_duckdb_limits_its_memory_only_for_a_plain_table(tmp_path):
    database = DuckDB(tmp_path)
    database.load(pa.table({"x": [1]}))
    database.run("CREATE VIEW v AS SELECT * FROM t")
    setting = "SELECT current_setting('memory_limit')"
    usual = database.run(setting)
    database.close()

    def limit(options="", **rows):
        with open_database(database.url + options, **rows) as source:
            return source.connection.run(setting)

    assert limit(query="SELECT * FROM t") == limit(table="v") == usual != limit(table="t")
    assert limit("?memory_limit=1GiB", table="v") == [("1.0 GiB",)]


@pytest.mark.parametrize(
    "password", ["a@b", "a/b", "a:b#c?d", "a@b/c@d", "12/x", "a b", "%zz", "x@y?k=v"]
)
def test_a_password_needs_no_escapes(password):
    address = parse(f"postgresql://me:{password}@db.example:5433/shop?sslmode=require")
    assert address.shown == "postgresql://me@db.example:5433/shop"
    assert (address.password, address.options) == (password, {"sslmode": "require"})


@pytest.mark.parametrize(
    "url",
    ["mysql://me:secret/shop", "mysql://me:secret@host:port/shop", "sqlite://:secret@/shop.db"],
)
def test_a_malformed_url_is_not_quoted(url):
    with pytest.raises(RulecutError, match=r"must have the form|no user or password") as caught:
        open_database(url, table="t")
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize(
    ("scheme", "module", "extra"),
    [("postgresql", "psycopg", "postgres"), ("mysql", "pymysql", "mysql"), ("duckdb",) * 3],
)
def test_a_missing_driver_gives_the_command_that_installs_it(scheme, module, extra, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(RulecutError, match=rf'pip install "\.\[{extra}\]"'):
        open_database(f"{scheme}:///shop", table="t")


@pytest.mark.parametrize("scheme", ["sqlite", "duckdb"])
def test_a_file_is_neither_made_nor_changed(scheme, tmp_path):
    path = tmp_path / "shop.db"
    assert is_database(f"{scheme}:///{path}") and not is_database(path)
    with pytest.raises(RulecutError, match="no database file"):
        open_database(f"{scheme}:///{path}", table="t")
    path.write_text("not a database" * 1000)
    with pytest.raises(RulecutError, match=r"not a .*database"):
        open_database(f"{scheme}:///{path}", table="t")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["not a database" * 1000]


def test_duckdb_is_read_alone_too(tmp_path):
    database = DuckDB(tmp_path)
    database.load(pa.table({"x": [1, 2]}))
    database.close()
    with open_database(database.url, table="t") as source:
        assert whole(source)["x"].to_pylist() == [1, 2]
