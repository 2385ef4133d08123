"""`rulecut explain`."""

import argparse
from pathlib import Path

import pandas as pd

from rulecut.api import saving
from rulecut.api.making import unexplained
from rulecut.cli.reader_flags import column_options, file_options
from rulecut.cli.segment import show, write
from rulecut.cli.terminal import Steps
from rulecut.cluster.grow.search.precompile import compiling_ahead
from rulecut.core.errors import RulecutError
from rulecut.data.read import read_labels
from rulecut.pipeline.config import changed
from rulecut.pipeline.history import kept_history
from rulecut.pipeline.layout import Layout
from rulecut.pipeline.saved import kept_edits, revision


def command(args: argparse.Namespace) -> None:
    files = [args.labels] if Path(args.labels).is_file() else []
    labels: str | pd.Series = args.labels
    if files:
        labels = read_labels(args.labels, column=args.labels_column)
    options = file_options(args) | column_options(args) | {"show_rows": bool(args.show_rows)}
    over, run = (
        revision(args.out),
        unexplained(args.table, labels, args.max_rules, args.seed, options),
    )
    saving.check_folder(args.out, run.spec, [args.table, *files])
    if kept := kept_edits(args.out, run.name):
        if kept.get("explain") is None:
            raise RulecutError(
                f"{args.out} holds edited segments, which this would lose. Choose another folder, "
                f"or drop the edits with `rulecut edit {args.out} --reset`."
            )
        run.history = kept_history(Layout(args.out), run.name)
        run = run.under(changed(run.spec, edits=kept["edits"]))
    with Steps() as steps, compiling_ahead(steps):
        run = run.finished(steps)
        write(run, args.out, steps, over, [args.table, *files])
    show(run, args.out)
