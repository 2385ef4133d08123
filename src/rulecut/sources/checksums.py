"""Checksums of rows that do not depend on their order, and so add up over batches."""

from collections.abc import Iterable
from typing import TypedDict

import numpy as np
import pandas as pd
import pyarrow as pa

MODULUS = 2**64


class Digest(TypedDict):
    """What a table holds in some columns, in a form that JSON can keep."""

    columns: list[str]
    rows: int
    checksum: str


def checksum(columns: Iterable[pa.Array]) -> int:
    """It changes with any cell, and also if two rows swap their values in one column."""
    hashes = np.zeros(1, np.uint64)
    for values in columns:
        hashes = pd.util.hash_array(hashes + _cells(values))
    return int(hashes.sum())


def _cells(values: pa.Array) -> np.ndarray:
    """A number for each. A query's sums may differ in their last digits, so those are left off."""
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    if pa.types.is_floating(values.type):
        values = values.cast(pa.float32(), safe=False)
    if pa.types.is_primitive(values.type) and values.type.bit_width in (32, 64):
        bits = values.view(pa.uint32() if values.type.bit_width == 32 else pa.uint64())
        cells = bits.fill_null(0).to_numpy().astype(np.uint64)
        return pd.util.hash_array(cells + np.uint64(1)) + np.asarray(values.is_null())
    if not (pa.types.is_string(values.type) or pa.types.is_large_string(values.type)):
        values = values.cast(pa.string())
    coded = values.fill_null("\0").dictionary_encode()
    texts = coded.dictionary.to_numpy(zero_copy_only=False).astype(object)
    return pd.util.hash_array(texts, categorize=False)[coded.indices.to_numpy()]
