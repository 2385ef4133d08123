"""The segments on the first two principal axes: an oval for each and, if allowed, its rows."""

from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from rulecut.core.phrases import percent
from rulecut.present.palette import INK, MUTED, PAPER, RULE, colour
from rulecut.present.pictures.svg import picture, shape, text
from rulecut.present.segmentation import Segmentation, Segmentations
from rulecut.present.wording import shortened

WITHIN = 0.8
"""The share of a segment's rows that its oval holds."""
_SIZE, _CORNER, _FAR_CORNER = (460, 370), np.array([38, 334]), np.array([446, 14])
_MOST_DOTS = 500
_ANGLES = np.linspace(0, 2 * np.pi, 32, endpoint=False)
_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


class Axis(NamedTuple):
    title: str
    low: list[str]
    """What pulls a row towards the low end."""
    high: list[str]


class Map:
    def __init__(self, results: Segmentations) -> None:
        self._results, folder = results, results.folder
        points = folder.read("axes")
        self._positions = points["position"].to_numpy()
        self.points = points[["x", "y"]].to_numpy()
        details, titles = folder.details("axes"), self._titles()
        shares = [f"{percent(share / 100)} of the inertia" for share in details["shares"][:2]]
        self.axes = [
            Axis(
                f"Axis {place + 1}: {(*shares, 'the table has none')[place]}",
                *([titles[n] for n in names if n in titles] for names in details["ends"][axis]),
            )
            for place, axis in enumerate("xy")
        ]

    def svg(self, shown: Segmentation) -> Markup:
        labels = self._results.folder.labels(shown.method, [shown.k], self._positions)[0].to_numpy()
        discretion = shown.discretion
        # The small segments come last, so that the large ones do not hide them.
        members = {
            segment.label: own
            for segment in sorted(shown.segments, key=lambda segment: -segment.rows)
            if len(own := self.points[labels == segment.label]) and discretion.enough(len(own))
        }
        ovals = {label: oval(own) for label, own in members.items()}
        seen = np.vstack([[0, 0], *ovals.values(), *[self.points] * discretion.show_rows])
        low, span = seen.min(axis=0), np.ptp(seen, axis=0)

        def placed(points: np.ndarray) -> np.ndarray:
            shares = np.where(span > 1e-9, (points - low) / np.maximum(span, 1e-9), 0.5)
            return (_CORNER + shares * (_FAR_CORNER - _CORNER)).round().astype(int)

        x, y = placed(np.zeros(2))
        cross = f"M{_CORNER[0] - 10} {y}H{_SIZE[0]}M{x} 0V{_CORNER[1] + 10}"
        middle = {"fill": MUTED, "text_anchor": "middle"}
        parts = [
            shape("path", d=cross, stroke=RULE),
            text(242, 358, self.axes[0].title, 12, **middle),
            text(-174, 12, self.axes[1].title, 12, transform="rotate(-90)", **middle),
        ]
        tags, step = [], 1 + (len(self.points) - 1) // _MOST_DOTS
        for label, own in members.items():
            look: dict[str, object] = {"stroke": colour(label), "data_label": str(label)}
            ring = "M" + "L".join(f"{x} {y}" for x, y in placed(ovals[label]).tolist()) + "Z"
            parts.append(shape("path", d=ring, fill=colour(label), fill_opacity=".15", **look))
            if discretion.show_rows:
                dots = "".join(f"M{x} {y}h0" for x, y in placed(own[::step]).tolist())
                look |= {"stroke_width": 4 if step > 1 else 5}
                parts.append(shape("path", d=dots, stroke_linecap="round", **look))
            x, y = placed(own.mean(axis=0))
            halo = {"stroke": PAPER, "stroke_width": 4, "paint_order": "stroke"}
            look = halo | {"font_weight": "bold", "text_anchor": "middle", "data_label": str(label)}
            tags.append(text(x, y, shown.segment(label).tag, 13, INK, **look))
        return picture(*_SIZE, parts + tags)

    def _titles(self) -> dict[str, str]:
        """For each coordinate that may be named, what a reader is shown."""
        titles: dict[str, str] = {}
        for name, column in self._results.columns.items():
            title = shortened(column.title, 60)
            titles |= {name: title, f"{name} is missing": f"{title} is missing"}
            for level in column.levels:
                if self._results.discretion.allows(name, level):
                    sign = " " if column.edges and str(level)[0] in "≤>" else " = "
                    said = shortened(column.level_title(level), 40)
                    titles[f"{name} = {level}"] = title + sign + said
        return titles


def oval(points: np.ndarray) -> np.ndarray:
    """Points on the ellipse of the covariance that holds a share `WITHIN` of ``points``."""
    centred = points - (centre := points.mean(axis=0))
    variances, directions = np.linalg.eigh(centred.T @ centred / len(points))
    scales = np.sqrt(np.maximum(variances, 1e-12))
    radii = np.sort(np.hypot(*(centred @ directions / scales).T))
    radius = np.interp(WITHIN * (len(radii) - 1), np.arange(len(radii)), radii)
    return centre + (radius * _CIRCLE * scales) @ directions.T
