"""What a finished run says about its segments, for a terminal and for a notebook."""

from html import escape
from typing import Any

import numpy as np
import pandas as pd

from rulecut.assess.words import DESCRIBING, trust
from rulecut.cluster.methods import METHODS, yardsticks
from rulecut.core.phrases import counted, joined, wrapped
from rulecut.data.columns import declared_columns
from rulecut.pipeline.run import Key, Run
from rulecut.pipeline.stages.encode import preparation_of
from rulecut.prepare.preparation import free_name
from rulecut.present.lines import line_of

_MOST_DESCRIBING = 6
_EDITS = ["edit", "text", "segments", "explained_inertia", "change", "rows_moved"]


def verdict(run: Run) -> dict[str, Any]:
    (row,) = run.shown("verdicts").to_dict("records")
    return {key: None if pd.isna(value) else value for key, value in row.items()}


def summary(run: Run) -> str:
    choice = run["choice"].details
    if given := fidelity(run):
        held_out = given.get("held_out")
        checked = (
            "" if pd.isna(held_out) else f", and to {held_out:.1%} of rows held out as a check"
        )
        return f"The rules give their own label to {given['fidelity']:.1%} of the rows{checked}."
    sentences = [verdict(run)["summary"]]
    if METHODS[run.method].selectable and choice["suggested"] is not None:
        if run.k == choice["suggested"]:
            sentences.append(choice["why"])
        else:
            sentences.append(f"You asked for {run.k}. The data suggests {choice['suggested']}.")
    return " ".join(filter(None, [*sentences, _about_stability(run)]))


def explains(run: Run) -> bool:
    """Whether the segments are still those that `explain` measured, though perhaps renamed."""
    return run.settings.base == "explain" and all("rename" in e for e in run.config["edits"])


def fidelity(run: Run) -> dict[str, Any]:
    if run.settings.base != "explain":
        return {}
    return run["fidelity" if explains(run) else "edits"].details


def decisions(run: Run) -> list[str]:
    return [str(decision) for decision in preparation_of(run["preparation"]).decisions]


def notices(run: Run) -> list[str]:
    """Those of the reader and of the stages behind the segments shown."""
    own = (run.settings.base, run.method, "")
    stages = (stored for key, stored in run.made.items() if key.method in own)
    texts = dict.fromkeys(text for each in stages for text in each.details.get("notices", ()))
    return [text for text in texts if text not in run["preparation"].details["answered"]]


def edits(run: Run) -> pd.DataFrame:
    made = run.made.get(Key("edits")) if run.config["edits"] else None
    return made.data.copy() if made else pd.DataFrame(columns=_EDITS)


def edit_sentences(run: Run) -> list[str]:
    def cost(edit: Any) -> str:
        if not edit.rows_moved and not edit.change:
            return "No row moved."
        return (
            f"{counted(edit.rows_moved, 'row')} moved, and the segments now explain "
            f"{edit.explained_inertia:.1f}% of the differences between rows "
            f"({edit.change:+.1f} points)."
        )

    return [f"{edit.text} {cost(edit)}" for edit in edits(run).itertuples()]


def segment_table(run: Run) -> pd.DataFrame:
    tree, index = run.tree, pd.RangeIndex(run.tree.n_clusters, name="segment")
    columns = {
        "name": list(tree.titles),
        "rule": tree.rules(sizes=False),
        "rows": tree.sizes,
        "share": run.shown("clusters").set_index("cluster")["share"].reindex(index, fill_value=0),
        "stability": _stability(run),
    }
    if explains(run):
        own = run["fidelity"].data
        columns |= {name: own[name].to_numpy() for name in ("fidelity", "held_out")}
    for _, line in run.shown("cells").groupby("order"):
        name = free_name(_line(run, line).key, columns)
        columns[name] = line.set_index("cluster")["value"].reindex(index)
    return pd.DataFrame(columns, index)


def as_text(run: Run, *, brief: bool = False) -> str:
    """With ``brief``, without what was said when the segments were first made."""
    header, rows = _overview(run)
    widths = [max(map(len, cells)) for cells in zip(header, *rows, strict=True)]

    def line(cells: list[str]) -> str:
        return "  ".join([cells[0].ljust(widths[0]), *map(str.rjust, cells[1:], widths[1:])])

    rules = [
        f"{row[0].ljust(widths[0])}  {rule}" for row, rule in zip(rows, _rules(run), strict=True)
    ]
    blocks = [
        wrapped(summary(run)),
        "\n".join(rules),
        "\n".join(map(line, [header, *rows])),
        wrapped(_price(run)),
    ]
    for title, texts in _lists(run, brief).items():
        blocks.append("\n".join([f"{title}:", *(wrapped(text, "- ") for text in texts)]))
    return "\n\n".join(blocks)


def as_html(run: Run) -> str:
    header, rows = _overview(run)

    def line(tag: str, cells: list[str], rule: str) -> str:
        left = f'<{tag} style="text-align:left;white-space:pre-wrap">'
        words = "".join(f"{left}{escape(text)}</{tag}>" for text in (cells[0], rule))
        return f"<tr>{words}{''.join(f'<{tag}>{escape(c)}</{tag}>' for c in cells[1:])}</tr>"

    body = (line("td", row, rule) for row, rule in zip(rows, _rules(run), strict=True))
    lists = (
        f"<details><summary>{title} ({len(texts)})</summary><ul>"
        f"{''.join(f'<li>{escape(text)}</li>' for text in texts)}</ul></details>"
        for title, texts in _lists(run).items()
    )
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p>{escape(summary(run))}</p>'
        f"<table>{line('th', header, 'Rule')}{''.join(body)}</table>"
        f"<p>{escape(_price(run))}</p>{''.join(lists)}</div>"
    )


def _line(run: Run, cells: pd.DataFrame) -> Any:
    known = {c.name: c for c in preparation_of(run["preparation"]).columns}
    known = declared_columns(run["table"].data) | known
    records: Any = cells.astype(object).where(cells.notna(), None).to_dict("records")
    return line_of(known[records[0]["column"]], records)


def _rules(run: Run) -> list[str]:
    return run.tree.rules(sizes=False)


def _lists(run: Run, brief: bool = False) -> dict[str, list[str]]:
    lists = {"Your edits": edit_sentences(run)}
    if not brief:
        lists |= {"How the columns were prepared": decisions(run), "Notes": notices(run)}
    return {title: texts for title, texts in lists.items() if texts}


def _overview(run: Run) -> tuple[list[str], list[list[str]]]:
    """Each segment's size, describing columns and trust, as text under a header."""
    table, cells = segment_table(run), run.shown("cells")
    names = [f"{label} {name}" for label, name in enumerate(run.tree.names)] or table.index
    columns = [
        ("Segment", list(map(str, names))),
        ("Rows", [f"{rows:,}" for rows in table["rows"]]),
        ("Share", [f"{share:.0%}" if not 0 < share < 0.005 else "<1%" for share in table["share"]]),
    ]
    # The labels that were explained are the rows of the table already.
    describing = cells[cells["role"].isin(["describe"] if fidelity(run) else DESCRIBING)]
    for _, line in list(describing.groupby("order"))[:_MOST_DESCRIBING]:
        said = _line(run, line)
        texts = pd.Series([cell.text for cell in said.cells], line["cluster"])
        columns.append((said.label, texts.reindex(table.index, fill_value="").tolist()))
    if explains(run):
        columns.append(("Had the label", [f"{rows:,}" for rows in run["fidelity"].data["rows"]]))
        for title, name in (("Matched", "fidelity"), ("Held out", "held_out")):
            columns.append((title, ["" if np.isnan(x) else f"{x:.0%}" for x in table[name]]))
    elif table["stability"].notna().any():
        texts = ["" if np.isnan(x) else f"{trust(x)} ({x:.2f})" for x in table["stability"]]
        columns.append(("Stability", texts))
    titles, values = zip(*columns, strict=True)
    return list(titles), [list(row) for row in zip(*values, strict=True)]


def _stability(run: Run) -> pd.Series:
    index, measured = pd.RangeIndex(run.tree.n_clusters), run.shown("stability")
    if measured.empty:
        return pd.Series(np.nan, index)
    return measured.set_index("cluster")["jaccard"].reindex(index)


def _about_stability(run: Run) -> str:
    words = _stability(run).dropna().map(trust)
    if len(words) < 2:
        return ""
    if not len(weak := words.index[words != "stable"]):
        return "Every segment is stable: it comes back when the rows are drawn afresh."
    if len(weak) == len(words):
        return "No segment is stable: their edges move when the rows are drawn afresh."
    subject = "Segment {} is" if len(weak) == 1 else "Segments {} are"
    return (
        "The stable segments come back when the rows are drawn afresh. "
        f"{subject.format(joined(list(map(str, weak))))} less sure to."
    )


def _price(run: Run) -> str:
    """What the rules explain, and what being rules costs beside a method that needs none."""
    text = (
        f"These segments explain {run.tree.explained_inertia:.1f}% of the differences between rows."
    )
    scores, pairs = run["scores"].data, run["agreement"].data
    for other in yardsticks() if run.settings.base != "explain" else ():
        score = scores[(scores["method"] == other) & (scores["k"] == run.k)]
        both = pairs[["method_a", "method_b"]].isin([other, run.method]).all(axis=1)
        for moved in pairs["transfer_share"][both & (pairs["k"] == run.k)]:
            text += (
                f" Segments without rules ({METHODS[other]}) would explain "
                f"{score['explained_inertia'].iloc[0]:.1f}%, and place {moved:.0%} of the rows "
                "differently."
            )
    return text
