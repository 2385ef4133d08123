"""All that follows the selector: a view for each method and K, with what can be taken from it."""

import base64
from collections.abc import Callable
from operator import call
from typing import Any

from markupsafe import Markup

from rulecut.cluster.methods import METHODS
from rulecut.core.compute.threads import spread
from rulecut.core.errors import RulecutError
from rulecut.core.options import option_form
from rulecut.pipeline.result import Record
from rulecut.present.branches import nest_tree
from rulecut.present.export.segments import segment_sheets
from rulecut.present.export.workbook import workbook_bytes
from rulecut.present.page.finding import finding
from rulecut.present.page.markup import packed, render
from rulecut.present.page.statistics import Statistics
from rulecut.present.pictures.files import pictures
from rulecut.present.segmentation import Segmentation, Segmentations
from rulecut.present.wording import source_line
from rulecut.tree.sql import DIALECT_TITLES
from rulecut.tree.sql.caveats import caveats

_ROOM = 16_000_000
"""Characters of one data set's views, before compression. No larger K is added past it."""
_MOST_OUTCOMES = 3
"""On a segment's card. The comparison has them all."""
_DATABASES = {"": "Standard SQL"} | DIALECT_TITLES


def explore(results: Segmentations, *, every_view: bool) -> dict[str, Any]:
    """The first view as markup, the choices on offer and, if there is room, every view packed."""
    folder, first = results.folder, results.first
    if not every_view:
        html = _view(results, first, downloads=False)
        return {"view": html, "statistics": "", "packed": "", "held": 1} | _offer(results, {})

    # While Arrow reads the few rows that the statistics quote, the writers of SQL can load.
    jobs: list[Callable[[], Any]] = [
        lambda: Statistics(results),
        lambda: _everything(results, first),
    ]
    statistics, of_first = spread(call, jobs)
    views: dict[tuple[str, int], dict[str, Any]] = {}
    size = 0
    for k in dict.fromkeys([first.k, *folder.ks]):
        if size > _ROOM:
            break
        for method in results.scores[k]:
            shown = results.get(method, k)
            view = of_first if shown is first else _everything(results, shown)
            views[method, k] = view = view | statistics.view(shown)
            size += len(repr(view))
    opening = views[first.method, first.k]
    # Part by part, so that like lies beside like, which compresses far better.
    parts = {part: {f"{m}/{k}": view[part] for (m, k), view in views.items()} for part in opening}
    return {
        "view": opening["html"],
        "statistics": opening["statistics"],
        "packed": packed({"parts": parts, **statistics.map_coordinates()}),
        "held": len({k for _, k in views}),
    } | _offer(results, views)


def fidelity_of(results: Segmentations, method: str) -> Record | None:
    if not (segments := results.own("fidelity", method)):
        return None
    curve = results.own("fidelity_curve", method)
    return results.folder.details("fidelity") | {"segments": segments, "curve": curve}


def _offer(results: Segmentations, views: dict[tuple[str, int], Any]) -> dict[str, Any]:
    """What the page's script fills the selector with."""
    folder = results.folder
    held = list(views) or [(folder.lead, folder.k)]
    methods = [
        {
            "name": name,
            "title": METHODS[name].title + " (no rules)" * (not METHODS[name].rules),
            "ks": ks,
        }
        for name in folder.methods
        if (ks := sorted(k for method, k in held if method == name))
    ]
    choices = {"file": folder.table["file"], "method": folder.lead, "k": folder.k}
    return {"choices": choices | {"suggested": folder.choice["suggested"], "methods": methods}}


def _everything(results: Segmentations, shown: Segmentation) -> dict[str, Any]:
    book = workbook_bytes(segment_sheets(shown), overflow="(too long for an Excel cell)")
    return {
        "html": _view(results, shown, downloads=True),
        "sql": {name: _sql(shown, name) for name in _DATABASES} if shown.tree else None,
        "pictures": {name: drawing.to_json() for name, drawing in pictures(shown).items()},
        "workbook": base64.b64encode(book).decode(),
    }


def _sql(shown: Segmentation, dialect: str) -> dict[str, str]:
    """The text, and what to know of it. A database that cannot hold the rules has only a note."""
    assert shown.tree
    try:
        with option_form("flag"):
            notes = caveats(shown.tree.columns, dialect or None)
            return {"text": shown.sql(dialect or None), "note": " ".join(notes)}
    except RulecutError as error:
        return {"text": "", "note": str(error)}


def _view(results: Segmentations, shown: Segmentation, *, downloads: bool) -> Markup:
    fidelity = fidelity_of(results, shown.method)
    return render(
        "view",
        shown=shown,
        source=source_line(shown),
        finding=finding(shown, results.folder.choice, fidelity),
        most_outcomes=_MOST_OUTCOMES,
        root=shown.tree and nest_tree(shown.tree),
        edits=results.own("edits", shown.method),
        fidelity=fidelity,
        downloads=downloads,
        dialects=_DATABASES,
        sql=shown.tree and _sql(shown, ""),
    )
