"""Reading a table to learn from, from a file or from memory."""

from typing import Any

import pandas as pd

from rulecut.core.files import StrPath
from rulecut.core.notices import notify
from rulecut.data import notices
from rulecut.data.columns import ATTRS_KEY
from rulecut.data.options import ColumnOptions, ReadOptions, takes
from rulecut.data.read.files import load_grid, naming
from rulecut.data.read.grid.delimited import TextLayout
from rulecut.data.read.grid.frames import as_frame, frame_grid, header_rows_in
from rulecut.data.read.kinds.frame import type_grid
from rulecut.data.table import TableLike


@takes(ReadOptions)
def read_table(path: StrPath, **options: Any) -> pd.DataFrame:
    """Read a file into typed columns.

    Whatever is not given is worked out from the file. Each guess gives a `RulecutNotice`, and a
    doubt that the file does not settle is an error. Wherever an option names columns, a pattern
    such as ``q*`` names several.

    Parameters
    ----------
    path : str or path-like
        Delimited text, which may be gzipped, a workbook, or a Parquet, SPSS or Stata file.
    {options}

    Returns
    -------
    pandas.DataFrame
        Numbers, dates and categories, indexed by the id column or by row numbers. The decisions
        about each column are in ``frame.attrs["rulecut"]``, where the estimators find them.

    Raises
    ------
    RulecutError
        If the file or an option cannot be used. The message names the line and the remedy.

    See Also
    --------
    type_columns : The same for a table in memory.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "shirts.csv")
    ...     _ = path.write_text("size;price\\nM;19,50\\nS;17\\nL;21,25\\n")
    ...     frame = read_table(path, orders={"size": ["S", "M", "L"]})
    >>> frame["price"].tolist(), frame["size"].max()
    ([19.5, 17.0, 21.25], 'L')
    """
    with naming(path):
        checked = ReadOptions.of(options)
        frame = type_grid(load_grid(path, checked), checked)
    return _announced(frame)


def type_columns(
    frame: TableLike, *, decimal: str | None = None, dayfirst: bool | None = None, **options: Any
) -> pd.DataFrame:
    """Type a table in memory as `read_table` types a file.

    Parameters
    ----------
    frame : pandas.DataFrame, polars.DataFrame or pyarrow.Table
        The table, which is left as it is. Its types are kept, and its text is read as in a file.
        An index that has a name, or holds anything but integers, is taken as the id.
    decimal : {".", ","}, optional
        The decimal mark of numbers that are held as text.
    dayfirst : bool, optional
        Whether 01/02/2024 is 1 February.
    **options
        The options of `read_table` about columns, such as ``kinds``, ``missing`` or ``describe``.

    Returns
    -------
    pandas.DataFrame
        As `read_table` gives it.

    Examples
    --------
    >>> raw = pd.DataFrame({"q1": ["4", "-9", "2"], "q2": ["1", "5", "-9"]})
    >>> type_columns(raw, missing={"q*": [-9]}).to_dict("list")
    {'q1': [4.0, nan, 2.0], 'q2': [1.0, 5.0, nan]}
    """
    checked = ColumnOptions.of({"decimal": decimal, "dayfirst": dayfirst, **options})
    grid = frame_grid(as_frame(frame))
    if count := header_rows_in(grid):
        # Said at once, since such a row often stops the typing. It stays, as every row of a frame.
        notify(notices.header_in_frame(count))
    return _announced(type_grid(grid, checked))


def type_rows(rows: TableLike, layout: TextLayout | None = None, **options: Any) -> pd.DataFrame:
    """Type a sample of a large source as `read_table` would type the whole.

    ``layout`` is that of the text file from which the rows come, if they do.
    """
    grid = frame_grid(as_frame(rows))
    if layout is not None:
        grid.about.update(layout.about)
        grid.source, grid.row_names, grid.notices = layout.source, layout.row_names, layout.notices
    return _announced(type_grid(grid, ReadOptions.of(options)))


def _announced(frame: pd.DataFrame) -> pd.DataFrame:
    for notice in frame.attrs[ATTRS_KEY]["notices"]:
        notify(notice)
    return frame
