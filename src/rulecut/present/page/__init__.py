"""The report: one HTML file that needs nothing else.

Everything is rendered here, by one set of templates. The page shows each data set's first view
as plain HTML and carries the others compressed, so its script only swaps views.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from markupsafe import Markup

from rulecut.core.files import write_text
from rulecut.pipeline.layout import Layout
from rulecut.pipeline.result import Result
from rulecut.present.page.data import about_data
from rulecut.present.page.explorer import explore
from rulecut.present.page.markup import asset, document, inline_figures, render
from rulecut.present.page.papers import published, studies
from rulecut.present.segmentation import Segmentations

_ROOM_FOR_DETAIL = 12_000_000
"""Data sets that begin past this many characters get only their first view and their scores."""
_SCRIPTS = ("takeaway.js", "page.js")


def write_report(results: Path, datasets: list[str], methods: list[str], path: Path) -> None:
    """Write the page for these data sets and methods, and for the folder's studies.

    It is a study's page, unless it is of one table whose columns were prepared.
    """
    layout = Layout(results)
    folders = [Result.in_folder(results, name, methods) for name in datasets]
    printed = published(layout, datasets, methods)
    partitions = studies(layout) if layout.top("critical_values").exists() else []
    overview = None
    if len(folders) > 1 or not all(folder.prepared for folder in folders):
        from rulecut.present.page.study import study  # It loads Matplotlib.

        overview = study(folders, printed, partitions)
    of_paper = [method for each in printed for method in each["methods"]]
    articles: list[Markup] = []
    for folder in folders:
        detailed = sum(map(len, articles)) < _ROOM_FOR_DETAIL
        figures = inline_figures(layout.dataset(folder.name, "figures")) if detailed else {}
        first = [m for m in folder.tree_methods if m in of_paper and not folder.has("edits")]
        articles.append(
            _article(
                Segmentations(folder),
                (*first, folder.lead)[0],
                figures,
                detailed=detailed,
                in_study=bool(overview),
            )
        )
    write_text(path, _page(articles, folders, overview, printed, partitions))


def single_page(results: Segmentations) -> str:
    """The page of one table. Figures and studies that an earlier run left are not in it."""
    return _page([_article(results, results.folder.lead, {})], [results.folder])


def _article(
    results: Segmentations,
    method: str,
    figures: Mapping[str, Markup],
    *,
    detailed: bool = True,
    in_study: bool = False,
) -> Markup:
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
        figures=figures,
        in_study=in_study,
        **explore(results, results.get(method, folder.k), every_view=detailed),
        **about_data(results),
    )


def _page(
    articles: list[Markup],
    folders: list[Result],
    study: dict[str, Any] | None = None,
    published: Sequence[Any] = (),
    studies: Sequence[Any] = (),
) -> str:
    body = render(
        "page",
        articles=articles,
        datasets=[folder.name for folder in folders],
        study=study,
        published=published,
        studies=studies,
        script=Markup("\n").join(map(asset, _SCRIPTS)),
    )
    of = f"{folders[0].table['file']}: " if len(folders) == 1 else ""
    return document(f"{of}rulecut report", body)
