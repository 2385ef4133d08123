"""`rulecut run`: check the tables, save the config, and drive the workflow."""

import argparse
import json
import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rulecut.cli import summary
from rulecut.cli.arguments import parser
from rulecut.cli.launch import LOG, launch, snakemake_arguments
from rulecut.cli.settings import settings
from rulecut.cli.terminal import say
from rulecut.core.files.ownership import check_folder, claim
from rulecut.pipeline import kinds
from rulecut.pipeline.config import Config, resolve
from rulecut.pipeline.history import keep_history
from rulecut.pipeline.home import workflow_root
from rulecut.pipeline.layout import Layout
from rulecut.pipeline.places import handed_over
from rulecut.pipeline.reading import checked_table
from rulecut.pipeline.saved import check_revision, revision, save
from rulecut.pipeline.spec import Spec
from rulecut.workflow.paths import Paths
from rulecut.workflow.plan import Plan, canonical


def command(args: argparse.Namespace) -> None:
    over = revision(args.out)
    _drive(settings(args), args, over, {})


def again(config: Config, folder: Path, over: str, edits: Mapping[str, kinds.Frame]) -> None:
    """Bring a study's folder to a config, whose ``edits`` have been worked out already."""
    args = parser().parse_args(["run", "--out", str(folder.absolute())])
    _drive(resolve(config) | {"catalogue": config["catalogue"]}, args, over, edits)


def _drive(
    config: Config, args: argparse.Namespace, over: str, edits: Mapping[str, kinds.Frame]
) -> None:
    plan, names = Plan(config | {"results": str(args.out)}, workflow_root()), Layout("")
    own = (names.top("config"), names.top("unfinished"), LOG)
    outputs, arguments = [*Paths(plan).replaceable(), *map(str, own)], snakemake_arguments(args)
    inputs, told, layout = list(plan.places().values()), set(), Layout(args.out)
    check_folder(args.out, outputs, inputs)
    with TemporaryDirectory(prefix="rulecut-") as typed:
        # Snakemake deletes a job's outputs before it starts, so a bad table must be caught here.
        if not (args.keep_going and len(plan.datasets) > 1):
            for name in _unread(plan):
                told.update(_check_table(plan, name, typed))
        with claim(args.out, outputs, inputs):
            check_revision(args.out, over)
            _keep_last_results(layout)
            layout.top("unfinished").touch()
            for name, spec in plan.datasets.items():
                keep_history(layout, spec, edits.get(name))
            arguments += ["--configfile", str(save(config, args.out).absolute())]
            launch(arguments, args, typed)
            layout.top("unfinished").unlink()
            shutil.rmtree(layout.top("last_finished"), ignore_errors=True)
    summary.show(args.out, config, told)


def _keep_last_results(layout: Layout) -> None:
    """Link them into a hidden folder, where every command finds them until this run ends."""
    if layout.top("unfinished").exists():
        return
    shutil.rmtree(last := layout.top("last_finished"), ignore_errors=True)
    paths = [*layout.dataset_folder("").rglob("*.parquet"), layout.top("scores")]
    with suppress(OSError):  # Without the record, which comes last, they do not count.
        for path in [*paths, layout.top("record")] if layout.top("record").exists() else ():
            (link := last / path.relative_to(layout.root)).parent.mkdir(parents=True, exist_ok=True)
            os.link(path.resolve(), link)


def _unread(plan: Plan) -> list[str]:
    """The user's tables, but for those that the last finished run read in just this way."""
    unread, now = list(plan.places()), canonical(plan.record())
    with suppress(OSError, ValueError, KeyError):
        last = json.loads(Layout(plan.results).top("record").read_bytes())
        return [name for name in unread if _reading(last, name) != _reading(now, name)]
    return unread


def _reading(record: dict[str, Any], name: str) -> list[Any]:
    spec = Spec.of(record["config"], name)
    read = spec.sha256, spec.recipe, spec.where, spec.per, spec.as_of, spec.target
    return [record["versions"], record["inputs"].get(name), *read]


def _check_table(plan: Plan, name: str, typed: str) -> list[str]:
    """Read a table as its job would, and leave the result in ``typed`` for that job."""
    job, place = canonical(plan.table(name)), plan.datasets[name].place
    say(f"Reading {place}")
    table = checked_table(place, **job)
    kinds.save("table", handed_over(job, typed), table)
    summary.show_columns(name, table.data.whole, table.details["notices"])
    return table.details["notices"]
