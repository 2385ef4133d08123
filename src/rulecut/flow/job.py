"""One job as its script sees it, with its log and its failures in the user's terms."""

import gc
import json
import resource
import sys
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rulecut.errors import ERROR_MARK, RulecutError, collect_notices

# Scripts import this module first. Collecting garbage while the libraries load, and again at
# exit, would be a quarter of a small job's time.
gc.disable()


@dataclass(frozen=True)
class Job:
    input: Any
    output: Any
    wildcards: Any
    settings: dict[str, Any]
    config: dict[str, Any]
    """For settings that do not change the results, and so are no part of the cache key."""

    @staticmethod
    def named(paths: list[str]) -> dict[str, str]:
        """Files of labels or trees, by the method that each is named after."""
        return {Path(path).stem: path for path in paths}


def run(main: Callable[[Job], None], snakemake: Any) -> None:
    """Call ``main``. A failure that the user can mend becomes one line, and any other is logged."""
    gc.freeze()
    gc.enable()
    settings = json.loads(snakemake.params.settings)
    job = Job(snakemake.input, snakemake.output, snakemake.wildcards, settings, snakemake.config)
    log, start = Path(snakemake.log[0]), time.perf_counter()
    subject = "".join(f"{name}: " for name in job.wildcards[:1])
    lines, failure = [f"settings: {snakemake.params.settings}"], ""
    try:
        log.write_text(lines[0] + "\n", encoding="utf-8")
        with collect_notices() as notices:
            main(job)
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
        print(lines[-1], file=sys.stderr)
    lines.append(
        f"used: {time.perf_counter() - start:.2f} s, {peak_megabytes():.0f} MB at the peak"
    )
    try:
        log.write_text("\n".join(lines) + "\n", encoding="utf-8")
    finally:
        gc.freeze()
        if failure:
            sys.exit(1)


def peak_megabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6
