"""Snakemake as a child process, which reports its progress through rulecut's logger plugin."""

import argparse
import json
import os
import signal
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from threading import Thread
from typing import TextIO

from rulecut.cli.progress import EVENT_MARK, Progress
from rulecut.cli.terminal import say
from rulecut.core.compute.threads import thread_count
from rulecut.core.errors import RulecutError
from rulecut.pipeline.home import CACHE_VARIABLE, HANDOVER_VARIABLE, LOCK_VARIABLE, workflow_root
from rulecut.pipeline.layout import Layout

LOG = Layout("").top("logs") / "snakemake.log"
_PLUGINS = {"slurm": ("slurm", "slurm"), "generic": ("cluster_generic", "cluster")}
"""For each shipped cluster profile: its executor plugin, and the extra that installs it."""


def snakemake_arguments(args: argparse.Namespace) -> list[str]:
    """Snakemake works inside the results folder, so that its records travel with the results."""
    words = ["--snakefile", str(workflow_root() / "Snakefile")]
    words += ["--directory", str(args.out.absolute()), "--config", "results=."]
    words += ["--profile", _profile(args.profile or "local"), "--nolock", "--rerun-incomplete"]
    words += ["--cores", args.cores] if args.cores else []
    if (args.profile or "local") == "local":
        # Two jobs at a time finish sooner than one with all the cores, as each has serial parts.
        cores = int(args.cores) if (args.cores or "all") != "all" else thread_count()
        words += ["--max-threads", str(max(1, cores // 2))]
    return words + ["--keep-going"] * args.keep_going + ["--cache"] * bool(args.cache)


def launch(arguments: list[str], args: argparse.Namespace, typed: str) -> None:
    """Run the workflow. The child locks too, so the folder stays held if we are killed."""
    out = args.out.resolve()
    environment = os.environ | {LOCK_VARIABLE: str(out), HANDOVER_VARIABLE: typed}
    environment["PYTHONIOENCODING"] = "utf-8"
    if args.cache:
        args.cache.mkdir(parents=True, exist_ok=True)
        environment[CACHE_VARIABLE] = str(args.cache.resolve())
    (out / LOG).parent.mkdir(exist_ok=True)
    (out / LOG).write_text("Snakemake's log of `rulecut run`\n", "utf-8")
    # A script's background job ignores SIGINT. The child must not, since that is how we stop it.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    progress = Progress(silent=args.verbose)
    logger = ["--logger", "rulecut", "--logger-rulecut-events", "1"]
    with (
        (out / LOG).open("a", 1, "utf-8") as log,
        subprocess.Popen(
            [sys.executable, "-P", "-m", "snakemake", *arguments, *logger],
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE if args.verbose else log,
            encoding="utf-8",
            errors="replace",
        ) as child,
    ):
        assert child.stdout
        echo = Thread(target=_echo, args=(child.stderr or (), log))
        echo.start()
        try:
            for line in child.stdout:
                printed, _, event = line.partition(EVENT_MARK)
                log.write(printed)
                if event:
                    progress.take(json.loads(event))
        except (KeyboardInterrupt, OSError):
            with suppress(ValueError):  # Windows has no such signal, but tells the child itself.
                child.send_signal(signal.SIGINT)
            child.stdout.read()
            raise
        finally:
            child.wait()
            echo.join()
            progress.clear()
    if child.returncode:
        raise RulecutError(progress.failure(out / LOG))
    if progress.up_to_date:
        say("The results are up to date.")


def _echo(lines: Iterable[str], log: TextIO) -> None:
    for line in lines:
        log.write(line)
        say(line.rstrip("\n"))


def _profile(name: str) -> str:
    shipped = workflow_root() / "workflow" / "profiles"
    if name in _PLUGINS and not find_spec(f"snakemake_executor_plugin_{_PLUGINS[name][0]}"):
        extra = _PLUGINS[name][1]
        raise RulecutError(f"--profile {name} needs a plugin: install rulecut's extra [{extra}].")
    if name == "local" or name in _PLUGINS:
        return str(shipped / name)
    return str(Path(name).absolute()) if Path(name).exists() else name
