"""Arrow datasets and Parquet folders, here or on S3, as sources."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
from pyarrow import fs

from rulecut.core.errors import RulecutError
from rulecut.core.files import StrPath
from rulecut.core.notices import notify
from rulecut.core.phrases import listing
from rulecut.sources import notices
from rulecut.sources.base import Source, batch_rows
from rulecut.sources.buckets import located, reading, without_secrets
from rulecut.sources.folders import partitioning, table_files

_INT96 = "us"
_FORMAT = ds.ParquetFileFormat(coerce_int96_timestamp_unit=_INT96)


class DatasetSource(Source):
    """Its rows are those of the files that it had when it was opened."""

    ordered = True

    def __init__(self, dataset: ds.Dataset, name: str = "The dataset") -> None:
        self.dataset = dataset
        self._fragments = _parquet_fragments(dataset)
        with reading(name):
            super().__init__(name, _readable(_in_microseconds(dataset)))
            self._check_version()
            if self._fragments is not None:
                self.rows = sum(g.num_rows for file in self._fragments for g in file.row_groups)

    def version(self) -> Hashable:
        if not isinstance(self.dataset, ds.FileSystemDataset):
            return None
        with reading(self.name):
            files = self.dataset.filesystem.get_file_info(self.dataset.files)
        return tuple((file.size, file.mtime_ns) for file in files)

    def read(self, columns: Sequence[str]) -> Iterator[pa.RecordBatch]:
        size = batch_rows(len(columns))
        try:
            if self._fragments is None:
                with reading(self.name):
                    yield from self.dataset.to_batches(
                        columns=list(columns),
                        batch_size=size,
                        batch_readahead=1,
                        fragment_readahead=1,
                    )
                return
            schema = pa.schema(map(self.schema.field, columns))
            for fragment in self._fragments:
                with reading(fragment.path):
                    yield from _read_file(fragment, schema, size)
        except RulecutError:
            self._check_version()  # A file that is being rewritten looks damaged.
            raise


def open_parquet(location: StrPath) -> DatasetSource:
    """A Parquet file, or a folder of them. A subfolder ``year=2024`` gives a column ``year``."""
    return parquet_source(*located(location), without_secrets(location))


def parquet_source(system: fs.FileSystem, place: fs.FileInfo, name: str) -> DatasetSource:
    with reading(name):
        paths = [place.path] if place.is_file else table_files(system, place.path, name)
        if not paths:
            raise RulecutError(f"{name}: This folder holds no Parquet file.")
        options = ds.FileSystemFactoryOptions(place.path)
        with reading(paths[0]):
            stored = _FORMAT.inspect(paths[0], system)
        options.partitioning = partitioning(place.path, paths, stored)
        dataset = ds.FileSystemDatasetFactory(system, paths, _FORMAT, options).finish()
        files, schema = list(dataset.get_fragments()), _common_schema(dataset)
        return DatasetSource(ds.FileSystemDataset(files, schema, _FORMAT, system), name)


def _in_microseconds(dataset: ds.Dataset) -> pa.Schema:
    """The dataset's schema, with Spark's INT96 times in a unit that holds the year 9999."""
    schema = dataset.schema
    fine = [field.name for field in schema if field.type == pa.timestamp("ns")]
    if not (fine and isinstance(getattr(dataset, "format", None), ds.ParquetFileFormat)):
        return schema
    footers = (_FORMAT.make_fragment(path, dataset.filesystem).metadata for path in dataset.files)
    old = {c.path for footer in footers for c in footer.schema if c.physical_type == "INT96"}
    for name in (name for name in fine if name in old):
        if _parquet_fragments(dataset) is None:
            raise RulecutError(
                f"Column {name!r} holds Spark's INT96 times, which this dataset would misread "
                "after the year 2262. Open it with format=ds.ParquetFileFormat("
                "coerce_int96_timestamp_unit='us')."
            )
        schema = schema.set(schema.get_field_index(name), pa.field(name, pa.timestamp(_INT96)))
    return schema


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
        with reading(fragment.path):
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
            stream,
            pre_buffer=False,
            buffer_size=2**20,
            page_checksum_verification=True,
            coerce_int96_timestamp_unit=_INT96,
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
