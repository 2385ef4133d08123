"""What the page says about the table itself: its columns, their gaps and their preparation."""

from typing import Any

from rulecut.core.options import option_form
from rulecut.core.phrases import counted, joined
from rulecut.data.read import column_report
from rulecut.present.segmentation import Segmentations
from rulecut.present.wording import percent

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
    folder = results.folder
    known = {column.name for column in folder.columns}
    missing = [row for row in folder.records("missing") if row["column"] in known]
    missing.sort(key=lambda row: -row["rows"])
    counts = {row["column"]: f"{row['rows']:,}" for row in missing}
    roles = _roles(results)
    with option_form("flag"):
        read = column_report(folder.columns).to_dict("records")
    columns = [
        row
        | {
            "kind": _KINDS[row["kind"]],
            "use": _ROLES[role := roles[row["column"]]],
            "missing": counts.get(row["column"], "" if role in ("ignore", "weight") else "0"),
        }
        for row in read
    ]
    return {
        "use": _use(roles),
        "gaps": _gaps(missing),
        "missing": missing,
        "named_gaps": _MOST_NAMED,
        "columns": columns,
        "decisions": folder.records("preparation"),
        "warnings": folder.notices(),
    }


def _roles(results: Segmentations) -> dict[str, str]:
    """By the user's own columns. One that a derived column is made of has that column's role."""
    roles: dict[str, str] = {c.name: results.columns[c.name].role for c in results.folder.columns}
    for column in results.columns.values():
        if column.derived and column.in_inertia:
            roles |= {source.name: column.role for source in column.derived.sources}
    return roles


def _use(roles: dict[str, str]) -> str:
    def named(*wanted: str) -> str:
        names = [name for name, role in roles.items() if role in wanted]
        return joined(names) if len(names) <= _MOST_NAMED else counted(len(names), "column")

    forming = sum(role in ("active", "inertia_only") for role in roles.values())
    sentences = [f"Rows were compared on {forming:,} of {counted(len(roles), 'column')}."]
    sentences.append("Rules ask only about the few that are needed to tell the segments apart.")
    if describing := named("describe", "class"):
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
        f"{row['column']} in {counted(row['rows'], 'row')} ({percent(row['share'])})"
        for row in missing[:_MOST_NAMED]
    ]
    if len(missing) > _MOST_NAMED:
        listed.append(counted(len(missing) - _MOST_NAMED, "more column"))
    return (
        f"Values are missing for {joined(listed)}. No row was dropped for that. In a rule, “or "
        "missing” means that rows without a value belong there too."
    )
