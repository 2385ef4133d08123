"""Snakemake as a child process, with its log turned into progress and one message."""

import argparse
import os
import re
import signal
import subprocess
import sys
import time
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import TextIO

from rulecut.cli.terminal import say
from rulecut.errors import ERROR_MARK, RulecutError
from rulecut.flow.guards import LOCK_VARIABLE
from rulecut.flow.home import workflow_root

_PLUGINS = {"slurm": ("slurm", "slurm"), "generic": ("cluster_generic", "cluster")}
"""For each shipped cluster profile: its executor plugin, and the extra that installs it."""
_STARTED = re.compile(r"\s*(?:local)?rule (\w+):$")
_FINISHED = re.compile(r"Finished jobid: \d+ \(Rule: (\w+)\)")
_COUNTED = re.compile(r"(\d+) of (\d+) steps")
_FAILED = re.compile(r"\s*Error in (?:rule|group) ([\w-]+)")


def snakemake_arguments(args: argparse.Namespace) -> list[str]:
    """Snakemake works inside the results folder, so that its records travel with the results."""
    words = ["--snakefile", str(workflow_root() / "Snakefile")]
    words += ["--directory", str(args.out.absolute()), "--config", "results=."]
    words += ["--profile", _profile(args.profile or "local"), "--nolock", "--rerun-incomplete"]
    words += ["--cores", args.cores] if args.cores else []
    return words + ["--keep-going"] * args.keep_going + ["--cache"] * bool(args.cache)


def launch(arguments: list[str], args: argparse.Namespace, held: TextIO) -> None:
    """Run the workflow. The child shares the lock, so the folder stays held if we are killed."""
    out = args.out.resolve()
    environment = os.environ | {LOCK_VARIABLE: str(out), "PYTHONIOENCODING": "utf-8"}
    if args.cache:
        args.cache.mkdir(parents=True, exist_ok=True)
        environment["SNAKEMAKE_OUTPUT_CACHE"] = str(args.cache.resolve())
    log = out / "logs" / "snakemake.log"
    log.parent.mkdir(exist_ok=True)
    start, lines, progress = time.time(), [], _Progress()
    # A script's background job ignores SIGINT. The child must not, since that is how we stop it.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    with (
        log.open("w", 1, "utf-8") as file,
        subprocess.Popen(
            [sys.executable, "-P", "-m", "snakemake", *arguments],
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            pass_fds=[held.fileno()],
        ) as child,
    ):
        assert child.stdout is not None
        try:
            for line in child.stdout:
                file.write(line)
                lines.append(line.rstrip("\n"))
                (say if args.verbose else progress.read)(lines[-1])
        except (KeyboardInterrupt, OSError):
            child.send_signal(signal.SIGINT)
            child.communicate()
            raise
        finally:
            progress.clear()
    if child.returncode:
        raise RulecutError(_failure(lines, log, start))


def _profile(name: str) -> str:
    shipped = workflow_root() / "workflow" / "profiles"
    if name in _PLUGINS and not find_spec(f"snakemake_executor_plugin_{_PLUGINS[name][0]}"):
        extra = _PLUGINS[name][1]
        raise RulecutError(f"--profile {name} needs a plugin: install rulecut's extra [{extra}].")
    if name == "local" or name in _PLUGINS:
        return str(shipped / name)
    return str(Path(name).absolute()) if Path(name).exists() else name


def _failure(lines: list[str], log: Path, start: float) -> str:
    """The jobs' own words. On a cluster they are only in the jobs' logs."""
    logs = (path for path in sorted(log.parent.rglob("*.log")) if path.stat().st_mtime >= start)
    texts = [path.read_text("utf-8", "replace") for path in (log, *logs)]
    if messages := dict.fromkeys(_marked(line for text in texts for line in text.splitlines())):
        return f"\n{ERROR_MARK}".join(messages)
    if any("No space left on device" in line for line in lines):
        return f"The disk that holds {log.parents[1]} is full. Make room, and run again."
    if any(line.startswith("Traceback") for line in lines):
        return f"A fault in rulecut or in its installation stopped the run. Details are in {log}."
    if stages := [match[1] for line in lines if (match := _FAILED.match(line))]:
        return (
            f"The stage {stages[0]} ended without a message. It was killed, perhaps for want of "
            f"memory, or could not be submitted. Run again to go on. Details are in {log}."
        )
    last = next((line.strip() for line in reversed(lines) if line.strip()), "it was killed")
    return f"Snakemake stopped: {last.rstrip('.')}. Details are in {log}."


def _marked(lines: Iterable[str]) -> list[str]:
    return [line.removeprefix(ERROR_MARK) for line in lines if line.startswith(ERROR_MARK)]


class _Progress:
    """One line that rewrites itself on a terminal, and one line for each stage anywhere else."""

    def __init__(self) -> None:
        self.live = sys.stderr.isatty()
        self.running: list[str] = []
        self.count = self.finished = ""

    def read(self, line: str) -> None:
        if match := _STARTED.match(line):
            self.running.append(match[1])
        elif match := _FINISHED.match(line):
            self.finished = match[1]
            if match[1] in self.running:
                self.running.remove(match[1])
        elif match := _COUNTED.match(line):
            self.count = f"[{match[1]}/{match[2]}] "
            if not self.live and self.finished != "all":
                say(f"{self.count}{self.finished} done")
        elif line.startswith("Nothing to be done"):
            say("The results are up to date.")
        if match and self.live:
            self.clear()
            text = f"{self.count}running {', '.join(dict.fromkeys(self.running))}"
            print(text[:79], end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self.live:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
