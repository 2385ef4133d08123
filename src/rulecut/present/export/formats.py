"""Writing a frame in the format that its file name asks for."""

from pathlib import Path

import pandas as pd
import pyarrow as pa

from rulecut.core import store
from rulecut.core.errors import RulecutError
from rulecut.core.files import StrPath, ownership
from rulecut.core.notices import notify
from rulecut.present.export.delimited import write_delimited
from rulecut.present.export.notices import apostrophes
from rulecut.present.export.workbook import write_workbook

SEPARATORS = {".csv": ",", ".tsv": "\t"}


def check_target(path: Path, *inputs: Path) -> None:
    """Refuse, before any work, a name that `write_frame` must not or cannot write."""
    _suffix(path)
    ownership.check_target(path, inputs)


def write_frame(frame: pd.DataFrame, path: StrPath, kind: str = "predictions") -> None:
    """Write the columns of ``frame``, without its index, as .csv, .tsv, .xlsx or .parquet."""
    suffix = _suffix(path := Path(path))
    table = pa.Table.from_pandas(frame, preserve_index=False)
    if suffix == ".parquet":
        store.write(path, kind, table)
    elif suffix == ".xlsx":
        write_workbook({"Rows": table}, path)
    elif changed := write_delimited(table, path, separator=SEPARATORS[suffix]):
        notify(apostrophes(path.name, changed))


def _suffix(path: Path) -> str:
    if (suffix := path.suffix.lower()) not in (*SEPARATORS, ".xlsx", ".parquet"):
        raise RulecutError(f"{path.name}: the name must end in .csv, .tsv, .xlsx or .parquet.")
    return suffix
