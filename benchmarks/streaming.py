"""`DivClus` on a Parquet dataset: its passes and memory, and its time beside a fit in memory.

The files are written to the folder for temporary files (``TMPDIR``), and deleted afterwards.
``RULECUT_BENCH_SCALE=0.1`` runs on a tenth of the rows.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

import numpy as np
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from benchmarks.measure import Row, duration, in_new_process, row, slowdown, timed
from benchmarks.tables import MILLION
from rulecut.api.estimators import DivClus
from rulecut.sources.datasets import DatasetSource

K, COLUMNS, CENTRES = 10, 10, 15
MOST_PASSES, MOST_BYTES, MOST_SLOWDOWN = 8, 1.5e9, 4


def scaled(rows: int) -> int:
    return max(MILLION, round(rows * float(os.getenv("RULECUT_BENCH_SCALE", "1"))))


@contextmanager
def blob_files(rows: int) -> Iterator[Path]:
    """Overlapping blobs like `tables.blobs`, in files of a million rows."""
    needed, free = 1.1 * rows * COLUMNS * 8, shutil.disk_usage(gettempdir()).free
    if needed > free:
        raise SystemExit(
            f"This benchmark writes {needed / 1e9:.1f} GB, and {gettempdir()} has "
            f"{free / 1e9:.1f} GB free. Set TMPDIR to another folder, or RULECUT_BENCH_SCALE."
        )
    rng = np.random.default_rng(0)
    centres = rng.uniform(-10, 10, (COLUMNS, CENTRES))
    with TemporaryDirectory() as folder:
        for start in range(0, rows, MILLION):
            groups = rng.integers(CENTRES, size=min(MILLION, rows - start))
            columns = {f"x{j}": rng.normal(own[groups], 4) for j, own in enumerate(centres)}
            pq.write_table(pa.table(columns), f"{folder}/{start:012}.parquet", use_dictionary=False)
        yield Path(folder)


def _in_passes(folder: Path) -> tuple[float, int, list[str]]:
    source = DatasetSource(ds.dataset(folder))
    seconds, model = timed(lambda: DivClus(K).fit(source))
    return seconds, source.passes, model.tree_.rules()


def _in_memory(folder: Path) -> tuple[float, list[str]]:
    DivClus(K).fit(np.random.default_rng(0).random((50_000, COLUMNS)))
    seconds, model = timed(lambda: DivClus(K).fit(pq.read_table(folder).to_pandas()))
    return seconds, model.tree_.rules()


def _warm_up() -> None:
    with blob_files(MILLION) as folder:
        in_new_process(_in_passes, folder)


def _passes_and_memory(rows: int, seconds: float, passes: int, peak: int) -> list[Row]:
    work, size = f"`DivClus.fit`, Parquet, blobs {rows:,} × {COLUMNS}", rows * COLUMNS * 8
    count = f"{passes} passes", f"≤ {MOST_PASSES}", passes <= MOST_PASSES
    memory = f"{peak / 1e9:.2f} GB", f"{size / 1e9:.2f} GB (the table)", f"{peak / size:.2f}×"
    limit = f"≤ {MOST_BYTES / 1e9} GB", peak <= MOST_BYTES
    return [
        row(work, duration(seconds), "", *count),
        row("Its peak memory, the labels included", *memory, *limit),
    ]


def twenty_million() -> list[Row]:
    _warm_up()
    with blob_files(rows := scaled(20 * MILLION)) as folder:
        (ours, passes, rules), peak = in_new_process(_in_passes, folder)
        (base, expected), _ = in_new_process(_in_memory, folder)
    assert rules == expected
    ratio = slowdown("Its time", ours, base, "load, and fit in memory", MOST_SLOWDOWN)
    return [*_passes_and_memory(rows, ours, passes, peak), ratio]


def hundred_million() -> list[Row]:
    _warm_up()
    with blob_files(rows := scaled(100 * MILLION)) as folder:
        (ours, passes, _), peak = in_new_process(_in_passes, folder)
    return _passes_and_memory(rows, ours, passes, peak)


CASES = {"twenty-million": twenty_million, "hundred-million": hundred_million}
