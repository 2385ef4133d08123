"""Delimited text: its separator, and the table that it holds."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from rulecut.core.errors import RulecutError
from rulecut.core.files import StrPath
from rulecut.core.limits import check_cells, max_cells
from rulecut.data import notices
from rulecut.data.options import WHITESPACE, FileOptions
from rulecut.data.read.content import read_text
from rulecut.data.read.grid.cells import About, Places
from rulecut.data.read.grid.records import Delimited
from rulecut.data.read.grid.untyped import Grid, Row, Wanted
from rulecut.data.read.header.body import make_grid, no_rows
from rulecut.data.read.header.layout import HEAD_ROWS, Layout, find_layout, usual_length
from rulecut.data.written.numbers import looks_like_number

_SEPARATORS = ("\t", ";", "|", ",")
_NO_SEPARATOR = "\x1f"
_HEAD_BYTES = 1 << 22


@dataclass(frozen=True)
class TextLayout:
    """What a reader of batches must know of a text file."""

    names: list[str | None]
    """One for each field of a line. None stands for a field that is no column."""
    above: int
    """The lines before the first row of data."""
    source: dict[str, Any]
    about: dict[str, About]
    row_names: str | None
    notices: list[str]


def read_delimited(path: Path, options: FileOptions, wanted: Wanted) -> Grid:
    return _read(path, options, wanted, None)[0]


def text_layout(path: StrPath, **file_options: Any) -> TextLayout:
    """How a text file is laid out, judged from its first 4 MB."""
    grid, above, fields = _read(Path(path), FileOptions.of(file_options), None, _HEAD_BYTES)
    grid.refuse()
    named = {about.position: name for name, about in grid.about.items()}
    names = [named.get(position) for position in range(fields)]
    source = grid.source | {"names": file_options.get("names"), "renamed": grid.renamed}
    return TextLayout(names, above, source, grid.about, grid.row_names, grid.notices)


def _read(
    path: Path, options: FileOptions, wanted: Wanted, most: int | None
) -> tuple[Grid, int, int]:
    """The table, the lines above its rows, and the fields that a row usually has."""
    data, encoding = read_text(path, options.encoding, most)
    if options.encoding or encoding.startswith("utf"):
        return _cut(data, encoding, path, options, wanted, most)
    try:
        grid, above, usual = _cut(data, encoding, path, options, wanted, most)
    except RulecutError as error:
        words = _foreign_words({"": data[:_HEAD_BYTES].decode(errors="ignore")})
        raise type(error)(f"{error}\n{notices.not_utf8(encoding, words)}") from None
    texts = {"": " ".join(grid.data)}
    for name, column in grid.data.items():
        texts[name] = " ".join(
            column.filter(pc.invert(pc.string_is_ascii(column)))[:99].to_pylist()
        )
    grid.notices.insert(0, notices.not_utf8(encoding, _foreign_words(texts)))
    return grid, above, usual


def _foreign_words(texts: dict[str, str]) -> dict[str, str]:
    """The words that a wrong encoding would garble most, each with the key of its text."""
    words = {
        word: key
        for key, text in reversed(texts.items())
        for word in re.findall(r"[^\0-@\[-`{-\x7f]{1,30}", text)
        if not word.isascii()
    }
    worst = sorted(words, key=lambda word: (word.isalpha(), len(word) - len(word.encode()), word))
    return {word: words[word] for word in worst[:3]}


def _cut(
    data: bytes, encoding: str, path: Path, options: FileOptions, wanted: Wanted, most: int | None
) -> tuple[Grid, int, int]:
    separator = options.separator or _find_separator(data, options.skip_rows or 0, path)
    text = Delimited(data, separator, options.skip_rows or 0)
    if most is not None and len(data) > most // 5 and b'"' in data:
        text.drop_last_record()  # It may be cut short inside its quotes.
    line_ends = data.count(b"\n") if len(data) > max_cells() else 0
    head = text.head(HEAD_ROWS)
    layout = find_layout([record.fields for record in head], options, wanted)
    if layout.end >= len(head):
        head = text.head(layout.end + 1)
    if not (below := head[layout.end :]):
        raise no_rows()
    rows = [record.fields for record in below if record.fields]
    fewest, width = _widths(layout, rows, separator)
    usual = usual_length(rows) if rows else width
    check_cells(line_ends, width)
    columns, lines, problems = text.columns(below[0], usual, fewest, width)
    grid = make_grid(columns, layout, Places("line", lines), wanted)
    grid.problems[:0] = problems
    grid.source = {
        "format": "text",
        "encoding": encoding,
        "separator": None if separator == _NO_SEPARATOR else separator,
        "header": layout.header is not None,
        "skip_rows": head[layout.start].line - 1,
    }
    return grid, below[0].line - 1, usual


def _find_separator(data: bytes, skip: int, path: Path) -> str:
    """The separator that cuts the most lines into the same number of fields."""
    data = data[:_HEAD_BYTES]
    if len(data) == _HEAD_BYTES:
        data = data[: max(data.rfind(b"\n"), data.rfind(b"\r"), 0)]

    def sample(separator: str) -> list[Row]:
        records = Delimited(data, separator, skip).head(HEAD_ROWS, check=False)
        rows = [record.fields for record in records if record.fields]
        return [row for row in rows if not row[0].startswith("# ")] or rows

    def agreement(rows: list[Row]) -> float:
        cut = [row for row in rows if len(row) > 1]
        if not cut or (len(cut) < len(rows) / 2 and len(rows[0]) == 1 == len(rows[-1])):
            return 0
        length = usual_length(cut)
        return sum(len(row) == length for row in rows) / len(rows)

    samples = {separator: sample(separator) for separator in _SEPARATORS}
    best = max(_SEPARATORS, key=lambda separator: agreement(samples[separator]))
    rows = samples[best]
    if agreement(rows) >= 0.5:
        return _NO_SEPARATOR if best == "," and _one_column_of_numbers(rows) else best
    if not {".csv", ".tsv"} & {suffix.lower() for suffix in path.suffixes}:
        words = sample(WHITESPACE)
        # One name above lines of several words is a single column, unless they hold numbers.
        if agreement(words) >= 0.6 and (
            len(words[0]) > 1 or looks_like_number(pa.array(words[-1])).any()
        ):
            return WHITESPACE
    return best if agreement(rows) > 0 else _NO_SEPARATOR


def _one_column_of_numbers(rows: list[Row]) -> bool:
    """Whether one name stands above numbers such as 1,5, whose commas separate nothing."""
    lines = pa.array([",".join(row).strip() for row in rows[1:]], pa.string())
    return len(rows[0]) == 1 and bool(looks_like_number(lines).mean() > 0.8)


def _widths(layout: Layout, rows: list[Row], separator: str) -> tuple[int, int]:
    """The fewest and the most fields in a row. They differ by trailing empty columns."""
    header = layout.header
    if header is None:
        width = usual_length(rows)
        filled = (j for row in rows if len(row) == width for j, cell in enumerate(row) if cell)
        return max(filled, default=0) + 1, width
    if separator == WHITESPACE and rows and all(len(row) == len(header) + 1 for row in rows):
        for row in layout.header_rows:
            row.insert(0, "")  # R writes no name above its row names.
        header = layout.header or header
    return max(j for j, name in enumerate(header) if name) + 1, len(header)
