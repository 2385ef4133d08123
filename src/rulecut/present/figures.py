"""Which figures a data set or a study gets."""

from pathlib import Path

from rulecut.core import store
from rulecut.core.files import write_text
from rulecut.pipeline.layout import Layout
from rulecut.pipeline.result import Result
from rulecut.present.pictures.dendrogram import dendrograms
from rulecut.present.pictures.files import write_pictures
from rulecut.present.pictures.map import Map
from rulecut.present.plots import curves, studies
from rulecut.present.plots.canvas import save
from rulecut.present.segmentation import Segmentations


def dataset_figures(results: Path, dataset: str, methods: list[str], out: Path) -> None:
    folder = Result.in_folder(results, dataset, methods)
    found = Segmentations(folder)
    write_pictures(found.first, out)
    save(out / "explained-inertia.svg", curves.explained_inertia, folder.scores)
    if len(folder.methods) > 1:
        save(out / "gaps.svg", curves.gaps, folder.scores)

    evidence = folder.read("choice")
    if evidence["gap"].notna().any():
        suggested = folder.choice["suggested"] if folder.choice["has_structure"] else None
        save(out / "held-out.svg", curves.held_out, evidence)
        save(out / "gap-statistic.svg", curves.gap_statistic, evidence, suggested)

    method = folder.methods[0]
    if drawing := dendrograms(found, method, folder.ks_of(method)[-1]):
        write_text(out / "dendrogram.svg", drawing.svg())
    write_text(out / "map.svg", Map(found).svg(found.first))


def partition_figures(results: Path, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    critical, distribution, statistics = (
        store.read(Layout(results).top(kind), kind)
        for kind in ("critical_values", "distribution", "index_statistics")
    )
    for row in critical.drop_duplicates("study").itertuples():
        own = distribution[distribution["study"] == row.study]
        save(out / f"{row.study}-distribution.svg", studies.distribution, own, row.k, row.alpha)
    for study, own in statistics.groupby("study"):
        for column in ("mean", "std"):
            save(out / f"{study}-{column}.svg", studies.index_curves, own, column)
