"""The config that a command leaves in its results folder, so that the run can be repeated."""

import math
import re
import unicodedata
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from rulecut.core.errors import RulecutError
from rulecut.core.files import StrPath, sha256, write_text
from rulecut.core.files.swapping import settle
from rulecut.core.phrases import counted
from rulecut.pipeline.config import Config, load_yaml
from rulecut.pipeline.layout import Layout
from rulecut.pipeline.spec import files_in
from rulecut.sources import url_scheme

_HEADER = "# Settings of `rulecut run`. Edit them, and run it again with --out and no table.\n"
_WITH_EDITS = (
    *("edits", "k", "basis", "candidate", "prepare", "explain"),
    *("per", "where", "means", "target", "assign_by"),
)
_TABLE_SUFFIXES = re.compile(r"(\.\w{1,8})?(\.gz)?$", re.IGNORECASE)


def save(config: Config, out: StrPath, draft: StrPath | None = None) -> Path:
    """Write the config of a claimed folder. One that says the same keeps its user's comments."""
    path, config = Layout(out).top("config"), config | {"results": absolute(out)}
    with suppress(RulecutError):
        if load_yaml(path) == config:
            return path
    edits = config.pop("edits") if config.get("edits") else []
    lines = [_HEADER, _dumped(config, default_flow_style=None), "edits:\n" if edits else ""]
    for edit in edits:
        text = _dumped(edit, default_flow_style=True, width=math.inf).strip()
        lines.append(f"  - {text[1:-1] if len(edit) == 1 and text.isprintable() else text}\n")
    write_text(Layout(draft or out).top("config"), "".join(lines))
    return path


def load(out: StrPath) -> Config:
    """The folder's config. Its own copy of a table is found even if the folder has moved."""
    settle(out)
    layout = Layout(out)
    config = load_yaml(layout.top("config"))
    catalogue = config.get("catalogue")
    for name, entry in catalogue.items() if isinstance(catalogue, dict) else ():
        if isinstance(entry, dict) and was_kept(entry, out, name):
            entry["path"] = absolute(layout.kept_input(name))
    return config


def with_origin(config: Config, layout: Layout) -> Config:
    """Format 2 kept a database's table or query, and the size of the sample, with the rows."""
    from rulecut.core import store

    for name, entry in config.get("catalogue", {}).items():
        if store.kind_of(path := layout.dataset(name, "table")) == "table":
            origin = store.details(path, "table")["source"].get("origin", {})
            own = (key for key in ("table", "query", "sample_rows") if origin.get(key))
            entry.update({key: origin[key] for key in own} | entry)
    return config


def was_kept(entry: Config, out: StrPath, name: str) -> bool:
    """Whether the table is the folder's own copy of rows that came from no file."""
    if Path(str(entry.get("path"))).parts[-2:] != Layout("").kept_input(name).parts:
        return False
    from rulecut.core import store  # Arrow is slow to import, and most runs never come here.

    return store.kind_of(Layout(out).kept_input(name)) == "table"


def table_name(path: StrPath) -> str:
    """The name that a table has in the results, from that of its file."""
    file = Path(str(path).partition("?")[0] if url_scheme(path) else path).absolute().name
    stem = unicodedata.normalize("NFC", _TABLE_SUFFIXES.sub("", file, count=1))
    return re.sub(r"[^\w.-]+", "_", stem).strip("_.-")[:60] or "table"


def edits_in(out: StrPath) -> dict[str, Config]:
    """For each of the folder's tables that has edits: those, and the settings that they rest on."""
    settle(out)
    saved = load(out) if Layout(out).top("config").is_file() else {}
    entries = {name: saved.get("catalogue", {}).get(name, {}) for name in saved.get("datasets", [])}
    layered = {name: saved | entry for name, entry in entries.items()}
    return {
        name: {key: own[key] for key in _WITH_EDITS if own.get(key) is not None}
        for name, own in layered.items()
        if own.get("edits")
    }


def kept_edits(out: StrPath, name: str, *, k: int | None = None) -> Config:
    """What a new run of that table keeps. ``k`` must be the one that the edits start from."""
    found = edits_in(out)
    for other in found.keys() - {name}:
        raise RulecutError(lost_edits(out, other, found[other]))
    if (kept := found.get(name, {})) and k not in (None, kept.get("k")):
        raise RulecutError(unfitting_edits(out, kept, k))
    return kept


def lost_edits(out: StrPath, name: str, config: Config) -> str:
    return (
        f"{out} holds {counted(len(config['edits']), 'edit')} of the table {name!r}, which this "
        f"would lose. To keep those segments on the new rows, add --name {name}. Otherwise choose "
        f"another folder, or drop them with `rulecut edit {out} --reset`."
    )


def unfitting_edits(out: StrPath, config: Config, k: int | None) -> str:
    return (
        f"The edits in {out} start from {config.get('k')} segments, and would not fit {k}. "
        f"Drop them with `rulecut edit {out} --reset`, or choose another folder."
    )


def absolute(place: StrPath) -> str:
    """A path that means the same from any folder. An address stays as it is."""
    return str(place if url_scheme(place) else Path(place).expanduser().absolute())


def with_absolute_files(recipe: Config) -> Config:
    return recipe | {key: absolute(file) for key, file in files_in(recipe).items()}


def _dumped(value: Config, **style: Any) -> str:
    return yaml.safe_dump(value, sort_keys=False, allow_unicode=True, **style)


def revision(out: StrPath) -> str:
    """Changes with the folder's settings and results. Take it before reading them."""
    settle(out)
    paths = (Layout(out).top(kind) for kind in ("config", "record"))
    return " ".join(sha256(path) if path.is_file() else "-" for path in paths)


def check_revision(out: StrPath, expected: str) -> None:
    if revision(out) != expected:
        raise RulecutError(
            f"{out} was changed by someone else meanwhile, so nothing was saved. Try again."
        )
