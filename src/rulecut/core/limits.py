"""The stated limits, and the check that an argument is a count within its own."""

from numbers import Integral

import psutil

from rulecut.core.errors import RulecutError

MAX_COLUMNS = 2_000
MAX_LEVELS = 1_000
MAX_TOTAL_LEVELS = 4_000
MAX_CLUSTERS = 200
MAX_LINE_BYTES = 16_000_000


def whole_number(value: object, name: str, *, least: int = 0, most: int | None = None) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise RulecutError(f"{name} must be a whole number, not {value!r}.")
    number = int(value)
    if number < least:
        raise RulecutError(f"{name} must be at least {least:,}, not {number:,}.")
    if most is not None and number > most:
        raise RulecutError(f"{name} must be at most {most:,}, not {number:,}.")
    return number


class TooLarge(RulecutError):
    """A table that cannot be held whole in the memory that this process may use."""


def max_text_bytes() -> int:
    """The most text that a file may hold, once unzipped."""
    return _memory() // 4


def max_cells() -> int:
    """The most cells of a table. A workbook's cell takes as much memory as five of these."""
    return _memory() // 40


def check_bytes(size: int) -> None:
    if size > (limit := max_text_bytes()):
        raise too_large(
            f"It holds more than {limit / 1e9:.3g} GB of text, and the limit is a quarter of the "
            f"{_memory() / 1e9:.3g} GB of memory that this process may use"
        )


def check_cells(rows: int, columns: int) -> None:
    if rows * columns > (limit := max_cells()):
        raise too_large(
            f"It has {rows:,} rows of {columns:,} columns, and the limit is {limit:,} cells in "
            f"the {_memory() / 1e9:.3g} GB of memory that this process may use"
        )


def too_large(cause: str) -> TooLarge:
    return TooLarge(
        f"{cause}. Save fewer rows or columns, or use `rulecut segment`, which reads a large CSV "
        "or Parquet file in parts."
    )


def _memory() -> int:
    installed, process = psutil.virtual_memory().total, psutil.Process()
    allowed = process.rlimit(psutil.RLIMIT_AS)[0] if hasattr(process, "rlimit") else -1
    return installed if allowed < 0 else min(installed, allowed)
