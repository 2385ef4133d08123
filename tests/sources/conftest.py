import shutil
import sys

import numpy as np
import pandas as pd
import pytest
from cluster.conftest import random_table  # noqa: F401


@pytest.fixture
def assert_same_tree():
    def check(tree, expected):
        assert tree.rules(complete=True) == expected.rules(complete=True)
        assert [s.question for s in tree.splits] == [s.question for s in expected.splits]
        gains = [split.gain for split in expected.splits]
        assert [split.gain for split in tree.splits] == pytest.approx(gains, rel=1e-7, abs=1e-18)
        assert (tree.n_rows, tree.heuristic) == (expected.n_rows, expected.heuristic)

    return check


@pytest.fixture(scope="session")
def customers():
    """Three groups, sorted, with gaps, a skewed amount, and a region that only one row has."""
    rng, rows = np.random.default_rng(0), 12_000
    group = np.sort(rng.choice(3, rows, p=[0.5, 0.3, 0.2]))
    frame = pd.DataFrame(
        {
            "customer_id": np.arange(rows) + 100_000,
            "age": rng.normal(np.array([25, 45, 70])[group], 4).round(1),
            "spend": rng.lognormal(np.array([3, 6, 4])[group], 0.6).round(2),
            "plan": np.where(rng.random(rows) < np.array([0.9, 0.1, 0.5])[group], "basic", "plus"),
            "region": rng.choice(["north", "south", "east"], rows),
            "churn": rng.random(rows) < np.array([0.4, 0.1, 0.2])[group],
        }
    )
    frame.loc[rng.random(rows) < 0.03, "spend"] = np.nan
    frame.loc[7_777, "region"] = "overseas"
    return frame


@pytest.fixture(scope="session")
def folder(customers, tmp_path_factory):
    """Partitioned by plan, with the marker file that Spark leaves."""
    path = tmp_path_factory.mktemp("lake") / "customers"
    customers.to_parquet(path, partition_cols=["plan"], index=False, row_group_size=2_000)
    (path / "_SUCCESS").touch()
    return path


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    """Two executor processes of one core each, on loopback."""
    sql = pytest.importorskip("pyspark.sql")
    if not shutil.which("java"):
        pytest.skip("Spark needs Java.")
    home = tmp_path_factory.mktemp("spark")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_LOCAL_HOSTNAME", "localhost")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        settings = {
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.master.rest.enabled": "false",
            "spark.executor.memory": "600m",
            "spark.local.dir": str(home),
            "spark.sql.warehouse.dir": str(home / "warehouse"),
            "spark.sql.shuffle.partitions": "2",
            # Short runs gain nothing from Java's second compiler.
            "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
            "spark.executor.extraJavaOptions": "-XX:TieredStopAtLevel=1",
        }
        builder = sql.SparkSession.builder.master("local-cluster[2,1,1024]")
        session = builder.config(map=settings).getOrCreate()
        yield session
        session.stop()
