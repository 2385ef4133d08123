"""The answer on one screen, for a terminal and for a notebook. All else is in the report."""

import shlex
import textwrap
from html import escape

import pandas as pd

from rulecut.cluster.methods import METHODS
from rulecut.core.notices import as_notice
from rulecut.core.phrases import counted, fixed, percent, wrapped
from rulecut.pipeline.result import Result
from rulecut.prepare.preparation import free_name
from rulecut.present import finding
from rulecut.present.facts import facts
from rulecut.present.segmentation import Segment, Segmentation, Segmentations
from rulecut.present.wording import shortened, width

_COLUMNS, _LEAST_FOR_NAMES, _LONGEST_HEADING, _BAR = 100, 30, 24, 20
_MOST_LISTED = 5


def own_view(result: Result) -> Segmentation:
    """The segments shown, for their maker's eyes."""
    return Segmentations(result, shared=False).first


def summary(shown: Segmentation) -> str:
    """The finding as one paragraph."""
    if shown.fidelity:
        return finding.match(shown.fidelity)
    if shown.target:
        return f"{finding.headline(shown)}. {finding.finding(shown).opening}"
    sentences = [*shown.caveats.values(), shown.verdict["summary"], finding.why_so_many(shown)]
    if shown.replicates and len(shown.segments) > 1:
        sentences += [finding.AGAIN, finding.stability(shown)]
    return " ".join(filter(None, sentences))


def segment_table(shown: Segmentation) -> pd.DataFrame:
    """A row for each label, also one that no row gets."""
    assert shown.tree
    index = pd.RangeIndex(shown.tree.n_clusters, name="segment")
    labels = [segment.label for segment in shown.segments]

    def by_label(values: list[float | None]) -> pd.Series:
        return pd.Series(values, labels, float).reindex(index)

    columns = {
        "name": shown.names,
        "rule": shown.tree.rules(sizes=False),
        "rows": shown.tree.sizes,
        "share": by_label([segment.share for segment in shown.segments]).fillna(0),
        "stability": by_label([segment.jaccard for segment in shown.segments]),
    }
    if shown.fidelity and (matches := shown.fidelity["segments"]):
        columns |= {name: [row[name] for row in matches] for name in ("fidelity", "held_out")}
    if target := shown.target:
        rates = [(target.record(label) or {}).get("rate") for label in labels]
        columns[free_name(target.subject(), columns)] = by_label(rates)
    for line in shown.lines:
        values = by_label([cell.value for cell in line.cells])
        if line.kind == "mean" and line.column.kind == "date":
            seconds = (values / 1e6).round().to_numpy().astype("datetime64[s]")
            values = pd.to_datetime(pd.Series(seconds, index), utc=line.column.notation.timezone)
        columns[free_name(line.key, columns)] = values
    return pd.DataFrame(columns, index)


def as_text(result: Result, folder: object = None, *, brief: bool = False) -> str:
    """With ``brief``, without the notes that were given when the segments were first made."""
    shown = own_view(result)
    urgent, others = _notes(result, shown)
    blocks = ["\n".join(map(wrapped, _lead(shown, urgent)))]
    if _has_findings(shown):
        blocks += ["\n".join([*_table(shown), *_means(shown)]), "\n".join(_gains(shown))]
    if brief:
        own = result.label_details(shown.method)["notices"] if shown.edits else ()
        own = [*own, *result.details("clusters").get("notices", ())]
        urgent = [text for text in urgent if text in own]
    lists = {"Your edits": _edits(shown)[-_MOST_LISTED:], "To check": urgent}
    blocks.append("\n".join(_others(shown, folder)))
    for title, texts in lists.items():
        if texts:
            blocks.append("\n".join([f"{title}:", *(wrapped(text, "- ") for text in texts)]))
    if others and not brief:
        where = "The report" if folder else "The attribute `notices`"
        blocks.append(f"{where} has {counted(len(others), 'note')} on how this was done.")
    return "\n\n".join(filter(None, blocks))


def as_html(result: Result) -> str:
    shown = own_view(result)
    header, rows = _figures(shown)

    def line(tag: str, words: list[str], figures: list[str]) -> str:
        left = f'<{tag} style="text-align:left;white-space:pre-wrap">'
        cells = [f"{left}{escape(text)}</{tag}>" for text in words]
        return f"<tr>{''.join(cells)}{''.join(f'<{tag}>{escape(c)}</{tag}>' for c in figures)}</tr>"

    body = (
        line("td", [_title(segment), "\n".join(_rules(segment))], row)
        for segment, row in zip(shown.listed, rows, strict=True)
    )
    table = f"<table>{line('th', ['Segment', 'Rule'], header)}{''.join(body)}</table>"
    urgent, others = _notes(result, shown)
    titled = {
        "Other candidates": _others(shown, None)[1:],
        "Your edits": _edits(shown),
        "To check": urgent,
        "Notes": others,
    }
    lists = (
        f"<details{' open' * (texts is not others)}><summary>{title} ({len(texts)})</summary><ul>"
        f"{''.join(f'<li>{escape(text)}</li>' for text in texts)}</ul></details>"
        for title, texts in titled.items()
        if texts
    )
    headline, *rest = map(escape, _lead(shown, urgent))
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{headline}</b><br>{" ".join(rest)}</p>'
        f"{table * _has_findings(shown)}{''.join(lists)}</div>"
    )


def _has_findings(shown: Segmentation) -> bool:
    return not shown.target or shown.target.predicts


def _lead(shown: Segmentation, notes: list[str]) -> list[str]:
    if shown.target:
        return [f"{finding.headline(shown)}.", finding.finding(shown).opening]
    if shown.fidelity:
        first, rest = f"{finding.headline(shown)}.", [finding.held_out(shown.fidelity)]
    else:
        first, *rest = [*shown.caveats.values(), shown.verdict["summary"]]
    if (kept := finding.kept(shown)) is not None and not shown.fidelity:
        well = "at least" if kept >= 1 else percent(kept)
        rival = METHODS[shown.yardstick["method"]] if shown.yardstick else ""
        rest.append(
            f"The rules group similar rows {well} as well as {rival}, which gives no rules."
        )
    if not any(_count_of_silent(text) == shown.left_out for text in notes):
        rest.append(finding.left_out(shown))
    return [first, *filter(None, [" ".join(rest).strip()])]


def _count_of_silent(text: str) -> int | None:
    """The rows that answered too little, if that is what this note is about."""
    notice = as_notice(text)
    return notice.values["rows"] if notice.code == "too_few_answers" else None


def _title(segment: Segment) -> str:
    return segment.tag if segment.name == segment.tag else f"{segment.tag}  {segment.name}"


def _rules(segment: Segment) -> list[str]:
    if len(segment.matching_clauses) < 2:
        return [segment.rule]
    return [
        f"{'or ' * bool(place)}{each['rule']}  "
        f"[{counted(each['rows'], 'row')}, {percent(each['precision'])} with the label]"
        for place, each in enumerate(segment.matching_clauses)
    ]


def _figures(shown: Segmentation) -> tuple[list[str], list[list[str]]]:
    """The headings, and each segment's figures. An interval has a column of its own."""
    briefly = {
        "size": "Share",
        "target": "Average" if shown.target and shown.target.is_number else "Rate",
    }
    rows = []
    for segment in shown.listed:
        row = [("Rows", f"{segment.rows:,}")]
        for fact in facts(shown, segment):
            row.append((briefly.get(fact.kind, fact.heading), fact.figure))
            row += [("95% interval", fact.below)] * (fact.kind == "target")
        rows.append(row)
    return [heading for heading, _ in rows[0]], [[figure for _, figure in row] for row in rows]


def _table(shown: Segmentation) -> list[str]:
    """The last outcomes give way where the screen is too narrow for them all."""
    header, rows = _figures(shown)
    columns = [
        [shortened(h, _LONGEST_HEADING), *own] for h, *own in zip(header, *rows, strict=True)
    ]
    kinds = [fact.kind for fact in facts(shown, shown.segments[0])]
    dropped, last = 0, len(columns) - (kinds[-1] in ("trust", "precision"))

    def room() -> int:
        return _COLUMNS - sum(max(map(width, column)) + 2 for column in columns)

    while room() < _LEAST_FOR_NAMES and dropped < len(shown.outcomes) - 1:
        dropped += 1
        del columns[last - dropped]
    titles = ["Segment and rule", *map(_title, shown.listed)]
    left = max(min(room(), max(map(width, titles))), len(titles[0]))
    lines = []
    for place, title in enumerate(shortened(title, _COLUMNS) for title in titles):
        rules = _rules(shown.listed[place - 1]) if place else []
        if width(title) > left:  # The figures then stand beside the start of the rule.
            lines.append(title)
            start = textwrap.wrap(rules[0], left - 3, break_on_hyphens=False)[0] if rules else ""
            title, rules = (
                f"   {start}",
                [*(r[len(start) :].lstrip() for r in rules[:1]), *rules[1:]],
            )
        figures = (" " * (2 + max(map(width, c)) - width(c[place])) + c[place] for c in columns)
        lines.append(title + " " * (left - width(title)) + "".join(figures))
        lines += [wrapped(rule, "   ") for rule in rules if rule]
    overall = [f"{line.label}: {line.overall_text}" for line in shown.outcomes]
    if shown.target:
        overall.insert(0, f"{shown.target.subject()}: {shown.target.overall}")
    if overall:
        rest = f" The report has {counted(dropped, 'more column')}." * bool(dropped)
        lines.append(wrapped(f"Overall, {'; '.join(overall[: len(overall) - dropped])}.{rest}"))
    return lines


def _means(shown: Segmentation) -> list[str]:
    """What each mean in the rules is made of."""
    asked = shown.tree.columns if shown.tree else ()
    means = [column for column in asked if column.derived and column.derived.how == "mean"]
    return [wrapped(shortened(finding.of_mean(shown, each), 2 * _COLUMNS - 20)) for each in means]


def _gains(shown: Segmentation) -> list[str]:
    curve = shown.target.curve[:-1] if shown.target else []
    lines = [
        f"{'+ ' if place else '  '}{shown.segment(label).tag:<3}"
        f"{'█' * round(_BAR * held):·<{_BAR}}  {percent(rows):>4} of the rows hold {percent(held)}"
        for place, (label, rows, held) in enumerate(curve)
    ]
    return ["Gains on the held-out rows, from the highest segment down:", *lines] if lines else []


def _others(shown: Segmentation, folder: object) -> list[str]:
    """A heading, and then a line for each."""
    rows = []
    for offer in shown.candidates[1:]:
        take = f".candidate({offer.number})"
        if folder:
            take = f"rulecut edit {shlex.quote(str(folder))} --candidate {offer.number}"
        size = ", ".join(filter(None, [counted(len(offer.rules), "segment"), offer.trust]))
        room = max(_LEAST_FOR_NAMES, _COLUMNS - width(size + take) - 7)
        rows.append((f"{shortened(offer.title, room)}: {size}", take))
    left = max((width(about) for about, _ in rows), default=0)
    lines = [f"  {about}{' ' * (left - width(about))}  {take}" for about, take in rows]
    return ["Other ways to segment these rows:", *lines] if lines else []


def _edits(shown: Segmentation) -> list[str]:
    return [
        f"{edit['text']} {counted(edit['rows_moved'], 'row')} moved, and the segments now explain "
        f"{fixed(edit['explained_inertia'])}% of the differences between rows "
        f"({'+' * (edit['change'] >= 0.05)}{fixed(edit['change'])} points)."
        if edit["rows_moved"] or edit["change"]
        else f"{edit['text']} No row moved."
        for edit in shown.edits
    ]


def _notes(result: Result, shown: Segmentation) -> tuple[list[str], list[str]]:
    """The decisions and notices that the user may have to act on, and the others."""
    notes = [
        (
            " ".join(filter(None, [each["action"], each["reason"], each["override"]])),
            each.get("urgent"),
        )
        for each in result.records("preparation")
    ]
    notices = (as_notice(text) for texts in result.notices().values() for text in texts)
    notes += [(text, text.urgent) for text in notices if text.code not in shown.caveats]
    return [t for t, urgent in notes if urgent], [t for t, urgent in notes if not urgent]
