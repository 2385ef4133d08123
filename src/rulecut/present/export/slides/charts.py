"""Native charts, whose data can be edited in the slide."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.enum.chart import (
    XL_CHART_TYPE,
    XL_LABEL_POSITION,
    XL_LEGEND_POSITION,
    XL_MARKER_STYLE,
    XL_TICK_LABEL_POSITION,
    XL_TICK_MARK,
)
from pptx.enum.dml import MSO_LINE
from pptx.util import Pt

from rulecut.present.export.slides.canvas import Box, Text, rgb, style
from rulecut.present.export.workbook import workbook_bytes
from rulecut.present.palette import INK, MUTED, RULE, colour, ink_on
from rulecut.present.wording import shortened

Series = Mapping[str, Sequence[float | None]]
_LONGEST_LABEL = 130
_UNBROKEN = re.compile(r"\S{32}(?=\S{4})")
"""A chart breaks its labels only at spaces."""


class _OwnSheet:
    """Chart data in our own workbook: the library's would run a name such as ``=1+1``."""

    sheet: pa.Table

    @property
    def xlsx_blob(self) -> bytes:
        return workbook_bytes({"Sheet1": self.sheet})


class _Bars(_OwnSheet, CategoryChartData):
    pass


class _Points(_OwnSheet, XyChartData):
    pass


def bars(
    slide: Any,
    box: Box,
    categories: Sequence[str],
    series: Series,
    colours: Sequence[str],
    *,
    number_format: str = "",
    stacked: bool = False,
    reach: float | None = None,
) -> None:
    """Bars that lie, from the top down. ``colours`` go by series, or by bar if there is one series.

    With a ``number_format``, each bar has its figure. ``reach`` fixes the axis on either side of 0.
    """
    names = [shortened(name, _LONGEST_LABEL) for name in series]
    data = _Bars()
    data.categories = labels = [
        _UNBROKEN.sub(r"\g<0> ", shortened(each, _LONGEST_LABEL)) for each in categories
    ]
    numbers = [pa.array(values, pa.float64(), from_pandas=True) for values in series.values()]
    data.sheet = pa.table([pa.array(labels), *numbers], [" ", *names])
    for name, values in zip(names, numbers, strict=True):
        data.add_series(name, values.to_pylist())
    kind = XL_CHART_TYPE.BAR_STACKED_100 if stacked else XL_CHART_TYPE.BAR_CLUSTERED
    chart = _chart(slide, box, kind, data, 12 if len(labels) * max(map(len, labels)) < 380 else 10)
    chart.has_legend = len(series) > 1
    if chart.has_legend:
        chart.legend.position, chart.legend.include_in_layout = XL_LEGEND_POSITION.BOTTOM, False
    across, down, plot = chart.value_axis, chart.category_axis, chart.plots[0]
    across.visible, down.reverse_order = False, True
    down.tick_label_position = XL_TICK_LABEL_POSITION.LOW
    if reach:
        across.minimum_scale, across.maximum_scale = -reach, reach
    elif all((value or 0) >= 0 for values in numbers for value in values.to_pylist()):
        across.minimum_scale = 0
    plot.gap_width, plot.vary_by_categories = 55, False
    for own, fill in zip(plot.series, colours, strict=False):
        own.invert_if_negative = False
        _paint(own.format.fill, fill)
        if number_format:
            figures = own.data_labels
            figures.show_value, figures.number_format = True, number_format
            style(figures.font, Text("", 11, True, ink_on(fill) if stacked else INK))
    if len(series) == 1 and len(set(colours)) > 1:
        for point, fill in zip(plot.series[0].points, colours, strict=True):
            _paint(point.format.fill, fill)


def gains(
    slide: Any, box: Box, curve: Sequence[tuple[int, float, float]], tags: Sequence[str], held: str
) -> None:
    """The share of the outcome against the share of the rows, beside what chance would give."""
    lines = {
        "Segments": [(0.0, 0.0), *((rows, captured) for _, rows, captured in curve)],
        "Chance": [(0.0, 0.0), (1.0, 1.0)],
    }
    data = _Points("0%")
    for name, points in lines.items():
        line = data.add_series(name)
        for point in points:
            line.add_data_point(*point)
    cells = [*lines["Segments"], *[(None, None)] * 2, *lines["Chance"]]
    data.sheet = pa.table([*map(list, zip(*cells, strict=True))], ["Rows", "Segments"])
    chart = _chart(slide, box, XL_CHART_TYPE.XY_SCATTER_LINES, data, 12)
    chart.has_legend = False
    for axis, title in ((chart.category_axis, "Share of the rows"), (chart.value_axis, held)):
        axis.minimum_scale, axis.maximum_scale, axis.major_unit = 0, 1, 0.25
        axis.tick_labels.number_format = "0%"
        run = axis.axis_title.text_frame.paragraphs[0].add_run()
        run.text = shortened(title, 55)
        style(run.font, Text("", 12, colour=MUTED))
    own, chance = chart.plots[0].series
    for line, ink, thickness in ((own, colour(0), 2.5), (chance, MUTED, 1)):
        line.format.line.color.rgb, line.format.line.width = rgb(ink), Pt(thickness)
    chance.format.line.dash_style, chance.marker.style = MSO_LINE.DASH, XL_MARKER_STYLE.NONE
    own.marker.style, own.marker.size = XL_MARKER_STYLE.CIRCLE, 8
    _paint(own.marker.format.fill, colour(0))
    for place, (tag, (_, _, captured)) in enumerate(zip(tags, curve, strict=True), start=1):
        label = own.points[place].data_label
        run = label.text_frame.paragraphs[0].add_run()
        run.text, label.position = (
            tag,
            XL_LABEL_POSITION.RIGHT if captured < 0.8 else XL_LABEL_POSITION.BELOW,
        )
        style(run.font, Text("", 12, bold=True))


def _chart(slide: Any, box: Box, kind: XL_CHART_TYPE, data: Any, size: int) -> Any:
    chart = slide.shapes.add_chart(kind, *box.lengths, data).chart
    chart.has_title = False
    style(chart.font, Text("", size))
    for axis in (chart.category_axis, chart.value_axis):
        axis.has_major_gridlines, axis.major_tick_mark = False, XL_TICK_MARK.NONE
        axis.format.line.color.rgb = rgb(RULE)
    return chart


def _paint(fill: Any, ink: str) -> None:
    fill.solid()
    fill.fore_color.rgb = rgb(ink)
