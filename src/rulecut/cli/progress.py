"""A running workflow as its user sees it, from the events of rulecut's logger plugin."""

import sys
import time
from pathlib import Path
from typing import Any

from rulecut.cli.terminal import note, say, visible
from rulecut.core.errors import ERROR_MARK, RulecutError

Event = dict[str, Any]

_SNAKEMAKES_LOGS = Path(".snakemake", "log")
EVENT_MARK = "\x1e"
"""What an event starts with, among whatever else Snakemake prints."""


class Progress:
    """One line that rewrites itself on a terminal, and one line for each job anywhere else."""

    def __init__(self, *, silent: bool = False) -> None:
        self.silent, self.live = silent, sys.stderr.isatty() and not silent
        self.start = time.time() - 1
        self.seen: dict[str, list[Event]] = {}
        self.jobs: dict[int, Event] = {}
        self.running: dict[int, str] = {}

    def take(self, event: Event) -> None:
        self.seen.setdefault(event["kind"], []).append(event)
        self.clear()
        if event["kind"] == "started":
            self.jobs[event["job"]], self.running[event["job"]] = event, event["rule"]
        elif event["kind"] in ("finished", "failed"):
            self.running.pop(event["job"], None)
        elif event["kind"] == "notice" and not self.silent:
            note(event["text"])
        elif event["kind"] == "counted" and not (self.live or self.silent):
            job = self.jobs.get(self.seen["finished"][-1]["job"])
            if job and job["rule"] not in ("all", "default"):
                say(f"{self._count}{': '.join([*job['subject'], job['rule']])} done")
        if self.live and self.running:
            text = f"{self._count}running {', '.join(dict.fromkeys(self.running.values()))}"
            print(visible(text)[:79], end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self.live:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)

    @property
    def up_to_date(self) -> bool:
        return "begun" in self.seen and not self.seen.keys() & {"planned", "error", "refusal"}

    def failure(self, log: Path) -> str:
        """Why the run failed: in the workflow's or the jobs' own words, if there are any."""
        if messages := [event["text"] for event in self.seen.get("refusal", [])] + self._told():
            return f"\n{ERROR_MARK}".join(messages)
        errors = [event["text"].strip() for event in self.seen.get("error", [])]
        details = f"Details are in {log}."
        if any("No space left on device" in text for text in errors):
            return f"The disk that holds {log.parents[1]} is full. Make room, and run again."
        if failed := self.seen.get("failed"):
            return (
                f"The stage {failed[0]['rule']} ended without a message. It was killed, perhaps "
                f"for want of memory, or could not be submitted. Run again to go on. {details}"
            )
        first = errors[0] if errors else ""
        reason = first.splitlines()[-1] if "Traceback" in first else first
        reason = " ".join(reason.split())[:500].rstrip(".")
        return f"Snakemake stopped{': ' if reason else ''}{reason}. {details}"

    def conclude(self) -> None:
        """End a run that Snakemake drives alone, as under `make run`."""
        self.clear()
        counts = self.seen.get("counted", [{"done": 0, "total": 1}])[-1]
        if self.up_to_date:
            say("The results are up to date.")
        elif counts["done"] < counts["total"]:
            printed = self._told(only_local=True)  # By the jobs themselves.
            if self.seen.keys() & {"planned", "error", "refusal"}:
                lines = self.failure(_SNAKEMAKES_LOGS.absolute()).split(f"\n{ERROR_MARK}")
                for line in (line for line in lines if line not in printed):
                    say(f"{ERROR_MARK}{line}")
            return
        for event in self.seen.get("results", [])[-1:]:
            from rulecut.cli.summary import show_comparison, show_headline

            try:
                show_headline(Path(event["folder"]), event["datasets"], event["methods"])
                if event["comparison"]:
                    show_comparison(Path(event["folder"]))
            except RulecutError as error:
                note(str(error))

    @property
    def _count(self) -> str:
        return "".join("[{done}/{total}] ".format(**e) for e in self.seen.get("counted", [])[-1:])

    def _told(self, only_local: bool = False) -> list[str]:
        """The messages in the logs of the jobs that failed, and did not succeed on a retry."""
        finished = {event["job"] for event in self.seen.get("finished", [])}
        logs = (
            Path(log)
            for event in self.seen.get("failed", [])
            if event["job"] not in finished
            and (not only_local or self.jobs.get(event["job"], {}).get("local"))
            for log in event["logs"]
        )
        fresh = (log for log in logs if log.is_file() and log.stat().st_mtime >= self.start)
        lines = (line for log in fresh for line in log.read_text("utf-8", "replace").splitlines())
        marked = (line.removeprefix(ERROR_MARK) for line in lines if line.startswith(ERROR_MARK))
        return list(dict.fromkeys(marked))
