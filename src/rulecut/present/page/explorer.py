"""All that follows the selector: a view for each method and K, with what can be taken from it."""

import base64
from collections.abc import Iterator
from typing import Any

from markupsafe import Markup

from rulecut.assess.wording import why_asked
from rulecut.cluster.methods import METHODS
from rulecut.core.compute.partner import Offer
from rulecut.core.errors import RulecutError
from rulecut.core.options import option_form
from rulecut.present.branches import nest_tree
from rulecut.present.export.segments import segment_sheets
from rulecut.present.export.workbook import workbook_bytes
from rulecut.present.facts import facts
from rulecut.present.finding import finding
from rulecut.present.page.markup import packed, render
from rulecut.present.page.statistics import Statistics
from rulecut.present.pictures.files import pictures
from rulecut.present.pictures.gains import gains_chart
from rulecut.present.segmentation import Segmentation, Segmentations
from rulecut.present.wording import source_line
from rulecut.tree.sql import DIALECT_TITLES
from rulecut.tree.sql.caveats import caveats

_ROOM = 16_000_000
"""Characters of one data set's views, before compression. No larger K is added past it."""
_KS_AT_A_TIME = 10
_STANDARD = {"": "Standard SQL"}
_DATABASES = _STANDARD | DIALECT_TITLES


def explore(results: Segmentations, first: Segmentation, *, every_view: bool) -> dict[str, Any]:
    """The first view as markup, the choices on offer and, if there is room, every view packed."""
    if not every_view:
        queries = {"": _sql(first, "")} if first.tree else None
        bare = {"html": _view(first, queries, downloads=False), "statistics": "", "methods": ""}
        return {"opening": bare, "packed": "", "held": 1} | _offer(results, first, {})

    views: dict[tuple[str, int], dict[str, Any]] = {}
    size = 0
    for k, own in _by_k(results, first):
        views |= {(method, k): view for method, view in own.items()}
        if (size := size + len(repr(own))) > _ROOM:
            break
    opening = views[first.method, first.k]
    # Part by part, so that like lies beside like, which compresses far better.
    parts = {part: {f"{m}/{k}": view[part] for (m, k), view in views.items()} for part in opening}
    return {
        "opening": opening,
        "packed": packed(parts),
        "held": len({k for _, k in views}),
    } | _offer(results, first, views)


def _offer(
    results: Segmentations, first: Segmentation, views: dict[tuple[str, int], Any]
) -> dict[str, Any]:
    """What the page's script fills the selector with."""
    folder = results.folder
    held = list(views) or [(first.method, first.k)]
    methods = [
        {
            "name": name,
            "title": METHODS[name].title + " (no rules)" * (not METHODS[name].rules),
            "ks": ks,
        }
        for name in folder.methods
        if (ks := sorted(k for method, k in held if method == name))
    ]
    choices = {"file": folder.table["file"], "method": first.method, "k": first.k}
    suggested = folder.choice["suggested"]
    if suggested and folder.choice["why"] == why_asked(suggested):
        suggested = None
    return {"choices": choices | {"suggested": suggested, "methods": methods}}


def _by_k(
    results: Segmentations, first: Segmentation
) -> Iterator[tuple[int, dict[str, dict[str, Any]]]]:
    """Each K with its views by method, from the first on. A few Ks are made at a time."""
    statistics, ks = Statistics(results), list(dict.fromkeys([first.k, *results.folder.ks]))
    for start in range(0, len(ks), _KS_AT_A_TIME):
        some = ks[start : start + _KS_AT_A_TIME]
        shown, offers = [], []
        for each in (results.get(method, k) for k in some for method in results.scores[k]):
            shown.append(each)
            offers.append(Offer(_with_sql, (each, each is first)))
        rest = [_downloads(each) | statistics.view(each) for each in shown]
        views: dict[int, dict[str, dict[str, Any]]] = {k: {} for k in some}
        for each, own, offer in zip(shown, rest, offers, strict=True):
            views[each.k][each.method] = offer.result() | own
        yield from views.items()


def _with_sql(task: tuple[Segmentation, bool]) -> dict[str, Any]:
    """Only the first view has every dialect, which for all would take most of the page's time."""
    shown, dialects = task[0], _DATABASES if task[1] else _STANDARD
    queries = {name: _sql(shown, name) for name in dialects} if shown.tree else None
    return {"html": _view(shown, queries, downloads=True), "sql": queries}


def _downloads(shown: Segmentation) -> dict[str, Any]:
    book = workbook_bytes(segment_sheets(shown), overflow="(too long for an Excel cell)")
    return {
        "pictures": {name: drawing.svg() for name, drawing in pictures(shown).items()},
        "workbook": base64.b64encode(book).decode(),
    }


def _sql(shown: Segmentation, dialect: str) -> dict[str, str]:
    """The text, and what to know of it. A database that cannot hold the rules has only a note."""
    assert shown.tree
    try:
        with option_form("flag"):
            notes = caveats(shown.tree.needs, dialect or None)
            return {"text": shown.query(dialect or None), "note": " ".join(notes)}
    except RulecutError as error:
        return {"text": "", "note": str(error)}


def _view(
    shown: Segmentation, queries: dict[str, dict[str, str]] | None, *, downloads: bool
) -> Markup:
    return render(
        "view",
        shown=shown,
        source=source_line(shown),
        finding=finding(shown),
        facts=facts,
        gains=gains_chart(shown),
        root=shown.tree and nest_tree(shown.tree),
        downloads=downloads,
        dialects={name: _DATABASES[name] for name in queries or ()},
        sql=queries and queries[""],
    )
