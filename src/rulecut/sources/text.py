"""A text file that is too large to hold, as a source whose cells are all text."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import reduce
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv, fs

from rulecut.core.errors import RulecutError
from rulecut.core.files import StrPath
from rulecut.core.notices import notify
from rulecut.core.options import option
from rulecut.data.options import WHITESPACE
from rulecut.data.read import text_layout
from rulecut.data.read.files import naming
from rulecut.sources import notices
from rulecut.sources.base import Source, batch_rows, joined
from rulecut.sources.buckets import reading

_BLOCK_BYTES = 2**22
_NO_SEPARATOR = "\x1f"


class TextSource(Source):
    """The layout is judged from the start of the file, and must hold to its end."""

    ordered = True

    def __init__(self, path: StrPath, file_options: Mapping[str, Any], name: str = "") -> None:
        self.path = Path(path)
        with naming(name or path):
            self.layout = layout = text_layout(path, **file_options)
            if layout.source["separator"] == WHITESPACE:
                raise RulecutError(
                    "A file this large must have one character between its cells, and not runs of "
                    "spaces. Save it as CSV or Parquet."
                )
        self.fields = [str(j) for j in range(len(layout.names))]
        named = zip(layout.names, self.fields, strict=True)
        self._field = {name: field for name, field in named if name is not None}
        self._source, self._above = layout.source, layout.above
        super().__init__(name or str(path), pa.schema((n, pa.string()) for n in self._field))

    def version(self) -> Hashable:
        status = self.path.stat() if self.path.exists() else None
        return status and (status.st_size, status.st_mtime_ns)

    def read(self, columns: Sequence[str]) -> Iterator[pa.RecordBatch]:
        try:
            yield from joined(self._blocks(columns), batch_rows(len(columns)))
        except (pa.ArrowException, OSError, UnicodeError) as error:
            self._check_version()
            cause = str(error).splitlines()[0][:200]
            coded = isinstance(error, UnicodeError) or "UTF8" in cause
            advice = f" Name its encoding with {option('encoding')}." if coded else ""
            raise RulecutError(f"{self.name} cannot be read: {cause}.{advice}") from None

    def _blocks(self, columns: Sequence[str]) -> Iterator[pa.RecordBatch]:
        with self.path.open("rb") as file:
            zipped = file.read(2) == b"\x1f\x8b"
        blank = 0
        with pa.input_stream(self.path, "gzip" if zipped else None) as stream:
            for rows in csv.open_csv(stream, *self._options()):
                cells = (pc.not_equal(pc.utf8_trim_whitespace(c), "") for c in rows.columns)
                if not pc.all(filled := next(cells)).as_py():
                    filled = reduce(pc.or_, cells, filled)
                    blank += filled.false_count
                    rows = rows.filter(filled)
                yield rows.select([self._field[name] for name in columns]).rename_columns(columns)
        if blank:
            notify(notices.blank_rows_left_out(self.name, blank))

    def _options(self) -> tuple[csv.ReadOptions, csv.ParseOptions, csv.ConvertOptions]:
        return (
            csv.ReadOptions(
                column_names=self.fields,
                skip_rows=self._above,
                encoding=self._source["encoding"],
                block_size=_BLOCK_BYTES,
                use_threads=False,
            ),
            csv.ParseOptions(
                delimiter=self._source["separator"] or _NO_SEPARATOR, newlines_in_values=True
            ),
            csv.ConvertOptions(column_types=dict.fromkeys(self.fields, pa.string())),
        )


class FetchedText(TextSource):
    """A text file in a bucket, which is fetched once for all passes."""

    def __init__(
        self, system: fs.FileSystem, file: fs.FileInfo, file_options: Mapping[str, Any], name: str
    ) -> None:
        self._folder = TemporaryDirectory(prefix="rulecut-")
        copy = Path(self._folder.name, "table" + "".join(Path(file.base_name).suffixes[-2:]))
        try:
            with reading(name):
                fs.copy_files(file.path, str(copy), system, fs.LocalFileSystem())
            super().__init__(copy, file_options, name)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._folder.cleanup()
