"""Tables as people saved them, read into typed columns.

The steps are:

1. ``content``: a file's bytes, unzipped and decoded. ``files`` chooses the format by them.
2. ``grid``: each format's cells, as columns that have no kinds yet.
3. ``header``: where the table starts, what its columns are called, and which rows are data.
4. ``kinds``: each column's kind, role and values, for ``training``.
5. ``new_rows``: in place of step 4, the kinds and levels that training chose.
"""

from rulecut.data.read.codebook import load_codebook, load_scales
from rulecut.data.read.grid.delimited import TextLayout, text_layout
from rulecut.data.read.labels import read_labels
from rulecut.data.read.new_rows import read_new_rows
from rulecut.data.read.report import column_report
from rulecut.data.read.training import read_table, type_columns, type_rows

__all__ = [
    "TextLayout",
    "column_report",
    "load_codebook",
    "load_scales",
    "read_labels",
    "read_new_rows",
    "read_table",
    "text_layout",
    "type_columns",
    "type_rows",
]
