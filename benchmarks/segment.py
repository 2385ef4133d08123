"""Time to an answer: whole commands, with the report written, beside a scikit-learn script."""

import os
import subprocess
import sys
import sysconfig
import tarfile
import venv
from collections.abc import Iterator
from functools import partial
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import pandas as pd

from benchmarks.measure import Row, duration, row, slowdown, speedup

BY_HAND = Path(__file__).with_name("by_hand.py")
FIRST_RELEASE = "2613cb1"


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


def command(
    folder: str, *words: object, python: str = sys.executable, **environment: str
) -> tuple[float, int]:
    """The seconds and the peak bytes of one Python process."""
    start, silent = perf_counter(), subprocess.DEVNULL
    # A child starts with its parent's peak, so a small process stands between.
    launcher = (
        "import os, sys; pid = os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]);"
        "_, status, used = os.wait4(pid, 0); open('peak', 'w').write(str(used.ru_maxrss));"
        "sys.exit(os.waitstatus_to_exitcode(status))"
    )
    subprocess.run(
        [sys.executable, "-c", launcher, python, *map(str, words)],
        cwd=folder,
        env=os.environ | environment,
        stdout=silent,
        stderr=silent,
        check=True,
    )
    unit = 1 if sys.platform == "darwin" else 1024
    return perf_counter() - start, int(Path(folder, "peak").read_text()) * unit


def beside_by_hand(rows: int, least: int) -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        table(rows).to_csv(Path(folder, "table.csv"), index=False)
        rulecut = partial(command, folder, "-m", "rulecut")
        segment = partial(rulecut, "segment", "table.csv", "--out", "out")
        ours, peak = min(segment() for _ in range(3))
        peer, _ = command(folder, BY_HAND, "table.csv")
        yield speedup(f"`rulecut segment`, {rows:,} rows", ours, peer, "by hand", least)
        yield row("Its peak memory", f"{peak / 1e9:.2f} GB", "", "", "< 2 GB", peak < 2e9)
        edit, _ = rulecut("edit", "out", "--merge", "0,1")
        yield slowdown("`rulecut edit --merge`", edit, ours, "`segment`", 1)


def first_run() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        table(5_000).to_csv(Path(folder, "table.csv"), index=False)
        words = "-m", "rulecut", "segment", "table.csv", "--out", "out"
        cold, warm = (command(folder, *words, NUMBA_CACHE_DIR=folder)[0] for _ in range(2))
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
        turns = [(run(f"new{turn}")[0], old(f"old{turn}")[0]) for turn in range(3)]
        idle = run("new0")[0], old("old0")[0]
    ours, peer = map(min, zip(*turns, strict=True))
    yield speedup("`rulecut run`, 100,000 rows", ours, peer, "release 0.1.0", 1.33)
    yield speedup("The same, with nothing to do", *idle, "release 0.1.0", 1)


CASES = {
    "small": partial(beside_by_hand, 100_000, 3),
    "million": partial(beside_by_hand, 1_000_000, 9),
    "first": first_run,
    "run": beside_first_release,
}
