"""The workbook: a row for each segment, its outcome on held-out rows, and the client's table."""

import re

import pandas as pd
import pyarrow as pa

from rulecut.cluster.methods import METHODS
from rulecut.present.export import crosstab
from rulecut.present.export.workbook import Sheets, Styled, formatted
from rulecut.present.finding import finding
from rulecut.present.outcome import Outcome
from rulecut.present.segmentation import Line, Segmentation
from rulecut.present.wording import TRUST

_PERCENT = "0.0%"
_NUMBER = re.compile(r"[-−]?[\d,]+(\.\d+)?")
Columns = list[tuple[pa.Field, list[object]]]


def segment_sheets(shown: Segmentation, cells: pd.DataFrame | None = None) -> Sheets:
    """``cells`` are those of the client's table, if it is to be among the sheets."""
    found, target = finding(shown), shown.target
    sheets: dict[str, pa.Table | Styled] = {"Segments": _segments(shown)}
    about = [
        f"The segments of {shown.file}, by {METHODS[shown.method]} at K = {shown.k}.",
        f"{found.headline}. {found.opening}" if target else shown.verdict["summary"],
        "Stability runs from 0 to 1, and says how well a segment comes back when the segments are "
        "made again from a random draw of the rows. Verdict is its word:",
        *(f"{word}: on average it has {meaning}." for word, meaning in TRUST.items()),
        "In the columns after those, a percentage is a share of the segment's rows, and any other "
        "figure is an average. Columns that only describe the segments come first.",
    ]
    if target and target.predicts:
        sheets["Outcome"] = _outcome(shown, target)
        about.append(
            "Outcome has only the held-out rows. From and To are the 95% interval, and Lift is the "
            "segment's figure divided by that of all these rows."
        )
    if cells is not None:
        sheets["Crosstab"] = crosstab.crosstab_sheet(cells, shown)
        about += crosstab.ABOUT
        if shown.sample:
            about.append(f"Crosstab counts only the sample of {shown.sample:,} rows.")
    if shown.weighted:
        about.append("Percentages and averages use the rows' weights. Counts of rows do not.")
    return sheets | {"About": pa.table({"about": about})}


def _tags(shown: Segmentation) -> tuple[pa.Field, dict[int, object]]:
    """By label. The user's own, such as 1.5 or 007, stay as they are written."""
    whole = all(re.fullmatch("0|-?[1-9][0-9]{0,14}", each.tag) for each in shown.segments)
    field = pa.field("Segment", pa.int64() if whole else pa.string())
    return field, {each.label: int(each.tag) if whole else each.tag for each in shown.segments}


def _segments(shown: Segmentation) -> pa.Table:
    segments, (field, tags) = shown.segments, _tags(shown)
    columns: Columns = [
        (field, [*tags.values(), None]),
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
    return _table(columns)


def _outcome(shown: Segmentation, target: Outcome) -> pa.Table:
    field, tags = _tags(shown)
    rows = [
        record | {"tag": tags[segment.label], "name": segment.name, "of": target.subject(level)}
        for level in target.levels
        for segment in shown.listed
        if (record := target.record(segment.label, level))
    ]
    fields = {
        "tag": field,
        "name": pa.field("Name", pa.string()),
        "of": pa.field("Outcome", pa.string()),
        "rows": formatted("Held-out rows", "#,##0"),
        "share": formatted("Share of the rows", _PERCENT),
        "rate": formatted("Average" if target.is_number else "Rate", target.number_format),
        "low": formatted("From", target.number_format),
        "high": formatted("To", target.number_format),
        "lift": formatted("Lift", "0.00"),
        "captured": formatted("Share of the outcome", _PERCENT),
    }
    return _table([(field, [row[key] for row in rows]) for key, field in fields.items()])


def _table(columns: Columns) -> pa.Table:
    arrays = [pa.array(values, field.type, from_pandas=True) for field, values in columns]
    return pa.Table.from_arrays(arrays, schema=pa.schema(field for field, _ in columns))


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
