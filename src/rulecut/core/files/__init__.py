"""Writing a file whole or not at all, with a receipt where it lies in a results folder."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from threading import Lock

from platformdirs import user_state_path

StrPath = str | os.PathLike[str]

RECEIPTS = ".rulecut-written"
"""In a results folder: the checksums of what rulecut wrote there. Parquet has a stamp instead."""
PARTIAL_NAME_LENGTH = 50
_UNSIGNED = (".csv", ".tsv", ".html")
"""These do not show that they were changed. Outside a results folder, their receipts lie in the
user's own folder for programs' state."""
_renaming = Lock()
"""Windows cannot replace a file that another thread is reading."""


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """Yield a hidden name beside ``path``, which becomes ``path`` only if the block succeeds."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = _partial(path)
    try:
        with _renaming:
            if path.is_file() and not path.is_symlink():  # What was private is so from the start.
                partial.touch(0o600)
        yield partial
        with _renaming:
            if path.is_file() and not path.is_symlink():
                shutil.copymode(path, partial)
            _write_receipt(path, partial)
            partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: StrPath, text: str) -> None:
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="\n")


def write_bytes(path: StrPath, content: bytes) -> None:
    with replacing(path) as partial:
        partial.write_bytes(content)


def sha256(path: StrPath) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def written_digests(path: Path) -> list[str]:
    """The checksums of what rulecut last wrote at ``path``, if it kept a receipt."""
    receipt = _receipt(path)
    return (
        receipt.read_text("ascii", "replace").split()
        if receipt and os.access(receipt, os.R_OK)
        else []
    )


def _partial(path: Path) -> Path:
    """Unlike any other writer's name, be it another thread or another machine."""
    token = int.from_bytes(os.urandom(8))
    return path.with_name(f".{path.name[:PARTIAL_NAME_LENGTH]}.{token}.partial")


def _receipt(path: Path) -> Path | None:
    path = Path(os.path.normpath(path.absolute()))
    for folder in path.parents if path.suffix != ".parquet" else ():
        if os.access(folder / RECEIPTS, os.W_OK):
            name = hashlib.sha256(os.fsencode(path.relative_to(folder))).hexdigest()[:32]
            return folder / RECEIPTS / name
    if path.suffix.lower() not in _UNSIGNED:
        return None
    return user_state_path("rulecut") / hashlib.sha256(os.fsencode(path)).hexdigest()[:32]


def _write_receipt(path: Path, content: Path) -> None:
    """The earlier checksums stay on it too, since a kill may come before the file is renamed."""
    if receipt := _receipt(path):
        digests = dict.fromkeys([sha256(content), *written_digests(path)])
        partial = _partial(receipt)
        with suppress(OSError) if receipt.parent.name != RECEIPTS else nullcontext():
            receipt.parent.mkdir(parents=True, exist_ok=True)
            partial.write_text("\n".join(list(digests)[:16]), "ascii")
            partial.replace(receipt)
