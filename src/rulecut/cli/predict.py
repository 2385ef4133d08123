"""`rulecut predict`."""

import argparse

import pandas as pd

from rulecut.cli.chosen import chosen_tree
from rulecut.cli.reader_flags import file_options
from rulecut.cli.terminal import say
from rulecut.errors import RulecutError, collect_notices, notify
from rulecut.export.formats import check_target, write_frame
from rulecut.phrases import listing
from rulecut.read import read_like
from rulecut.table.storage import id_name


def command(args: argparse.Namespace) -> None:
    check_target(args.out, args.table, args.results)
    chosen = chosen_tree(args)
    tree, source = chosen.tree, chosen.details.get("source", {})
    # Only names carry over: the new file may be saved in another way than the training file.
    unnamed = source.get("names") or source.get("header") is False
    options = {key: source[key] for key in ("names", "header")} if unnamed else {}
    id_column = args.id or chosen.details.get("id")
    rows = read_like(args.table, tree.columns, id=id_column, **options | file_options(args))
    if id_column and rows.index.name != id_column:
        if args.id:
            raise RulecutError(f"{args.table}: --id names {args.id!r}, which is no column.")
        notify(f"{args.table} has no column {id_column!r}, so its rows are numbered from 0.")
    with collect_notices():  # The flags say the same, row by row.
        clusters = tree.predict(rows)
    flags = pd.Series(tree.flags(rows), dtype="str")
    labels = pd.DataFrame({id_name(rows.index): rows.index, "cluster": clusters, "flag": flags})
    write_frame(labels, args.out)
    if flagged := (flags != "").sum():
        reasons = listing(flags[flags != ""].unique(), 4)
        notify(
            f"Flagged in {flagged:,} of {len(flags):,} rows: {reasons}. "
            "`rulecut rules --complete` states the branch that they follow."
        )
    say(f"{chosen.title}. Wrote the clusters of {len(labels):,} rows to {args.out}.")
