"""The report: one HTML file that needs nothing else.

Everything is rendered here, by one set of templates. The page shows each data set's first view
as plain HTML and carries the others compressed, so its script only swaps views and draws.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from markupsafe import Markup

from rulecut.core.files import write_text
from rulecut.pipeline.layout import Layout
from rulecut.pipeline.result import Result
from rulecut.present.page.data import about_data
from rulecut.present.page.explorer import explore, fidelity_of
from rulecut.present.page.finding import headline
from rulecut.present.page.markup import asset, document, inline_figures, render
from rulecut.present.page.papers import published, studies
from rulecut.present.segmentation import Segmentations

_ROOM_FOR_DETAIL = 12_000_000
"""Data sets that begin past this many characters get only their first view and their scores."""
_SCRIPTS = ("map.js", "takeaway.js", "page.js")


def write_report(results: Path, datasets: list[str], methods: list[str], path: Path) -> None:
    """Write the page for these data sets and methods, and for the folder's studies."""
    layout, summaries = Layout(results), []
    articles: list[Markup] = []
    for name in datasets:
        found = Segmentations(Result(results, name, methods))
        detailed = sum(map(len, articles)) < _ROOM_FOR_DETAIL
        articles.append(_article(found, detailed=detailed, figures=True))
        summaries.append(_summary(found))
    of_studies = studies(layout) if layout.top("critical_values").exists() else []
    write_text(path, _page(articles, summaries, published(layout, datasets, methods), of_studies))


def single_page(results: Segmentations) -> str:
    """The page of one table. Figures and studies that an earlier run left are not in it."""
    return _page([_article(results, detailed=True, figures=False)], [_summary(results)])


def _article(results: Segmentations, *, detailed: bool, figures: bool) -> Markup:
    folder = results.folder
    return render(
        "dataset",
        name=folder.name,
        methods=folder.methods,
        ks=folder.ks,
        k=folder.k,
        choice=folder.choice,
        scores=results.scores,
        evidence=folder.records("choice"),
        figures=inline_figures(folder.file("figures")) if detailed and figures else {},
        **explore(results, every_view=detailed),
        **about_data(results),
    )


def _summary(results: Segmentations) -> dict[str, Any]:
    first = results.first
    return {
        "name": results.folder.name,
        "file": first.file,
        "rows": first.rows,
        "headline": headline(first, fidelity_of(results, first.method)),
        "scores": results.scores[first.k],
    }


def _page(
    articles: list[Markup],
    datasets: list[dict[str, Any]],
    published: Sequence[Any] = (),
    studies: Sequence[Any] = (),
) -> str:
    body = render(
        "page",
        articles=articles,
        datasets=datasets,
        compared=list(dict.fromkeys(method for each in datasets for method in each["scores"])),
        published=published,
        studies=studies,
        script=Markup("\n").join(map(asset, _SCRIPTS)),
    )
    of = f"{datasets[0]['file']}: " if len(datasets) == 1 else ""
    return document(f"{of}rulecut report", body)
