"""The one reader and writer of rulecut's files: stamped Parquet, renamed into place."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from rulecut.core.errors import RulecutError
from rulecut.core.files import StrPath, replacing
from rulecut.core.notices import decoded, encoded

FORMAT_VERSION = 3
_STAMP = b"rulecut"


def write(path: StrPath, kind: str, data: pd.DataFrame | pa.Table, /, **details: Any) -> None:
    """Write ``data`` with its kind, the format version and any JSON ``details``."""
    data = as_arrow(data)
    with (
        replacing(path) as partial,
        partial.open("wb") as file,
        writer(file, kind, data.schema, **details) as out,
    ):
        out.write_table(data)


def writer(file: BinaryIO, kind: str, schema: pa.Schema, /, **details: Any) -> pq.ParquetWriter:
    """As `write`, for rows that come in batches."""
    stamp = {"kind": kind, "format_version": FORMAT_VERSION, "details": encoded(details)}
    return pq.ParquetWriter(
        file,
        schema.with_metadata({_STAMP: json.dumps(stamp, sort_keys=True)}),
        use_dictionary=[field.name for field in schema if not pa.types.is_floating(field.type)],
        write_page_checksum=True,
    )


def as_arrow(data: pd.DataFrame | pa.Table) -> pa.Table:
    if isinstance(data, pd.DataFrame):
        return pa.Table.from_pandas(data, preserve_index=False, nthreads=1)
    return data


def read(path: StrPath, kind: str, columns: Sequence[str] | None = None) -> pd.DataFrame:
    return read_arrow(path, kind, columns).to_pandas()


def read_arrow(path: StrPath, kind: str, columns: Sequence[str] | None = None) -> pa.Table:
    with _opened(path, kind) as (file, _):
        return file.read(columns, use_threads=False)


def details(path: StrPath, kind: str) -> dict[str, Any]:
    """The details that a file was written with."""
    with _opened(path, kind) as (_, stamp):
        return stamp["details"]


def version(path: StrPath, kind: str) -> int:
    with _opened(path, kind) as (_, stamp):
        return stamp["format_version"]


def kind_of(path: StrPath) -> str | None:
    """What a file holds if rulecut stamped it, and None for any other file."""
    try:
        return json.loads(pq.read_schema(path).metadata[_STAMP])["kind"]
    except (pa.ArrowException, OSError, KeyError, TypeError, ValueError):
        return None


@contextmanager
def _opened(path: StrPath, kind: str) -> Iterator[tuple[pq.ParquetFile, dict[str, Any]]]:
    name = os.fspath(path)
    if not Path(path).is_file():
        raise RulecutError(f"{name}: no such file.")
    try:
        with pq.ParquetFile(name, page_checksum_verification=True) as file:
            text = (file.schema_arrow.metadata or {}).get(_STAMP, "null")
            stamp = json.loads(text, object_hook=decoded)
            if stamp is None:
                raise RulecutError(f"{name} is not a rulecut {kind} file: it has no stamp.")
            if stamp["format_version"] > FORMAT_VERSION:
                raise RulecutError(
                    f"{name} has format version {stamp['format_version']}, and this rulecut "
                    f"reads up to version {FORMAT_VERSION}. Upgrade rulecut to open it."
                )
            if stamp["kind"] != kind:
                raise RulecutError(f"{name} holds {stamp['kind']}, not {kind}.")
            yield file, stamp
    except (PermissionError, MemoryError):
        raise
    except (pa.ArrowException, OSError, KeyError, UnicodeError, json.JSONDecodeError) as error:
        raise RulecutError(
            f"{name} is damaged or is not Parquet. If a run wrote it, delete it and run again."
        ) from error
