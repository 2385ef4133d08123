"""One job as its script sees it, with its log and its failures in the user's terms."""

import gc
import json
import os
import runpy
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import Any

from rulecut.core.errors import ERROR_MARK, RulecutError
from rulecut.core.files import RECEIPTS, write_text
from rulecut.core.notices import collect_notices
from rulecut.core.options import Form, option_form
from rulecut.pipeline.home import HANDOVER_VARIABLE, workflow_root
from rulecut.pipeline.layout import Layout

_BENCHMARK = "s h:m:s max_rss max_vms max_uss max_pss io_in io_out mean_load cpu_time"
"""The columns of Snakemake's own benchmarks, which it does not allow beside a shared cache."""


@dataclass(frozen=True)
class Job:
    input: Any
    output: Any
    wildcards: Any
    module: str
    """Of the stage's function, if the script is the common one."""
    settings: dict[str, Any]
    config: dict[str, Any]
    """For settings that do not change the results, and so are no part of the cache key."""
    results: Path
    """The results folder or, where that is in a bucket, Snakemake's local copy of it."""


def run(snakemake: Any) -> int:
    """Call the ``main`` of the rule's script, and give the exit status.

    A failure that the user can mend becomes one line, and any other is logged.
    """
    began, computed = time.perf_counter(), time.process_time()
    settings = json.loads(snakemake.params.settings)
    del settings["code"]
    log, stage = Path(snakemake.log[0]), snakemake.params.stage
    logs = next(
        p for p in log.parents if Layout(p.parent).top("logs") == p and _is_of(stage, log, p)
    )
    layout = Layout(logs.parent)
    files = snakemake.input, snakemake.output, snakemake.wildcards
    job = Job(*files, snakemake.params.module, settings, snakemake.config, layout.root)
    subject = "".join(f"{name}: " for name in job.wildcards[:1])
    lines, failure = [f"settings: {snakemake.params.settings}"], ""
    try:
        log.write_text(lines[0] + "\n", encoding="utf-8")
        (job.results / RECEIPTS).mkdir(exist_ok=True)  # An imported workflow claims no folder.
        form: Form = "flag" if HANDOVER_VARIABLE in os.environ else "config"  # Who started it?
        with collect_notices() as notices, option_form(form):
            _main(snakemake.scriptdir, snakemake.params.script)(job)
        used = _benchmark(time.perf_counter() - began, time.process_time() - computed)
        write_text(layout.top("benchmarks") / log.relative_to(logs).with_suffix(".tsv"), used)
        lines += [f"notice: {notice}" for notice in notices]
    except RulecutError as error:
        failure = str(error)
    except MemoryError:
        failure = f"{subject}the stage {snakemake.rule} ran out of memory. Give it more, and rerun."
    except OSError as error:
        failure = (
            f"{subject}the stage {snakemake.rule} failed in {Path(job.output[0]).parent}: "
            f"{error.strerror or error}. Make room or access there, and run again."
        )
    except Exception as error:
        lines.append(traceback.format_exc())
        failure = f"{subject}a fault in rulecut itself ({error!r}). Details are in {log.resolve()}."
    if failure:
        lines.append(ERROR_MARK + failure)
        print("\r\x1b[K" * sys.stderr.isatty() + lines[-1], file=sys.stderr)  # Over the progress.
    lines.append(
        f"used: {time.perf_counter() - began:.2f} s, {peak_megabytes():.0f} MB at the peak"
    )
    with suppress(OSError):  # The disk may be full, which the job has said if it mattered.
        log.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return int(bool(failure))


@cache
def _main(folder: str, script: str) -> Callable[[Job], None]:
    """A workflow that was deployed from an address runs the scripts of the installed package."""
    scripts = Path(folder) if Path(folder).is_dir() else workflow_root() / "scripts"
    gc.disable()  # Collecting garbage while the libraries load would be a tenth of their time.
    try:
        return runpy.run_path(str(scripts / f"{script}.py"))["main"]
    finally:
        gc.freeze()
        gc.enable()


def _is_of(stage: str, log: Path, logs: Path) -> bool:
    """A data set may itself be called logs."""
    return log.relative_to(logs).parts[0] in (stage, f"{stage}.log")


def _benchmark(seconds: float, computing: float) -> str:
    used = [
        f"{seconds:.2f}",
        str(timedelta(seconds=int(seconds))),
        f"{peak_megabytes() / 1.048576:.2f}",
    ]
    used += ["NA"] * 6 + [f"{computing:.2f}"]
    return "\t".join(_BENCHMARK.split()) + "\n" + "\t".join(used) + "\n"


def peak_megabytes() -> float:
    if sys.platform == "win32":
        import psutil

        return psutil.Process().memory_info().peak_wset / 1e6
    import resource

    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6
