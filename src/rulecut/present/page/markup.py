"""The templates, which escape every text, and the few things that go in unescaped."""

import base64
import json
import re
import zlib
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from rulecut.cluster.methods import METHODS
from rulecut.core.phrases import counted, fixed, joined, percent
from rulecut.present import palette, wording
from rulecut.present.page import inline

TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    lstrip_blocks=True,
    auto_reload=False,
    optimized=False,  # Each template is compiled on every run, which folding constants slows.
)
TEMPLATES.filters.update(
    badge=inline.badge,
    bar=inline.bar,
    condition=inline.condition,
    counted=counted,
    fixed=fixed,
    joined=joined,
    sentence=inline.sentence,
    percent=percent,
    rule=inline.rule,
    shortened=wording.shortened,
    whole="{:,}".format,
    words=inline.words,
)
TEMPLATES.globals.update(INDEX_NAMES=wording.INDEX_NAMES, METHODS=METHODS, palette=palette)


def render(template: str, **values: Any) -> Markup:
    return Markup(TEMPLATES.get_template(f"{template}.html").render(values))


def document(title: str, body: str) -> str:
    """A whole page in the report's style. ``body`` is escaped unless it is `Markup`."""
    return render("shell", title=title, body=body, style=style())


def style() -> Markup:
    return Markup(_colours()) + asset("page.css")


def asset(name: str) -> Markup:
    return Markup((files(__package__) / "templates" / name).read_text(encoding="utf-8"))


def packed(value: Any) -> str:
    """JSON, deflated and in base 64, in which no text can end the element that holds it."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return base64.b64encode(zlib.compress(text.encode())).decode()


def inline_figures(folder: Path) -> dict[str, Markup]:
    """A folder's charts by name. The page draws the map and the dendrograms for each K itself."""
    paths = (
        path for path in sorted(folder.glob("*.svg")) if path.stem not in ("map", "dendrogram")
    )
    return {path.stem: inline_svg(path.read_text(encoding="utf-8")) for path in paths}


def inline_svg(svg: str) -> Markup:
    """Matplotlib's SVG, without what would clash among the elements of one page."""
    svg = re.sub(r'\A.*?<svg [^>]*?(viewBox="[^"]*")[^>]*>', r"<svg \1>", svg, flags=re.S)
    svg = re.sub(r"<style.*?</style>", "", svg)
    svg = re.sub(r'<g id="[^"]*"', "<g", svg)
    return Markup(re.sub(r"\s*\n\s*", " ", svg))


def _colours() -> str:
    """The palette as CSS."""
    rules = [
        f":root {{ --ink: {palette.INK}; --muted: {palette.MUTED}; --rule: {palette.RULE}; "
        f"--panel: {palette.PANEL}; --accent: {palette.COLOURS[0]}; }}"
    ]
    for place, fill in enumerate(palette.COLOURS):
        rules.append(f".c{place} {{ --own: {fill}; --on: {palette.ink_on(fill)}; }}")
    for place, fill in enumerate(palette.SHADES):
        rules.append(f".d{place} {{ background: {fill}; }}")
    return "\n".join(rules) + "\n"
