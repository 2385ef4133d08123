"""The list of segments: each one's name and rule, beside its size, outcomes and verdict."""

from rulecut.core.phrases import counted
from rulecut.present.palette import INK, MUTED, RULE
from rulecut.present.pictures.drawing import MARGIN, Drawing, wrapped
from rulecut.present.segmentation import Segment, Segmentation
from rulecut.present.wording import THRESHOLD, percent, separated_threshold, source_line

_INDENT, _RULES, _FACT, _GUTTER = 40, 560, 150, 20
_MOST_OUTCOMES = 3

Fact = tuple[str, str, float | None, str]
"""A heading, a figure, the share that its bar shows, and a line below."""


def cards_picture(shown: Segmentation) -> Drawing:
    facts = [_facts(shown, segment) for segment in shown.segments]
    left = MARGIN + _INDENT + _RULES + _GUTTER
    drawing = Drawing(left + _FACT * max(map(len, facts)) + MARGIN)
    y = drawing.heading(f"The {counted(len(facts), 'segment')}", source_line(shown))
    for segment, own in zip(shown.segments, facts, strict=True):
        drawing.box(MARGIN, y, drawing.width - 2 * MARGIN, 1, RULE)
        top = y + 14
        drawing.badge(MARGIN + 14, top, segment.label)
        name = wrapped(segment.name, 16, _RULES, 2, bold=True)
        y = drawing.write(MARGIN + _INDENT, top, name, 16, bold=True)
        if shown.tree:
            rule = wrapped(THRESHOLD.sub(separated_threshold, segment.rule), 13, _RULES, 8)
            y = drawing.write(MARGIN + _INDENT, y + 5, rule, 13)
        ends = [_draw(drawing, left + _FACT * place, top, fact) for place, fact in enumerate(own)]
        y = max(y, *ends) + 14
    drawing.height = round(y + MARGIN / 2)
    return drawing


def _facts(shown: Segmentation, segment: Segment) -> list[Fact]:
    facts: list[Fact] = [
        ("Size", percent(segment.share), segment.share, counted(segment.rows, "row"))
    ]
    for line, cell in shown.outcomes_of(segment)[:_MOST_OUTCOMES]:
        share = cell.value if line.kind == "share" else None
        facts.append((line.label, cell.text, share, f"{line.overall_text} overall"))
    if segment.match:
        share = segment.match["precision"]
        facts.append(("Have the label", percent(share), share, "of these rows"))
    elif segment.jaccard is not None:
        facts.append(("When repeated", segment.trust, None, ""))
    return facts


def _draw(drawing: Drawing, x: float, y: float, fact: Fact) -> float:
    heading, figure, share, below = fact
    room = _FACT - _GUTTER
    y = drawing.write(x, y, wrapped(heading, 11, room, 2), 11, MUTED)
    y = drawing.write(x, y + 1, wrapped(figure, 17, room, 2, bold=True), 17, bold=True)
    if share is not None:
        drawing.box(x, y + 2, room, 6, RULE)
        drawing.box(x, y + 2, room * share, 6, INK)
    return drawing.write(x, y + 12, wrapped(below, 11, room, 2), 11, MUTED)
