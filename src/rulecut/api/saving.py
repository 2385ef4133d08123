"""A run in memory, written as a results folder that changes whole or not at all."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from operator import call
from pathlib import Path

from rulecut.cluster.editing.history import History, spelled
from rulecut.core.compute.threads import MANY_ROWS, spread, together
from rulecut.core.errors import RulecutError
from rulecut.core.files import StrPath, ownership, write_text
from rulecut.core.files.swapping import swapping
from rulecut.core.phrases import counted, listing
from rulecut.pipeline import kinds, saved
from rulecut.pipeline.config import choices_in, load_yaml
from rulecut.pipeline.graph import SPACE, jobs
from rulecut.pipeline.history import kept_history
from rulecut.pipeline.layout import STACKED, STUDY_TABLES, Layout
from rulecut.pipeline.result import Result
from rulecut.pipeline.run import Run
from rulecut.pipeline.spec import Config, Spec
from rulecut.pipeline.stages.gather import gather
from rulecut.present.outputs import outputs, write_outputs
from rulecut.tree.shapes import shape
from rulecut.workflow.fingerprint import versions


def check_folder(folder: StrPath, spec: Spec, inputs: Iterable[StrPath] = ()) -> None:
    """Refuse, before any work, a folder in which a save would replace a file of the user's."""
    ownership.check_folder(folder, _outputs(spec), [*inputs, *_source(spec, folder)])
    _refuse_a_study(folder)


def save(
    run: Run, folder: StrPath, inputs: Iterable[StrPath] = (), *, over: str | None = None
) -> None:
    """``over`` is the revision to replace. Without one, the run must go on from any edits."""
    run = run.finished()
    with claimed(folder, run.spec, inputs):
        if over is None:
            _refuse_to_lose_edits(run, folder)
        else:
            saved.check_revision(folder, over)
        write(run, folder)


@contextmanager
def claimed(folder: StrPath, spec: Spec, inputs: Iterable[StrPath] = ()) -> Iterator[None]:
    with ownership.claim(folder, _outputs(spec), [*inputs, *_source(spec, folder)]):
        _refuse_a_study(folder)
        yield


def write(run: Run, folder: StrPath, *, with_config: bool = True) -> None:
    """A finished run, into a claimed folder."""
    config = config_in(folder, run.spec)
    with swapping(folder, ownership.ours(folder, _outdated(run.name))) as draft:
        if with_config:
            saved.save(choices_in(config), folder, draft)
        _write(run, config, Layout(draft))


def config_in(folder: StrPath, spec: Spec) -> Config:
    """The complete config. For rows that came from no file, it names the folder's copy of them."""
    if spec.path is None:
        path = str(Layout(folder).kept_input(spec.name).absolute())
        gone: Config = dict.fromkeys(("url", "file", "sha256", "table", "query", "sample_rows"))
        spec = replace(spec, path=path, recipe={}, **gone)
    return spec.config()


def _write(run: Run, config: Config, draft: Layout) -> None:
    shown = Result(run.name, run.methods, run.made, draft)
    jobs = partial(write_outputs, shown), partial(_write_stages, run, config, draft)
    together(jobs, parallel=run.is_parallel)


def _write_stages(run: Run, config: Config, draft: Layout) -> None:
    name, spec = run.name, run.spec
    files = {draft.dataset(name, *key): (key.kind, run[key]) for key in run.makers if key != SPACE}
    for kind in STACKED:
        details = {"alpha": spec.general["alpha"][0]} if kind != "scores" else {}
        files[draft.top(kind)] = kind, gather(kind, {name: run[kind]}, details=details)[kind]
    if spec.path is None:
        files[draft.kept_input(name)] = "table", run["table"]
    saves = (partial(kinds.save, kind, path, stored) for path, (kind, stored) in files.items())
    spread(call, saves, parallel=run.table["rows"] >= MANY_ROWS)
    record = {"config": config, "inputs": {name: run.digest}, "seed": spec.seed}
    record["versions"] = versions()
    write_text(draft.top("record"), json.dumps(record, indent=2, default=str))


def _refuse_to_lose_edits(run: Run, folder: StrPath) -> None:
    for name, own in saved.edits_in(folder).items():
        edits, ours = own["edits"], run.spec.edits
        continues = [*map(spelled, edits)] == [*map(spelled, ours[: len(edits)])]
        if continues and (kept := kept_history(Layout(folder), name)):
            theirs = History.from_json(kept.details["history"]).shared_with(edits)
            steps = History.from_json(run["edits"].details["history"]).steps
            if theirs and (tree := theirs[-1].tree) and (mine := steps[len(theirs) - 1].tree):
                continues = shape(tree) == shape(mine)
        if not continues:
            raise RulecutError(
                f"{folder} holds {counted(len(edits), 'edit')} that these segments lack. To go on "
                "from them, start with load_segments. Otherwise choose another folder, or pass "
                "discard_edits=True."
            )


def _refuse_a_study(folder: StrPath) -> None:
    path = Layout(folder).top("config")
    names = load_yaml(path).get("datasets") if path.is_file() else None
    if isinstance(names, list) and len(names) > 1:
        raise RulecutError(
            f"{folder} holds a study of {listing(names)}, whose settings and edits this would "
            "replace. Choose another folder."
        )


def _source(spec: Spec, folder: StrPath) -> list[str]:
    kept = Layout(folder).kept_input(spec.name).absolute()
    return [spec.path] if spec.path and Path(spec.path) != kept else []


def _outputs(spec: Spec) -> list[Path]:
    layout, name = Layout(""), spec.name
    paths = [layout.top(kind) for kind in (*STACKED, "record", "config")]
    paths += [layout.dataset(name, *key) for job in jobs(spec) for key in job.outputs]
    return paths + outputs(name) + [layout.kept_input(name)] * (spec.path is None)


def _outdated(name: str) -> list[Path]:
    """What an earlier run may have left that would contradict this one."""
    layout, tops = Layout(""), ("published", "drift", "partition_figures", *STUDY_TABLES)
    return [*map(layout.top, (*tops, "unfinished", "last_finished")), layout.dataset_folder(name)]
