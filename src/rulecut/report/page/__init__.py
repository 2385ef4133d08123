"""The report: one HTML file that needs nothing else."""

from html import escape
from pathlib import Path

from rulecut.export.folder import DatasetFolder
from rulecut.files import write_text


def write_report(results: Path, datasets: list[str], methods: list[str], path: Path) -> None:
    parts = ['<!doctype html><meta charset="utf-8"><title>rulecut report</title>']
    for name in datasets:
        folder = DatasetFolder(results, name, methods)
        parts.append(f"<h1>{escape(name)}</h1><p>{escape(folder.choice['summary'])}</p>")
        if folder.tree_methods:
            parts.append(folder.tree(folder.lead, folder.k)._repr_html_())
        parts.append(folder.scores.to_html(index=False))
    write_text(path, "\n".join(parts))
