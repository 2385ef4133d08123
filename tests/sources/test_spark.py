"""The passes on Spark, with two executor processes."""

import os
import signal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sources.logs import order_lines, tree_of_customers

from rulecut import DivClus, RulecutError, segment
from rulecut.sources.boat.growing import Budget, streamed_divclus
from rulecut.sources.labels import predict
from rulecut.sources.opening import open_source

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def people(spark, customers, tmp_path_factory):
    """The frame, and the same rows in four partitions."""
    frame = customers.rename(columns={"age": "age in.years"}).assign(w=np.arange(12_000) % 4)
    path = tmp_path_factory.mktemp("people")
    for part in range(4):
        frame[3_000 * part : 3_000 * (part + 1)].to_parquet(path / f"{part}.parquet", index=False)
    session = spark.newSession()
    session.conf.set("spark.sql.files.maxPartitionBytes", "4m")
    session.conf.set("spark.sql.files.minPartitionNum", "4")
    return frame, session.read.parquet(str(path))


def test_the_tree_is_the_same_when_an_executor_is_killed(people, tmp_path, assert_same_tree):
    frame, rows = people
    source, note, driver = open_source(rows), tmp_path / "killed", os.getpid()
    fold = source.fold

    def kill_own_executor():
        """From a task: the executor is the nearest Java process above it, and is ours."""
        pid = os.getppid()
        while b"CoarseGrainedExecutorBackend" not in Path(f"/proc/{pid}/cmdline").read_bytes():
            assert pid not in (1, driver)
            pid = int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1])
        note.write_text(str(pid))
        os.kill(pid, signal.SIGKILL)
        os._exit(1)

    def fold_with_a_kill(task, *rest):
        def fatal(batch):
            if batch.part == 3 and not note.exists():
                kill_own_executor()
            return task(batch)

        return fold(fatal if source.passes == 1 else task, *rest)

    if not Path("/proc/self/stat").exists():
        pytest.skip("The executor is found through /proc.")
    source.fold = fold_with_a_kill
    budget = Budget(sample=8 * 1_500, held=4 * 2_500)
    tree = streamed_divclus(source, 4, sample_weight="w", budget=budget)
    assert note.exists() and not Path("/proc", note.read_text()).exists()
    assert_same_tree(tree, DivClus(4).fit(frame.drop(columns="w"), sample_weight=frame["w"]).tree_)


def test_the_estimator_predicts_with_a_column(people, assert_same_tree):
    frame, rows = people
    model, expected = DivClus(4).fit(rows), DivClus(4).fit(frame)
    assert_same_tree(model.tree_, expected.tree_)
    labelled = rows.select("customer_id", model.predict(rows)).toArrow().sort_by("customer_id")
    assert labelled["cluster"].to_pylist() == expected.labels_.tolist()
    with pytest.raises(RulecutError, match="not negative"):
        DivClus(2).fit(rows.withColumn("w", -rows.w), sample_weight="w")


def test_segments_are_measured_on_all_the_rows(people):
    frame, rows = people
    found = segment(rows, k=3, clusters=(2, 3), describe=["churn"], ignore=["w"], sample_rows=900)
    groups = frame.groupby(found.predict(frame))
    assert found.table()["rows"].tolist() == groups.size().tolist()
    assert found.table()["churn = True"].tolist() == pytest.approx(groups["churn"].mean().tolist())
    counted = rows.groupBy(found.predict(rows)).count().collect()
    assert [count for _, count in sorted(counted)] == found.tree.sizes
    assert not found.drift(rows).drifted


def test_rows_that_change_between_passes_are_refused(spark):
    from pyspark.sql import functions as F

    source = open_source(spark.range(0, 10, 1, 1).select(F.unix_micros(F.now()).alias("t")))
    assert source.fold(lambda batch: len(batch.rows), max) == 10
    with pytest.raises(RulecutError, match="changed while it was being read"):
        source.fold(lambda batch: len(batch.rows), max)


def test_dates_and_amounts_in_text_are_read_as_segment_read_them(spark):
    days = pd.to_datetime(["2024-01-02", "2024-01-13", "2024-09-01", "2024-09-20"] * 30)
    frame = pd.DataFrame(
        {
            "n": range(120),
            "joined": days.strftime("%d/%m/%Y"),
            "spend": ["$1,200.50"] * 60 + ["$15.00"] * 60,
        }
    )
    rows = spark.createDataFrame(frame).coalesce(1)
    found = segment(rows, k=4, clusters=(4, 4), ignore=["n"])
    labelled = rows.select("n", found.predict(rows)).toArrow().sort_by("n")
    assert labelled["cluster"].to_pylist() == found.predict(frame).tolist()
    assert found.tree.sizes == [30] * 4


@pytest.mark.filterwarnings("ignore::rulecut.RulecutNotice")
def test_a_log_gives_a_frame_of_customers(spark):
    tree = tree_of_customers(log := order_lines())
    rows = spark.createDataFrame(log.assign(day=log["day"].dt.date)).coalesce(1)
    assert dict(predict(tree, rows).collect()) == tree.predict(log).to_dict()
