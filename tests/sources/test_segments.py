"""`segment`, `predict` and `drift` on tables that are read in passes."""

import shutil
import sqlite3

import naive_methods as slow
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.dataset as ds
import pytest

from rulecut import RulecutError, RulecutNotice, load_segments, segment
from rulecut.cli import main
from rulecut.data.columns import declared_columns
from rulecut.sources.batch_reader import typed_sample
from rulecut.sources.datasets import DatasetSource

QUICK = {"k": 3, "clusters": (2, 3), "describe": ["churn"], "method": "divclus"}
FLAGS = ["-k", "3", "--clusters", "2-3", "--describe", "churn", "--sample-rows", "1000"]


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr("rulecut.sources.base._BATCH_CELLS", 1)


@pytest.fixture(scope="module")
def found(folder):
    return segment(folder, sample_rows=1_000, **QUICK | {"method": "search"})


@pytest.fixture(scope="module")
def saved(found, tmp_path_factory):
    found.save(path := tmp_path_factory.mktemp("saved") / "out")
    return path


def run(capsys, *words):
    status = main(list(map(str, words)))
    return status, *capsys.readouterr()


def assert_exact(found, frame):
    labels, table = found.predict(frame), found.table()
    groups = frame.groupby(labels)
    assert table["rows"].tolist() == groups.size().tolist() == found.tree.sizes
    assert table["share"].tolist() == pytest.approx((groups.size() / len(frame)).tolist())
    for shown, column in (("age", "age"), ("spend", "spend"), ("churn = True", "churn")):
        assert table[shown].tolist() == pytest.approx(groups[column].mean().tolist(), rel=1e-9)
    assert any("exact over all 12,000 rows" in notice for notice in found.notices)


def test_sizes_and_profiles_are_exact_and_the_sample_is_named(found, customers, folder):
    assert_exact(found, customers)
    assert any("uniform sample of 1,000, and 1 row with rare" in text for text in found.notices)
    assert np.array_equal(found.labels, found.predict(pd.read_parquet(folder)))


def test_explained_inertia_is_that_of_all_the_rows(customers):
    frame = customers.assign(w=np.r_[np.zeros(3_000), np.linspace(1, 5, 9_000)])
    source = ds.dataset(pa.Table.from_pandas(frame).to_batches(1_500))
    found = segment(source, sample_rows=700, as_is=["*"], weight="w", **QUICK)
    forming = frame[["age", "spend", "plan", "region"]].astype(
        {"plan": "category", "region": "category"}
    )
    weights = frame["w"].to_numpy()
    Z, labels = slow.dense(forming, weights), found.predict(frame)
    parts = (labels == label for label in range(found.k))
    within = sum(slow.inertia(Z[rows], weights[rows]) for rows in parts)
    assert found.explained_inertia == pytest.approx(100 - 100 * within / slow.inertia(Z, weights))
    assert found.tree.sizes == np.bincount(labels[weights > 0]).tolist()


def test_a_table_within_the_sample_gives_the_segments_of_the_frame(customers):
    frame = customers[::10]
    source = DatasetSource(ds.dataset(pa.Table.from_pandas(frame, preserve_index=False)))
    found, expected = segment(source, **QUICK), segment(frame, **QUICK)
    pd.testing.assert_frame_equal(found.table(), expected.table())
    assert (found.notices, source.passes) == (expected.notices, 1)


def test_the_sample_gains_rare_levels_and_gaps_but_no_rare_numbers():
    rows = np.arange(6_000)
    columns = {
        "count": np.where(rows % 1_000 == 1, rows, rows % 3),
        "size": np.where(rows == 4_321, np.nan, rows / 7),
        "kind": np.select([rows == 17, rows == 5_900], ["early", "late"], "usual"),
        "code": np.where(rows % 5, 0, rows),
    }
    source = DatasetSource(ds.dataset(pa.table(columns).to_batches(1_000)))
    frame, added = typed_sample(source, 100, 0, {"bins": {"count": [1]}})
    assert (len(frame), added) == (103, 3) and {17, 4_321, 5_900} <= set(frame.index)
    with pytest.raises(RulecutError, match="'code' has more than 1,000 levels"):
        typed_sample(source, 100, 0, {"kinds": {"code": "nominal"}})


def test_a_column_with_more_levels_than_the_sample_shows_is_left_out():
    rows = np.arange(6_000)
    towns = np.where(rows % 5, "Paris", np.char.add("Town ", rows.astype(str)))
    source = DatasetSource(ds.dataset(pa.table({"size": rows % 77 / 7, "town": towns})))
    with pytest.warns(RulecutNotice, match="levels in the whole table: 'town'"):
        frame, _ = typed_sample(source, 100, 0, {})
    assert declared_columns(frame)["town"].role == "ignore"


def test_edits_are_measured_on_all_the_rows(found, customers):
    assert_exact(found.merge([0, 1]), customers)
    assert_exact(found.with_k(2).split(0, "age", 30), customers)


def test_a_folder_keeps_its_figures_without_its_source(folder, customers, tmp_path):
    source = shutil.copytree(folder, tmp_path / "copy")
    before = segment(source, sample_rows=500, **QUICK)
    before.save(tmp_path / "out")
    shutil.rmtree(source)
    loaded = load_segments(tmp_path / "out")
    pd.testing.assert_frame_equal(loaded.table(), before.table())
    assert_exact(loaded.rename({0: "Young"}), customers)
    assert_exact(loaded.with_k(2), customers)
    merged = loaded.merge([0, 1])
    assert sum(merged.tree.sizes) == merged.table()["rows"].sum() == 501
    assert any("are those of the sample" in notice for notice in merged.notices)
    assert not any("exact over all" in notice for notice in merged.notices)
    with pytest.raises(RulecutError, match="use predict"):
        loaded.labels  # noqa: B018


def test_the_commands_on_a_database(customers, tmp_path, capsys):
    with sqlite3.connect(tmp_path / "shop.db") as connection:
        customers.assign(churn=customers["churn"].map(str)).to_sql(
            "my people", connection, index=False
        )
    url, out = f"sqlite:///{tmp_path}/shop.db", tmp_path / "out"
    status, text, progress = run(
        capsys, "segment", url, "--table", "my people", "--out", out, *FLAGS
    )
    assert status == 0 and "Measuring every row: 100% of 12,000 rows" in progress
    assert run(capsys, "segment", "--out", out)[:2] == (0, text)
    assert run(capsys, "edit", out, "--merge", "0,1")[0] == 0
    assert_exact(found := load_segments(out), customers)
    assert run(capsys, "predict", out, url, "--table", "my people", "--into", "labelled")[0] == 0
    labelled = pd.read_sql("SELECT cluster FROM labelled ORDER BY customer_id", connection)
    assert labelled["cluster"].tolist() == found.predict(customers).tolist()
    assert run(capsys, "drift", out, url, "--query", 'SELECT * FROM "my people"')[0] == 0
    connection.close()


def test_a_large_text_file_is_read_like_a_small_one(customers, tmp_path, monkeypatch, capsys):
    path = tmp_path / "customers.csv.gz"
    customers.to_csv(path, sep=";", decimal=",", index=False, na_rep="NA", encoding="utf-16")
    monkeypatch.setattr("rulecut.sources.LARGE_TEXT_BYTES", 0)
    monkeypatch.setattr("rulecut.sources.text._BLOCK_BYTES", 2**16)
    found = segment(path, sample_rows=1_000, **QUICK)
    assert_exact(found, customers)
    assert np.array_equal(found.predict(path), found.predict(customers))


def test_a_large_text_file_without_a_header(customers, tmp_path, monkeypatch):
    rows, path = customers[::8], tmp_path / "rows.csv"
    rows.to_csv(path, index=False, header=False)
    found = segment(path, header=False, names=list(rows), **QUICK)
    expected = found.drift(path)
    monkeypatch.setattr("rulecut.sources.LARGE_TEXT_BYTES", 0)
    assert np.array_equal(found.predict(path), found.labels)
    assert found.drift(path).summary == expected.summary


@pytest.mark.parametrize("suffix", ["csv", "parquet", "xlsx"])
def test_predict_writes_what_it_does_for_a_small_table(saved, customers, tmp_path, capsys, suffix):
    new = customers[::4].assign(age=customers["age"].mask(customers.index % 1_000 == 0))
    (tmp_path / "new").mkdir()
    new.to_parquet(tmp_path / "new" / "part.parquet", index=False)
    outputs, said = [], []
    for source in ("new", "new/part.parquet", "new"):
        status, _, messages = run(
            capsys,
            "predict",
            saved,
            tmp_path / source,
            "--out",
            out := tmp_path / f"labels.{suffix}",
        )
        assert status == 0
        read = {"csv": pd.read_csv, "parquet": pd.read_parquet}.get(suffix)
        outputs.append(read(out) if read else pd.read_excel(out, engine="calamine"))
        said.append(messages[messages.index("Note") :])
    pd.testing.assert_frame_equal(outputs[0], outputs[1])
    assert said[0] == said[1] and "Flagged in 12 of 3,000 rows" in said[0]


def test_predict_leaves_no_partial_result(saved, folder, tmp_path, capsys):
    source = shutil.copytree(folder, tmp_path / "new")
    last = max(source.rglob("*.parquet"))
    frame = pd.read_parquet(last)
    frame.assign(age=frame["age"].mask(frame.index == len(frame) - 1, np.inf)).to_parquet(last)
    status, _, messages = run(capsys, "predict", saved, source, "--out", tmp_path / "labels.csv")
    assert status == 1 and "row 11999" in messages.replace(",", "")
    assert [path.name for path in tmp_path.iterdir()] == ["new"]


def test_drift_in_passes_is_the_drift_in_memory(customers):
    found = segment(customers[::8], **QUICK)
    new = customers[::3].assign(age=lambda frame: frame["age"] + 9)
    source = ds.dataset(pa.Table.from_pandas(new, preserve_index=False).to_batches(700))
    drift, expected = found.drift(source), found.drift(new)
    assert drift.drifted and "joined" in drift.summary
    assert drift.summary == expected.summary
    pd.testing.assert_frame_equal(drift.columns, expected.columns)
    pd.testing.assert_frame_equal(drift.segments, expected.segments)


def test_drift_starts_from_the_exact_sizes(found, folder):
    drift = found.drift(folder)
    assert not drift.drifted
    assert drift.segments["rows_then"].tolist() == drift.segments["rows_now"].tolist()


@pytest.mark.parametrize(
    ("place", "flags", "message"),
    [
        ("mssql://me:hunter2@localhost/db", [], "mssql:// cannot be read"),
        ("{folder}", ["--table", "t"], "--table applies only to a database"),
        ("{folder}", ["--separator", ";"], "--separator applies only to a text file"),
        ("{folder}", ["--sample-rows", "5"], "--sample-rows must be at least"),
    ],
)
def test_bad_arguments_are_refused(folder, tmp_path, capsys, place, flags, message):
    place, out = place.format(folder=folder), tmp_path / "out"
    status, text, messages = run(capsys, "segment", place, "--out", out, *flags)
    assert status == 1 and message in messages
    assert "hunter2" not in text + messages and not out.exists()


def test_a_target_and_a_condition_on_a_sampled_table(folder, customers, tmp_path):
    found = segment(folder, sample_rows=2_000, target="churn", where="age > 30", k=2)
    labels = found.predict(customers)
    assert (labels >= 0).tolist() == (customers["age"] > 30).tolist()
    assert found.table()["rows"].tolist() == np.bincount(labels[labels >= 0]).tolist()
    found.save(tmp_path)
    pd.testing.assert_frame_equal(load_segments(tmp_path).outcome(), found.outcome())
