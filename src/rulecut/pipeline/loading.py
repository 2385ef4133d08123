"""A results folder, read back as a run in memory."""

import json

from rulecut.core import store
from rulecut.core.errors import RulecutError
from rulecut.core.files import StrPath
from rulecut.core.phrases import choices, listing
from rulecut.pipeline import kinds
from rulecut.pipeline.config import Config, resolve
from rulecut.pipeline.home import workflow_root
from rulecut.pipeline.layout import Layout
from rulecut.pipeline.run import IN_MEMORY, Key, Run
from rulecut.pipeline.saved import was_kept
from rulecut.pipeline.settings import OWN_OPTIONS, DatasetSettings

_LASTING = ("table", "trees", "labels", "choice")
_LOADED = (
    "table",
    "choice",
    "preparation",
    "axes",
    "evidence",
    "edits",
    "fidelity",
    "fidelity_curve",
)


def load(folder: StrPath, dataset: str | None = None) -> Run:
    """The costly stages of one of a folder's data sets, under the config that made them."""
    layout, record = Layout(folder), recorded(folder)
    config = of_one_dataset(record["config"], dataset, folder)
    (name,) = config["datasets"]
    settings = DatasetSettings(config, name)
    keys = [Key(kind) for kind in _LOADED]
    keys += [Key(kind, method) for method in settings.methods for kind in ("labels", "trees")]
    keys += [
        Key("replicates", method, shard)
        for method in settings.resampled
        for shard in range(len(settings.shards(method)))
    ]
    paths = {key: layout.dataset(name, *key) for key in keys}
    if not paths[Key("table")].exists():
        raise RulecutError(f"{paths[Key('table')]} is gone. Run the table again to rebuild it.")
    if store.version(paths[Key("table")], "table") < store.FORMAT_VERSION:
        # Trees and labels last. What was measured of them is measured again, in today's layout.
        paths = {key: path for key, path in paths.items() if key.kind in _LASTING}
    made = {key: kinds.load(key.kind, path) for key, path in paths.items() if path.exists()}
    if was_kept(config["catalogue"][name], folder, name):
        config["catalogue"][name] = {"path": IN_MEMORY, "inherit": False}
    run = Run(config, made, record["inputs"][name])
    if run["table"].details["source"].get("sampled"):
        from rulecut.pipeline.sampled import resumed

        return resumed(run, folder)
    return run


def recorded(folder: StrPath) -> dict[str, Config]:
    """The record of the folder's last run."""
    layout = Layout(folder)
    if layout.top("unfinished").exists():
        raise RulecutError(
            f"The last run in {folder} has not finished. Run it again with --out and no table."
        )
    try:
        record = json.loads(layout.top("record").read_text(encoding="utf-8"))
        return record | {"config": dict(record["config"])}
    except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
        raise RulecutError(
            f"{folder} holds no segments. Give a folder that `rulecut segment`, `rulecut run` or "
            "Segments.save wrote."
        ) from None


def of_one_dataset(config: Config, dataset: str | None, folder: StrPath) -> Config:
    """The complete config of one data set alone, with its own options at the top."""
    names = config["datasets"]
    if dataset is None and len(names) != 1:
        raise RulecutError(f"{folder} holds {listing(names)}. Choose one as the dataset.")
    if (name := dataset or names[0]) not in names:
        raise RulecutError(f"{folder} has no table {name!r}. {choices(name, names)}")
    entry = config["catalogue"][name] | {"inherit": False}
    own = {key: entry.pop(key) for key in OWN_OPTIONS if key in entry}
    alone = {"datasets": [name], "catalogue": {name: entry}, "studies": [], "results": "."}
    return resolve(config | own | alone, workflow_root()) | {"catalogue": {name: entry}}
