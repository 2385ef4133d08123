"""A picture as boxes and lines of text, and its SVG and PNG."""

import math
import re
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup
from PIL import Image, ImageDraw, ImageFont

from rulecut.present.palette import INK, MUTED, PAPER, colour, ink_on
from rulecut.present.pictures import svg
from rulecut.present.wording import shortened, width

MARGIN = 28
LEADING = 1.3
_MOST_PIXELS, _LONGEST_SIDE = 12e6, 16_000
_PIECES = re.compile(r"(?:[=≠≤≥<>] )?(?:[^ _]*[ _]+|[^ _]+)")
"""Words, and the parts of a name. A sign stays with what follows it."""
_RECTANGLE = '<rect x="{}" y="{}" width="{}" height="{}" fill="{}"/>'


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int
    fill: str


class Text(NamedTuple):
    x: int
    y: int
    """Of the middle of the line."""
    text: str
    size: int
    fill: str
    bold: bool
    centred: bool


@dataclass
class Drawing:
    """Lengths are in pixels of a screen. The PNG has twice as many, unless that is too large."""

    width: int
    height: int = 0
    boxes: list[Box] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)

    @property
    def scale(self) -> float:
        by_area = math.sqrt(_MOST_PIXELS / (self.width * self.height))
        return min(2, by_area, _LONGEST_SIDE / max(self.width, self.height))

    def box(self, x: float, y: float, width: float, height: float, fill: str) -> None:
        self.boxes.append(Box(round(x), round(y), round(width), round(height), fill))

    def write(
        self,
        x: float,
        y: float,
        lines: tuple[str, ...],
        size: int,
        fill: str = INK,
        *,
        bold: bool = False,
        centred: bool = False,
    ) -> float:
        """Set lines downwards from ``y``, and return where they end."""
        for line in lines:
            middle = round(y + size * LEADING / 2)
            self.texts.append(Text(round(x), middle, line, size, fill, bold, centred))
            y += size * LEADING
        return y

    def heading(self, title: str, source: str) -> float:
        room = self.width - 2 * MARGIN
        y = self.write(MARGIN, MARGIN, wrapped(title, 20, room, 2, bold=True), 20, bold=True)
        return self.write(MARGIN, y + 2, wrapped(source, 12, room, 2), 12, MUTED) + 20

    def badge(self, middle: float, y: float, label: int, tag: str) -> float:
        """A segment's number on its colour."""
        across = max(28, length(tag, 13, bold=True) + 6)
        self.box(middle - across / 2, y, across, 21, fill := colour(label))
        self.write(middle, y + 2, (tag,), 13, ink_on(fill), bold=True, centred=True)
        return y + 26

    def svg(self) -> Markup:
        parts = [_RECTANGLE.format(*box) for box in self.boxes]
        for x, y, text, size, fill, bold, centred in self.texts:
            look = {"font_weight": "bold" * bold, "text_anchor": "middle" * centred}
            parts.append(svg.text(x, y, text, size, fill, **look))
        return svg.picture(self.width, self.height, parts)

    def png(self) -> bytes:
        scale = self.scale
        image = Image.new("RGB", (round(self.width * scale), round(self.height * scale)), PAPER)
        pen = ImageDraw.Draw(image)
        for x, y, across, down, fill in self.boxes:
            image.paste(fill, tuple(round(at * scale) for at in (x, y, x + across, y + down)))  # type: ignore[arg-type]
        for x, y, text, size, fill, bold, centred in self.texts:
            font = _font(max(1, round(size * scale)), bold)
            pen.text((x * scale, y * scale), text, fill, font, "mm" if centred else "lm")
        image.save(saved := BytesIO(), "PNG", compress_level=1)
        return saved.getvalue()


@lru_cache(maxsize=4096)
def wrapped(text: str, size: int, room: float, most: int, *, bold: bool = False) -> tuple[str, ...]:
    """At most ``most`` lines that fit the room. They break inside a word only if it fits none."""
    if text.isascii() and text.isprintable() and len(text) * size <= room:
        return (text,)
    letters = int(2 * most * room / size)
    while len(lines := _lines(shortened(text, letters), room / size, bold)) > most:
        letters = min(letters, width(text)) * 9 // 10
    return lines


@lru_cache(maxsize=4096)
def length(text: str, size: float, *, bold: bool = False) -> float:
    return size * sum(_advance(letter, bold) for letter in text)


def _lines(text: str, room: float, bold: bool) -> tuple[str, ...]:
    lines, used = [""], 0.0
    for word in _PIECES.findall(text):
        for piece in [word] if length(word.rstrip(), 1, bold=bold) <= room else word:
            if used and used + length(piece.rstrip(), 1, bold=bold) > room:
                lines.append("")
                used = 0
            lines[-1] += piece
            used += length(piece, 1, bold=bold)
    return tuple(line.strip() for line in lines)


@cache
def _advance(letter: str, bold: bool) -> float:
    if width(letter) == 2:
        return 1.0
    return _font(100, bold, ImageFont.Layout.BASIC).getlength(letter) / 100


@cache
def _font(size: int, bold: bool, layout: ImageFont.Layout | None = None) -> ImageFont.FreeTypeFont:
    """DejaVu Sans, which Matplotlib ships, so that no font need be installed."""
    package = find_spec("matplotlib")
    assert package and package.origin
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    path = Path(package.origin).parent / "mpl-data/fonts/ttf" / name
    return ImageFont.truetype(path, size, layout_engine=layout)
