"""Folders, buckets and text files as sources, and the sample that is drawn from them."""

import json
import shutil
import subprocess
import sys
from datetime import datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pytest
from pyarrow import fs
from scipy import stats

from rulecut import DivClus, RulecutError, RulecutNotice, RuleSearch, load_segments
from rulecut.cli import main
from rulecut.sources import is_large
from rulecut.sources.opening import open_source
from rulecut.sources.sampling import draw


def whole(source):
    return pa.Table.from_batches(batch.rows for batch in source.batches()).to_pandas()


def test_what_counts_as_large(folder, tmp_path, monkeypatch):
    (text := tmp_path / "t.csv").write_text("a\n1\n")
    file = min(folder.rglob("*.parquet"))
    assert all(map(is_large, [folder, str(folder), "s3://b/t", "sqlite:///t.db", ds.dataset(file)]))
    assert not any(map(is_large, [text, file, tmp_path / "absent", pd.DataFrame(), [[1]]]))
    monkeypatch.setattr("rulecut.sources.LARGE_TEXT_BYTES", 3)
    monkeypatch.setattr("rulecut.sources.LARGE_PARQUET_CELLS", 100)
    assert is_large(text) and is_large(file)


def test_asking_loads_nothing_heavy():
    code = "import sys, rulecut.sources as s; s.is_large([1]); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "rulecut.sources" in loaded
    assert not {"numpy", "pyarrow", "pandas", "pyspark"} & set(loaded.split())


def test_the_estimator_takes_a_dataset(folder, assert_same_tree):
    everything = ds.dataset(folder, partitioning="hive")
    for dataset in (everything, everything.filter(ds.field("age") > 30)):
        frame = dataset.to_table().to_pandas()
        model, expected = DivClus(5).fit(dataset), DivClus(5).fit(frame)
        assert_same_tree(model.tree_, expected.tree_)
        assert np.array_equal(model.labels_, expected.labels_)
        assert np.array_equal(model.predict(frame), expected.predict(dataset))
        assert model.notices_ == expected.notices_
        assert model.feature_importances_ == pytest.approx(expected.feature_importances_)
    with pytest.raises(RulecutError, match="needs a table in memory"):
        RuleSearch(2).fit(everything)


def test_unseen_levels_get_one_notice():
    model = DivClus(2).fit(pd.DataFrame({"plan": list("aabb")}))
    with pytest.warns(RulecutNotice, match="20 of 30 rows: 'x', 'y'") as notices:
        model.predict(ds.dataset(pa.table({"plan": list("axy") * 10}).to_batches(4)))
    assert len(notices) == 1


def test_threads_give_the_batches_in_order(customers, monkeypatch):
    monkeypatch.setattr("rulecut.sources.base.thread_count", lambda: 3)
    source = open_source(ds.dataset(pa.table(customers).to_batches(500)))
    assert list(source.map(lambda batch: batch.start)) == list(range(0, 12_000, 500))


def test_types_are_widened_across_files_and_partitions_become_columns(tmp_path):
    for part, values in (("2024", [1, 2]), ("__HIVE_DEFAULT_PARTITION__", [0.5])):
        (tmp_path / f"year={part}").mkdir()
        pq.write_table(pa.table({"x": values}), tmp_path / f"year={part}" / "a.parquet")
    frame = whole(open_source(tmp_path))
    assert frame["x"].tolist() == [1, 2, 0.5]
    assert frame["year"].fillna(0).tolist() == [2024, 2024, 0]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: (path / "notes.txt").write_text("hello"), "notes.txt"),
        (lambda path: (path / "z.parquet").write_bytes(b"PAR1 cut short"), "z.parquet"),
        (lambda path: pq.write_table(pa.table({"other": [1]}), path / "z.parquet"), "same columns"),
        (lambda path: (path / "_delta_log").mkdir(), "Delta Lake"),
        (lambda path: [file.unlink() for file in path.rglob("*.parquet")], "no Parquet file"),
    ],
)
def test_a_folder_that_is_not_one_table_is_refused(folder, tmp_path, spoil, message):
    spoil(path := shutil.copytree(folder, tmp_path / "copy"))
    with pytest.raises(RulecutError, match=message):
        whole(open_source(path))


@pytest.mark.parametrize("change", ["rewrite", "remove", "append to text"])
def test_a_source_that_changes_between_passes_is_refused(customers, tmp_path, change):
    customers.to_parquet(file := tmp_path / "t.parquet")
    customers.to_csv(text := tmp_path / "t.csv")
    source = open_source(text if "text" in change else file)
    assert len(whole(source)) == 12_000
    customers.assign(age=0.0).to_parquet(file) if change == "rewrite" else file.unlink()
    customers[:1].to_csv(text, mode="a", header=False)
    with pytest.raises(RulecutError, match="changed while it was being read"):
        whole(source)


def write(path, **columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), path, use_deprecated_int96_timestamps=True)


def test_a_partition_keeps_its_leading_zeros(tmp_path):
    for folder in ("zip=00501/_n=1", "zip=10001/_n=-2"):
        write(tmp_path / folder / "a.parquet", x=[1])
    assert whole(open_source(tmp_path)).values.tolist() == [[1, "00501", 1], [1, "10001", -2]]


def test_sparks_times_keep_the_year_9999(tmp_path):
    days = [datetime(9999, 12, 31), datetime(1500, 1, 1), datetime(2024, 2, 29, 1, 2, 3, 4)]
    write(file := tmp_path / "a.parquet", day=days)
    for place in (tmp_path, file, ds.dataset(tmp_path)):
        assert next(open_source(place).batches()).rows["day"].to_pylist() == days
    with pytest.raises(RulecutError, match="INT96"):
        open_source(ds.dataset(tmp_path).filter(ds.field("day").is_valid()))


def test_only_the_files_that_databricks_committed_count(tmp_path):
    def part(write_id, attempt=0):
        return f"part-00000-tid-{write_id}-a1b2-{attempt}-1-c000.snappy.parquet"

    for x, name in enumerate([part(10), part(11), part(12), part(12, 1), part(13)]):
        write(tmp_path / name, x=[x])
    for write_id in (11, 12, 13):  # The markers of 10 were vacuumed, and 13 failed.
        (tmp_path / f"_started_{write_id}").touch()
    for write_id, removed in ((11, []), (12, [part(11)])):
        changes = {"added": [part(write_id)], "removed": removed}
        (tmp_path / f"_committed_{write_id}").write_text(json.dumps(changes))
    with pytest.warns(RulecutNotice, match="passed over 3 files"):
        assert whole(open_source(tmp_path))["x"].tolist() == [0, 2]
    write(tmp_path / "stray.parquet", x=[9])
    with pytest.raises(RulecutError, match=r"stray\.parquet is not listed"):
        open_source(tmp_path)
    (tmp_path / "_committed_13").touch()
    with pytest.raises(RulecutError, match="_committed_13 cannot be read"):
        open_source(tmp_path)


@pytest.mark.parametrize(
    "log",
    [
        "_delta_log/0.json",
        ".hoodie/hoodie.properties",
        "_spark_metadata/0",
        "metadata/v1.metadata.json",
    ],
)
def test_no_part_of_a_table_with_a_log_is_read(tmp_path, log):
    write(file := tmp_path / "t/data/year=2024/a.parquet", x=[1])
    (tmp_path / "t" / log).parent.mkdir()
    (tmp_path / "t" / log).write_text("{}")
    for folder in file.parents[:4]:
        with pytest.raises(RulecutError, match="only its log says"):
            open_source(folder)
    assert len(whole(open_source(file))) == 1


def test_a_digest_follows_the_cells_and_not_their_order(customers):
    def source(frame, batch=5_000):
        return open_source(ds.dataset(pa.table(frame.reset_index(drop=True)).to_batches(batch)))

    first = source(customers)
    first.watch(["age", "spend", "plan", "churn"])
    assert next(iter(list(first.batches(["region"])))).rows.schema.names == ["region"]
    digest = json.loads(json.dumps(first.digest))
    same = source(customers[::-1].assign(region="x"), 700)
    same.expect(digest)
    assert len(whole(same)) == 12_000
    one = customers.index == 5
    for changed in (
        customers.assign(age=customers["age"] + 0.1 * one),
        customers.assign(spend=customers["spend"].fillna(0)),
        customers.assign(churn=customers["churn"] ^ one),
        customers.assign(plan=customers["plan"].to_numpy()[::-1]),
        customers[1:],
        customers.drop(columns="age"),
    ):
        with pytest.raises(RulecutError, match="has changed since"):
            (later := source(changed)).expect(digest)
            whole(later)


def test_a_text_file_with_a_title_quotes_and_blank_rows(tmp_path):
    lines = ["Report", "", "name;n", *(f'"a;\n{i}";{i}' for i in range(50)), ";", "", "é;7"]
    (path := tmp_path / "t.csv").write_text("\n".join(lines), "cp1252")
    with pytest.warns(RulecutNotice, match="left out 1 row"):
        frame = whole(open_source(path))
    assert frame.values.tolist() == [*([f"a;\n{i}", str(i)] for i in range(50)), ["é", "7"]]


@pytest.mark.parametrize(("line", "message"), [(b"1,2,3", "Expected 2"), (b"\xe9,2", "encoding")])
def test_a_fault_late_in_a_text_file_is_named(tmp_path, line, message):
    (path := tmp_path / "t.csv").write_bytes(b"a,b\n" + (b"x" * 99 + b",2\n") * 50_000 + line)
    with pytest.raises(RulecutError, match=message):
        whole(open_source(path))


def test_the_sample_is_uniform_and_follows_the_seed_and_not_the_batches():
    table = pa.table({"n": np.arange(20_000)})

    def sample(batch, seed):
        source = open_source(ds.dataset(table.to_batches(batch)))
        return draw(source, 1_500, seed).sample.rows().table["n"].to_numpy()

    first = sample(300, 0)
    assert len(first) == 1_500 and (np.diff(first) > 0).all()
    assert np.array_equal(first, sample(7_001, 0))
    assert len(np.intersect1d(first, other := sample(300, 1))) < 200
    assert stats.kstest(np.append(first, other) / 20_000, "uniform").pvalue > 0.01


@pytest.fixture
def bucket(folder, monkeypatch):
    server = pytest.importorskip("moto.server").ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    endpoint = "127.0.0.1:{1}".format(*server.get_host_and_port())
    for name, value in {
        "AWS_ENDPOINT_URL": f"http://{endpoint}",
        "AWS_ENDPOINT_URL_S3": f"http://{endpoint}",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_REGION": "us-east-1",
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_EC2_METADATA_DISABLED": "true",
        "NO_PROXY": "127.0.0.1",
    }.items():
        monkeypatch.setenv(name, value)
    options = {"endpoint_override": endpoint, "scheme": "http", "region": "us-east-1"}
    system = fs.S3FileSystem(allow_bucket_creation=True, **options)
    system.create_dir("lake")
    for file in folder.rglob("*.parquet"):
        with system.open_output_stream(f"lake/people/{file.relative_to(folder)}") as stream:
            stream.write(file.read_bytes())
    yield "&".join(f"{name}={value}" for name, value in options.items())
    server.stop()


@pytest.mark.slow
def test_text_files_odd_keys_and_markers_on_s3(bucket):
    system, table = fs.FileSystem.from_uri(f"s3://lake?{bucket}")[0], pa.table({"x": [1, 2]})
    pq.write_table(table, "lake/my rows #1/year=2024/a b.parquet", filesystem=system)
    for key, text in [("my rows #1/year=2024_$folder$", b""), ("new rows.csv.gz", b"x\n1\n2\n")]:
        with system.open_output_stream(f"lake/{key}") as stream:
            stream.write(text)
    for key in ("my rows #1", "my%20rows%20%231/", "new rows.csv.gz"):
        with open_source(f"s3://dummy:hun/ter2@lake/{key}?{bucket}") as source:
            assert whole(source)["x"].astype(int).tolist() == [1, 2]
            assert source.name == f"s3://lake/{key}?{bucket}"
    assert not source.path.exists()


@pytest.mark.slow
def test_the_commands_on_s3(bucket, folder, tmp_path, capsys):
    out, labels = str(tmp_path / "out"), str(tmp_path / "labels.csv")
    secret = f"s3://dummy:hunter2@lake/people?{bucket}"
    flags = ["-k", "3", "--clusters", "3-3", "--method", "divclus", "--sample-rows", "500"]
    assert main(["segment", secret, "--out", out, *flags]) == 0
    assert main(["edit", out, "--merge", "0,1"]) == 0
    assert main(["predict", out, "s3://lake/people/", "--out", labels]) == 0
    assert main(["drift", out, secret]) == 0
    assert main(["drift", out, secret.replace("people", "absent")]) == 1
    found = load_segments(out)
    assert sum(found.tree.sizes) == 12_000
    assert pd.read_csv(labels)["cluster"].tolist() == found.predict(folder).tolist()
    assert "hunter2" not in "".join(capsys.readouterr())
    assert not any(
        b"hunter2" in path.read_bytes() for path in tmp_path.rglob("*.*") if path.is_file()
    )
