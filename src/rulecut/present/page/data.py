"""What the page says about the table itself: its columns, their gaps and their preparation."""

from typing import Any

from rulecut.core.options import option_form
from rulecut.core.phrases import counted, joined, percent
from rulecut.data.columns import Column
from rulecut.data.read import column_report
from rulecut.present.segmentation import Segmentations
from rulecut.tree.rollup import Rollup

_KINDS = {
    "numeric": "numbers",
    "date": "dates",
    "nominal": "categories",
    "ordinal": "ordered categories",
    "id": "ids",
    "constant": "one value",
    "text": "free text",
}
_ROLES = {
    "active": "forms the segments",
    "inertia_only": "forms the segments, not in rules",
    "rules_only": "in rules only",
    "describe": "describes only",
    "class": "known class",
    "weight": "weights the rows",
    "aside": "not compared",
    "ignore": "not used",
}
_MOST_NAMED = 5


def about_data(results: Segmentations) -> dict[str, Any]:
    folder, shared = results.folder, results.censor
    known = {column.name: column for column in folder.columns}
    missing: list[dict[str, Any]] = [
        row | {"title": known[row["column"]].title}
        for row in folder.records("missing")
        if row["column"] in known
    ]
    missing.sort(key=lambda row: -row["rows"])
    counts = {row["column"]: f"{row['rows']:,}" for row in missing}
    roles = _roles(results)
    uses = _ROLES | {"class": "the labels to explain"} if folder.has("fidelity") else _ROLES
    with option_form("flag"):
        read = column_report(folder.columns).to_dict("records")
    columns = [
        row
        | {
            "title": known[row["column"]].title,
            "kind": _KINDS[row["kind"]]
            + "".join(f", {way}" for way in _ways(known[row["column"]])),
            "reason": shared(row["reason"]),
            "use": uses[role := roles[row["column"]]],
            "missing": counts.get(row["column"], "" if role in ("ignore", "weight") else "0"),
        }
        for row in read
    ]
    rollup = folder.table["source"].get("rollup")
    logged = Rollup.from_json(rollup).sources if rollup else []
    return {
        "use": _use(roles, known, explained=folder.has("fidelity")),
        "written": _written([*logged, *folder.columns]),
        "gaps": _gaps(missing),
        "missing": missing,
        "named_gaps": _MOST_NAMED,
        "columns": columns,
        "decisions": [
            {part: shared(each[part]) for part in ("action", "reason", "override")}
            for each in folder.records("preparation")
        ],
        "warnings": {title: list(map(shared, texts)) for title, texts in folder.notices().items()},
    }


def _ways(column: Column) -> list[str]:
    """The order of a date and the decimal mark, where the reader had to choose them."""
    notation, ways = column.notation, []
    if column.kind == "date" and notation.dayfirst is not None:
        ways.append("day before month" if notation.dayfirst else "month before day")
    if column.kind == "numeric" and notation.decimal and not notation.plain:
        ways.append(f"with a decimal {'comma' if notation.decimal == ',' else 'point'}")
    return ways


def _written(columns: list[Column]) -> str:
    by_way: dict[str, list[str]] = {}
    for column in columns:
        for way in _ways(column) if column.role != "ignore" else ():
            by_way.setdefault(way, []).append(column.title)
    return " ".join(f"Read {way}: {_named(titles)}." for way, titles in by_way.items())


def _named(titles: list[str]) -> str:
    return joined(titles) if len(titles) <= _MOST_NAMED else counted(len(titles), "column")


def _roles(results: Segmentations) -> dict[str, str]:
    """By the user's own columns. One that a derived column is made of has that column's role."""
    roles: dict[str, str] = {c.name: results.columns[c.name].role for c in results.folder.columns}
    for column in results.columns.values():
        if column.derived and column.in_inertia:
            roles |= {source.name: column.role for source in column.derived.sources}
    return roles


def _use(roles: dict[str, str], columns: dict[str, Column], *, explained: bool) -> str:
    def named(*wanted: str) -> str:
        return _named([columns[name].title for name, role in roles.items() if role in wanted])

    forming = sum(role in ("active", "inertia_only") for role in roles.values())
    sentences = [f"Rows were compared on {forming:,} of {counted(len(roles), 'column')}."]
    sentences.append("Rules ask only about the few that are needed to tell the segments apart.")
    if explained:
        sentences = [
            f"The labels are those of {named('class')}, and the rules ask about other columns."
        ]
    if describing := named("describe", "" if explained else "class"):
        sentences.append(f"Used only to describe the segments: {describing}.")
    if aside := named("aside"):
        sentences.append(f"Shown, but not used to compare rows, for the reasons below: {aside}.")
    if left_out := named("ignore"):
        sentences.append(f"Not used at all: {left_out}.")
    if weight := named("weight"):
        sentences.append(
            f"Shares and averages are weighted by {weight}, and counts leave out rows of weight 0."
        )
    return " ".join(sentences)


def _gaps(missing: list[dict[str, Any]]) -> str:
    if not missing:
        return "No value is missing in the columns that were used."
    listed = [
        f"{row['title']} in {counted(row['rows'], 'row')} ({percent(row['share'])})"
        for row in missing[:_MOST_NAMED]
    ]
    if len(missing) > _MOST_NAMED:
        listed.append(counted(len(missing) - _MOST_NAMED, "more column"))
    return (
        f"Values are missing for {joined(listed)}. In a rule, “or "
        "missing” means that rows without a value belong there too."
    )
