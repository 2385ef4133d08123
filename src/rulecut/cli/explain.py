"""`rulecut explain`."""

import argparse
from pathlib import Path

import pandas as pd

from rulecut.api import saving
from rulecut.api.making import unexplained
from rulecut.cli.reader_flags import column_options, file_options
from rulecut.cli.segment import show, write
from rulecut.cli.terminal import Steps
from rulecut.core.notices import collect_notices
from rulecut.data.read import read_labels
from rulecut.pipeline.run import finished
from rulecut.pipeline.saved import kept_edits


def command(args: argparse.Namespace) -> None:
    files = [args.labels] if Path(args.labels).is_file() else []
    labels: str | pd.Series = args.labels
    if files:
        labels = read_labels(args.labels, column=args.labels_column)
    options = file_options(args) | column_options(args)
    run = unexplained(args.table, labels, args.max_rules, args.seed, options)
    saving.check_folder(args.out, run.config, [args.table, *files])
    if kept := kept_edits(args.out, run.name):
        run = run.with_settings(**kept | {"k": run.config["k"]})
    with Steps() as steps, collect_notices():
        run = finished(run, steps)
        write(run, args.out, steps, [args.table, *files])
    show(run, args.out)
