"""What `rulecut run` prints: its decisions first, and the scores and rules at the end."""

from pathlib import Path

import pandas as pd

from rulecut.cli.terminal import table, visible
from rulecut.cluster.methods import METHODS
from rulecut.core.phrases import counted, wrapped
from rulecut.data.columns import declared_columns
from rulecut.data.read import column_report
from rulecut.pipeline.config import Config
from rulecut.pipeline.layout import Layout
from rulecut.pipeline.result import Result

_MOST_COLUMNS = 60


def show_columns(name: str, frame: pd.DataFrame, notices: list[str]) -> None:
    report = column_report(list(declared_columns(frame).values()))
    print(f"\n{name}: {counted(len(frame), 'row')}, {counted(len(report), 'column')}")
    shown = report
    if len(report) > _MOST_COLUMNS:
        shown = report[(report["role"] != "active") | (report.index < _MOST_COLUMNS // 3)]
    print(table(["column", "kind", "role", "why", "to override"], shown.to_numpy()))
    if rest := len(report) - len(shown):
        print(f"  and {rest:,} more active columns, which the report lists")
    _show_notices(notices)
    print(flush=True)


def show(out: Path, config: Config, told: set[str]) -> None:
    for name in config["datasets"]:
        folder = Result.in_folder(out, name, config["methods"])
        _show_preparation(folder)
        _show_scores(folder)
        print(f"\n{visible(folder.choice['summary'])}")
        if folder.tree_methods:
            print(f"\n{METHODS[folder.lead]}: {folder.tree(folder.lead, folder.k)!r}")
        _show_notices(
            [text for texts in folder.notices().values() for text in texts if text not in told]
        )
    print(f"\nReport: {visible(Layout(out).top('report'))}")
    if config["variants"] or config["seeds"]:
        show_comparison(out)


def show_comparison(out: Path) -> None:
    print(f"Variants compared: {visible(Layout(out).top('comparison'))}")


def show_headline(out: Path, datasets: list[str], methods: list[str]) -> None:
    """One line for each data set, at the K that its report shows first."""
    folders = [Result.in_folder(out, name, methods) for name in datasets]
    shown = [method for method in METHODS if any(method in each.methods for each in folders)]
    rows = []
    for folder in folders:
        cells = _cells(folder).loc[folder.k]
        rows.append([folder.name, folder.k, *(cells.get(method, "") for method in shown)])
    if rows:
        print("\nExplained inertia in percent: how much of the rows' spread K clusters account for")
        print(table(["table", "K", *(METHODS[name].title for name in shown)], rows, right=True))
    print(f"\nReport: {visible(Layout(out).top('report'))}")


def _cells(folder: Result) -> pd.DataFrame:
    """The scores as text, by K and method."""
    scores = folder.scores
    cells = scores["explained_inertia"].map("{:.1f}".format)
    cells = cells.mask(scores["approximate"], "≈" + cells)
    wide = scores.assign(cell=cells).pivot(index="k", columns="method", values="cell")
    return wide[folder.methods].fillna("")


def _show_preparation(folder: Result) -> None:
    if decisions := folder.records("preparation"):
        print(f"\n{folder.name}: how the columns were prepared")
        for each in decisions:
            print(visible(wrapped("{action} {reason} {override}".format(**each), "- ")))


def _show_scores(folder: Result) -> None:
    print(f"\n{folder.name}: explained inertia in percent")
    header = ["K", *(METHODS[method].title for method in folder.methods)]
    print(table(header, _cells(folder).itertuples(), right=True))


def _show_notices(notices: list[str]) -> None:
    if notices:
        print("".join(f"\nNote: {visible(notice)}" for notice in notices))
