"""The gains chart: how much of an outcome the segments hold, taken from the highest down."""

from markupsafe import Markup

from rulecut.core.phrases import percent
from rulecut.present.palette import INK, MUTED, RULE, colour, ink_on
from rulecut.present.pictures.drawing import wrapped
from rulecut.present.pictures.svg import picture, shape, text
from rulecut.present.segmentation import Segmentation

_WIDTH, _HEIGHT, _LEFT, _TOP, _ACROSS, _DOWN = 420, 340, 44, 38, 356, 254
_TICKS = (0, 0.25, 0.5, 0.75, 1)


def gains_chart(shown: Segmentation) -> Markup | None:
    if not (shown.target and (curve := shown.target.curve)):
        return None

    def place(rows: float, outcome: float) -> tuple[float, float]:
        return _LEFT + _ACROSS * rows, _TOP + _DOWN * (1 - outcome)

    def line(points: list[tuple[float, float]], stroke: str, **look: object) -> str:
        listed = " ".join("{:.1f},{:.1f}".format(*place(*point)) for point in points)
        return shape("polyline", points=listed, fill="none", stroke=stroke, **look)

    title = wrapped(f"Share of {shown.target.whole}", 13, _WIDTH - 8, 1, bold=True)
    parts = [
        text(4, 12, title[0], 13, font_weight="bold"),
        text(
            _LEFT + _ACROSS / 2, _HEIGHT - 12, "Share of the rows", 13, MUTED, text_anchor="middle"
        ),
    ]
    for tick in _TICKS:
        x, y = place(tick, tick)
        parts += [
            line([(0, tick), (1, tick)], RULE),
            text(_LEFT - 6, y, percent(tick), 12, MUTED, text_anchor="end"),
            text(x, _TOP + _DOWN + 14, percent(tick), 12, MUTED, text_anchor="middle"),
        ]
    parts.append(line([(0, 0), (1, 1)], MUTED, stroke_dasharray="4 4"))
    parts.append(line([(0, 0), *(point[1:] for point in curve)], INK, stroke_width=2))
    for label, rows, outcome in curve:
        (x, y), fill, tag = place(rows, outcome), colour(label), shown.segment(label).tag
        parts.append(shape("circle", cx=round(x), cy=round(y), r=10, fill=fill))
        parts.append(text(x, y, tag, 12, ink_on(fill), text_anchor="middle", font_weight="bold"))
    return picture(_WIDTH, _HEIGHT, parts)
