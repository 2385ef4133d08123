"""Opening a file of any supported format, and naming it in what goes wrong."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from rulecut.errors import RulecutError
from rulecut.files import StrPath
from rulecut.read.delimited import read_delimited
from rulecut.read.frames import read_parquet
from rulecut.read.grid import Grid
from rulecut.read.options import FileOptions
from rulecut.read.workbook import read_workbook

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SOURCE_KEYS = ("format", "encoding", "separator", "header", "skip_rows", "sheet", "names")


def load_grid(
    path: StrPath,
    options: FileOptions,
    wanted: Collection[str] | None = None,
    id_name: str | None = None,
) -> Grid:
    """Read a file by its content, since exports often carry the wrong extension.

    Given ``wanted``, faults in other columns are not errors, and only those columns and
    ``id_name`` are sure to be read.
    """
    file = Path(path)
    if not file.is_file():
        raise RulecutError("This is a folder." if file.is_dir() else "There is no such file.")
    try:
        with file.open("rb") as stream:
            start = stream.read(5)
    except OSError as error:
        raise RulecutError(f"The file cannot be read ({error.strerror}).") from None
    if start.startswith(_WORKBOOK_STARTS):
        grid = read_workbook(file, options, wanted)
    elif options.sheet is not None:
        raise RulecutError("--sheet applies only to a workbook, and this file is none.")
    elif start.startswith(b"PAR1") and (start[4:] == b"\x15" or file.suffix.lower() == ".parquet"):
        grid = read_parquet(file, options, wanted, id_name)
    elif start and file.suffix.lower() in (".parquet", ".xlsx", ".ods") and wanted is None:
        grid = read_delimited(file, options, wanted)
        grid.notices.insert(0, f"The file is read as text: it is not in the {file.suffix} format.")
    else:
        grid = read_delimited(file, options, wanted)
    grid.source = dict.fromkeys(_SOURCE_KEYS) | grid.source | {"names": options.names}
    grid.source["renamed"] = grid.renamed
    return grid


@contextmanager
def naming(path: StrPath) -> Iterator[None]:
    if not isinstance(path, str | os.PathLike):
        raise RulecutError(
            f"Expected the path of a file, not a {type(path).__name__}. For a table in memory, "
            "use type_columns."
        )
    try:
        yield
    except RulecutError as error:
        raise RulecutError(f"{os.fspath(path)}: {error}") from None
