"""`rulecut edit`: change the list of edits in a folder's config, and measure everything again."""

import argparse
from pathlib import Path
from typing import Any

from rulecut.api.segments import with_edits, with_k
from rulecut.cli.segment import show, write
from rulecut.cli.terminal import Steps
from rulecut.cluster.editing.replay import BadEdit
from rulecut.core.errors import RulecutError
from rulecut.core.files.ownership import claim
from rulecut.core.notices import collect_notices
from rulecut.core.phrases import counted
from rulecut.pipeline import loading, saved
from rulecut.pipeline.config import Config
from rulecut.pipeline.layout import Layout
from rulecut.pipeline.run import Run, finished, fitted, is_kept

_EDITED = ("k", "edits", "edited_rules")


def command(args: argparse.Namespace) -> None:
    folder, layout = args.results, Layout(args.results)
    run = loading.load(folder, args.dataset)
    if not run.settings.tree_methods:
        raise RulecutError(f"The last run in {folder} had no method that gives rules.")
    if not layout.top("config").is_file():
        raise RulecutError(
            f"{folder} was written by Snakemake itself. List the edits under `edits` in the config "
            "that you gave it, and run it again."
        )
    config = saved.load(folder)
    wanted = loading.of_one_dataset(config, run.name, folder)
    _check_in_step(run.config, wanted, folder)
    kept = _kept(wanted["edits"], args)
    with Steps() as steps, collect_notices():
        if args.k is not None or wanted["k"] != run.config["k"]:
            run = with_k(run, args.k if args.k is not None else wanted["k"] or run.suggested)
        steps("Applying the edits")
        try:
            run = fitted(with_edits(run, [*kept, *args.edits]))
        except BadEdit as error:
            if error.number <= len(kept):
                raise
            raise RulecutError(f"{error.reason} Nothing was changed.") from None
        if not (is_study := layout.dataset(run.name, "space").exists()):
            run = finished(run, steps)
            write(run, folder, steps)
    if is_study:
        _replay_in_workflow(config, run, folder)
    else:
        show(run, folder, brief=True)


def _kept(edits: list[dict[str, Any]], args: argparse.Namespace) -> list[dict[str, Any]]:
    if args.undo > len(edits):
        raise RulecutError(f"{args.results} has {counted(len(edits), 'edit')} to undo.")
    kept = [] if args.reset else edits[: len(edits) - args.undo]
    if args.k is not None and kept:
        raise RulecutError(
            f"The {counted(len(kept), 'edit')} in {args.results} would not fit another number of "
            "segments. Add --reset to drop them."
        )
    return kept


def _check_in_step(made: Config, wanted: Config, folder: Path) -> None:
    """Edits and k may have been changed by hand. Any other setting needs the table read again."""
    own = (*_EDITED, "catalogue") if is_kept(made) else _EDITED
    if changed := [key for key in wanted if key not in own and wanted[key] != made.get(key)]:
        raise RulecutError(
            f"`{changed[0]}` in {Layout(folder).top('config')} has changed since these segments "
            f"were made. Bring them up to date first: rulecut segment --out {folder}"
        )


def _replay_in_workflow(config: Config, run: Run, folder: Path) -> None:
    """A study's folder stays a study: the workflow redoes what the edits touch."""
    from rulecut.cli import run as study
    from rulecut.cli.arguments import parser

    own = {key: run.config[key] for key in _EDITED}
    entry = config["catalogue"][run.name]
    alone = len(config["datasets"]) == 1 and not own.keys() & entry.keys()
    (config if alone else entry).update(own)
    with claim(folder, [Layout("").top("config")]):
        saved.save(config | {"clusters": run.config["clusters"]}, folder)
    study.command(parser().parse_args(["run", "--out", str(folder.absolute())]))
