"""`rulecut segment`."""

import argparse
from collections.abc import Iterable
from pathlib import Path

from rulecut.api import saving
from rulecut.api.starting import started
from rulecut.cli.settings import settings
from rulecut.cli.sources import in_passes
from rulecut.cli.terminal import Steps, visible
from rulecut.cluster.methods import lead, selectable, yardsticks
from rulecut.core.errors import RulecutError
from rulecut.core.files import StrPath
from rulecut.core.notices import collect_notices
from rulecut.pipeline.config import Config
from rulecut.pipeline.layout import Layout
from rulecut.pipeline.run import Run, finished
from rulecut.present import summary as findings


def command(args: argparse.Namespace) -> None:
    if args.table or args.method:
        args.methods = [args.method or lead(selectable()), *yardsticks()]
    typed = None
    if args.table and _in_passes(args, args.table):
        from rulecut.cli.large import hide_password

        typed = hide_password(args)
    config = settings(args)
    if len(config["datasets"]) != 1 or "path" not in (entry := _entry(config)):
        raise RulecutError("`rulecut segment` takes one table of your own. Name its file.")
    saving.check_folder(args.out, config)
    with Steps() as steps, collect_notices():  # The stages keep theirs, and they are shown last.
        if _in_passes(args, entry["path"]):
            from rulecut.cli import large

            run = large.segment(args, config, steps, typed)
        else:
            steps(f"Reading {Path(entry['path']).name}")
            run = finished(started(config), steps)
        write(run, args.out, steps)
    show(run, args.out)


def write(run: Run, out: Path, steps: Steps, inputs: Iterable[StrPath] = ()) -> None:
    steps("Writing the report")
    saving.save(run, out, inputs)


def show(run: Run, out: Path, *, brief: bool = False) -> None:
    print(visible(findings.as_text(run, brief=brief)))
    print(f"\nReport: {visible(Layout(out).top('report'))}")


def _in_passes(args: argparse.Namespace, table: str) -> bool:
    return in_passes(args, table) or args.sample_rows is not None


def _entry(config: Config) -> Config:
    return config["catalogue"][config["datasets"][0]]
