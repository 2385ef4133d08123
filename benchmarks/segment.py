"""Time to an answer: whole commands, with the report written, beside a scikit-learn script."""

import os
import subprocess
import sys
import sysconfig
import tarfile
import venv
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, sleep
from typing import Any

import numpy as np
import pandas as pd
import psutil

from benchmarks.measure import Row, duration, row, slowdown, speedup

BY_HAND = Path(__file__).with_name("by_hand.py")
FIRST_RELEASE = "2613cb1"
SEGMENT = "-m", "rulecut", "segment", "table.csv", "--out", "out"
LOADING = (
    "import gc, os; gc.disable(); import jinja2, jsonschema, numba, pandas, PIL.ImageDraw, pptx, "
    "pyarrow.parquet, scipy.special, sqlglot, xlsxwriter; os._exit(0)"
)


def table(rows: int) -> pd.DataFrame:
    """Six groups in an id, ten numbers and six categories."""
    rng = np.random.default_rng(0)
    group = rng.integers(6, size=rows)
    numbers = rng.normal(0, 2, (6, 10))[group] + rng.normal(size=(rows, 10))
    frame = pd.DataFrame(numbers.round(3)).add_prefix("x")
    frame.insert(0, "id", "C" + frame.index.astype(str))
    for levels in (2, 3, 4, 5, 8, 12):
        codes = np.where(rng.random(rows) < 0.6, group % levels, rng.integers(levels, size=rows))
        frame[f"c{levels}"] = pd.Categorical.from_codes(codes, [f"v{i}" for i in range(levels)])
    return frame


def command(folder: str, *words: object, python: str = sys.executable, **environment: str) -> float:
    """The seconds of one Python process."""
    start = perf_counter()
    subprocess.run([python, *map(str, words)], check=True, **_quietly(folder, environment))
    return perf_counter() - start


def peak_bytes(folder: str, *words: object) -> int:
    """The most that a Python process and its children held together, looked at every 5 ms."""
    peak = 0
    with psutil.Popen([sys.executable, *map(str, words)], **_quietly(folder, {})) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(p.memory_info().rss for p in (process, *process.children())))
            sleep(0.005)
    assert process.returncode == 0
    return peak


def _quietly(folder: str, environment: dict[str, str]) -> dict[str, Any]:
    silent = subprocess.DEVNULL
    return {"cwd": folder, "env": os.environ | environment, "stdout": silent, "stderr": silent}


def beside_by_hand(rows: int, least: int) -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        table(rows).to_csv(Path(folder, "table.csv"), index=False)
        peak = peak_bytes(folder, *SEGMENT)
        ours = min(command(folder, *SEGMENT) for _ in range(3))
        peer = command(folder, BY_HAND, "table.csv")
        yield speedup(f"`rulecut segment`, {rows:,} rows", ours, peer, "by hand", least)
        yield row("Its peak memory", f"{peak / 1e9:.2f} GB", "", "", "< 2 GB", peak < 2e9)
        edit = command(folder, "-m", "rulecut", "edit", "out", "--merge", "0,1")
        yield slowdown("`rulecut edit --merge`", edit, ours, "`segment`", 1)


def beside_loading() -> Iterator[Row]:
    """What any table costs, beside a process that only loads the libraries."""
    with TemporaryDirectory() as folder:
        table(300).to_csv(Path(folder, "table.csv"), index=False)
        rename = "-m", "rulecut", "edit", "out", "--rename"
        segment = min(command(folder, *SEGMENT) for _ in range(5))
        renamed = min(command(folder, *rename, f"0=Name {turn}") for turn in range(5))
        loading = min(command(folder, "-c", LOADING) for _ in range(5))
    peer = f"{duration(loading)} (loading the libraries)"
    for work, ours in (("`rulecut segment`, 300 rows", segment), ("A rename there", renamed)):
        yield row(work, duration(ours), peer, f"{ours / loading:.1f}× the time")


def first_run() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        table(5_000).to_csv(Path(folder, "table.csv"), index=False)
        cold, warm = (command(folder, *SEGMENT, NUMBA_CACHE_DIR=folder) for _ in range(2))
    work = "`rulecut segment`, 5,000 rows, compiling its kernels"
    yield row(work, duration(cold), f"{duration(warm)} (the next run)", f"+{cold - warm:.0f} s")


def first_release(folder: Path) -> str:
    """A Python that has this one's packages, and release 0.1.0 in place of today's rulecut."""
    archive = subprocess.check_output(["git", "archive", FIRST_RELEASE], cwd=BY_HAND.parents[1])
    with tarfile.open(fileobj=BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    venv.create(folder / "venv", symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder / "venv"}))
    (packages / "paths.pth").write_text(f"{folder / 'src'}\n{sysconfig.get_path('purelib')}\n")
    return str(folder / "venv/bin/python")


def beside_first_release() -> Iterator[Row]:
    """The two take turns, and the first turn of each compiles its kernels."""
    with TemporaryDirectory() as folder:
        table(100_000).to_csv(Path(folder, "table.csv"), index=False)
        run = partial(command, folder, "-m", "rulecut", "run", "table.csv", "--cores", 2, "--out")
        old = partial(run, python=first_release(Path(folder, "release")))
        turns = [(run(f"new{turn}"), old(f"old{turn}")) for turn in range(3)]
        idle = run("new0"), old("old0")
    ours, peer = map(min, zip(*turns, strict=True))
    yield speedup("`rulecut run`, 100,000 rows", ours, peer, "release 0.1.0", 1.33)
    yield speedup("The same, with nothing to do", *idle, "release 0.1.0", 1)


CASES = {
    "tiny": beside_loading,
    "small": partial(beside_by_hand, 100_000, 3),
    "million": partial(beside_by_hand, 1_000_000, 9),
    "first": first_run,
    "run": beside_first_release,
}
