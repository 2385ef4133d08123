"""Opening a file of any supported format, and naming it in what goes wrong."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rulecut.core.errors import RulecutError
from rulecut.core.files import StrPath
from rulecut.core.limits import too_large
from rulecut.core.options import option
from rulecut.data import notices
from rulecut.data.options import FileOptions
from rulecut.data.read.grid.delimited import read_delimited
from rulecut.data.read.grid.frames import read_parquet
from rulecut.data.read.grid.labelled import read_labelled
from rulecut.data.read.grid.untyped import Grid, Wanted
from rulecut.data.read.grid.workbook import read_workbook

_SOURCE_KEYS = ("format", "encoding", "separator", "header", "skip_rows", "sheet", "names")


def load_grid(
    path: StrPath, options: FileOptions, wanted: Wanted = None, id_name: str | None = None
) -> Grid:
    """Read a file by its content, since exports often carry the wrong extension.

    The caller must call `Grid.refuse`, since the grid lacks any faulty rows.
    """
    file = Path(path)
    if not file.is_file():
        raise RulecutError("This is a folder." if file.is_dir() else "There is no such file.")
    try:
        with file.open("rb") as stream:
            start = stream.read(11)
    except OSError as error:
        raise RulecutError(f"The file cannot be read ({error.strerror}).") from None
    suffix = file.suffix.lower()
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        grid = read_workbook(file, options, wanted)
    elif options.sheet is not None:
        raise RulecutError(f"{option('sheet')} applies only to a workbook, and this file is none.")
    elif start.startswith(b"PAR1") and (start[4:5] == b"\x15" or suffix == ".parquet"):
        grid = read_parquet(file, options, wanted, id_name)
    elif start.startswith((b"$FL2", b"$FL3")):
        grid = read_labelled(file, "SPSS", options, wanted)
    elif start == b"<stata_dta>" or (suffix == ".dta" and start[1:3] in (b"\1\1", b"\2\1")):
        grid = read_labelled(file, "Stata", options, wanted)
    else:
        grid = read_delimited(file, options, wanted)
        if suffix in (".parquet", ".xlsx", ".ods", ".sav") and wanted is None:
            grid.notices.insert(0, notices.read_as_text(suffix))
    grid.source = dict.fromkeys(_SOURCE_KEYS) | grid.source | {"names": options.names}
    grid.source["renamed"] = grid.renamed
    return grid


@contextmanager
def naming(path: StrPath) -> Iterator[None]:
    """Put the file's name before the errors of a block."""
    if not isinstance(path, str | os.PathLike):
        raise RulecutError(
            f"Expected the path of a file, not a {type(path).__name__}. For a table in memory, "
            "use type_columns."
        )
    try:
        yield
    except (RulecutError, MemoryError) as error:
        fault = error if isinstance(error, RulecutError) else too_large("It does not fit in memory")
        raise type(fault)(f"{os.fspath(path)}: {fault}") from None
