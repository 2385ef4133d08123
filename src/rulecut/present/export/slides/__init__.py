"""The segments as a deck: the finding, the overview, each segment, the comparison, the method."""

import pandas as pd

from rulecut.core.phrases import counted, joined, percent
from rulecut.data.derived import source_columns
from rulecut.prepare import Preparation
from rulecut.present.export.slides import canvas, charts, tables
from rulecut.present.export.slides.canvas import BODY, Box, Deck, Text
from rulecut.present.facts import Fact, facts
from rulecut.present.finding import Finding, finding
from rulecut.present.palette import COLOURS, INK, MUTED, PANEL, colour
from rulecut.present.segmentation import Segment, Segmentation
from rulecut.present.wording import shortened, source_line
from rulecut.tree.clauses import without_new_gaps
from rulecut.tree.text import rule_text

_MONEY = "(?i)revenue|sales|turnover|spen[dt]|amount|amt|profit|charges"
_GREY = "#aab2bb"
_MOST_BARS, _MOST_DIFFERENCES, _MOST_TILES, _MOST_NAMED = 15, 7, 5, 10
_MOST_LONG, _MOST_LETTERS = 5, 420
_LEAST_DIFFERENCE = 0.1

Total = tuple[str, dict[int, float]]
"""The title of an amount, and each segment's share of it."""


def deck_bytes(preparation: Preparation, shown: Segmentation, cells: pd.DataFrame) -> bytes:
    """``cells`` are those of the client's table."""
    found, total, target = finding(shown), _main_total(shown, cells), shown.target
    deck = Deck(found.headline, source_line(shown))
    divided = len(shown.segments) > 1 and (not target or target.predicts)
    _finding(deck, shown, found, total, divided=divided)
    if divided:
        if target and target.curve:
            tables.gains(deck, shown, target)
        figures = [_figures(shown, segment, total) for segment in shown.listed]
        tables.overview(deck, shown, figures)
        for segment, own in zip(shown.listed, figures, strict=True):
            _segment(deck, shown, segment, own[:_MOST_TILES])
        tables.comparison(deck, shown)
    _method(deck, preparation, shown, found)
    return deck.to_bytes()


def _main_total(shown: Segmentation, cells: pd.DataFrame) -> Total | None:
    """The largest sum of money, if the table has one and the segments aim at nothing else."""
    known = cells.dropna(subset="value")
    totals = known[(known["statistic"] == "total") & known["title"].str.contains(_MONEY)]
    means = known[(known["statistic"] == "mean") & known["column"].isin(totals["column"])]
    if shown.target or shown.sample or means.empty:
        return None
    own = totals[totals["column"] == means.groupby("column")["value"].last().idxmax()]
    return own["title"].iloc[0], dict(zip(own["cluster"], own["value"], strict=True))


def _finding(
    deck: Deck, shown: Segmentation, found: Finding, total: Total | None, *, divided: bool
) -> None:
    headline, sentences = found.headline, [found.opening, *found.outcomes]
    while divided and len(sentences) > 2 and sum(map(len, sentences)) > _MOST_LETTERS:
        sentences.pop()  # The overview and the comparison have every outcome.
    if shown.target and divided:
        gains = shown.target.gains(tables.tags(shown))
        sentences[:1] = gains, found.opening.replace(f"{gains} " * bool(gains), "")
    elif divided and total and (held := _concentration(shown, total)):
        headline, sentences = held, [f"{headline}.", *sentences]
    elif divided:
        top = max(shown.segments, key=lambda segment: segment.share)
        sentences.insert(0, f"Segment {top.tag} is the largest: {percent(top.share)} of the rows.")
    slide = deck.slide(headline, band=INK, kicker=f"Segments of {shown.file}")
    said = filter(None, sentences)
    texts = [Text(words, 15 if i else 20, not i, gap=12) for i, words in enumerate(said)]
    canvas.write(slide, Box(BODY.left, 166, 310 if divided else BODY.width, 330), texts)
    if not divided:
        return
    segments, target = shown.listed[:_MOST_BARS], shown.target
    colours, number_format = [colour(segment.label) for segment in segments], "0%"
    series: dict[str, list[float | None]] = {"Share of the rows": [s.share for s in segments]}
    title = "Share of the rows"
    if target:
        series = {
            target.subject(level): [
                (target.record(s.label, level) or {}).get("rate") for s in segments
            ]
            for level in target.levels
        }
        title = f"{target.subject()} (overall {target.overall})"
        number_format = target.number_format
        if len(series) > 1:
            title, colours = f"{target.column.title} in each segment", [*COLOURS, *COLOURS]
            series = dict(
                zip(map(target.column.level_title, target.levels), series.values(), strict=True)
            )
            number_format = '[<0.05]"";0%'
    elif total:
        series[f"Share of {total[0]}"] = [total[1].get(segment.label) for segment in segments]
        title, colours = f"Share of the rows, and of {total[0]}", [_GREY, COLOURS[0]]
    title += f", in the first {len(segments)} segments" * (len(segments) < len(shown.segments))
    canvas.write(slide, Box(390, 166, 526, 20), [Text(title, bold=True)])
    names = [shortened(_title(segment), 80) for segment in segments]
    stacked = bool(target) and len(series) > 1
    box = Box(384, 186, 532, 314)
    charts.bars(slide, box, names, series, colours, number_format=number_format, stacked=stacked)


def _concentration(shown: Segmentation, total: Total) -> str:
    """Of the segment that holds far more than its share of the money, if there is one."""
    title, shares = total
    top = max(shown.segments, key=lambda segment: shares.get(segment.label, 0) - segment.share)
    if shown.fidelity or not 1.2 * top.share <= shares.get(top.label, 0) <= 1:
        return ""
    rows = "customers" if shown.tree and shown.tree.rollup else "rows"
    return (
        f"Segment {top.tag} is {percent(top.share)} of the {rows}, and holds "
        f"{percent(shares[top.label])} of {title}"
    )


def _figures(shown: Segmentation, segment: Segment, total: Total | None) -> list[Fact]:
    found = [fact for fact in facts(shown, segment) if fact.kind != "trust" or shown.replicates]
    if total:
        found.insert(1, Fact("total", f"Share of {total[0]}", percent(total[1].get(segment.label))))
    return found


def _title(segment: Segment) -> str:
    numbered = segment.name in (segment.tag, f"Segment {segment.tag}")
    return f"Segment {segment.tag}" if numbered else f"{segment.tag} · {segment.name}"


def _segment(deck: Deck, shown: Segmentation, segment: Segment, tiles: list[Fact]) -> None:
    slide = deck.slide(_title(segment), band=colour(segment.label))
    step = (BODY.width + 10) / max(3, len(tiles))
    for place, fact in enumerate(tiles):
        box = Box(BODY.left + place * step, BODY.top, step - 10, 88)
        heading = Text(shortened(fact.heading, 60), 12, colour=MUTED)
        texts = [heading, Text(fact.figure, 26, bold=True), Text(fact.below, 11, colour=MUTED)]
        canvas.write(slide, box, texts, fill=PANEL)

    texts = [Text("Who is in it", 16, bold=True), *_rule(segment)] if shown.tree else []
    if segment.traits:
        texts.append(Text("What else sets it apart", 16, bold=True, gap=18))
        texts += [
            Text(f"{line.label}: {line.cells[0].text}, against {line.overall_text} overall", gap=5)
            for line in segment.traits
        ]
    canvas.write(slide, Box(BODY.left, 200, 380, 296), texts)

    at = shown.segments.index(segment)
    lines = sorted(shown.lines, key=lambda line: -abs(line.cells[at].difference))
    strongest = {line.column.name: line for line in reversed(lines)}
    lines = [
        line
        for line in lines
        if line is strongest[line.column.name]
        and abs(line.cells[at].difference) >= _LEAST_DIFFERENCE
    ]
    step = 44 if any(len(line.label) > 50 for line in lines[:_MOST_DIFFERENCES]) else 30
    if not (lines := lines[: _MOST_DIFFERENCES if step == 30 else _MOST_LONG]):
        return
    canvas.write(slide, Box(456, 200, 460, 22), [Text("Where it differs most", 16, bold=True)])
    labels = [
        f"{shortened(line.label, 100)}: {line.cells[at].text} ({line.overall_text})"
        for line in lines
    ]
    series = {"Standard deviations from all rows": [line.cells[at].difference for line in lines]}
    reach = max(1.0, *(abs(line.cells[at].difference) for line in lines))
    box = Box(450, 222, 466, 30 + step * len(lines))
    charts.bars(slide, box, labels, series, [colour(segment.label)], reach=reach)
    note = "In brackets is the figure for all rows. Bars to the left are below it."
    canvas.write(slide, Box(456, box.top + box.height + 4, 460, 18), [Text(note, 11, colour=MUTED)])


def _rule(segment: Segment) -> list[Text]:
    """A line for each condition, or for each of several rules if that would be many."""
    clauses = segment.clauses
    clauses = (without_new_gaps(clauses) or clauses) if len(clauses) > 1 else clauses
    if sum(map(len, clauses)) > 8 or not all(clauses):
        rules = (tables.rule_text(rule_text(clause)) for clause in clauses)
        return [Text("or " * bool(i) + rule, gap=5) for i, rule in enumerate(rules)]
    texts = []
    for number, clause in enumerate(clauses):
        texts += [Text("or else", 12, True, MUTED, gap=7)] * bool(number)
        for place, condition in enumerate(clause):
            words = tables.rule_text(rule_text([condition]))
            words = f"({words})" if " or " in words and len(clause) > 1 else words
            texts.append(Text("and " * bool(place) + words, gap=5))
    return texts


def _method(deck: Deck, preparation: Preparation, shown: Segmentation, found: Finding) -> None:
    slide = deck.slide("How the segments were made, and how far to trust them")
    answers = {"What went in?": _inputs(preparation, shown)}
    if shown.target:
        answers["How were the rules found?"] = (
            f"A search looked for short rules that sort the rows by {shown.target.column.title}. "
            "Unless a number of segments was asked for, it kept the most that still differed in "
            "rows that it had not learnt from."
        )
        if shown.edits:
            answers["How were the rules found?"] += " The segments were then edited by hand."
        answers["Where do the figures come from?"] = shown.target.method
    answers |= found.answers
    if found.reading:
        answers["How should the figures be read?"] = found.reading
    blocks = [
        (Text(question, 16, bold=True, gap=18), Text(answer, 14, gap=3))
        for question, answer in answers.items()
    ]
    half, room = (len(blocks) + 1) // 2, BODY.width / 2 - 18
    for left, own in ((0, blocks[:half]), (room + 36, blocks[half:])):
        box = BODY._replace(left=BODY.left + left, width=room)
        canvas.write(slide, box, [text for block in own for text in block])


def _inputs(preparation: Preparation, shown: Segmentation) -> str:
    text = f"{counted(shown.rows, 'row')} from {shown.file}."
    if shown.tree and shown.tree.rollup:
        text += f" {shown.tree.rollup}"
    if leaks := [c for d in preparation.decisions if d.code == "leak" for c in d.columns]:
        text += f" Left out for giving the outcome away: {counted(len(leaks), 'column')}."
    used = [column for column in preparation.columns if column.in_inertia]
    verb = "The rows were compared on"
    if shown.target or shown.fidelity:
        used, verb = shown.tree.columns if shown.tree else [], "The rules ask about"
    titles = [column.title for column in source_columns(used)]
    if sum(map(len, titles[:_MOST_NAMED])) > 300:
        return f"{text} {verb} {counted(len(titles), 'column')}."
    if len(titles) > _MOST_NAMED:
        titles[_MOST_NAMED - 1 :] = [f"{len(titles) - _MOST_NAMED + 1} more columns"]
    return f"{text} {verb} {joined(titles)}." if titles else text
