"""Tables that are read in passes and never held whole. Importing this loads nothing heavy."""

import os
import re
import sys
from pathlib import Path
from typing import Any

from rulecut.core.limits import max_cells, max_text_bytes

LARGE_TEXT_BYTES = 2**30
LARGE_PARQUET_CELLS = 10**8
_GZIP_RATIO = 4


def is_large(X: Any) -> bool:
    """Whether ``X`` is read in passes: a dataset, a URL, a folder or a big file.

    A file is big from a fixed size on, and earlier only where memory is too small to hold it.
    """
    if not isinstance(X, str | os.PathLike):
        return is_dataset(X)
    if url_scheme(X):
        return True
    path = Path(X).expanduser()
    return path.is_dir() or _is_large_file(path)


def is_dataset(X: Any) -> bool:
    """Whether ``X`` is an object that stands for rows which are kept elsewhere."""
    source = _is_a(X, "rulecut.sources.base", "Source")
    return source or _is_a(X, "pyarrow.dataset", "Dataset") or is_spark(X)


def is_spark(X: Any) -> bool:
    return _is_a(X, "pyspark.sql", "DataFrame")


def url_scheme(location: Any) -> str:
    """``s3`` for ``s3://bucket/key``, and nothing for a path."""
    found = re.match(r"([A-Za-z][\w+.-]+)://", location) if isinstance(location, str) else None
    return found[1].lower() if found else ""


def is_parquet(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"PAR1"


def _is_a(X: Any, module: str, name: str) -> bool:
    """Nothing can be an instance of a class whose module was never imported."""
    return isinstance(X, getattr(sys.modules.get(module), name, ()))


def _is_large_file(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        if not is_parquet(path):
            ratio = _GZIP_RATIO if path.suffix.lower() == ".gz" else 1
            return path.stat().st_size * ratio > min(LARGE_TEXT_BYTES, max_text_bytes() // 4)
        from pyarrow.parquet import read_metadata

        footer = read_metadata(path)
        return bool(footer.num_rows * footer.num_columns > min(LARGE_PARQUET_CELLS, max_cells()))
    except (OSError, ValueError):
        return False  # The reader says what is wrong with it.
