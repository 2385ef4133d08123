"""A run in memory, written as a results folder."""

import json
from collections.abc import Iterable
from pathlib import Path

from rulecut.cluster.methods import METHODS
from rulecut.core.compute.threads import spread
from rulecut.core.errors import RulecutError
from rulecut.core.files import StrPath, ownership, write_text
from rulecut.core.phrases import listing
from rulecut.pipeline import kinds, saved
from rulecut.pipeline.config import Config, load_yaml
from rulecut.pipeline.layout import STACKED, STUDY_TABLES, Layout
from rulecut.pipeline.result import Result
from rulecut.pipeline.run import Run, is_kept
from rulecut.pipeline.settings import DatasetSettings
from rulecut.pipeline.stages.gather import gather
from rulecut.present.outputs import outputs, write_outputs
from rulecut.workflow.fingerprint import versions


def check_folder(folder: StrPath, config: Config, inputs: Iterable[StrPath] = ()) -> None:
    """Refuse, before any work, a folder in which a save would replace a file of the user's."""
    ownership.check_folder(folder, _outputs(config), [*inputs, *_source(config, folder)])
    _refuse_a_study(folder)


def save(run: Run, folder: StrPath, inputs: Iterable[StrPath] = ()) -> None:
    layout, name, config = Layout(folder), run.name, run.config
    files = {
        layout.dataset(name, *key): (key.kind, stored)
        for key, stored in run.made.items()
        if key.kind
        != "space"  # It follows from the table and its preparation faster than it loads.
    }
    for kind in STACKED:
        details = {"alpha": config["alpha"][0]} if kind != "scores" else {}
        files[layout.top(kind)] = kind, gather(kind, {name: run[kind]}, details=details)[kind]
    if is_kept(config):
        files[layout.kept_input(name)] = "table", run["table"]
        entry = {"path": str(layout.kept_input(name).absolute()), "inherit": False}
        config = config | {"catalogue": {name: entry}}
    with ownership.claim(folder, _outputs(run.config), [*inputs, *_source(run.config, folder)]):
        _refuse_a_study(folder)
        write_text(layout.top("unfinished"), "")
        ownership.remove(folder, _outdated(name))
        spread(lambda path: kinds.save(files[path][0], path, files[path][1]), files)
        saved.save(config, Path(folder))
        record = {"config": config, "inputs": {name: run.digest}, "seed": config["seed"]}
        record["versions"] = versions()
        write_text(layout.top("record"), json.dumps(record, indent=2, default=str))
        write_outputs(Result(Path(folder), name, config["methods"]))
        layout.top("unfinished").unlink()


def _refuse_a_study(folder: StrPath) -> None:
    path = Layout(folder).top("config")
    names = load_yaml(path).get("datasets") if path.is_file() else None
    if isinstance(names, list) and len(names) > 1:
        raise RulecutError(
            f"{folder} holds a study of {listing(names)}, whose settings and edits this would "
            "replace. Choose another folder."
        )


def _source(config: Config, folder: StrPath) -> list[str]:
    (name,) = config["datasets"]
    path = config["catalogue"][name].get("path")
    return [path] if path and Path(path) != Layout(folder).kept_input(name).absolute() else []


def _outputs(config: Config) -> list[Path]:
    layout, (name,) = Layout(""), config["datasets"]
    settings = DatasetSettings(config, name)
    paths = [layout.top(kind) for kind in (*STACKED, "record", "config", "unfinished")]
    paths += [*layout.dataset_tables(name), *outputs(name)]
    for method in settings.methods:
        paths += [layout.dataset(name, kind, method) for kind in ("labels", "trees")]
        shards = range(len(settings.shards(method)))
        paths += [layout.dataset(name, "replicates", method, shard) for shard in shards]
    return paths + [layout.kept_input(name)] * is_kept(config)


def _outdated(name: str) -> list[Path]:
    """What an earlier run may have left that this one would not replace, and would contradict."""
    layout = Layout("")
    return [
        *(layout.top(kind) for kind in ("published", "drift", "partition_figures", *STUDY_TABLES)),
        *(layout.dataset(name, kind) for kind in ("space", "moves", "edits", "figures", "export")),
        *(
            layout.dataset(name, kind, method.name)
            for method in METHODS.values()
            for kind in ("labels", "trees", "replicates")
            if not method.selectable
        ),
    ]
