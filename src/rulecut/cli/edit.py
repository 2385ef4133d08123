"""`rulecut edit`: change the list of edits in a folder's config, and update the folder."""

import argparse
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from rulecut.api.reopening import STEERED, reopened
from rulecut.api.segments import by_shown_name
from rulecut.cli.segment import show, write
from rulecut.cli.terminal import Steps
from rulecut.cluster.editing.history import BadEdit
from rulecut.core.errors import RulecutError
from rulecut.core.phrases import counted
from rulecut.pipeline import saved
from rulecut.pipeline.layout import Layout
from rulecut.pipeline.run import Run
from rulecut.pipeline.steering import with_candidate, with_edits, with_k, without_edits


def command(args: argparse.Namespace) -> None:
    folder, over = args.results, saved.revision(args.results)
    run, listed = reopened(folder, args.dataset)
    kept = _kept(listed, args)
    with Steps() as steps:
        steps("Applying the edits")
        run = without_edits(run) if args.reset or (listed and not kept) else run
        if args.candidate is not None:
            run = with_candidate(run, args.candidate)
        if args.k is not None:
            run = with_k(run, args.k)
        try:
            edits = list(kept)
            for edit in args.edits:
                edits.append(_with_numbers(edit, run, edits))
            run = with_edits(run, edits)
        except BadEdit as error:
            if error.number <= len(kept):
                raise
            raise RulecutError(f"{error.reason} Nothing was changed.") from None
        if not (is_study := Layout(folder).dataset(run.name, "space").exists()):
            run = run.finished(steps)
            write(run, folder, steps, over)
    if is_study:
        _replay_in_workflow(run, folder, over)
    else:
        show(run, folder, brief=not (args.candidate or args.k))


def _kept(edits: Sequence[Mapping[str, Any]], args: argparse.Namespace) -> list[Mapping[str, Any]]:
    if args.undo > len(edits):
        raise RulecutError(f"{args.results} has {counted(len(edits), 'edit')} to undo.")
    kept = [] if args.reset else list(edits[: len(edits) - args.undo])
    if kept and (args.k is not None or args.candidate):
        other = "another candidate" if args.candidate else "another number of segments"
        raise RulecutError(
            f"The {counted(len(kept), 'edit')} in {args.results} would not fit {other}. Add "
            "--reset to drop them."
        )
    return kept


def _with_numbers(
    edit: dict[str, Any], run: Run, earlier: Sequence[Mapping[str, Any]]
) -> dict[str, Any]:
    """Automatic names may change, so the config has the segments' numbers in their place."""
    edited = cache(lambda: with_edits(run, earlier))

    def number(segment: Any) -> Any:
        return by_shown_name(edited(), segment) if isinstance(segment, str) else segment

    if "rename" in edit:
        return {"rename": {number(segment): name for segment, name in edit["rename"].items()}}
    if "merge" in edit:
        return {"merge": list(map(number, edit["merge"]))}
    return edit | {"split": number(edit["split"])} if "split" in edit else edit


def _replay_in_workflow(run: Run, folder: Path, over: str) -> None:
    """A study's folder stays a study: the workflow redoes what the edits touch."""
    from rulecut.cli import run as study

    config, own = saved.load(folder), {key: getattr(run.spec, key) for key in STEERED}
    entry = config["catalogue"][run.name]
    alone = len(config["datasets"]) == 1 and not own.keys() & entry.keys()
    (config if alone else entry).update(own)
    config["clusters"] = run.spec.general["clusters"]
    edited = {run.name: run["edits"]} if run.spec.edits else {}
    study.again(config, folder, over, edited)
