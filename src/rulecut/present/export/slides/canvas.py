"""A deck's slides, and text and tables that fit the boxes given to them. Lengths are in points."""

import io
import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.util import Pt

from rulecut.present.export.workbook import CREATED
from rulecut.present.palette import INK, MUTED, PAPER, ink_on
from rulecut.present.wording import shortened, width

WIDTH, HEIGHT, MARGIN = 960, 540, 44
_THEME = {
    '"Calibri"': '"Arial"',
    '<a:sysClr val="windowText" lastClr="000000"/>': f'<a:srgbClr val="{INK[1:]}"/>',
}
"""What is changed in the library's theme: a typeface that every machine has, and our ink."""
_LEADING, _BOLD, _LETTER = 1.2, 1.08, 0.57
_LETTERS = {
    **dict.fromkeys("ABCDEFGHKNOPQRSUVXYZw&", 0.73),
    **dict.fromkeys("MWm%@…—", 0.95),
    **dict.fromkeys(" fijlrtI.,:;!'()-/", 0.3),
}
"""The height of a line, and the widths of the font's letters, as shares of its size."""
_SMALLEST = 9
_PADDING, _SIDES = 5, 14.4
"""The space above and below a cell's text, and its usual margins on both sides together."""


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @property
    def lengths(self) -> list[Pt]:
        return [Pt(length) for length in self]


BODY = Box(MARGIN, 96, WIDTH - 2 * MARGIN, 400)
_TITLE = Box(MARGIN, 22, BODY.width, 64)
_FOOTER = Box(MARGIN, 508, BODY.width - 50, 18)


class Text(NamedTuple):
    """A paragraph."""

    words: str
    size: float = 15
    bold: bool = False
    colour: str = INK
    gap: float = 0
    """The space above it."""


class Cell(NamedTuple):
    texts: Sequence[Text]
    fill: str = PAPER
    centred: bool = False


class Deck:
    def __init__(self, title: str, footer: str) -> None:
        self._deck, self._footer = Presentation(), footer
        self._deck.slide_width, self._deck.slide_height = Pt(WIDTH), Pt(HEIGHT)
        properties, layouts = self._deck.core_properties, self._deck.slide_layouts
        properties.title, properties.comments = shortened(title, 200), ""
        properties.author = properties.last_modified_by = "rulecut"
        properties.created = properties.modified = CREATED
        self._layout = layouts.get_by_name("Title Only")
        for layout in [each for each in layouts if each != self._layout]:
            layouts.remove(layout)
        theme = self._deck.slide_master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
        for old, new in _THEME.items():
            theme.blob = theme.blob.replace(old.encode(), new.encode())
        title_box, body, *footers = self._deck.slide_master.placeholders
        for shape, box in ((title_box, _TITLE), (body, BODY)):
            _place(shape, box)
        for place, shape in enumerate(footers):
            _place(
                shape, _FOOTER._replace(left=MARGIN + place * BODY.width / 3, width=BODY.width / 3)
            )

    def slide(self, title: str, *, band: str = "", kicker: str = "") -> Any:
        """A slide with its title and footer. With a ``kicker``, both stand on a tall ``band``."""
        slide = self._deck.slides.add_slide(self._layout)
        box, text = _TITLE, Text(title, 26, bold=True)
        if kicker:
            box, text = Box(0, 0, WIDTH, 140), Text(title, 30, True, ink_on(band))
            _place(slide.shapes.title, box)
            _fill(slide.shapes.title, band)
            write(slide, Box(MARGIN, 22, BODY.width, 22), [Text(kicker, 14, colour=text.colour)])
        elif band:
            write(slide, Box(0, 0, 22, HEIGHT), [], fill=band)
        frame = slide.shapes.title.text_frame
        _set(frame, _fitted([text], _TITLE._replace(height=76 if kicker else _TITLE.height)))
        frame.margin_left = frame.margin_right = Pt(MARGIN * bool(kicker))
        frame.margin_top = Pt(30 * bool(kicker))
        write(slide, _FOOTER, [Text(shortened(self._footer, 150), 10, colour=MUTED)])
        number = Text(str(len(self._deck.slides)), 10, colour=MUTED)
        write(slide, _FOOTER._replace(left=WIDTH - MARGIN - 20, width=20), [number])
        return slide

    def to_bytes(self) -> bytes:
        """The same on every run: the parts are packed again without the time of day."""
        self._deck.save(saved := io.BytesIO())
        with ZipFile(saved) as source, ZipFile(content := io.BytesIO(), "w") as packed:
            for name in source.namelist():
                packed.writestr(ZipInfo(name), source.read(name), ZIP_DEFLATED)
        return content.getvalue()


def write(slide: Any, box: Box, texts: Sequence[Text], *, fill: str = "") -> None:
    shape, inset = slide.shapes.add_textbox(*box.lengths), 11 * bool(fill)
    if fill:
        _fill(shape, fill)
    frame = shape.text_frame
    frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = Pt(inset)
    frame.word_wrap, frame.auto_size = True, MSO_AUTO_SIZE.NONE
    room = Box(0, 0, box.width - 2 * inset, box.height - 2 * inset)
    _set(frame, _fitted([text for text in texts if text.words], room))


def row_height(row: Sequence[Cell], widths: Sequence[float]) -> float:
    pairs = zip(row, widths, strict=True)
    return max(_height(cell.texts, room - _SIDES) for cell, room in pairs) + 2 * _PADDING


def pages(rows: Sequence[Sequence[Cell]], widths: Sequence[float], room: float) -> list[list[Any]]:
    """The rows under their header, in the fewest tables that fit, and of like height."""
    header, *rest = rows
    room -= row_height(header, widths)
    heights = [min(room, row_height(row, widths)) for row in rest]
    even = sum(heights) / math.ceil(sum(heights) / room) if rest else 0
    found: list[list[Any]] = [[header]]
    used = 0.0
    for row, height in zip(rest, heights, strict=True):
        if used + height > room or used >= even:
            found.append([header])
            used = 0
        found[-1].append(row)
        used += height
    return found


def table(slide: Any, box: Box, rows: Sequence[Sequence[Cell]], widths: Sequence[float]) -> None:
    """The first row is the header. The others share out some of the room that is left."""
    heights = [row_height(row, widths) for row in rows]
    spare = (box.height - sum(heights)) / max(1, len(rows) - 1)
    heights[1:] = [height + min(spare, 26) for height in heights[1:]]
    grid = slide.shapes.add_table(len(rows), len(widths), *box.lengths).table
    grid.horz_banding = False
    for column, room in zip(grid.columns, widths, strict=True):
        column.width = Pt(room)
    for line, row, height in zip(grid.rows, rows, heights, strict=True):
        line.height = Pt(height)
        for place, cell, room in zip(line.cells, row, widths, strict=True):
            place.vertical_anchor = MSO_ANCHOR.MIDDLE
            _fill(place, cell.fill)
            texts = _fitted(cell.texts, Box(0, 0, room - _SIDES, height - _PADDING))
            _set(place.text_frame, texts, centred=cell.centred)


def rgb(colour: str) -> RGBColor:
    return RGBColor(*bytes.fromhex(colour[1:]))


def style(font: Any, text: Text) -> None:
    """The typeface and the usual ink are left to the theme."""
    font.size = Pt(text.size)
    if text.bold:
        font.bold = True
    if text.colour != INK:
        font.color.rgb = rgb(text.colour)


def _set(frame: Any, texts: Sequence[Text], *, centred: bool = False) -> None:
    for place, text in enumerate(texts):
        paragraph = frame.add_paragraph() if place else frame.paragraphs[0]
        paragraph.alignment = PP_ALIGN.CENTER if centred else PP_ALIGN.LEFT
        if place and text.gap:
            paragraph.space_before = Pt(text.gap)
        run = paragraph.add_run()
        run.text = shortened(text.words, 10_000) or " "
        style(run.font, text)


def _fitted(texts: Sequence[Text], box: Box) -> Sequence[Text]:
    """In smaller type if need be. What does not fit even then is cut, the longest text first."""
    while _height(texts, box.width) > box.height and max(t.size for t in texts) > _SMALLEST:
        texts = [t._replace(size=max(_SMALLEST, t.size - 1), gap=t.gap * 0.9) for t in texts]
    while _height(texts, box.width) > box.height:
        most = int(0.9 * max(width(text.words) for text in texts))
        if most * _SMALLEST < box.width:
            return texts if len(texts) < 3 else _fewer(texts, box)
        texts = [text._replace(words=shortened(text.words, most)) for text in texts]
    return texts


def _fewer(texts: Sequence[Text], box: Box) -> Sequence[Text]:
    kept = max(1, int(len(texts) * box.height / _height(texts, box.width)) - 1)
    return [*texts[:kept], texts[kept]._replace(words="…")]


def _height(texts: Sequence[Text], room: float) -> float:
    lines = sum(_lines(text, room) * text.size * _LEADING for text in texts)
    return lines + sum(text.gap for text in texts[1:])


def _lines(text: Text, room: float) -> int:
    room /= text.size * (_BOLD if text.bold else 1)
    lines, used = 1, 0.0
    for length in map(_length, text.words.split(" ")):
        if used + length > room:
            more, length = divmod(length, room)
            lines, used = lines + (used > 0) + int(more), 0
        used += length + _LETTERS[" "]
    return lines


@lru_cache(maxsize=10_000)
def _length(word: str) -> float:
    return sum(_LETTERS.get(letter) or _LETTER * width(letter) for letter in word)


def _place(shape: Any, box: Box) -> None:
    shape.left, shape.top, shape.width, shape.height = box.lengths


def _fill(shape: Any, colour: str) -> None:
    shape.fill.solid()
    shape.fill.fore_color.rgb = rgb(colour)
