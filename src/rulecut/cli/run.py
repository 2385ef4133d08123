"""`rulecut run`: check the tables, save the config, and drive the workflow."""

import argparse
import json
from contextlib import suppress
from tempfile import TemporaryDirectory

from rulecut.cli import summary
from rulecut.cli.launch import LOG, launch, snakemake_arguments
from rulecut.cli.settings import settings
from rulecut.cli.terminal import say
from rulecut.core.files.ownership import check_folder, claim
from rulecut.core.notices import collect_notices
from rulecut.pipeline.home import workflow_root
from rulecut.pipeline.layout import Layout
from rulecut.pipeline.saved import save
from rulecut.pipeline.settings import read_options
from rulecut.workflow.paths import Paths
from rulecut.workflow.plan import Plan, canonical
from rulecut.workflow.tables import handed_over


def command(args: argparse.Namespace) -> None:
    config, arguments = settings(args), snakemake_arguments(args)
    plan, names = Plan(config | {"results": str(args.out)}, workflow_root()), Layout("")
    own = (names.top("config"), names.top("unfinished"), LOG)
    outputs = [*Paths(plan).replaceable(), *map(str, own)]
    inputs, told = list(plan.places().values()), set()
    check_folder(args.out, outputs, inputs)
    with TemporaryDirectory(prefix="rulecut-") as typed:
        # Snakemake deletes a job's outputs before it starts, so a bad table must be caught here.
        if not (args.keep_going and len(plan.datasets) > 1):
            for name in _unread(plan):
                told.update(_check_table(plan, name, typed))
        with claim(args.out, outputs, inputs) as held:
            unfinished = Layout(args.out).top("unfinished")
            unfinished.touch()
            arguments += ["--configfile", str(save(config, args.out).absolute())]
            launch(arguments, args, held, typed)
            unfinished.unlink()
    summary.show(args.out, config, told)


def _unread(plan: Plan) -> list[str]:
    """The user's tables, but for those that the last finished run read in just this way."""
    unread, now = list(plan.places()), canonical(plan.record())
    with suppress(OSError, ValueError, KeyError):
        last = json.loads(Layout(plan.results).top("record").read_bytes())
        return [name for name in unread if _reading(last, name) != _reading(now, name)]
    return unread


def _reading(record: dict, name: str) -> list:
    entry = record["config"]["catalogue"].get(name, {})
    return [
        record["versions"],
        record["inputs"].get(name),
        entry.get("sha256"),
        read_options(entry),
    ]


def _check_table(plan: Plan, name: str, typed: str) -> list[str]:
    """Read a table as its job would, and leave the result in ``typed`` for that job."""
    from rulecut.pipeline.kinds import save as save_kind
    from rulecut.workflow.reading import checked_table

    job = canonical(plan.table(name))
    say(f"Reading {plan.place(name)}")
    with collect_notices() as notices:
        table = checked_table(plan.place(name), **job)
    save_kind("table", handed_over(job, typed), table)
    summary.show_columns(name, table.data, notices)
    return notices
