"""What the page shows of a session, by the report's filters and in its look."""

import json
import time
from collections.abc import Mapping
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np
from jinja2 import ChoiceLoader, PackageLoader
from markupsafe import Markup

from rulecut.api.segments import own_notices
from rulecut.api.splitting import best_splits
from rulecut.assess.words import trust
from rulecut.core.errors import RulecutError
from rulecut.core.notices import as_notice, collect_notices
from rulecut.data.columns import USABLE_KINDS
from rulecut.editor import opening, steps
from rulecut.editor.columns import listed_columns, themes
from rulecut.editor.distributions import at_question
from rulecut.editor.history import Step, start_of
from rulecut.editor.session import Session
from rulecut.editor.trees import branches, by_k
from rulecut.pipeline.offer import tree_of
from rulecut.pipeline.run import Run
from rulecut.present.facts import Fact, facts
from rulecut.present.finding import finding
from rulecut.present.page.markup import TEMPLATES, style
from rulecut.tree.shapes import shape
from rulecut.tree.sql import DIALECT_TITLES
from rulecut.tree.sql.caveats import caveats
from rulecut.tree.text import condition_text
from rulecut.tree.tree import default_name

TABS = {
    "columns": "Columns",
    "candidates": "Candidates",
    "segments": "Segments",
    "take": "Take away",
}
DOWNLOADS = {
    "segments.pptx": ("Slides", "PowerPoint, with text and charts that you can edit."),
    "report.html": ("Report", "One page to read or pass on. It needs nothing else."),
    "segments.xlsx": ("Workbook", "Excel, with every column by segment."),
    "labels.csv": ("Labels", "Each row's id and its segment, as CSV."),
}
_MOST_FOLDERS = 6

assert TEMPLATES.loader
_TEMPLATES = TEMPLATES.overlay(loader=ChoiceLoader([PackageLoader(__package__), TEMPLATES.loader]))


class Card(NamedTuple):
    """A segment. A telling name and its facts follow when they are measured."""

    label: int
    tag: Any
    """What an edit calls it."""
    name: str
    rows: int
    share: float
    facts: list[Fact]


def page(nonce: str) -> str:
    script, own = (
        Markup((files(__package__) / "templates" / name).read_text(encoding="utf-8"))
        for name in ("editor.js", "editor.css")
    )
    body = Markup('<div id="page"></div><script nonce="{}">{}</script>').format(nonce, script)
    shell = _TEMPLATES.get_template("shell.html")
    return shell.render(title="rulecut", body=body, style=style() + own)


def view(session: Session, asked: Mapping[str, str], token: str) -> dict[str, Any]:
    """``asked`` has the ``tab``, and the ``question`` or ``segment`` that is picked in it."""
    with session.changing:
        state = {"stamp": session.stamp, "version": session.version, "busy": bool(session.work)}
        history, work, checked = list(session.steps), session.work, session.checked
        values: dict[str, Any] = {
            "position": session.position,
            "message": session.message,
            "failed": session.failed,
            "folder": session.folder and session.folder.path,
            "stuck": session.stuck,
            "written": session.written,
        }
    step = history[values["position"]] if history else None
    tab = asked["tab"] if asked.get("tab") in TABS else "segments"
    values |= {"step": step, "history": history, "tab": tab, "TABS": TABS, "token": token}
    values |= {"work": work, "seconds": work and int(time.monotonic() - work.since)}
    if step:
        shown = step.measured
        values |= {"run": step.run, "shown": shown, "cards": _cards(step, history)}
        values["start"] = start_of(history[: values["position"] + 1])
        values["checked"] = checked[1] if checked and checked[0] is step else None
        with collect_notices():
            values |= _OF_TAB[tab](step, asked)
    else:
        values["earlier"] = opening.earlier(session.out)[:_MOST_FOLDERS]
    html = _TEMPLATES.get_template("editor.html").render(values)
    title = f"{step.run.table['file']}: rulecut" if step else "rulecut"
    return state | {"html": html, "title": title, "folder": str(values["folder"] or "")}


def _cards(step: Step, history: list[Step]) -> list[Card]:
    tree, shown = step.tree, step.measured
    known = {segment.label: segment for segment in shown.segments} if shown else {}
    shares = step.kept(_shares)
    names = {s.rule: s.name for each in history if each.measured for s in each.measured.segments}
    rules, cards = tree.rules(sizes=False), []
    for label, (title, rows) in enumerate(zip(tree.titles, tree.sizes, strict=True)):
        tag = tree.given[label] if tree.given else label
        if shown and (own := known.get(label)):
            cards.append(Card(label, tag, own.name, own.rows, own.share, facts(shown, own)[1:]))
        else:
            name = names.get(rules[label], title) if title == default_name(label) else title
            cards.append(Card(label, tag, name, rows, shares[label], []))
    return cards


def _shares(run: Run) -> list[float]:
    """By the rows' weights, as in the report."""
    labels, weights = run.labels(run.lead, [run.k])[0].to_numpy(), run["space"].data.table.weights
    return (np.bincount(labels, weights, run.shown.n_clusters) / weights.sum()).tolist()


def _segments(step: Step, asked: Mapping[str, str]) -> dict[str, Any]:
    tree = step.tree
    number, label = (
        _place(asked.get(key), size)
        for key, size in (("question", len(tree.splits)), ("segment", tree.n_clusters))
    )
    values = {"tree": tree, "branches": branches(tree), "number": number, "label": label}
    values["finding"] = step.measured and finding(step.measured)
    values["urgent"] = step.kept(_urgent) if step.measured else []
    if number is not None:
        values |= {
            "question": tree.splits[number].question,
            "spread": step.kept(at_question, number),
        }
    elif label is not None:
        values |= {"splits": step.kept(best_splits, label), "text": condition_text}
        values["usable"] = [
            c for c in step.run.columns if c.kind in USABLE_KINDS and c.name in step.run.frame
        ]
    return values


def _urgent(run: Run) -> list[str]:
    return [text for text in own_notices(run) if as_notice(text).urgent]


def _place(given: str | None, size: int) -> int | None:
    return int(given) if given and given in map(str, range(size)) else None


def _candidates(step: Step, asked: Mapping[str, str]) -> dict[str, Any]:
    return {"offers": step.kept(_offers), "by_k": step.kept(by_k)}


def _offers(run: Run) -> list[dict[str, Any]]:
    """In the order of the offer, so that none moves when one is taken."""
    if not run.has("candidates"):
        return []
    stored, titles = run["candidates"], {column.name: column.title for column in run.columns}
    return [
        row
        | {
            "basis": [titles.get(name, name) for name in row["basis"]],
            "spread": [(titles.get(n, n), share) for n, share in json.loads(row["spread"]).items()][
                :2
            ],
            "trust": trust(row["stability"]),
            "current": shape(tree_of(stored, rank)) == shape(run.shown),
        }
        for rank, row in enumerate(stored.data.to_dict("records"))
    ]


def _columns(step: Step, asked: Mapping[str, str]) -> dict[str, Any]:
    run = step.run
    answered = run.details("preparation").get("answered", ())
    return {
        "listed": step.kept(listed_columns),
        "themes": themes(run),
        "notices": [as_notice(text) for text in run.table["notices"] if text not in answered],
        "ROLES": steps.ROLES,
        "KINDS": steps.KINDS,
    }


def _take(step: Step, asked: Mapping[str, str]) -> dict[str, Any]:
    dialect = asked["dialect"] if asked.get("dialect") in DIALECT_TITLES else None
    try:
        sql = step.measured and step.measured.query(dialect)
        notes: list[str] = [*caveats(step.tree.needs, dialect)]
    except RulecutError as error:
        sql, notes = "", [str(error)]
    values = {"DOWNLOADS": DOWNLOADS, "DIALECTS": DIALECT_TITLES, "dialect": dialect}
    return values | {"sql": sql, "caveats": notes}


_OF_TAB = {"columns": _columns, "candidates": _candidates, "segments": _segments, "take": _take}
