"""What calamine does not tell of an OpenDocument sheet: its merged cells."""

from collections.abc import Iterator
from xml.etree.ElementTree import iterparse
from zipfile import ZipFile

from rulecut.data.read.grid.merged import Corners

_CONTENT = "content.xml"
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def merged_ranges(archive: ZipFile, sheet: str) -> Iterator[Corners]:
    """Nothing for a workbook of another format."""
    if _CONTENT not in archive.namelist() or b"-spanned" not in archive.read(_CONTENT):
        return
    name, row, column = None, 0, 0
    with archive.open(_CONTENT) as content:
        for event, element in iterparse(content, ("start", "end")):
            tag = element.tag.removeprefix(_TABLE)
            if event == "start":
                if tag == "table":
                    name, row = element.get(f"{_TABLE}name"), 0
            elif tag == "table-row":
                row, column = row + int(element.get(f"{_TABLE}number-rows-repeated", 1)), 0
                element.clear()
            elif tag in ("table-cell", "covered-table-cell"):
                tall, wide, repeats = (
                    int(element.get(f"{_TABLE}number-{what}", 1))
                    for what in ("rows-spanned", "columns-spanned", "columns-repeated")
                )
                if name == sheet and tall * wide > 1:
                    yield (row, column), (row + tall - 1, column + wide - 1)
                column += repeats
