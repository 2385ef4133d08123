"""The segment table: a row for each segment, with its rule, size, stability and columns."""

import re

import pyarrow as pa

from rulecut.assess.words import TRUST
from rulecut.cluster.methods import METHODS
from rulecut.present.export.workbook import formatted
from rulecut.present.segmentation import Line, Segmentation

_PERCENT = "0.0%"
_NUMBER = re.compile(r"-?[\d,]+(\.\d+)?")


def segment_sheets(shown: Segmentation) -> dict[str, pa.Table]:
    """The sheets of a workbook. The describing columns come before the others."""
    segments = shown.segments
    columns: list[tuple[pa.Field, list[object]]] = [
        (pa.field("Segment", pa.int64()), [*(each.label for each in segments), None]),
        (pa.field("Name", pa.string()), [*(each.name for each in segments), "Whole table"]),
    ]
    if shown.tree:
        columns.append((pa.field("Rule", pa.string()), [*(each.rule for each in segments), None]))
    rows = [each.rows for each in segments]
    columns += [
        (formatted("Rows", "#,##0"), [*rows, sum(rows)]),
        (formatted("Share", _PERCENT), [*(each.share for each in segments), 1]),
        (pa.field("Verdict", pa.string()), [*(each.trust for each in segments), None]),
        (formatted("Stability", "0.00"), [*(each.jaccard for each in segments), None]),
        *map(_of_line, shown.lines),
    ]
    arrays = [pa.array(values, field.type) for field, values in columns]
    about = [
        f"The segments of {shown.file}, by {METHODS[shown.method]} at K = {shown.k}.",
        shown.verdict["summary"],
        "Stability runs from 0 to 1, and says how well a segment comes back. Verdict is its word:",
        *(f"{word}: {meaning}" for word, meaning in TRUST.items()),
        "In the columns after those, a percentage is a share of the segment's rows, and any other "
        "figure is an average. Columns that only describe the segments come first.",
    ]
    return {
        "Segments": pa.Table.from_arrays(arrays, schema=pa.schema(field for field, _ in columns)),
        "About": pa.table({"about": about}),
    }


def _of_line(line: Line) -> tuple[pa.Field, list[object]]:
    """Numbers keep all their digits. Dates and times are written as the page has them."""
    values: list[object] = [*(cell.value for cell in line.cells), line.overall]
    if line.kind == "share":
        return formatted(line.label, _PERCENT), values
    texts = [*(cell.text for cell in line.cells), line.overall_text]
    if not _NUMBER.fullmatch(line.overall_text):
        return pa.field(line.label, pa.string()), [*texts]
    decimals = max(len(text.partition(".")[2]) for text in texts)
    whole = "#,##0" if any("," in text for text in texts) else "0"
    return formatted(line.label, f"{whole}.{'0' * decimals}".rstrip(".")), values
