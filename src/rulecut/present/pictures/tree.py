"""The tree from the top down. Each box narrows the rows above it, until a segment is left."""

from rulecut.core.phrases import counted, percent
from rulecut.present.branches import Node, nest_tree, places
from rulecut.present.facts import facts
from rulecut.present.palette import MUTED, PANEL, RULE
from rulecut.present.pictures.drawing import LEADING, MARGIN, Drawing, wrapped
from rulecut.present.segmentation import Segment, Segmentation
from rulecut.present.wording import THRESHOLD, separated_threshold, source_line
from rulecut.tree.tree import Tree

_SLOT, _WIDEST_SLOT, _SLIDE = 190, 280, 1_000
_GUTTER, _PAD, _DROP, _STROKE = 14, 8, 30, "#9aa3ad"


def tree_picture(shown: Segmentation, tree: Tree) -> Drawing:
    root = nest_tree(tree)
    placed = places(root)
    leaves = [node for node in placed if not node.children]
    slot = max(_SLOT, min(_WIDEST_SLOT, _SLIDE // len(leaves)))
    drawing = Drawing(max(slot * len(leaves), 2 * _WIDEST_SLOT) + 2 * MARGIN)
    title = f"The rules of the {counted(len(shown.segments), 'segment')}"
    tops = [drawing.heading(title, source_line(shown))]
    inner = slot - _GUTTER - 2 * _PAD
    answers = {
        node: wrapped(THRESHOLD.sub(separated_threshold, node.answer or "All rows"), 13, inner, 5)
        for node in placed
    }

    def height(node: Node) -> float:
        return LEADING * (13 * len(answers[node]) + 11) + 2 * _PAD

    def middle(node: Node) -> float:
        return drawing.width / 2 + slot * (placed[node][0] - (len(leaves) - 1) / 2)

    for level in range(max(depth for _, depth in placed.values()) + 1):
        tallest = max(height(node) for node, (_, depth) in placed.items() if depth == level)
        tops.append(tops[-1] + tallest + _DROP)

    for node, (_, depth) in placed.items():
        x, top = middle(node), tops[depth]
        end = tops[depth + 1] - _DROP / 2 if node.children else tops[-1] - 8
        start = top - _DROP / 2 if depth else top
        drawing.box(x - 1, start, 2, end - start, _STROKE)
        if node.children:
            yes, no = map(middle, node.children)
            drawing.box(yes - 1, end - 1, no - yes + 2, 2, _STROKE)
        left = x - (slot - _GUTTER) / 2
        drawing.box(left, top, slot - _GUTTER, height(node), RULE)
        drawing.box(left + 1, top + 1, slot - _GUTTER - 2, height(node) - 2, PANEL)
        y = drawing.write(x, top + _PAD, answers[node], 13, centred=True)
        drawing.write(x, y, (counted(node.rows, "row"),), 11, MUTED, centred=True)

    ends = [_leaf(drawing, shown, leaf, middle(leaf), tops[-1] - 8, inner) for leaf in leaves]
    y, room = max(ends) + 8, drawing.width - 2 * MARGIN
    for segment in shown.segments:
        if (parts := tree.cluster_of.count(segment.label)) > 1:
            figures = "; ".join(_figures(shown, segment))
            note = f"Segment {segment.tag} has {parts} branches. Together: {figures}."
            y = drawing.write(MARGIN, y + 4, wrapped(note, 12, room, 4), 12, MUTED)
    drawing.height = round(y + MARGIN - 8)
    return drawing


def _leaf(
    drawing: Drawing, shown: Segmentation, leaf: Node, x: float, y: float, room: int
) -> float:
    """A leaf that is only a part of its segment has none of the segment's figures."""
    assert shown.tree
    segment = shown.segment(leaf.cluster)
    name, y = (
        wrapped(segment.name, 14, room, 4, bold=True),
        drawing.badge(x, y, segment.label, segment.tag),
    )
    y = drawing.write(x, y, name, 14, bold=True, centred=True)
    size, *outcomes = _figures(shown, segment)
    if shown.tree.cluster_of.count(segment.label) > 1:
        size, outcomes = f"{leaf.rows:,} of its {counted(segment.rows, 'row')}", []
    y = drawing.write(x, y + 2, wrapped(size, 12, room, 2), 12, MUTED, centred=True)
    for outcome in outcomes:
        y = drawing.write(x, y + 2, wrapped(outcome, 12, room, 3), 12, centred=True)
    return y


def _figures(shown: Segmentation, segment: Segment) -> list[str]:
    outcomes = (fact for fact in facts(shown, segment) if fact.kind in ("target", "outcome"))
    size = f"{counted(segment.rows, 'row')}, {percent(segment.share)}"
    return [size, *(f"{fact.heading}: {fact.figure}" for fact in outcomes)]
