"""A results folder, read back. Folders of earlier formats are brought up to date here."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from rulecut.cluster.methods import METHODS
from rulecut.core import store
from rulecut.core.errors import RulecutError
from rulecut.core.files import StrPath
from rulecut.core.files.swapping import steadily
from rulecut.core.notices import notify
from rulecut.core.options import option
from rulecut.core.phrases import choices, listing
from rulecut.pipeline import kinds, notices
from rulecut.pipeline.config import changed, spec_of
from rulecut.pipeline.graph import SPACE, TABLE, outputs_of
from rulecut.pipeline.history import kept_history
from rulecut.pipeline.layout import Layout
from rulecut.pipeline.result import Result
from rulecut.pipeline.run import Run
from rulecut.pipeline.saved import edits_in, was_kept, with_origin

T = TypeVar("T")

_LASTING = ("trees", "labels", "preparation", "axes", "hierarchy", "fidelity", "fidelity_curve")
"""These kinds of an earlier format are kept. What was measured of them is measured again."""


def load(folder: StrPath, dataset: str | None = None) -> Run:
    """One of a folder's data sets, under the spec that made it. It needs the folder no longer."""
    return _reading(folder, lambda layout: _run(layout, Path(folder), dataset))


def looking(folder: StrPath, dataset: str | None, look: Callable[[Result], T]) -> T:
    """What ``look`` takes from a folder, of which only the files that it asks for are read."""
    if _never_finished(Layout(folder)) and not edits_in(folder):  # Some tables may be done.
        notify(notices.never_finished(str(folder)))
        return look(_result(Layout(folder), Path(folder), dataset))
    return _reading(folder, lambda layout: look(_result(layout, Path(folder), dataset)))


def _never_finished(layout: Layout) -> bool:
    last = Layout(layout.top("last_finished"))
    return layout.top("unfinished").exists() and not last.top("record").is_file()


def _reading(folder: StrPath, read: Callable[[Layout], T]) -> T:
    if _never_finished(layout := Layout(folder)):
        raise RulecutError(
            f"The last run in {folder} has not finished. Run it again with --out and no table."
        )
    if layout.top("unfinished").exists():
        notify(notices.last_finished(str(folder)))
        return read(Layout(layout.top("last_finished")))
    return steadily(folder, layout.top("record"), lambda: read(layout))


def _run(layout: Layout, folder: Path, dataset: str | None) -> Run:
    try:
        record = json.loads(layout.top("record").read_text(encoding="utf-8"))
        config = with_origin(dict(record["config"]), layout)
    except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
        raise RulecutError(
            f"{folder} holds no segments. Give a folder that `rulecut segment`, `rulecut run` or "
            "Segments.save wrote."
        ) from None
    name = _one_of(config["datasets"], dataset, folder)
    if not (path := layout.dataset(name, "table")).exists():
        raise RulecutError(f"{path} is gone. Run the table again to rebuild it.")
    table, entry = kinds.load("table", path), config["catalogue"][name] | {"inherit": False}
    if was_kept(entry, folder, name):
        del entry["path"]
    spec = spec_of(config | {"catalogue": {name: entry}}, name)
    keys = [key for key in Run(spec, {}).makers if key not in (TABLE, SPACE)]
    if store.version(path, "table") < store.FORMAT_VERSION:
        keys = [key for key in keys if key.kind in _LASTING and key not in outputs_of("edited")]
        if spec.k is None and (choice := layout.dataset(name, "choice")).exists():
            spec = changed(spec, k=store.details(choice, "choice")["k"])
    paths = {key: layout.dataset(name, *key) for key in keys}
    made = {key: kinds.load(key.kind, path) for key, path in paths.items() if path.exists()}
    history = kept_history(layout, name) if spec.edits else None
    run = Run(spec, {TABLE: table} | made, record["inputs"][name], history)
    if table.details["source"].get("sampled"):
        from rulecut.pipeline.sampled import resumed

        return resumed(run)
    return run


def _result(layout: Layout, folder: Path, dataset: str | None) -> Result:
    found = {key: path for key, path in layout.existing("trees").items() if key[1] in METHODS}
    if not found:
        raise RulecutError(
            f"{folder} holds no rule trees. Give the folder of a `rulecut segment`, or of a "
            "`rulecut run` with a method that gives rules."
        )
    # Trees of tables and methods that have left the config stay on disk, and may be out of date.
    if (scores := layout.top("scores")).exists():
        scored = set(store.read(scores, "scores", ["dataset", "method"]).itertuples(False, None))
        since = scores.stat().st_mtime  # Newer trees are of a run that did not reach its end.
        found = {
            key: path
            for key, path in found.items()
            if key in scored or (METHODS[key[1]].selectable and path.lstat().st_mtime > since)
        }
    if not found:
        raise RulecutError(f"The last run in {folder} had no method that gives rules.")
    name = _one_of(sorted({name for name, _ in found}), dataset, folder)
    return Result(name, [method for own, method in found if own == name], layout=layout)


def _one_of(names: list[str], dataset: str | None, folder: Path) -> str:
    if dataset is None and len(names) != 1:
        raise RulecutError(f"{folder} holds {listing(names)}. Choose one with {option('dataset')}.")
    if (name := dataset or names[0]) not in names:
        raise RulecutError(f"{folder} has no table {name!r}. {choices(name, names)}")
    return name
