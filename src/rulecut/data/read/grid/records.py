"""Delimited text cut into fields by Arrow, with the line on which each record starts."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from rulecut.core.compute.threads import thread_count
from rulecut.core.errors import RulecutError
from rulecut.core.limits import MAX_LINE_BYTES
from rulecut.core.options import option
from rulecut.core.phrases import counted
from rulecut.data.options import WHITESPACE
from rulecut.data.read.content import line_at
from rulecut.data.read.grid.cells import some_places
from rulecut.data.read.grid.untyped import Row, check_width
from rulecut.data.written.spelling import PADDING, mask, matches

_DECORATION = r'```\w*\s*|"?sep=."?\s*|\x1a'
_BLOCK = 1 << 20
_QUOTED = rb'"[^"]*+(?:""[^"]*+)*+"'
_END = rb"(?:\r\n|\r|\n|\Z)"


@dataclass(frozen=True)
class Record:
    line: int
    offset: int
    fields: Row
    """Empty for a blank line."""


class Delimited:
    """The text below the first ``skip`` lines."""

    def __init__(self, data: bytes, separator: str, skip: int) -> None:
        self.separator = " " if separator == WHITESPACE else separator
        self._mark = mark = re.escape(self.separator.encode())
        ends = islice(re.finditer(_END, data), min(skip, len(data)))
        data = data[max((end.end() for end in ends), default=0) :]
        if separator == WHITESPACE:
            data = b"".join(line.strip() + b"\n" for line in data.replace(b"\t", b" ").splitlines())
        padded_quotes = rb'%s +"[^"%s\r\n][^"\r\n]*"(?:%s|\r|\n|$)' % (mark, mark, mark)
        if separator == WHITESPACE or (
            separator != " " and b'"' in data and re.search(padded_quotes, data)
        ):
            # Arrow sees a quote only at the very start of a field, and not in: 1, "a, b"
            data = re.sub(rb"(?<![^%s\r\n])(?: *(%s)| +)" % (mark, _QUOTED), rb"\1", data)
        self._data, self._first_line = data, skip + 1

    def head(self, count: int, *, check: bool = True) -> list[Record]:
        """The first records, however many fields each has."""
        spans = list(islice(self._spans(0, self._first_line, check), count))
        rows: list[Row] = [[] for _ in spans]
        for positions, table in self._parts(self._data[: spans[-1][2]] if spans else b"", 1):
            columns = (column.to_pylist() for column in table.columns)
            for position, *fields in zip(positions, *columns, strict=True):
                rows[position] = fields
        return [
            Record(line, start, [] if _is_blank(self._data[start:end].decode()) else row)
            for (line, start, end), row in zip(spans, rows, strict=True)
        ]

    def columns(
        self, first: Record, usual: int, fewest: int, width: int
    ) -> tuple[list[pa.ChunkedArray], np.ndarray, list[str]]:
        """The ``width`` columns from a record on, each row's line, and what is wrong with rows.

        A row may lack the fields after the ``fewest``, and may have empty ones after the last.
        """
        try:
            parts = self._parts(pa.py_buffer(self._data)[first.offset :], usual)
        except pa.ArrowInvalid:
            self._lines(first)
            raise RulecutError(
                f"A row is longer than the limit of {MAX_LINE_BYTES // 10**6} MB."
            ) from None
        rows = sum(len(positions) for positions, _ in parts)
        lines = np.arange(rows) + first.line
        if b'"' in self._data and lines[-1] != self._last_line:
            lines = self._lines(first)
        ragged = {
            int(row): table.num_columns
            for positions, table in parts
            for row in positions[_ragged(table, fewest, width)]
        }
        problems = []
        if ragged:
            places = (f"line {lines[i]} has {counted(ragged[i], 'field')}" for i in sorted(ragged))
            problems.append(
                f"Ragged row{'s' * (len(ragged) > 1)}: {some_places(places)}, but the table has "
                f"{fewest}. Correct each line, and put quotes round any value that holds the "
                f"separator. If the table was misjudged, see {option('separator')} and "
                f"{option('skip_rows')}."
            )
        if 2 * len(ragged) >= rows > 0:
            raise RulecutError(*problems)
        table = pa.concat_tables(_widened(table, width) for _, table in parts)
        if len(parts) > 1:
            table = table.take(np.argsort(np.concatenate([positions for positions, _ in parts])))
        if ragged:
            keep = np.delete(np.arange(rows), list(ragged))
            table, lines = table.take(keep), lines[keep]
        return table.columns, lines, problems

    def drop_last_record(self) -> None:
        self._data = self._data[: max(start for _, start, _ in self._spans(0, 0, False))]

    @property
    def _last_line(self) -> int:
        ended = self._data.endswith((b"\n", b"\r"))
        return self._first_line + line_at(self._data, len(self._data)) - 1 - ended

    def _lines(self, first: Record) -> np.ndarray:
        return np.array([line for line, _, _ in self._spans(first.offset, first.line, True)])

    def _spans(self, offset: int, line: int, check: bool) -> Iterator[tuple[int, int, int]]:
        """Each record's first line, start and end, which Arrow does not tell."""
        rest = rb"[^%s\r\n]*+" % self._mark
        loose, strict = (
            re.compile(rb"(?:%s)(?:%s(?:%s))*+%s" % (field, self._mark, field, _END))
            for field in (rb"(?:%s?)?+%s" % (_QUOTED, rest), rb'%s|(?!")%s' % (_QUOTED, rest))
        )
        for record in loose.finditer(self._data, offset):
            if not (height := len(record[0].splitlines())):
                return
            # A stray quote would swallow the rows below it.
            if height > 1 and check and not strict.fullmatch(record[0]):
                raise RulecutError(
                    f"A quote opens at line {line} and is not closed where its field ends."
                )
            yield line, *record.span()
            line += height

    def _parts(self, data: bytes | pa.Buffer, usual: int) -> list[tuple[np.ndarray, pa.Table]]:
        """The records by their number of fields, each group with its positions among them all."""
        others: dict[int, dict[int, str]] = defaultdict(dict)

        def set_aside(row: csv.InvalidRow) -> str:
            blank = _is_blank(row.text)
            others[1 if blank else row.actual_columns][row.number - 1] = "" if blank else row.text
            return "skip"

        def parse(text: bytes | pa.Buffer, width: int, even: bool = False) -> pa.Table:
            """``even`` is faster, and takes only short records that all have this width."""
            check_width(width, {})
            names = [str(j) for j in range(width)]
            return csv.read_csv(
                pa.BufferReader(text),
                csv.ReadOptions(
                    column_names=names,
                    use_threads=even and thread_count() > 1,
                    block_size=_BLOCK if even else MAX_LINE_BYTES,
                ),
                csv.ParseOptions(
                    delimiter=self.separator,
                    newlines_in_values=b'"' in self._data,
                    ignore_empty_lines=False,
                    invalid_row_handler=None if even else set_aside,
                ),
                csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.string()), check_utf8=False
                ),
            )

        if not len(data):
            return []
        if len(data) > _BLOCK:
            with suppress(pa.ArrowInvalid):
                table = parse(data, usual, even=True)
                return [(np.arange(len(table)), table)]
        table = parse(data, usual)
        parts = [
            (np.array(list(texts)), parse("\n".join([*texts.values(), ""]).encode(), width))
            for width, texts in list(others.items())
        ]
        aside = [position for texts in others.values() for position in texts]
        return [(np.delete(np.arange(len(table) + len(aside)), aside), table), *parts]


def _is_blank(line: str) -> bool:
    return not line.strip(PADDING) or re.fullmatch(_DECORATION, line) is not None


def _ragged(table: pa.Table, fewest: int, width: int) -> np.ndarray:
    wrong = np.zeros(len(table), bool)
    for column in table.columns[0 if table.num_columns < fewest else width :]:
        wrong |= mask(pc.not_equal(pc.utf8_trim(column, PADDING), ""))
    return wrong


def _widened(table: pa.Table, width: int) -> pa.Table:
    columns = table.columns[:width]
    if table.num_columns == 1:
        columns = [pc.if_else(matches(columns[0], _DECORATION), "", columns[0])]
    columns += [pa.repeat("", len(table)) for _ in range(width - len(columns))]
    return pa.table(columns, [str(j) for j in range(width)])
