"""The whole workflow: each stage's time and peak memory, beside what its rule declares.

``python -m benchmarks.workflow CHECKOUT`` instead times the default run beside that of another
checkout, such as an earlier release, and checks that both give the same scores.
"""

import compileall
import csv
import json
import os
import re
import resource
import subprocess
import sys
import time
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from rulecut.pipeline.home import workflow_root

SIZES = (100_000, 1_000_000)
TABLES = 200
ROUNDS = 2
LEAST_SPEEDUP = 2


def mixed_table(rows: int) -> pd.DataFrame:
    """Six groups in an id, ten numbers, a date and six categories, with 1% of some cells empty."""
    rng = np.random.default_rng(0)
    group = rng.integers(6, size=rows)
    numbers = rng.normal(0, 2, (6, 10))[group] + rng.normal(size=(rows, 10))
    numbers[:, :3][rng.random((rows, 3)) < 0.01] = np.nan
    frame = pd.DataFrame(numbers.round(3)).add_prefix("x")
    frame.insert(0, "id", "C" + frame.index.astype(str))
    frame["day"] = np.datetime64("2020-01-01") + 100 * group + rng.integers(500, size=rows)
    for levels in (2, 3, 5, 8, 12, 30):
        codes = np.where(rng.random(rows) < 0.6, group % levels, rng.integers(levels, size=rows))
        frame[f"c{levels}"] = pd.Categorical.from_codes(codes, [f"v{i}" for i in range(levels)])
    return frame


def wide_tables() -> dict[str, pd.DataFrame]:
    """Five groups, in far more columns or levels than is usual."""
    rng = np.random.default_rng(0)
    group = rng.integers(5, size=(20_000, 1))
    numbers = rng.normal(size=(5, 500))[group[:2_000, 0]] + rng.normal(size=(2_000, 500))
    codes = np.where(rng.random((20_000, 10)) < 0.4, group, rng.integers(200, size=(20_000, 10)))
    return {
        "2,000 rows of 500 numbers": pd.DataFrame(numbers.round(3)),
        "20,000 rows of 10 columns with 200 levels": "v" + pd.DataFrame(codes).astype(str),
    }


def timed(*arguments: object, folder: Path, **environment: str) -> float:
    start = time.perf_counter()
    command = [sys.executable, "-m", *map(str, arguments)]
    subprocess.run(
        command, cwd=folder, env=os.environ | environment, check=True, capture_output=True
    )
    return time.perf_counter() - start


def stages(out: Path) -> pd.DataFrame:
    """What each stage's slowest job used, and what its rule declared."""
    log = (out / "logs/snakemake.log").read_text()
    rows = []
    for rule, body in re.findall(r"^localrule (\w+):\n((?: +.*\n)+)", log, re.MULTILINE):
        if rule == "default":
            continue
        fields = dict(re.findall(r"(\w+)(?:: |=)([^,\n]+)", body))
        times = out / "benchmarks" / Path(fields["log"]).relative_to("logs").with_suffix(".tsv")
        (measured,) = csv.DictReader(times.read_text().splitlines(), delimiter="\t")
        peak = float(measured["max_rss"]) * 2**20 / 1e6
        declared = float(fields["mem_mb"]), 60 * float(fields["runtime"])
        rows.append((rule, float(measured["s"]), peak, *declared))
    jobs = pd.DataFrame(rows, columns=["stage", "s", "mb", "declared_mb", "declared_s"])
    return jobs.groupby("stage", sort=False).max()


def main() -> None:
    snakemake = ["snakemake", "-s", workflow_root() / "Snakefile", "--cores", 2]
    with TemporaryDirectory() as name:
        folder, totals, runs = Path(name), {}, []
        cold = {"NUMBA_CACHE_DIR": str(folder / "kernels")}
        local = [*snakemake, "--profile", workflow_root() / "workflow/profiles/local"]
        totals["The default run, compiling its kernels"] = timed(*local, folder=folder, **cold)
        totals["The same again, with nothing to do"] = timed(*local, folder=folder, **cold)
        totals["The default run, with compiled kernels"] = timed(
            *local, "--config", "results=warm", folder=folder, **cold
        )

        catalogue = {f"t{i}": {"path": f"t{i}.csv"} for i in range(TABLES)}
        small = mixed_table(1000).to_csv(index=False)
        for entry in catalogue.values():
            (folder / entry["path"]).write_text(small)
        many = {"datasets": list(catalogue), "catalogue": catalogue, "results": "many"}
        (folder / "many.json").write_text(json.dumps(many))
        totals[f"A dry run of {TABLES} tables"] = timed(
            *snakemake, "--dry-run", "--configfile", "many.json", folder=folder
        )

        for rows in SIZES:
            mixed_table(rows).to_csv(folder / "mixed.csv", index=False)
            run = ["rulecut", "run", "mixed.csv", "--out", rows, "--cores", 2]
            seconds = timed(*run, folder=folder, **cold)
            page = (folder / f"{rows}/report.html").stat().st_size / 1e6
            totals[f"`rulecut run` on {rows:,} mixed rows (a report of {page:.1f} MB)"] = seconds
            runs.append(stages(folder / str(rows)))
            totals[f"The same {rows:,} rows again, with nothing to do"] = timed(
                *run, folder=folder, **cold
            )

        wide = []
        for i, (title, frame) in enumerate(wide_tables().items()):
            frame.add_prefix("x").to_csv(folder / "wide.csv", index=False)
            run = ["rulecut", "run", "wide.csv", "--out", f"wide{i}", "--cores", 2]
            totals[f"`rulecut run` on {title}"] = timed(*run, folder=folder, **cold)
            wide.append(stages(folder / f"wide{i}"))

    print("| Work | Seconds |\n|---|---|")
    print("".join(f"| {work} | {seconds:.0f} |\n" for work, seconds in totals.items()))
    print("| Stage |" + "".join(f" {rows:,} rows: s | Peak MB | Declared MB |" for rows in SIZES))
    print("|---|" + "---|" * 3 * len(SIZES))
    for stage in runs[-1].sort_values("s", ascending=False).index:
        jobs = (run.loc[stage] for run in runs)
        cells = "".join(f" {job.s:.1f} | {job.mb:,.0f} | {job.declared_mb:,.0f} |" for job in jobs)
        print(f"| {stage} |{cells}")
    for run in runs + wide:
        if len(over := run.query("mb > declared_mb or s > declared_s")):
            sys.exit(f"These stages used more than they declare:\n{over}")


def default_run(root: Path, folder: Path, kernels: Path) -> tuple[float, float]:
    """The seconds that `make run` of a checkout takes, on the clock and of the processors."""
    folder.mkdir()
    command = ["snakemake", "-s", root / "Snakefile", "--cores", 2, "--logger", "rulecut"]
    command += ["--profile", root / "workflow/profiles/local"]
    environment = {"PYTHONPATH": str(root / "src"), "NUMBA_CACHE_DIR": str(kernels)}
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    seconds = timed(*command, folder=folder, **environment)
    return seconds, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def side_by_side(other: Path) -> None:
    """The two take turns. Each compiles its kernels in its first run, and the best later counts."""
    roots = {"ours": workflow_root(), "other": other}
    for root in roots.values():  # As an installer would, whatever PYTHONDONTWRITEBYTECODE says.
        compileall.compile_dir(root / "src", quiet=1)
    with TemporaryDirectory() as name:
        folder, times = Path(name), {side: [] for side in roots}
        for turn, side in product(range(1 + ROUNDS), roots):
            times[side].append(default_run(roots[side], folder / f"{side}{turn}", folder / side))
        ours, theirs = (pd.read_parquet(folder / f"{s}0/results/scores.parquet") for s in roots)
    print(f"| The default run | Seconds | {other.name} | Times as fast | In CPU time |")
    print("|---" * 5 + "|")
    for title, turns in (("Compiling its kernels", slice(1)), ("With them", slice(1, None))):
        (clock, used), (peer, peer_used) = (min(times[side][turns]) for side in roots)
        print(
            f"| {title} | {clock:.0f} | {peer:.0f} | {peer / clock:.2f} | {peer_used / used:.2f} |"
        )
    columns = ["dataset", "method", "k", "explained_inertia"]
    pd.testing.assert_frame_equal(ours[columns], theirs[columns], rtol=0, atol=1e-9)
    print(f"\nAll {len(ours)} scores are the same.")
    if peer / clock < LEAST_SPEEDUP:
        sys.exit(f"The target is {LEAST_SPEEDUP} times as fast.")


if __name__ == "__main__":
    side_by_side(Path(sys.argv[1]).resolve())
