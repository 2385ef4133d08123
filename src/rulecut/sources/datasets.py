"""Arrow datasets and Parquet folders, here or on S3, as sources."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
from pyarrow import fs

from rulecut.core.errors import RulecutError
from rulecut.core.files import StrPath
from rulecut.core.notices import notify
from rulecut.core.phrases import listing
from rulecut.sources import notices, url_scheme
from rulecut.sources.sources import Source, batch_rows

_TABLE_FORMATS = {"_delta_log": "Delta Lake", ".hoodie": "Hudi"}


class DatasetSource(Source):
    """Its rows are those of the files that it had when it was opened."""

    ordered = True

    def __init__(self, dataset: ds.Dataset, name: str = "The dataset") -> None:
        super().__init__(name, _readable(dataset.schema))
        self.dataset = dataset
        self._fragments = _parquet_fragments(dataset)
        with _reading(name):
            self._check_version()
            if self._fragments is not None:
                self.rows = sum(g.num_rows for file in self._fragments for g in file.row_groups)

    def version(self) -> Hashable:
        if not isinstance(self.dataset, ds.FileSystemDataset):
            return None
        with _reading(self.name):
            files = self.dataset.filesystem.get_file_info(self.dataset.files)
        return tuple((file.size, file.mtime_ns) for file in files)

    def read(self, columns: Sequence[str]) -> Iterator[pa.RecordBatch]:
        size = batch_rows(len(columns))
        try:
            if self._fragments is None:
                with _reading(self.name):
                    yield from self.dataset.to_batches(
                        columns=list(columns),
                        batch_size=size,
                        batch_readahead=1,
                        fragment_readahead=1,
                    )
                return
            schema = pa.schema(map(self.schema.field, columns))
            for fragment in self._fragments:
                with _reading(fragment.path):
                    yield from _read_file(fragment, schema, size)
        except RulecutError:
            self._check_version()  # A file that is being rewritten looks damaged.
            raise


def open_parquet(location: StrPath) -> DatasetSource:
    """A Parquet file, or a folder of them. A subfolder ``year=2024`` gives a column ``year``."""
    name = without_secrets(location)
    with _reading(name):
        if url_scheme(location):
            system, path = _file_system(str(location), name)
        else:
            system, path = fs.LocalFileSystem(), Path(location).expanduser().absolute().as_posix()
        kind = system.get_file_info(path).type
        if kind == fs.FileType.NotFound:
            raise RulecutError(f"{name}: There is no such file or folder.")
        for mark, table_format in _TABLE_FORMATS.items() if kind == fs.FileType.Directory else ():
            if system.get_file_info(f"{path}/{mark}").type == fs.FileType.Directory:
                raise RulecutError(
                    f"{name} is a {table_format} table, whose files also hold rows that were "
                    "deleted. Open it with its own library or with Spark, and pass that."
                )
        partitioning = "hive" if kind == fs.FileType.Directory else None
        dataset = ds.dataset(path, format="parquet", filesystem=system, partitioning=partitioning)
        if not dataset.files:
            raise RulecutError(f"{name}: This folder holds no Parquet file.")
        files, schema = list(dataset.get_fragments()), _common_schema(dataset)
        return DatasetSource(ds.FileSystemDataset(files, schema, dataset.format, system), name)


def _file_system(url: str, name: str) -> tuple[fs.FileSystem, str]:
    try:
        system, path = fs.FileSystem.from_uri(url)
    except pa.ArrowInvalid:  # Its message would repeat the address, with any secret in it.
        raise RulecutError(f"{name} is not an address such as s3://bucket/folder.") from None
    return system, path.rstrip("/")


def without_secrets(location: StrPath) -> str:
    return re.sub(r"(?s)^([\w+.-]+://)[^/:@]*:.*@", r"\1", str(location))


def _readable(schema: pa.Schema) -> pa.Schema:
    if repeated := [name for name, count in Counter(schema.names).items() if count > 1]:
        raise RulecutError(f"Column names must differ, but these repeat: {listing(repeated)}.")
    try:
        schema.empty_table().to_pandas()
    except (ValueError, TypeError, LookupError, AttributeError, SyntaxError):
        notify(notices.damaged_pandas_notes())
        return schema.remove_metadata()
    return schema


def _common_schema(dataset: ds.FileSystemDataset) -> pa.Schema:
    """Arrow goes by the first file alone, and would drop or blank the columns that others vary."""
    schemas = {}
    for fragment in dataset.get_fragments():
        with _reading(fragment.path):
            schemas[fragment.path] = fragment.physical_schema
    first, names = dataset.files[0], set(schemas[dataset.files[0]].names)
    for path, schema in schemas.items():
        if odd := sorted(names ^ set(schema.names)):
            raise RulecutError(
                f"The files do not have the same columns: {first} and {path} differ in "
                f"{listing(odd)}."
            )
    return pa.unify_schemas([dataset.schema, *schemas.values()], promote_options="permissive")


def _parquet_fragments(dataset: ds.Dataset) -> list[ds.ParquetFileFragment] | None:
    """The files, if they can be read one by one. Arrow's own scanner takes far more memory."""
    if not isinstance(getattr(dataset, "format", None), ds.ParquetFileFormat):
        return None
    try:
        return list(dataset.get_fragments())
    except ValueError:  # The dataset has a filter, which only the scanner knows.
        return None


def _read_file(
    fragment: ds.ParquetFileFragment, schema: pa.Schema, size: int
) -> Iterator[pa.RecordBatch]:
    keys = ds.get_partition_keys(fragment.partition_expression)
    with fragment.open() as stream:
        file = pq.ParquetFile(
            stream, pre_buffer=False, buffer_size=2**20, page_checksum_verification=True
        )
        held = [name for name in schema.names if name in set(file.schema_arrow.names)]
        groups = [group.id for group in fragment.row_groups]
        for rows in file.iter_batches(size, groups, held, use_threads=False) if groups else ():
            arrays = [
                rows[field.name].cast(field.type)
                if field.name in held
                else _repeated(keys.get(field.name), field.type, len(rows))
                for field in schema
            ]
            yield pa.RecordBatch.from_arrays(arrays, schema=schema)


def _repeated(value: object, kind: pa.DataType, rows: int) -> pa.Array:
    if pa.types.is_dictionary(kind):
        return _repeated(value, kind.value_type, rows).dictionary_encode().cast(kind)
    return pa.repeat(pa.scalar(value).cast(kind), rows)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError) as error:
        raise RulecutError(f"{name} cannot be read: {str(error).splitlines()[0]}") from None
