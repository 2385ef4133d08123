"""`rulecut segment`."""

import argparse
from collections.abc import Iterable
from pathlib import Path

from rulecut.api import saving
from rulecut.api.making import answered
from rulecut.cli.settings import settings
from rulecut.cli.terminal import Steps, visible
from rulecut.cluster.methods import lead, selectable, with_rules, yardsticks
from rulecut.core.errors import RulecutError
from rulecut.core.files import StrPath
from rulecut.pipeline.config import changed
from rulecut.pipeline.history import kept_history
from rulecut.pipeline.layout import Layout
from rulecut.pipeline.run import Run
from rulecut.pipeline.saved import revision, table_name
from rulecut.pipeline.spec import Spec
from rulecut.present import terminal
from rulecut.sources import is_large


def command(args: argparse.Namespace) -> None:
    if args.table or args.method:
        args.methods = [args.method or lead(selectable()), *yardsticks()]
    address = args.table if args.table and is_large(args.table) else None
    if address:
        from rulecut.sources.opening import public, short_name

        args.table = public(address)  # Only this form is saved.
        args.name = args.name or table_name(short_name(address, {"table": args.db_table}))
    over, config = revision(args.out), settings(args)
    if len(config["datasets"]) != 1 or not (spec := Spec.of(config, config["datasets"][0])).path:
        raise RulecutError("`rulecut segment` takes one table of your own. Name its file.")
    if spec.target or spec.explain is not None:
        spec = changed(spec, methods=yardsticks())
    elif not with_rules(spec.methods):
        spec = changed(spec, methods=[lead(selectable()), *spec.methods])
    saving.check_folder(args.out, spec)
    history = kept_history(Layout(args.out), spec.name) if spec.edits else None
    with Steps() as steps:
        run = answered(spec, address, history, steps)
        write(run, args.out, steps, over)
    show(run, args.out)


def write(run: Run, out: Path, steps: Steps, over: str, inputs: Iterable[StrPath] = ()) -> None:
    steps("Writing the report")
    saving.save(run, out, inputs, over=over)


def show(run: Run, out: Path, *, brief: bool = False) -> None:
    print(visible(terminal.as_text(run, out, brief=brief)))
    print(f"\nReport: {visible(Layout(out).top('report'))}")
