"""The slides that are tables: the overview, the gains and the comparison."""

from collections.abc import Iterable, Sequence

from rulecut.core.phrases import percent
from rulecut.present.export.slides import canvas, charts
from rulecut.present.export.slides.canvas import BODY, Box, Cell, Deck, Text
from rulecut.present.facts import Fact
from rulecut.present.outcome import Outcome
from rulecut.present.palette import INK, MUTED, PANEL, PAPER, SHADES, colour, ink_on, shade
from rulecut.present.segmentation import Segment, Segmentation
from rulecut.present.wording import THRESHOLD, separated_threshold, shortened

MOST_COMPARED = 10
_MOST_FACTS = 4
_FEWEST_LINES, _MOST_LINES, _MOST_PAGES = 8, 24, 2
"""The lines that differ most come first, and the workbook has them all."""
_TAG, _FACT = 34, 100
_ABOVE_NOTE = BODY._replace(height=BODY.height - 22)
_NOTE = Box(BODY.left, BODY.top + BODY.height - 16, BODY.width, 26)


def rule_text(rule: str) -> str:
    return THRESHOLD.sub(separated_threshold, rule)


def tags(shown: Segmentation) -> list[str]:
    """By label."""
    own = {segment.label: segment.tag for segment in shown.segments}
    return [own.get(label, str(label)) for label in range(max(own) + 1)]


def overview(deck: Deck, shown: Segmentation, figures: Sequence[Sequence[Fact]]) -> None:
    """In the largest type that needs no further slide. ``figures`` follow `shown.listed`."""
    headings = [fact.heading for fact in figures[0][:_MOST_FACTS]]
    tag = max(_TAG, *(18 + 10 * len(segment.tag[:10]) for segment in shown.segments))
    widths = [tag, BODY.width - tag - _FACT * len(headings), *[_FACT] * len(headings)]

    def rows(size: int) -> list[list[Cell]]:
        found = [_header(["", "Segment and its rule" if shown.tree else "Segment"], headings)]
        for segment, own in zip(shown.listed, figures, strict=True):
            rule = Text(shortened(rule_text(segment.rule), 900), size - 3, colour=MUTED)
            about = Cell([Text(segment.name, size, bold=True), *[rule] * bool(shown.tree)], PANEL)
            cells = (_figure(fact.figure, fact.below, size) for fact in own[:_MOST_FACTS])
            found.append([_tag(segment), about, *cells])
        return found

    best = min(map(rows, (16, 14, 13)), key=lambda own: len(canvas.pages(own, widths, BODY.height)))
    _paged(deck, "The segments at a glance", best, widths, BODY)


def gains(deck: Deck, shown: Segmentation, target: Outcome) -> None:
    curve = target.curve[:MOST_COMPARED]
    segments = [shown.segment(label) for label, _, _ in curve]
    slide = deck.slide(target.gains(tags(shown)).rstrip(".") or "The gains")
    rows = [_header([""], ["Rows so far", "Outcome so far", target.subject(), "Lift"])]
    for segment, (label, share, captured) in zip(segments, curve, strict=True):
        rate = _figure(target.rate(label), target.interval(label) * (len(curve) < 9))
        so_far = map(_figure, map(percent, (share, captured)))
        rows.append([_tag(segment), *so_far, rate, _figure(target.lift(label))])
    canvas.table(slide, _ABOVE_NOTE._replace(width=420), rows, [_TAG, 86, 86, 144, 70])
    beside = _ABOVE_NOTE._replace(left=BODY.left + 440, width=BODY.width - 440)
    charts.gains(slide, beside, curve, [each.tag for each in segments], f"Share of {target.whole}")
    note = (
        "Segments are added from the top down. The dashed line is rows picked at "
        f"random. Lift is the segment's figure divided by the overall {target.overall}."
    )
    canvas.write(slide, _NOTE, [Text(note, 11, colour=MUTED)])


def comparison(deck: Deck, shown: Segmentation) -> None:
    places = {segment.label: place for place, segment in enumerate(shown.segments)}
    note = (
        "Orange is above the figure for all rows, and blue below. A percentage is a share of the "
        "segment's rows, and the rest are averages."
    )
    lines = [
        line
        for place, line in enumerate(shown.lines[:_MOST_LINES])
        if place < _FEWEST_LINES or any(shade(cell.difference) != shade(0) for cell in line.cells)
    ]
    for start in range(0, len(shown.segments) * bool(lines), MOST_COMPARED):
        segments = shown.listed[start : start + MOST_COMPARED]
        room = min(130, (BODY.width - 260) / (len(segments) + 1))
        size, first = 12 if room > 70 else 10, BODY.width - room * (len(segments) + 1)
        names = (_tag(each, shortened(each.name, int(room * 0.6))) for each in segments)
        rows = [[*_header([""], []), *names, *_header([], ["All rows"])]]
        for line in lines:
            cells = [line.cells[places[segment.label]] for segment in segments]
            rows.append(
                [
                    Cell([Text(shortened(line.label, 130), size)], PANEL),
                    *(Cell([Text(c.text, size)], SHADES[shade(c.difference)], True) for c in cells),
                    Cell([Text(line.overall_text, size, bold=True)], PANEL, True),
                ]
            )
        widths = [first, *[room] * (len(segments) + 1)]
        _paged(deck, "How the segments compare", rows, widths, _ABOVE_NOTE, note, _MOST_PAGES)


def _paged(
    deck: Deck,
    title: str,
    rows: Sequence[Sequence[Cell]],
    widths: Sequence[float],
    box: Box,
    note: str = "",
    most: int | None = None,
) -> None:
    pages = canvas.pages(rows, widths, box.height)[:most]
    for number, page in enumerate(pages, start=1):
        slide = deck.slide(title + f" ({number} of {len(pages)})" * (len(pages) > 1))
        canvas.table(slide, box, page, widths)
        if note:
            canvas.write(slide, _NOTE, [Text(note, 11, colour=MUTED)])


def _header(left: Iterable[str], centred: Iterable[str]) -> list[Cell]:
    return [
        Cell([Text(shortened(words, 50), 11, True, PAPER)], INK, middle)
        for middle, headings in ((False, left), (True, centred))
        for words in headings
    ]


def _tag(segment: Segment, below: str = "") -> Cell:
    fill = colour(segment.label)
    texts = [Text(segment.tag, 13, True, ink_on(fill)), Text(below, 9, colour=ink_on(fill))]
    return Cell(texts[: 1 + bool(below)], fill, True)


def _figure(figure: str, below: str = "", size: int = 13) -> Cell:
    texts = [Text(figure, size, bold=True), Text(below, 10, colour=MUTED)]
    return Cell(texts[: 1 + bool(below)], PANEL, True)
