"""The published scores beside ours, and the studies of partitions."""

from typing import Any

from rulecut.core import store
from rulecut.pipeline.layout import Layout
from rulecut.pipeline.result import Record
from rulecut.present.page.markup import inline_figures
from rulecut.present.segmentation import grouped


def published(layout: Layout, datasets: list[str], methods: list[str]) -> list[dict[str, Any]]:
    """For each data set that has published figures, their table and the reasons that it cites."""
    path = layout.top("published")
    if not path.exists():
        return []
    rows = store.read(path, "published").to_dict("records")
    by_dataset = grouped((row for row in rows if row["method"] in methods), "dataset")
    return [
        {
            "name": name,
            "methods": list(grouped(rows, "method")),
            "ks": sorted(grouped(rows, "k")),
            "cells": {(row["method"], row["k"]): row for row in rows},
            "reasons": [reason for reason in grouped(rows, "reason") if reason],
            "agreeing": sum(not row["reason"] for row in rows),
        }
        for name in datasets
        if (rows := by_dataset[name])
    ]


def studies(layout: Layout) -> list[dict[str, Any]]:
    def by_study(kind: str) -> dict[str, list[Record]]:
        return grouped(store.read_arrow(layout.top(kind), kind).to_pylist(), "study")

    def details(kind: str) -> dict[str, Any]:
        return store.details(layout.top(kind), kind)

    distribution, extremes, statistics = map(
        by_study, ("distribution", "index_extremes", "index_statistics")
    )
    fitted, notices = details("critical_values")["fitted"], details("index_statistics")["notices"]
    figures = inline_figures(layout.top("partition_figures"))
    return [
        {
            "name": name,
            "sizes": critical[0]["sizes"],
            "fitted": fitted.get(name),
            "notices": notices.get(name, []),
            "critical": critical,
            "counts": {row["k"]: int(row["count"]) for row in distribution[name] if row["count"]},
            "extremes": {(row["index"], row["k"]): row for row in extremes[name]},
            "statistics": {(row["index"], row["k"]): row for row in statistics[name]},
            "steps": sorted(grouped(statistics[name], "k")),
            "figures": {
                kind: figures.get(f"{name}-{kind}") for kind in ("distribution", "mean", "std")
            },
        }
        for name, critical in by_study("critical_values").items()
    ]
