"""Which figures a data set or a study gets."""

from pathlib import Path

from rulecut.cluster.methods import METHODS
from rulecut.core import store
from rulecut.core.phrases import counted
from rulecut.pipeline.layout import Layout
from rulecut.pipeline.result import Result
from rulecut.present.axes import axis_titles
from rulecut.present.panels import dendrogram_panels
from rulecut.present.pictures.files import write_pictures
from rulecut.present.plots import curves, studies
from rulecut.present.plots.canvas import save
from rulecut.present.plots.dendrogram import dendrograms
from rulecut.present.plots.scatter import cluster_map
from rulecut.present.segmentation import Segmentations


def dataset_figures(results: Path, dataset: str, methods: list[str], out: Path) -> None:
    folder = Result(results, dataset, methods)
    write_pictures(Segmentations(folder).first, out)
    save(out / "explained-inertia.svg", curves.explained_inertia, folder.scores)
    if len(folder.methods) > 1:
        save(out / "gaps.svg", curves.gaps, folder.scores)

    evidence = folder.read("choice")
    if evidence["gap"].notna().any():
        suggested = folder.choice["suggested"] if folder.choice["has_structure"] else None
        save(out / "held-out.svg", curves.held_out, evidence)
        save(out / "gap-statistic.svg", curves.gap_statistic, evidence, suggested)

    if panels := dendrogram_panels(folder):
        save(out / "dendrogram.svg", dendrograms, panels)

    points = folder.read("axes")
    labels = folder.labels(folder.lead, [folder.k])[0].to_numpy()[points["position"]]
    sample = f"{len(points):,} of " if len(points) < folder.table["rows"] else ""
    rows = counted(folder.table["rows"], "row")
    title = f"{METHODS[folder.lead]}, K = {folder.k}: {sample}{rows}"
    save(out / "map.svg", cluster_map, title, points, labels, axis_titles(folder.details("axes")))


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
