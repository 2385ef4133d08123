"""`rulecut drift`."""

import argparse

from rulecut.api.drifting import drift
from rulecut.assess.drift.verdict import Drift
from rulecut.cli.predict import new_table_options
from rulecut.cli.terminal import Steps, note, table, visible
from rulecut.core.files.ownership import check_target
from rulecut.core.notices import collect_notices
from rulecut.core.phrases import percent, wrapped
from rulecut.pipeline import loading
from rulecut.pipeline.layout import Layout
from rulecut.present.page.drift import write_drift_page
from rulecut.sources.opening import short_name

DRIFTED = 3
_MOST_COLUMNS = 10
_MOST_SEGMENTS = 12


def command(args: argparse.Namespace) -> int:
    page = args.out or Layout(args.results).top("drift")
    run = loading.load(args.results, args.dataset)
    check_target(page, [args.table, args.results])
    options = new_table_options(args)
    with Steps() as steps, collect_notices():  # The answer keeps them.
        found = drift(run, args.table, options, steps)
        write_drift_page(
            found,
            page,
            table=short_name(args.table, options),
            earlier=run.table["file"],
            show_rows=bool(args.show_rows or run.show_rows),
        )
    for notice in found.notices:
        note(notice)
    print(_tables(found))
    for paragraph in filter(None, [found.summary, " ".join(found.advice)]):
        print(f"\n{wrapped(visible(paragraph))}")
    print(f"\nPage: {visible(page)}")
    return DRIFTED if found.drifted else 0


def _tables(found: Drift) -> str:
    segments = [
        (row.name, *map(percent, (row.share_then, row.share_now)), _mark(row.drifted))
        for row in found.segments.itertuples()
    ]
    columns = [
        (row.title, row.then, row.now, percent(row.shift), _mark(row.drifted))
        for row in found.columns.head(_MOST_COLUMNS).itertuples()
    ]
    blocks = [
        table(["Segment", "Then", "Now", ""], segments),
        table(["Column", "Then", "Now", "Shift", ""], columns),
    ]
    if (rest := len(found.columns) - len(columns)) > 0:
        blocks[-1] += f"\n  and {rest:,} more columns, which the page lists"
    if found.moves and len(moves := found.moves.table) <= _MOST_SEGMENTS:
        header = ["From", *(f"to {label}" for label in moves.columns)]
        blocks.append(
            f"{table(header, moves.itertuples(), right=True)}\n"
            f"  Transfer distance: {found.moves.transfer:,}"
        )
    return "\n\n".join(blocks)


def _mark(drifted: bool) -> str:
    return "changed" if drifted else ""
