"""Rolling up a log of ten million lines, beside DuckDB's time for the same roll-up in SQL.

``RULECUT_BENCH_SCALE=0.1`` runs on a tenth of the lines.
"""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.measure import Row, duration, in_new_process, row, timed
from benchmarks.streaming import scaled
from benchmarks.tables import MILLION
from rulecut import DivClus, Tree, type_columns
from rulecut.core.notices import collect_notices
from rulecut.data.read import read_new_rows
from rulecut.tree.rollup import plan_rollup

MOST_SECONDS, MOST_BYTES = 60, 2e9
BATCH = 250_000


def _write_log(path: Path, lines: int) -> None:
    """Ten lines for each customer and two for each order, in no order."""
    rng = np.random.default_rng(0)
    owners, days = rng.integers(lines // 10, size=lines // 2), rng.integers(730, size=lines // 2)
    prices, kinds = rng.integers(100, 9000, 500) / 100, np.array(["Books", "Garden", "Toys"])
    writer = None
    for _ in range(lines // MILLION):
        orders, products = rng.integers(lines // 2, size=MILLION), rng.integers(500, size=MILLION)
        signs = np.where(orders % 25 == 0, -1, 1)
        part = {
            "customer_id": "C" + pd.Series(owners[orders]).astype(str),
            "order_id": "A" + pd.Series(orders).astype(str),
            "day": np.datetime64("2023-01-01") + days[orders],
            "kind": kinds[products % 3],
            "quantity": signs * rng.geometric(0.5, MILLION),
            "price": prices[products],
        }
        table = pa.table(part)
        writer = writer or pq.ParquetWriter(path, table.schema)
        writer.write_table(table, BATCH)
    assert writer
    writer.close()


def _rolled_up(path: Path) -> tuple[float, float, int, Tree, pd.Series]:
    def work() -> tuple:
        file = pq.ParquetFile(path)
        rollup = plan_rollup(type_columns(file.read_row_group(0).to_pandas()), "customer_id")
        batches = (pa.table(batch) for batch in file.iter_batches(BATCH))
        return rollup, rollup.apply(read_new_rows(batch, rollup.sources) for batch in batches)

    with collect_notices():
        start = process_time()
        seconds, (rollup, customers) = timed(work)
        processor = process_time() - start
        tree = DivClus(12).fit(customers[:20_000]).tree_
        labels = pd.Series(tree.predict(customers), customers.index)
    return seconds, processor, len(customers), replace(tree, rollup=rollup), labels


def ten_million() -> list[Row]:
    with TemporaryDirectory() as folder:
        in_new_process(
            _write_log, path := Path(folder, "log.parquet"), lines := scaled(10 * MILLION)
        )
        (seconds, processor, customers, tree, labels), peak = in_new_process(_rolled_up, path)
        with duckdb.connect(config={"threads": 2}) as database:
            database.execute("SET enable_progress_bar = false")
            database.read_parquet(str(path)).create_view("log")
            peer, found = timed(lambda: database.sql(tree.to_query("log", "duckdb")).fetchall())
    assert dict(found) == labels.to_dict()
    work = f"Roll-up, Parquet, {lines:,} lines of {customers:,} customers"
    ours = f"{duration(seconds)} ({duration(processor)} of processor time)"
    against = f"{duration(peer)} (DuckDB, only what 12 segments need)", f"{seconds / peer:.1f}×"
    memory = f"{peak / 1e9:.2f} GB", "", "", f"≤ {MOST_BYTES / 1e9} GB", peak <= MOST_BYTES
    return [
        row(work, ours, *against, f"≤ {MOST_SECONDS} s", seconds <= MOST_SECONDS),
        row("Its peak memory", *memory),
    ]


CASES = {"ten-million": ten_million}
