"""The config that a command leaves in its results folder, so that the run can be repeated."""

import math
import re
import unicodedata
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from rulecut.core.errors import RulecutError
from rulecut.core.files import StrPath, write_text
from rulecut.core.notices import notify
from rulecut.core.phrases import counted
from rulecut.pipeline.config import Config, load_yaml
from rulecut.pipeline.layout import Layout
from rulecut.sources import url_scheme

_HEADER = "# Settings of `rulecut run`. Edit them, and run it again with --out and no table.\n"
_TABLE_SUFFIXES = re.compile(r"(\.\w{1,8})?(\.gz)?$", re.IGNORECASE)


def save(config: Config, out: StrPath) -> Path:
    """Write the config into a claimed folder. One that says the same keeps its user's comments."""
    path, config = Layout(out).top("config"), config | {"results": absolute(out)}
    with suppress(RulecutError):
        if load_yaml(path) == config:
            return path
    rules = config.pop("edited_rules") if config.get("edited_rules") else []
    edits = config.pop("edits") if config.get("edits") else []
    lines = [_HEADER, _dumped(config, default_flow_style=None)]
    if rules:
        lines.append(_dumped({"edited_rules": rules}, default_flow_style=False, width=math.inf))
    lines.append("edits:\n" if edits else "")
    for edit in edits:
        text = _dumped(edit, default_flow_style=True, width=math.inf).strip()
        lines.append(f"  - {text[1:-1] if len(edit) == 1 and text.isprintable() else text}\n")
    write_text(path, "".join(lines))
    return path


def load(out: StrPath) -> Config:
    """The folder's config. Its own copy of a table is found even if the folder has moved."""
    layout = Layout(out)
    config = load_yaml(layout.top("config"))
    catalogue = config.get("catalogue")
    for name, entry in catalogue.items() if isinstance(catalogue, dict) else ():
        if isinstance(entry, dict) and was_kept(entry, out, name):
            entry["path"] = absolute(layout.kept_input(name))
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


def kept_edits(out: StrPath, name: str, *, k: int | None = None) -> Config:
    """This table's ``k``, ``edits`` and ``edited_rules`` in ``out``, with a notice, or nothing.

    ``k`` is the one that the user asks for now, which must be the one that the edits start from.
    """
    path = Layout(out).top("config")
    saved = load_yaml(path) if path.is_file() else {}
    entry = saved.get("catalogue", {}).get(name, {})
    kept = {key: entry.get(key, saved.get(key)) for key in ("k", "edits")}
    kept["edited_rules"] = entry.get("edited_rules", saved.get("edited_rules", []))
    if not kept["edits"]:
        return {}
    edits = counted(len(kept["edits"]), "edit")
    if name not in saved.get("datasets", []):
        notify(f"{path} held {edits} of another table, which this run does not keep.")
        return {}
    if k not in (None, kept["k"]):
        raise RulecutError(unfitting_edits(out, kept, k))
    notify(f"Replaying {edits} from {path}. `rulecut edit {out} --reset` drops all edits.")
    return kept


def unfitting_edits(out: StrPath, config: Config, k: int | None) -> str:
    return (
        f"The edits in {out} start from {config.get('k')} segments, and would not fit {k}. "
        f"Drop them with `rulecut edit {out} --reset`, or choose another folder."
    )


def absolute(place: StrPath) -> str:
    """A path that means the same from any folder. An address stays as it is."""
    return str(place if url_scheme(place) else Path(place).expanduser().absolute())


def _dumped(value: Config, **style: Any) -> str:
    return yaml.safe_dump(value, sort_keys=False, allow_unicode=True, **style)
