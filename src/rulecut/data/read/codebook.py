"""What people call a table's columns and codes: by the user's codebook, or the file's labels."""

import re
import textwrap
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import yaml

from rulecut.core.errors import RulecutError
from rulecut.core.files import StrPath
from rulecut.core.options import option
from rulecut.core.phrases import listing
from rulecut.data.names import find_name, name_key
from rulecut.data.options import FileOptions
from rulecut.data.read.files import load_grid, naming
from rulecut.data.read.grid.cells import About
from rulecut.data.scales.vocabulary import languages_of
from rulecut.data.written.spelling import tidy

Source = StrPath | Mapping[Any, Any]
Codebook = dict[str, dict[str, Any]]
"""For each column, its ``title`` and the names of its ``levels`` by code."""

_HEADINGS = {
    "column": ("column", "variable", "name", "field", "variablename", "columnname"),
    "code": ("code", "value", "level"),
    "levels": ("levels", "codes", "values", "labels", "valuelabels"),
    "label": ("valuelabel", "meaning", "label"),
    "title": ("title", "variablelabel", "question", "description", "label"),
}
_LONGEST_TITLE = 60


def load_codebook(source: Source) -> Codebook:
    """A codebook in its one plain form, which is also a valid ``codebook`` option."""
    if isinstance(source, Mapping):
        return {str(name): _entry(name, entry) for name, entry in source.items()}
    is_yaml = Path(source).suffix.lower() in (".yaml", ".yml", ".json")
    with naming(source):
        return load_codebook(_load_yaml(source) if is_yaml else _from_table(source))


def load_scales(source: Source) -> Mapping[str, Any]:
    """The user's scales as a mapping, which is also a valid ``scales`` option."""
    with nullcontext() if isinstance(source, Mapping) else naming(source):
        sections = source if isinstance(source, Mapping) else _load_yaml(source)
        languages_of(sections)
    return sections


def _load_yaml(path: StrPath) -> Mapping[str, Any]:
    """Every value stays text, so that the answer No does not become False."""
    try:
        content = yaml.load(Path(path).read_bytes(), yaml.BaseLoader)
    except OSError as error:
        raise RulecutError(f"The file cannot be read ({error.strerror}).") from None
    except yaml.YAMLError as error:
        raise RulecutError(f"This is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(content, Mapping):
        raise RulecutError("Expected lines of the form `name: value`.")
    return content


def for_columns(codebook: Codebook, names: Sequence[str]) -> Codebook:
    """The entries under the table's own names."""
    entries: Codebook = {}
    problems = []
    for given, entry in codebook.items():
        try:
            if entries.setdefault(find_name(given, names, "codebook"), entry) is not entry:
                problems.append(f"{option('codebook')} names the column {given!r} twice.")
        except RulecutError as error:
            problems.append(str(error))
    shown = Counter(entries.get(name, {}).get("title") or name for name in names)
    if repeated := [title for title, count in shown.items() if count > 1]:
        problems.append(f"{option('codebook')} calls several columns {listing(repeated)}.")
    if problems:
        raise RulecutError(" ".join(problems))
    return entries


def titles(codebook: Codebook, about: Mapping[str, About]) -> dict[str, str]:
    """A title for each column that has one. No two are the same, or another column's name."""
    found = {name: entry["title"] for name, entry in codebook.items() if entry["title"]}
    options = {
        name: _short_forms(name, own.label)
        for name, own in about.items()
        if name not in found and own.label and own.label not in name
        if own.titled or re.fullmatch(r"[A-Za-z]{1,3}\d[\w.]*", name)
    }
    uses = Counter(form for forms in options.values() for form in set(forms))
    uses.update([*about, *found.values()])
    for name, forms in options.items():
        found[name] = next((form for form in forms if uses[form] == 1), "")
    return found


def _short_forms(name: str, label: str) -> list[str]:
    """From the best. A grid's label is its question, a dash, and the item."""
    label = " ".join(label.replace(" - Selected Choice", "").split())
    forms = [label] if len(label) <= _LONGEST_TITLE else [label.rpartition(" - ")[2], label]
    forms = [textwrap.shorten(form, _LONGEST_TITLE, placeholder="…") for form in forms]
    forms = [label[:_LONGEST_TITLE] + form if form == "…" else form for form in forms]
    return [*forms, f"{name}: {forms[0]}"]


def _entry(name: object, entry: Any) -> dict[str, Any]:
    title = entry
    levels: Any = {}
    if isinstance(entry, Mapping):
        keys = {key: _heading(key, ("levels", "title")) for key in entry}
        title, levels = "", entry
        if all(keys.values()):
            own = {keys[key]: value for key, value in entry.items()}
            title, levels = own.get("title", ""), own.get("levels") or {}
    if not isinstance(levels, Mapping) or not all(
        isinstance(text, str) for text in (title, *levels.values())
    ):
        raise RulecutError(
            f"The codebook's entry for {name!r} must be a title, or hold `title` and `levels`, "
            "as in {title: Region, levels: {1: North, 2: South}}."
        )
    levels = {tidy(str(code)): " ".join(text.split()) for code, text in levels.items() if text}
    if repeated := [text for text, count in Counter(levels.values()).items() if count > 1]:
        raise RulecutError(f"The codebook calls several codes of {name!r} {listing(repeated)}.")
    return {"title": " ".join(title.split()), "levels": levels}


def _heading(text: object, roles: Sequence[str]) -> str | None:
    return next((role for role in roles if name_key(text) in _HEADINGS[role]), None)


def _from_table(path: StrPath) -> Codebook:
    grid = load_grid(path, FileOptions(header=True))
    grid.refuse()
    has_codes = any(_heading(name, ["code"]) for name in grid.data)
    roles = [role for role in _HEADINGS if role != "label" or has_codes]
    found: dict[str | None, str] = {}
    for name in reversed(grid.data):  # Of two columns called label, the later is the code's.
        found.setdefault(
            _heading(name.removesuffix(".1"), [r for r in roles if r not in found]), name
        )
    if (
        "column" not in found
        or not {"title", "levels", "label"} & set(found)
        or (has_codes and "label" not in found)
    ):
        raise RulecutError(
            "A codebook has the headings `column` and `title` and, for codes, `code` and `label`. "
            f"This one has {listing(grid.data)}."
        )
    cells = {role: grid.cells(name) for role, name in found.items() if role}
    texts = {role: own.text.take(own.codes).to_pylist() for role, own in cells.items()}
    codebook: Codebook = {}
    name = ""
    for i, values in enumerate(zip(*texts.values(), strict=True)):
        row = dict.fromkeys(_HEADINGS, "") | dict(zip(texts, values, strict=True))
        name = row["column"] or name  # A column's further codes need not repeat its name.
        entry = codebook.setdefault(name, {"title": row["title"], "levels": {}})
        entry["title"] = entry["title"] or row["title"]
        listed = re.split(r"[;|\n]|,(?=[^,=]*=)", row["levels"])
        pairs = [re.split("[=:]", item, maxsplit=1) for item in listed if item.strip()]
        pairs += [[row["code"], row["label"]]] * bool(row["code"] or row["label"])
        if not name or not all(len(pair) == 2 and all(map(tidy, pair)) for pair in pairs):
            raise RulecutError(
                f"In {grid.places(i)}, a column, a code or its label is lacking. Several codes in "
                "one cell are written as 1=North; 2=South."
            )
        labels = [(tidy(code), tidy(label)) for code, label in pairs]
        if row["title"] not in ("", entry["title"]) or any(
            entry["levels"].setdefault(code, label) != label for code, label in labels
        ):
            raise RulecutError(f"In {grid.places(i)}, {name!r} or its code gets a second name.")
    return codebook
