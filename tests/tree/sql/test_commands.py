"""The whole commands on a database's URL give what they give on the same rows in a file."""

import json
import zipfile
from contextlib import closing
from urllib.parse import unquote, urlsplit

import numpy as np
import pandas as pd
import pytest
from tree.sql.cases import arrow
from tree.sql.engines import PLACE, PostgreSQL

from rulecut import load_segments
from rulecut.cli import main
from rulecut.sources.database.connection import Connection

pytestmark = pytest.mark.slow
QUICK = ["-k", "3", "--clusters", "3-3", "--method", "divclus"]


def customers(n=400):
    rng = np.random.default_rng(0)
    kind = rng.integers(3, size=n)
    charges = pd.Series(rng.normal(100 + 400 * (kind == 1), 20)).round(2).astype(str)
    return pd.DataFrame(
        {
            "customer id": [f"C{i:04}" for i in range(n)],
            "Visits": rng.normal(10 + 20 * (kind == 2), 2).round(1),
            "Charges": charges.mask(rng.random(n) < 0.03, " "),
            "Plan": np.array(["free", "O'Pro", "team"])[np.where(rng.random(n) < 0.9, kind, 0)],
        }
    )


def contents(folder):
    for path in filter(lambda path: path.is_file(), folder.rglob("*")):
        yield path.read_bytes()
        if path.suffix == ".xlsx":
            with zipfile.ZipFile(path) as book:
                yield from map(book.read, book.namelist())


def secret(database):
    return unquote(urlsplit(database.url).password or "no password")[-10:]


@pytest.fixture(scope="module")
def from_file(tmp_path_factory):
    """The file, and its results folder."""
    file = tmp_path_factory.mktemp("file") / "customers.csv"
    customers().to_csv(file, index=False)
    assert main(["segment", str(file), *QUICK, "--out", str(file.parent / "out")]) == 0
    return file, file.parent / "out"


def test_segment_edit_predict_and_drift(database, from_file, rulecut, tmp_path):
    file, its_out = from_file
    frame, url, out = customers(), database.url, tmp_path / "segments"
    database.load(arrow(frame), "my table")
    rows = ["--table", "my table"]
    said = [rulecut("segment", url, *rows, "--ignore", PLACE, *QUICK, "--out", out)]
    found, expected = (
        json.loads(rulecut("rules", folder, "--format", "json").out)["clusters"]
        for folder in (out, its_out)
    )
    assert found == expected

    said.append(rulecut("edit", out, "--rename", "0=It's new"))
    said.append(rulecut("predict", out, url, *rows, "--into", "labels"))
    said.append(rulecut("predict", out, url, *rows, "--out", tmp_path / "fetched.csv"))
    rulecut("predict", out, file, "--out", tmp_path / "read.csv")
    labels = pd.read_csv(tmp_path / "read.csv")
    assert pd.read_csv(tmp_path / "fetched.csv").equals(labels)
    stored = database.run(f"SELECT cluster, name FROM labels ORDER BY {PLACE}")
    assert stored == list(zip(labels["cluster"], labels["name"], strict=True))
    said.append(rulecut("predict", out, url, *rows, "--into", "labels", fails=True))
    assert "--replace" in said[-1].err
    said.append(rulecut("predict", out, url, *rows, "--into", "labels", "--replace"))

    said.append(rulecut("drift", out, url, "--query", "SELECT * FROM labels"))
    database.load(arrow(frame.assign(Visits=frame["Visits"] * 100)), "later")
    assert main(["drift", str(out), url, "--table", "later"]) == 3

    assert not any(secret(database) in one.out + one.err for one in said)
    assert not any(secret(database).encode() in content for content in contents(out))


def test_a_dropped_connection_leaves_no_result(server, rulecut, tmp_path, monkeypatch):
    server.load(arrow(customers()))
    batches = Connection.batches

    def dropping(*arguments):
        server.drop_other_connections()
        return batches(*arguments)

    monkeypatch.setattr(Connection, "batches", dropping)
    said = rulecut("segment", server.url, "--table", "t", "--out", tmp_path / "out", fails=True)
    assert "was lost" in said.err and secret(server) not in said.err
    assert not list((tmp_path / "out").glob("*"))


def test_a_rerun_keeps_the_options_and_an_update_is_noticed(rulecut, tmp_path, monkeypatch):
    with closing(PostgreSQL(tmp_path)) as database:
        database.load(arrow(customers()))
        database.run("CREATE SCHEMA eu; CREATE TABLE eu.t AS SELECT * FROM t LIMIT 300")
        url, out = f"{database.url}?options=-csearch_path%3Deu", tmp_path / "out"
        flags = ["--table", "t", "--ignore", PLACE, "--sample-rows", 150, *QUICK]
        rulecut("segment", url, *flags, "--out", out)
        monkeypatch.setenv("PGPASSWORD", unquote(urlsplit(url).password))
        rulecut("segment", "--out", out)
        assert sum(load_segments(out).tree.sizes) == 300
        database.run('UPDATE eu.t SET "Visits" = 60 - "Visits"')
        said = rulecut("edit", out, "--merge", "0,1")
        assert "has changed since" in " ".join((said.out + said.err).split())
        assert not any("exact over all" in notice for notice in load_segments(out).notices)


@pytest.mark.parametrize(
    "url",
    [
        "mssql://me:secret@127.0.0.1:port/shop",
        "postgresql://me:secret@127.0.0.1:port/shop",
        "postgresql:/me:secret@127.0.0.1:port/shop",
        "me:secret@127.0.0.1:port/shop",
    ],
)
def test_a_refused_url_is_not_quoted(url, from_file, rulecut, tmp_path):
    folder, out = from_file[1], ["--out", tmp_path / "out"]
    for words in (
        ["segment", url, "--table", "t", *out],
        ["explain", url, "--labels", "Plan", *out],
        ["run", url, *out],
        ["predict", folder, url, "--out", tmp_path / "labels.csv"],
        ["drift", folder, url],
        ["drift", url, url],
    ):
        said = rulecut(*words, fails=True)
        assert "secret" not in said.out + said.err
    assert not any(b"secret" in content for content in contents(tmp_path))
