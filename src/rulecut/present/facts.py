"""The few figures that stand beside each segment, wherever the segments are listed."""

from typing import NamedTuple

from rulecut.core.phrases import counted, percent
from rulecut.present.segmentation import Segment, Segmentation


class Fact(NamedTuple):
    kind: str
    heading: str
    figure: str
    below: str = ""
    share: float | None = None
    """The length of its bar."""
    overall: float | None = None
    """The whole table's share, which is marked on the bar."""


def facts(shown: Segmentation, segment: Segment) -> list[Fact]:
    """Every segment has the same ones: its size, each outcome, and how far to trust it."""
    size = percent(segment.share), counted(segment.rows, "row"), segment.share
    found = [Fact("size", "Size", *size), *_of_target(shown, segment.label)]
    for line, cell in shown.outcomes_of(segment):
        shares = (cell.value, line.overall) if line.kind == "share" else ()
        below = f"{line.overall_text} overall"
        found.append(Fact("outcome", line.label, cell.text, below, *shares))
    if segment.match:
        share = segment.match["precision"]
        found.append(Fact("precision", "Have the label", percent(share), "of these rows", share))
    elif len(shown.segments) > 1 and not (
        shown.fidelity or (shown.target and not shown.replicates)
    ):
        found.append(Fact("trust", "When repeated", segment.trust))
    return found


def _of_target(shown: Segmentation, label: int) -> list[Fact]:
    if not (target := shown.target):
        return []
    record = target.record(label)
    shares = (record["rate"], target.details["overall"]) if record and not target.is_number else ()
    rate = Fact("target", target.subject(), target.rate(label), target.interval(label), *shares)
    lift = Fact("lift", "Lift", target.lift(label), f"the overall {target.overall}")
    return [rate, lift] if target.curve else [rate]
