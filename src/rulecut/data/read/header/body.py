"""From the texts below a header to a grid, without the rows that are not data."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rulecut.core.errors import RulecutError
from rulecut.core.options import option
from rulecut.data import notices
from rulecut.data.read.grid.cells import Places, some_places
from rulecut.data.read.grid.untyped import Grid, Wanted, check_width
from rulecut.data.read.header.layout import Layout
from rulecut.data.read.header.names import check_names, header_names
from rulecut.data.written.numbers import read_numbers
from rulecut.data.written.spelling import PADDING, matches, text_key

_TOTAL_WORDS = {"total", "totals", "grand total", "sum", "summe", "gesamt", "totaal", "totale"}


def make_grid(
    columns: list[pa.ChunkedArray], layout: Layout, places: Places, wanted: Wanted
) -> Grid:
    """``columns`` holds the texts below the header, blank rows included."""
    assert places.numbers is not None
    header, said = layout.header, list(layout.notices)
    positions = _real_columns(columns, layout, wanted)
    check_width(len(positions), wanted)
    about = header_names(
        layout.header_rows, positions, layout.names, said if wanted is None else []
    )
    names, columns = list(about), [columns[j] for j in positions]
    keep = _data_rows(columns, layout, places, said)
    if not len(keep):
        raise no_rows()
    problems = []
    if header and len(names) > 1:
        again = _rows_holding(columns, [header[j] for j in positions])
        if len(again):
            problems.append(
                f"The header is repeated at {some_places(map(places, again))}, as when files are "
                f"joined. Delete it there, or pass {option('header', False)} if such rows are data."
            )
            keep = np.setdiff1d(keep, again) if len(again) < len(keep) else keep
    if keep[-1] == len(keep) - 1:
        columns = [column[: len(keep)] for column in columns]
    else:
        columns = [column.take(keep) for column in columns]
    unnamed = header is not None and not layout.names and not header[positions[0]]
    return Grid(
        dict(zip(names, columns, strict=True)),
        len(keep),
        Places(places.word, places.numbers[keep]),
        row_names=names[0] if unnamed and len(names) > 1 else None,
        about=about,
        renamed=dict(zip(names, header, strict=False)) if header and layout.names else {},
        notices=said,
        problems=problems,
    )


def no_rows() -> RulecutError:
    return RulecutError(
        f"The file has a header but no rows. If that row is data, pass {option('header', False)}."
    )


def _real_columns(columns: list[pa.ChunkedArray], layout: Layout, wanted: Wanted) -> list[int]:
    """Columns with neither a name nor a value are not part of the table."""
    named = {j for row in layout.header_rows for j, cell in enumerate(row) if cell.strip(PADDING)}
    real = [
        j
        for j, column in enumerate(columns)
        if j in named or f"column_{j + 1}" in (wanted or ()) or not _is_empty(column)
    ]
    width = max(real, default=0) + 1
    if layout.names is None:
        return real if layout.header_rows else list(range(width))
    check_names(layout.names, width, len(columns))
    return list(range(len(layout.names)))


def _is_empty(column: pa.ChunkedArray) -> bool:
    return bool(_holds(column[:100], "").all() and _holds(column, "").all())


def _holds(column: pa.ChunkedArray, text: str) -> np.ndarray:
    return pc.equal(pc.utf8_trim(column, PADDING), text).to_numpy()


def _rows_holding(columns: list[pa.ChunkedArray], texts: list[str]) -> np.ndarray:
    rows = np.flatnonzero(_holds(columns[0], texts[0]))
    for column, text in zip(columns[1:], texts[1:], strict=True):
        if len(rows):
            rows = rows[_holds(column.take(rows), text)]
    return rows


def _data_rows(
    columns: list[pa.ChunkedArray], layout: Layout, places: Places, said: list[str]
) -> np.ndarray:
    is_data = np.ones(len(columns[0]), bool)
    is_data[_rows_holding(columns, [""] * len(columns))] = False
    keep = np.flatnonzero(is_data)
    if not len(keep):
        return keep
    if len(gaps := np.flatnonzero(~is_data[: keep[-1]])):
        said.append(notices.blank_rows(len(gaps), places(gaps[0]), len(columns) == 1))
        if len(columns) == 1:
            return np.arange(keep[-1] + 1)
    if layout.header and len(columns) > 1 and matches(_row(columns, keep[0]), "[-=–—]*").all():
        said.append(notices.dashes_skipped(places(keep[0])))
        keep = keep[1:]
    if len(keep) > 2 and _says_total(columns, keep):
        if any(_sums_up(column.take(keep)) for column in columns):
            said.append(notices.total_skipped(places(keep[-1])))
            return keep[:-1]
        said.append(notices.total_kept(places(keep[-1])))
    return keep


def _row(columns: list[pa.ChunkedArray], row: int) -> pa.Array:
    return pa.array([column[row].as_py().strip(PADDING) for column in columns], pa.string())


def _says_total(columns: list[pa.ChunkedArray], keep: np.ndarray) -> bool:
    return any(
        text_key(text).rstrip(": ") in _TOTAL_WORDS and _holds(column, text).sum() == 1
        for column, text in zip(columns, _row(columns, keep[-1]).to_pylist(), strict=True)
    )


def _sums_up(column: pa.ChunkedArray) -> bool:
    readings = read_numbers(pc.utf8_trim(column.combine_chunks(), PADDING))
    return any(
        np.count_nonzero(np.nan_to_num(x[:-1])) > 1 and np.isclose(np.nansum(x[:-1]), x[-1], 1e-3)
        for x in (readings.point, readings.comma)
    )
