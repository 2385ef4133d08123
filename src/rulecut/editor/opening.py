"""From a folder, a table or segments in memory to a run, and the folder that keeps it."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from rulecut.api import saving
from rulecut.api.making import segment_settings, spec_for
from rulecut.cluster.editing.history import spelled
from rulecut.cluster.grow.search.precompile import compiling_ahead
from rulecut.cluster.methods import lead, selectable
from rulecut.core.errors import RulecutError
from rulecut.editor.folder import Folder
from rulecut.pipeline import loading, saved
from rulecut.pipeline.config import PREPARED_DEFAULTS, changed, spec_of
from rulecut.pipeline.layout import Layout
from rulecut.pipeline.places import digest
from rulecut.pipeline.run import Progress, Run
from rulecut.pipeline.spec import Spec
from rulecut.pipeline.starting import restarted, started
from rulecut.sources import is_large
from rulecut.tree.tree import Tree

_START = ("candidate", "basis", "k", "target", "per")
"""The settings that decide which rules the edits start from."""


class Opened(NamedTuple):
    folder: Folder
    run: Run
    written: bool = False
    """Whether the folder's results are those of the run."""


def holds_results(place: str | Path) -> bool:
    return any(Layout(place).top(kind).is_file() for kind in ("config", "record", "scores"))


def earlier(out: Path | None) -> list[Path]:
    """The folders in which work may have been left, latest first. No file in them is read."""
    changes = {}
    for path in [out] if out else Path.cwd().glob("*-segments*"):
        with suppress(OSError):
            changes[path] = Layout(path).top("config").stat().st_mtime
    return sorted(changes, key=changes.__getitem__, reverse=True)


def from_folder(path: Path, dataset: str | None, progress: Progress) -> Opened:
    """The config decides, since it may be steps ahead of the results."""
    folder, layout = Folder(path), Layout(path)
    progress(f"Opening {path}")
    if layout.top("config").is_file() and not layout.top("record").is_file():
        config = saved.load(path)
        if len(names := config.get("datasets", [])) != 1:
            raise RulecutError(f"{path} holds no segments.")
        return Opened(folder, _found(spec_of(config, names[0]), None, progress))
    made = loading.load(path, dataset)
    if not made.tree_methods:
        raise RulecutError(f"The last run in {path} had no method that gives rules.")
    if layout.dataset(made.name, "space").exists() or not layout.top("config").is_file():
        return from_run(made, progress)  # A study stays as it is.
    config = saved.with_origin(saved.load(path), layout)
    spec = spec_of(config | {"results": made.spec.general["results"]}, made.name)
    if made.spec.path is None:
        spec = replace(spec, path=None, recipe=made.spec.recipe)
    same_edits = spelled(list(spec.edits)) == spelled(list(made.spec.edits))
    if same_edits and replace(spec, edits=made.spec.edits) == made.spec:
        return Opened(folder, made.under(spec, holding=made.makers), written=True)
    if any(getattr(spec, key) != getattr(made.spec, key) for key in _START):
        made = made.under(changed(made.spec, edits=[]))
    return Opened(folder, restarted(made, spec))


def from_table(place: str, out: Path | None, progress: Progress) -> Opened:
    """A folder that was made of this table before is taken up again, with the rows of today."""
    spec = _spec(place)
    for path in [out] if out else _folders(spec.name):
        if _is_of(path, spec):
            opened = from_folder(path, None, progress)
            if is_large(place) or digest(place) == (run := opened.run).digest:
                return opened
            return Opened(opened.folder, started(run.spec, None, run.history, progress))
        if out and holds_results(out):
            raise RulecutError(f"{out} holds the segments of another table. Choose another folder.")
        if out or not path.exists():
            break
    saving.check_folder(path, spec)
    folder = Folder(path)
    run = _found(spec, place, progress)
    folder.write_config(spec)
    return Opened(folder, run)


def from_upload(file: Path, out: Path | None, progress: Progress) -> Opened:
    """The browser does not say where a file lies, so the new folder keeps a copy."""
    name = saved.table_name(file)
    path = out if out and not out.exists() else _free_folder(name)
    copy = Layout(path).kept_input(name).with_name(file.name)
    path.mkdir(parents=True)
    try:
        copy.parent.mkdir()
        shutil.move(file, copy)
        return from_table(str(copy), path, progress)
    except BaseException:
        shutil.rmtree(path)
        raise


def from_run(run: Run, progress: Progress) -> Opened:
    run, path = run.finished(progress), _free_folder(run.name)
    progress("Writing the report")
    saving.save(run, path)
    return Opened(Folder(path), run, written=True)


def shown(run: Run, progress: Progress) -> Tree:
    """The rules, and no more than they need."""
    before, run.progress = run.progress, progress
    try:
        run["space"]
        return run.shown
    finally:
        run.progress = before


def _found(spec: Spec, X: Any, progress: Progress) -> Run:
    with compiling_ahead(progress):
        run = started(spec, X, None, progress)
        shown(run, progress)
    return run


def _spec(place: str) -> Spec:
    """That of `rulecut segment`."""
    ends = PREPARED_DEFAULTS["clusters"]
    return spec_for(
        place, {}, segment_settings(None, (ends["min"], ends["max"]), lead(selectable()), 0)
    )


def _folders(name: str) -> Iterator[Path]:
    return (Path(f"{name}-segments" + f"-{n}" * (n > 1)).absolute() for n in count(1))


def _free_folder(name: str) -> Path:
    return next(path for path in _folders(name) if not path.exists())


def _is_of(path: Path, spec: Spec) -> bool:
    with suppress(RulecutError):
        entries = saved.load(path).get("catalogue", {}).values()
        return [entry.get("path") for entry in entries] == [spec.path]
    return False
