"""Which of a folder's files hold a table's rows, and which columns their paths add."""

import json
import re
from collections import defaultdict
from contextlib import suppress
from pathlib import PurePosixPath
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.dataset as ds
from pyarrow import fs

from rulecut.core.errors import RulecutError
from rulecut.core.notices import notify
from rulecut.sources import notices

_TABLE_FORMATS = {
    "_delta_log": "a Delta Lake table",
    ".hoodie": "a Hudi table",
    "_spark_metadata": "the output of a Spark stream",
}
_ICEBERG = re.compile(r"(^|/)metadata/[^/]+\.metadata\.json(\.gz)?$")
_MARKER = re.compile(r"_(started|committed)_(\w+)")
_TRANSACTION = re.compile(r"tid-(\d+)-")
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


def table_files(system: fs.FileSystem, folder: str, name: str) -> list[str]:
    """In order. A table whose log says which files count is refused."""
    listed = system.get_file_info(fs.FileSelector(folder, recursive=True))
    within = {info.path[len(folder) :].strip("/"): info for info in listed}
    for path in (*within, *_marks_above(system, folder)):
        kinds = [kind for mark, kind in _TABLE_FORMATS.items() if mark in path.split("/")]
        for kind in ["an Iceberg table"] if _ICEBERG.search(path) else kinds:
            raise RulecutError(
                f"{name} holds files of {kind}, and only its log says which of them count. Open "
                "the table with its own library or with Spark, and pass that."
            )
    folders: dict[str, list[fs.FileInfo]] = defaultdict(list)
    for path, info in within.items():
        if info.is_file and not any(map(_is_hidden, path.split("/")[:-1])):
            folders[path.rpartition("/")[0]].append(info)
    files = sorted(path for own in folders.values() for path in _committed(system, own))
    if passed := sum(map(_holds_rows, (i for own in folders.values() for i in own))) - len(files):
        notify(notices.uncommitted_files(name, passed))
    return files


def partitioning(folder: str, files: list[str], stored: pa.Schema) -> ds.Partitioning:
    """A subfolder ``year=2024`` gives a column. It has numbers only if that loses no sign."""
    values: dict[str, set[str]] = defaultdict(set)
    for part in {part: 0 for file in files for part in file[len(folder) :].split("/")[:-1]}:
        key, is_pair, value = map(unquote, part.partition("="))
        if is_pair and key not in stored.names:
            values[key] |= {value} - {_NO_VALUE}
    whole = {
        k for k, own in values.items() if all(re.fullmatch(r"0|-?[1-9]\d{0,17}", v) for v in own)
    }
    fields = [(key, pa.int64() if key in whole else pa.string()) for key in values]
    return ds.partitioning(pa.schema(fields), flavor="hive")


def _marks_above(system: fs.FileSystem, folder: str) -> list[str]:
    """What shows that the folder is a part of such a table."""
    found: list[str] = []
    for parent in (parent for parent in PurePosixPath(folder).parents if parent.name):
        with suppress(OSError):  # A user may be allowed to see only the folder itself.
            marks = system.get_file_info([f"{parent}/{mark}" for mark in _TABLE_FORMATS])
            found += [info.base_name for info in marks if info.type == fs.FileType.Directory]
            if f"{folder}/".startswith(f"{parent}/data/"):
                beside = fs.FileSelector(f"{parent}/metadata", allow_not_found=True)
                found += [f"metadata/{info.base_name}" for info in system.get_file_info(beside)]
    return found


def _committed(system: fs.FileSystem, files: list[fs.FileInfo]) -> list[str]:
    """Databricks leaves the files of failed and replaced writes, and lists those that count."""
    begun, added, removed = set(), set(), set()
    for info in files:
        if marker := _MARKER.fullmatch(info.base_name):
            begun.add(marker[2])
            if marker[1] == "committed":
                with system.open_input_stream(info.path) as stream:
                    text = stream.read().decode(errors="replace")
                try:
                    changes = json.loads(text[text.index("{") :])
                    added |= set(changes.get("added", ()))
                    removed |= set(changes.get("removed", ()))
                except (ValueError, TypeError):
                    raise _in_doubt(info.path, "cannot be read") from None
    kept = []
    for info in filter(_holds_rows, files):
        write = _TRANSACTION.search(name := info.base_name)
        if begun and not (write or name in added or name in removed):
            raise _in_doubt(info.path, "is not listed in the _committed files beside it")
        if name not in removed and (name in added or not (write and write[1] in begun)):
            kept.append(info.path)
    return kept


def _in_doubt(path: str, fault: str) -> RulecutError:
    return RulecutError(
        f"{path} {fault}, so it is not known which rows count. Open the folder with Databricks, "
        "and pass the DataFrame."
    )


def _holds_rows(info: fs.FileInfo) -> bool:
    """Some programs mark each folder in a bucket with an empty object."""
    name = info.base_name
    marks_folder = name.endswith("_$folder$") or (not info.size and "parq" not in name)
    return not (marks_folder or name[0] in "._")


def _is_hidden(folder: str) -> bool:
    return folder[0] in "._" and "=" not in folder
