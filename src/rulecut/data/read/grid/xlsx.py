"""What calamine does not tell of an .xlsx sheet: its size before it is loaded, and its % cells."""

import html
import io
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from xml.etree import ElementTree
from zipfile import ZipFile

from rulecut.core.limits import TooLarge, check_bytes, max_cells, max_text_bytes
from rulecut.data.written.spelling import PADDING

_CELL = re.compile(rb"<(?:\w+:)?c\s([^>]*[^>/])>(.*?)</(?:\w+:)?c>", re.DOTALL)
_ADDRESS = re.compile(rb'\br="([A-Z]+)(\d+)"')
_SHARED = re.compile(rb't="s"[^>]*>\s*<(?:\w+:)?v>(\d+)')
_NOT_VALUE = re.compile(rb"<(?:\w+:)?f\b[^>]*>[^<]*|<[^>]*>")
_SMALL_CELLS = 2_000_000
_HEAD_BYTES = 1 << 20


class Xlsx:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._sizes = {item.filename: item.file_size for item in archive.infolist()}
        targets = {
            link.get("Id"): posixpath.join("xl", link.get("Target", "")).lstrip("/")
            for link in self._find("xl/_rels/workbook.xml.rels", "Relationship")
        }
        self._parts = {
            sheet.get("name"): targets[link]
            for sheet in self._find("xl/workbook.xml", "sheet")
            for key, link in sheet.attrib.items()
            if key.endswith("}id") and targets.get(link) in self._sizes
        }
        sheets = set(self._parts.values())
        check_bytes(sum(size for part, size in self._sizes.items() if part not in sheets))

    def trimmed(self, sheet: str) -> io.BytesIO | None:
        """Refuse a sheet that is too large. If blanks lie far out, give a copy without them.

        calamine holds a rectangle of cells, with its own copy of a shared text in each.
        """
        if (part := self._parts.get(sheet)) is None:
            return None
        check_bytes(size := self._sizes[part])
        if max(map(len, self._texts), default=0) * size // 20 > max_text_bytes() // 2:
            uses = Counter(_SHARED.findall(self._archive.read(part)))
            # The reader makes a copy too.
            check_bytes(2 * sum(len(self._text(index)) * count for index, count in uses.items()))
        harmless = min(max(_SMALL_CELLS, size // 20), _most())  # A cell takes over 20 bytes.
        stated = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', self._head(part))
        if stated and _number(stated[1]) * int(stated[2]) <= harmless:
            return None
        xml = self._archive.read(part)
        if _area(xml) <= harmless:
            return None
        xml = _CELL.sub(lambda cell: b"" if self._is_blank(cell[0]) else cell[0], xml)
        if _area(xml) > _most():
            letters, row = _corner(xml)
            raise TooLarge(
                f"Sheet {sheet!r} reaches row {row:,} and column {letters.decode()}, and the limit "
                f"is {_most():,} cells in the memory that this process may use. Delete any stray "
                "cell far from the table, or save the sheet as CSV."
            )
        with ZipFile(copy := io.BytesIO(), "w") as archive:
            for name in self._sizes.keys() - self._parts.values():
                archive.writestr(name, self._archive.read(name))
            archive.writestr(part, xml)
        copy.seek(0)
        return copy

    def percent_columns(self, sheet: str) -> set[int]:
        """The columns, from 0, whose first numbers are mostly shown as percentages."""
        formats = {"9", "10"} | {
            form.get("numFmtId")
            for form in self._find("xl/styles.xml", "numFmts/{*}numFmt")
            if "%" in re.sub(r'"[^"]*"|[\\_*].', "", form.get("formatCode", ""))
        }
        styles = self._find("xl/styles.xml", "cellXfs/{*}xf")
        percent = {b's="%d"' % i for i, xf in enumerate(styles) if xf.get("numFmtId") in formats}
        if not percent or sheet not in self._parts:
            return set()
        votes: Counter[int] = Counter()
        for tag, _ in _CELL.findall(self._head(self._parts[sheet])):
            if (address := _ADDRESS.search(tag)) and not re.search(rb'\bt="[^n]', tag):
                votes[_number(address[1]) - 1] += 1 if percent & set(tag.split()) else -1
        return set(+votes)

    @cached_property
    def _texts(self) -> list[bytes]:
        """The shared texts, each within its tags."""
        part = "xl/sharedStrings.xml"
        xml = self._archive.read(part) if part in self._sizes else b""
        return re.split(rb"<(?:\w+:)?si\s*/?>", xml)[1:]

    def _text(self, index: bytes) -> bytes:
        known = int(index) < len(self._texts)
        return _NOT_VALUE.sub(b"", self._texts[int(index)]) if known else index

    def _is_blank(self, cell: bytes) -> bool:
        shared = _SHARED.search(cell)
        text = self._text(shared[1]) if shared else _NOT_VALUE.sub(b"", cell)
        return not html.unescape(text.decode(errors="replace")).strip(PADDING)

    def _head(self, part: str) -> bytes:
        with self._archive.open(part) as file:
            return file.read(_HEAD_BYTES)

    def _find(self, part: str, path: str) -> Iterator[ElementTree.Element]:
        if part in self._sizes:
            yield from ElementTree.fromstring(self._archive.read(part)).iterfind(f".//{{*}}{path}")


def _most() -> int:
    return max_cells() // 5


def _corner(xml: bytes) -> tuple[bytes, int]:
    """The last column and the last row in which a cell has content."""
    letters, row = {b"A"}, b"1"
    for cell in re.finditer(rb'c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>', xml):
        letters.add(cell[1])
        row = cell[2]
    return max(letters, key=_number), int(row)


def _area(xml: bytes) -> int:
    letters, row = _corner(xml)
    return _number(letters) * row


def _number(letters: bytes) -> int:
    """A is column 1."""
    return sum((letter - 64) * 26**i for i, letter in enumerate(reversed(letters)))
