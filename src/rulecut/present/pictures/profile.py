"""The segments against the columns, shaded by how each differs from the whole table."""

from rulecut.core.phrases import counted, percent
from rulecut.present.palette import MUTED, PANEL, RULE, SHADES, shade
from rulecut.present.pictures.drawing import LEADING, MARGIN, Drawing, length, wrapped
from rulecut.present.segmentation import Line, Segmentation
from rulecut.present.wording import source_line

_MOST_LINES = 14
"""What a slide holds. Describing columns, and those of the rules, are never left out."""
_WIDEST_LABEL, _CELL, _WHOLE, _LINE, _GAP = 300, 136, 104, 28, 2


def profile_picture(shown: Segmentation) -> Drawing:
    describing = sum(line.describes for line in shown.lines)
    asked = {column.name for column in shown.tree.columns} if shown.tree else set()
    needed = sum(line.describes or line.column.name in asked for line in shown.lines)
    lines = shown.lines[: max(_MOST_LINES, needed)]
    longest = max((length(line.label[:80], 13, bold=True) for line in lines), default=0)
    labels = min(max(longest, 120), _WIDEST_LABEL)
    left, count = MARGIN + labels + 12, len(shown.segments)
    cell = max(_CELL, 420 // count)
    drawing = Drawing(round(left + _WHOLE + cell * count + MARGIN))
    top = drawing.heading(f"How the {counted(count, 'segment')} compare", source_line(shown))

    middles = [left + _WHOLE + cell * (place + 0.5) for place in range(count)]
    y = top
    for segment, middle in zip(shown.segments, middles, strict=True):
        name = wrapped(segment.name, 12, cell - 10, 4, bold=True)
        below = drawing.badge(middle, top, segment.label, segment.tag)
        y = max(y, drawing.write(middle, below, name, 12, bold=True, centred=True))
    drawing.write(left + _WHOLE / 2, y - 12 * LEADING, ("Whole table",), 12, MUTED, centred=True)
    sizes = [f"{segment.rows:,} ({percent(segment.share)})" for segment in shown.segments]

    def row(y: float, label: str, whole: str, cells: list[tuple[str, str]], bold: bool) -> float:
        name = wrapped(label, 13, labels, 2, bold=bold)
        height = _LINE + 13 * LEADING * (len(name) - 1)
        drawing.write(MARGIN, y + 5, name, 13, bold=bold)
        base = y + (height - _GAP - 13 * LEADING) / 2
        whole_text = wrapped(whole, 13, _WHOLE - 4, 1)
        drawing.write(left + _WHOLE / 2, base, whole_text, 13, MUTED, centred=True)
        for (text, fill), middle in zip(cells, middles, strict=True):
            drawing.box(middle - cell / 2, y, cell - _GAP, height - _GAP, fill)
            fitted = wrapped(text, 13, cell - 4, 1, bold=bold)
            drawing.write(middle, base, fitted, 13, bold=bold, centred=True)
        return y + height

    y = row(y + 8, "Rows", f"{shown.rows:,}", [(size, PANEL) for size in sizes], False) + 8
    for place, line in enumerate(lines, 1):
        y = row(y, line.label, line.overall_text, _cells(line), line.describes)
        y += 8 * (place == describing)
    drawing.box(MARGIN, y + 10, drawing.width - 2 * MARGIN, 1, RULE)
    drawing.height = round(_legend(drawing, y + 20, len(lines), len(shown.lines)) + MARGIN)
    return drawing


def _cells(line: Line) -> list[tuple[str, str]]:
    return [(cell.text, SHADES[shade(cell.difference)]) for cell in line.cells]


def _legend(drawing: Drawing, y: float, lines: int, of: int) -> float:
    drawing.write(MARGIN, y, ("Lower",), 12, MUTED)
    x = MARGIN + length("Lower ", 12) + 2
    for place, fill in enumerate(SHADES):
        drawing.box(x + 20 * place, y + 2, 19, 12, fill)
    y = drawing.write(x + 20 * len(SHADES) + 6, y, ("higher than the whole table",), 12, MUTED)
    note = "A percentage is a share of the segment's rows. Other figures are averages."
    if lines < of:
        note += f" The report has {counted(of - lines, 'more line')}."
    return drawing.write(MARGIN, y + 4, wrapped(note, 12, drawing.width - 2 * MARGIN, 2), 12, MUTED)
