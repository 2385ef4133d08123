"""A user's table as the workflow knows it: a file, a folder of Parquet files, or an address."""

import hashlib
import json
from pathlib import Path
from typing import Any

from rulecut.core.errors import RulecutError
from rulecut.core.files import sha256
from rulecut.sources import url_scheme


def digest(place: str) -> str | None:
    """Of a table's bytes, since an edited file may keep or even lose its age. None if absent.

    An object in a bucket cannot be edited, so its size and time of upload stand for its bytes.
    """
    if url_scheme(place):
        from rulecut.sources.datasets import open_parquet

        if "@" in place:
            raise RulecutError(
                "A table's address must hold no password, since the config is saved and logged. "
                "For S3, set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
            )
        with open_parquet(place) as source:
            return _of_json([source.dataset.files, source.version()])
    if (path := Path(place)).is_dir():
        return _of_json({str(file.relative_to(path)): sha256(file) for file in _parts(path)})
    return sha256(path) if path.is_file() else None


def size(place: str) -> int:
    """In bytes. An address counts as large, since asking would slow every job's start."""
    if url_scheme(place):
        return 20_000_000
    path = Path(place)
    return sum(file.stat().st_size for file in _parts(path) or [path] if file.is_file())


def handed_over(settings: dict[str, Any], folder: str) -> Path:
    """Where `rulecut run` leaves the result of a `table` job with these settings."""
    return Path(folder, f"{_of_json(settings)}.parquet")


def _parts(folder: Path) -> list[Path]:
    """The files that Arrow takes for a folder's rows."""
    found = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return [p for p in found if not any(n[0] in "._" for n in p.relative_to(folder).parts)]


def _of_json(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()
