"""Changing many files of a folder at once.

The new files are written into a hidden folder, and one rename of that folder decides the change.
They are then moved into place. Whoever finds such a move unfinished completes it first.
"""

import json
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout

from rulecut.core.errors import RulecutError
from rulecut.core.files import RECEIPTS, StrPath

T = TypeVar("T")

_DRAFT, _DECIDED, _REMOVED = ".rulecut-draft", ".rulecut-decided", ".rulecut-removed.json"
_MOVING_SECONDS = 60


@contextmanager
def swapping(folder: StrPath, removed: Iterable[Path] = ()) -> Iterator[Path]:
    """Yield an empty draft of a claimed folder. If the block succeeds, its files take their places.

    The files ``removed``, named from the folder, go in the same change unless the draft has them.
    """
    folder = Path(folder)
    draft = folder / _DRAFT
    shutil.rmtree(draft, ignore_errors=True)
    try:
        draft.mkdir(0o700)
        (draft / RECEIPTS).mkdir()
        yield draft
        for path in _files(draft):  # After the decision, nothing may need room on the disk.
            (target := folder / path).parent.mkdir(parents=True, exist_ok=True)
            if target.is_file() and not target.is_symlink():
                shutil.copymode(target, draft / path)
        gone = [path.as_posix() for path in removed if not (draft / path).exists()]
        (draft / _REMOVED).write_text(json.dumps(gone), "ascii")
        draft.replace(folder / _DECIDED)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    settle(folder)


def settle(folder: StrPath) -> None:
    """Complete a change that was decided, if there is one."""
    folder = Path(folder)
    if not (decided := folder / _DECIDED).is_dir():
        return
    try:
        with FileLock(folder / RECEIPTS / "moving.lock", timeout=_MOVING_SECONDS):
            with suppress(FileNotFoundError):
                for name in json.loads((decided / _REMOVED).read_text("ascii")):
                    if folder.resolve() in (folder / name).parent.resolve().joinpath("_").parents:
                        (folder / name).unlink(missing_ok=True)
                (decided / _REMOVED).unlink()
            for path in _files(decided):
                (decided / path).replace(folder / path)
            with suppress(FileNotFoundError):
                shutil.rmtree(decided)
    except Timeout:
        raise RulecutError(f"Another run is writing to {folder.resolve()}. Wait for it.") from None


def steadily(folder: StrPath, witness: Path, read: Callable[[], T]) -> T:
    """What ``read`` gives while the folder does not change. Every change replaces ``witness``."""

    def state() -> tuple[object, ...]:
        moving = Path(folder, _DECIDED).is_dir()
        with suppress(OSError):
            return moving, (status := witness.stat()).st_ino, status.st_mtime_ns
        return (moving,)

    while True:
        settle(folder)
        before = state()
        try:
            found = read()
        except Exception:
            if not before[0] and state() == before:
                raise
        else:
            if not before[0] and state() == before:
                return found


def _files(folder: Path) -> list[Path]:
    found = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return sorted(path.relative_to(folder) for path in found)
