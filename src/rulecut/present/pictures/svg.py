"""SVG as text, which a page can hold and a file too. Only `text` takes a user's words."""

from collections.abc import Iterable
from html import escape

from markupsafe import Markup

from rulecut.present.palette import INK, PAPER


def shape(tag: str, **attributes: object) -> str:
    return f"<{tag}{_listed(attributes)}/>"


def text(x: float, y: float, words: str, size: int = 12, fill: str = INK, **rest: object) -> str:
    """``y`` is the middle of the line."""
    place = f'x="{x:.0f}" y="{y + 0.35 * size:.0f}" font-size="{size}" fill="{fill}"'
    return f"<text {place}{_listed(rest)}>{escape(words, quote=False)}</text>"


def picture(width: int, height: int, parts: Iterable[str]) -> Markup:
    return Markup(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
        f'height="{height}" font-family="Arial, DejaVu Sans, sans-serif">'
        f"{shape('rect', width=width, height=height, fill=PAPER)}{''.join(parts)}</svg>"
    )


def _listed(attributes: dict[str, object]) -> str:
    return "".join([f' {name.replace("_", "-")}="{x}"' for name, x in attributes.items() if x])
