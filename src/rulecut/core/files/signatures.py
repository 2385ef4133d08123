"""Telling from its content that rulecut wrote a file which has no receipt.

Such are Parquet files, logs and the config, the files of release 0.1.0, and files that lie outside
a results folder.
"""

import os
import re
import zipfile
from pathlib import Path

from rulecut.core.files import written_digests

_HEAD_BYTES = 1 << 14
_STAMP = re.compile(rb'\x07rulecut\x18.{1,5}\{"details": ', re.DOTALL)
_SINGLE_KIND = re.compile(rb'"format_version": \d+, "kind": "(predictions|transfers)"\}')
_SVG = rb'<\?xml [^>]*>\s<!DOCTYPE svg [^>]*>\s<svg xmlns:xlink=[^>]*version="1.1">\s <defs>'
_FIGURES = "explained-inertia|gaps|held-out|gap-statistic|dendrogram|map"
_TEXT = rb'"(?:[^"]|"")*"'
_HEADS = {
    r"config\.yaml": rb"# Settings of `rulecut ",
    r"report\.html": rb"(?s)<!doctype html>.{,999}rulecut report</title>",
    r"run\.json": rb'\{\s+"config": \{\s+"(agreement|results)": ',
    r"logs/snakemake\.log": rb"(?s).{,4000}(`rulecut run`|Using profile|Building DAG|snakemake)",
    r"logs/.*\.log": rb'settings: \{.*"code": "',
    rf"datasets/[^/]+/figures/({_FIGURES})\.svg": _SVG,
    r"partitions/figures/[^/]+-(distribution|mean|std)\.svg": _SVG,
    r"datasets/[^/]+/export/README\.txt": rb"labels\.csv holds each row's id",
    r"datasets/[^/]+/export/labels\.csv": _TEXT + rb',"\w+_k\d+"[,\n]',
    r"datasets/[^/]+/export/rules\.csv": rb'\xef\xbb\xbf"method","k","cluster","rows","rule"',
}
"""For each place in a results folder, how rulecut's own file begins there."""
_SINGLE_HEADER = re.compile(
    _TEXT + rb'([,\t])("from"\1"to"|"cluster"(\1"(name|segment)")?\1"flag"(\1"(name|segment)")?)\n'
)
_PAGE = re.compile(rb'<meta name="generator" content="rulecut')


def is_result(folder: Path, path: Path, *, used: bool) -> bool:
    """Whether ``path`` is what a run writes at that place. ``used``: a run has held ``folder``."""
    name = Path(os.path.relpath(path, folder)).as_posix()
    if path.suffix == ".parquet":
        if footer := parquet_footer(path):
            return bool(_STAMP.search(footer))
        return used and b"PAR1".startswith(_head(path)[:4])  # Cut short.
    if re.fullmatch(r"datasets/[^/]+/export/((labels|rules|segments)\.xlsx|segments\.pptx)", name):
        return _is_workbook(path)
    if source := re.fullmatch(r"datasets/([^/]+)/source", name):
        return used and (folder / "logs" / "download" / f"{source[1]}.log").is_file()
    head = _head(path)
    if re.fullmatch(r"benchmarks/.*\.tsv", name):
        return used and head.startswith(b"s\th:m:s\t")
    if name == "config.yaml" and used and _is_edited_config(folder, path):
        return True
    return any(re.fullmatch(place, name) and re.match(own, head) for place, own in _HEADS.items())


def is_single_output(path: Path) -> bool:
    """Whether a command wrote ``path`` as its one file: labels, the rows that move, or a page."""
    suffix = path.suffix.lower()
    if suffix == ".parquet":
        return bool(_SINGLE_KIND.search(parquet_footer(path)))
    if suffix == ".xlsx":
        return _is_workbook(path)
    head = _head(path)
    return bool(_PAGE.search(head) if suffix == ".html" else _SINGLE_HEADER.match(head))


def parquet_footer(path: Path) -> bytes:
    """The metadata at the end of a Parquet file, or nothing if the file is cut short."""
    with path.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(0, size - 8))
        ending = file.read()
        length = int.from_bytes(ending[:4], "little")
        if ending[4:] != b"PAR1" or length > size - 12:
            return b""
        file.seek(size - 8 - length)
        return file.read(length)


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_HEAD_BYTES)


def _is_workbook(path: Path) -> bool:
    """rulecut's workbooks have a fixed date of last change, which any other program renews."""
    try:
        with zipfile.ZipFile(path) as book, book.open("docProps/core.xml") as properties:
            return b"2000-01-01T00:00:00Z</dcterms:modified>" in properties.read(_HEAD_BYTES)
    except (zipfile.BadZipFile, KeyError):
        return False


def _is_edited_config(folder: Path, path: Path) -> bool:
    """A program that edits the saved config drops its heading, but keeps its keys."""
    text = path.read_bytes()
    keys = (b"results", b"catalogue", b"datasets", b"inherit")
    saved = written_digests(path) or (folder / "logs" / "snakemake.log").exists()
    return bool(saved) and all(re.search(rb"\b%s\"?:" % key, text) for key in keys)
