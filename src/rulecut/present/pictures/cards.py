"""The list of segments: each one's name and rule, beside its size, outcomes and verdict."""

from rulecut.core.phrases import counted
from rulecut.present.facts import Fact, facts
from rulecut.present.palette import INK, MUTED, RULE
from rulecut.present.pictures.drawing import MARGIN, Drawing, wrapped
from rulecut.present.segmentation import Segmentation
from rulecut.present.wording import THRESHOLD, separated_threshold, source_line

_INDENT, _RULES, _FACT, _GUTTER = 40, 560, 150, 20


def cards_picture(shown: Segmentation) -> Drawing:
    beside = [facts(shown, segment) for segment in shown.segments]
    left = MARGIN + _INDENT + _RULES + _GUTTER
    drawing = Drawing(left + _FACT * max(map(len, beside)) + MARGIN)
    y = drawing.heading(f"The {counted(len(beside), 'segment')}", source_line(shown))
    for segment, own in zip(shown.segments, beside, strict=True):
        drawing.box(MARGIN, y, drawing.width - 2 * MARGIN, 1, RULE)
        top = y + 14
        drawing.badge(MARGIN + 14, top, segment.label, segment.tag)
        name = wrapped(segment.name, 16, _RULES, 2, bold=True)
        y = drawing.write(MARGIN + _INDENT, top, name, 16, bold=True)
        if shown.tree:
            rule = wrapped(THRESHOLD.sub(separated_threshold, segment.rule), 13, _RULES, 8)
            y = drawing.write(MARGIN + _INDENT, y + 5, rule, 13)
        ends = [_draw(drawing, left + _FACT * place, top, fact) for place, fact in enumerate(own)]
        y = max(y, *ends) + 14
    drawing.height = round(y + MARGIN / 2)
    return drawing


def _draw(drawing: Drawing, x: float, y: float, fact: Fact) -> float:
    _, heading, figure, below, share, _ = fact
    room = _FACT - _GUTTER
    y = drawing.write(x, y, wrapped(heading, 11, room, 2), 11, MUTED)
    y = drawing.write(x, y + 1, wrapped(figure, 17, room, 2, bold=True), 17, bold=True)
    if share is not None:
        drawing.box(x, y + 2, room, 6, RULE)
        drawing.box(x, y + 2, room * share, 6, INK)
    return drawing.write(x, y + 12, wrapped(below, 11, room, 2), 11, MUTED)
