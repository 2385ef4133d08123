"""Finding the table among a file's first rows: titles above it, and whether it has a header."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise

import pyarrow as pa

from rulecut.core.errors import RulecutError
from rulecut.core.options import option
from rulecut.data import notices
from rulecut.data.columns import named_like_id
from rulecut.data.names import name_key
from rulecut.data.options import FileOptions
from rulecut.data.read.grid.untyped import Row, Wanted, check_width
from rulecut.data.read.header.surveys import extra_rows, value_flags
from rulecut.data.written.dates import looks_like_date
from rulecut.data.written.missing import VALUE_MARKS
from rulecut.data.written.spelling import tidy

HEAD_ROWS = 200
_MOST_TITLE_ROWS = 50


@dataclass
class Layout:
    start: int
    """The position of the header, or of the first row of data if there is none."""
    end: int
    """The position of the first row below the header."""
    header_rows: list[Row]
    """As they are written. A survey's export may have several."""
    names: list[str] | None
    """The user's names, which take the place of the header's."""
    notices: list[str]

    @property
    def header(self) -> Row | None:
        return [tidy(cell) for cell in self.header_rows[0]] if self.header_rows else None


def find_layout(head: list[Row], options: FileOptions, wanted: Wanted) -> Layout:
    """The names in ``wanted`` give the header away."""
    rows = [[tidy(cell) for cell in row] for row in head]
    filled = [i for i, row in enumerate(rows) if any(row)]
    if not filled:
        skipped = f" below the rows of {option('skip_rows')}" if options.skip_rows else ""
        raise RulecutError(f"The file is empty{skipped}.")
    check_width(_extent(rows[filled[len(filled) // 2]]), wanted)
    names = None if options.names is None else list(options.names)
    has_header = options.header if options.header is not None or names is None else False
    if options.header_rows:
        if options.header is False:
            raise RulecutError(
                f"Give {option('header', False)} or {option('header_rows')}, not both."
            )
        has_header = True
    start = _below_titles(rows, filled, has_header) if options.skip_rows is None else filled[0]
    if (named := _named_row(rows, filled, start, wanted or (), names or [])) is not None:
        start, has_header, names = named, True, None
    extra = 0
    if has_header is not False:
        # Questions that span their choices leave so many gaps that they pass for a title.
        for top in [i for i in filled if i <= start][-2:]:
            if extra := extra_rows(
                [rows[i] for i in filled if i >= top], wanted or {}, sure=top < start
            ):
                start, has_header = top, True
                break
    height = options.header_rows or 0
    while height > 1 and options.skip_rows is None and start > filled[0] and not extra:
        # A row of group names passes for a title, and then the header would end in the data.
        last = [rows[i] for i in filled if i >= start][height - 1 :]
        if len(last) < 2 or is_header(last[0], last[1:]) or _is_series(last[0][1:]):
            break
        start = filled[filled.index(start) - 1]
    said: list[str] = []
    if titles := [" ".join(filter(None, rows[i])) for i in filled if i < start]:
        said.append(notices.titles_skipped(titles[0][:60], len(titles) - 1))
    first, body = rows[start], [rows[i] for i in filled if i > start]
    if has_header is None:
        has_header = is_header(first, body)
        if not has_header:
            said.append(notices.no_header())
        elif len(first) == 1 and body and not value_flags([body[0]])[0][0]:
            said.append(notices.header_assumed(first[0]))
    elif options.header is None and names and [*map(name_key, names)] == [*map(name_key, first)]:
        has_header = True
    if extra and not options.header_rows:
        said.append(notices.tall_header(extra + 1, next(filter(None, body[0]))[:60]))
    height = options.header_rows or extra + 1 if has_header else 0
    own = [i for i in filled if i >= start][:height]
    return Layout(start, own[-1] + 1 if own else start, [head[i] for i in own], names, said)


def usual_length(rows: list[Row]) -> int:
    return Counter(len(row) for row in rows).most_common(1)[0][0]


def _extent(row: Row) -> int:
    return max((i + 1 for i, cell in enumerate(row) if cell), default=0)


def _named_row(
    rows: list[Row], filled: list[int], start: int, wanted: Collection[str], names: list[str]
) -> int | None:
    """The row that holds the most of the expected names, if it holds enough to be the header."""
    # A column called 2020 proves nothing: a row of data may hold that number.
    keys = {key for key in map(name_key, wanted) if not key.isdecimal()}
    if not keys:
        return None
    expected = keys | {key for key in map(name_key, names) if not key.isdecimal()}
    found = {i: expected & {*map(name_key, rows[i])} for i in filled[:_MOST_TITLE_ROWS]}
    best = max(found, key=lambda i: (len(found[i]), i == start))
    if len(found[best]) >= max(2, len(keys) / 2):
        return best
    # One match may be a level that is spelled like a column, if the row could be data.
    could_be_data = best != start or len(rows[best]) == len(names) > 1
    return best if found[best] == keys and not could_be_data else None


def _below_titles(rows: list[Row], filled: list[int], has_header: bool | None) -> int:
    """The first row that belongs to the table. Only rows unlike its data are passed over."""
    later = [rows[i] for i in filled[len(filled) // 2 :]]
    length = usual_length(later)
    used = len({j for row in later for j, cell in enumerate(row) if cell})
    # Short rows that end in a blank one are a block of details, such as "Year,2024".
    full = next(i for i in filled if len(rows[i]) >= length)
    details = max((i for i in range(full) if not any(rows[i])), default=-1)
    for start in filled[:_MOST_TITLE_ROWS]:
        row = rows[start]
        count = sum(map(bool, row))
        comment = row[0].startswith("#") and (len(row) != length or count == 1 < used)
        comment = comment or (used == 1 and row[0].startswith("# "))
        row_names = len(row) == length > 1 and not row[0] and all(row[1:])
        sparse = used > 1 and count <= used / 2 and not row_names
        if not (comment or sparse or start < details):
            break
    else:
        return filled[0]
    above = [i for i in filled if i < start]
    if not above:
        return start
    body = [rows[i] for i in filled if i > start]
    if any(value_flags([rows[i][:1]])[0][0] for i in above):
        return filled[0]
    set_apart = not any(rows[start - 1]) or all(
        len(rows[i]) == 1 or rows[i][0].startswith("#") for i in above
    )
    headed = has_header is not False and bool(body) and is_header(rows[start], body)
    return start if set_apart or headed else filled[0]


def is_header(first: Row, body: list[Row]) -> bool:
    body = [row for row in body if len(row) >= _extent(first)]
    first = first[: min(map(len, body), default=len(first))]
    top, *rest = value_flags([first, *body])
    if not body:
        return not any(top)
    names, data, repeating, recurring = 0, [], 0, 0
    # One copy of the first row among many others is a header left by joining two files.
    copies = [row for row in body if row[: len(first)] == first]
    for j, cell in enumerate(first):
        column = [(row[j], flags[j]) for row, flags in zip(body, rest, strict=True)]
        column = [(text, is_value) for text, is_value in column if text.lower() not in VALUE_MARKS]
        if cell.lower() in VALUE_MARKS or not column:
            continue
        texts = [text for text, _ in column]
        if sum(is_value for _, is_value in column) > len(column) / 2:
            if top[j]:
                data.append(j)
            else:
                names += 1
        elif named_like_id(cell) and not re.search(r"\d", cell) and cell not in texts:
            names += 1
        elif len(set(texts)) < len(texts) or cell in texts:
            repeating += 1
            recurring += texts.count(cell) > (len(copies) == 1 and len(body) > 10 and len(top) > 1)
    if not data:
        return bool(names) or recurring <= repeating / 2
    row_names = (
        not first[0] and all(first[1:]) and len({row[0] for row in body} - {""}) == len(body)
    )
    if row_names and not any(flags[0] for flags in rest):
        return True
    series = _is_series([first[j] for j in data])
    if series and not any(first[j] == row[j] for row in body for j in data[-1:]):
        return not any(_is_series([row[j] for j in data]) for row in body)
    return names >= len(data)


def _is_series(cells: Row) -> bool:
    """Numbers that serve as names: years, positions from 0, or the steps of a spectrum."""
    if len(cells) > 1 and looks_like_date(pa.array(cells)).all():
        return len(cells) > 2 and len(set(cells)) == len(cells)
    if len(cells) < 2 or not all(cell.isascii() and cell.isdecimal() for cell in cells):
        return False
    numbers = [int(cell) for cell in cells]
    steps = {b - a for a, b in pairwise(numbers)}
    if min(steps) <= 0:
        return False
    years = numbers[0] >= 1900 and numbers[-1] <= 2100
    return years or (len(steps) == 1 and len(numbers) >= (3 if numbers[0] == 0 else 5))
