"""The one rule for every command: replace or remove only what rulecut wrote, and never an input.

A command that fills a results folder works inside `claim`. One that writes a single file calls
`check_target` first. Both then write through `files.replacing`, which keeps the receipts.
"""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from rulecut.core.errors import RulecutError
from rulecut.core.files import PARTIAL_NAME_LENGTH, RECEIPTS, StrPath, sha256, written_digests
from rulecut.core.files.signatures import is_result, is_single_output
from rulecut.core.files.swapping import settle

_LOCK = ".lock"
_EDITABLE = "config.yaml"
_RESERVED = ("datasets", "partitions", "report.html")
_LITTER = re.compile(r"\.DS_Store|Thumbs\.db|desktop\.ini|\.snakemake_timestamp")
"""What programs leave in a folder that was merely opened."""
_PARTIAL = re.compile(r"\.(.+)\.\d+\.partial", re.DOTALL)
_OWN_PARTIAL = re.compile(r"\.(.+\.\d{12,}|(.+\.svg|(labels|rules|README)\.\w+)\.\d+)\.partial")
"""Half a figure or export, as this release and 0.1.0 name it."""


@contextmanager
def claim(
    folder: StrPath, outputs: Iterable[StrPath], inputs: Iterable[StrPath] = ()
) -> Iterator[None]:
    """Hold a results folder, in which ``outputs`` may then be replaced or removed.

    ``outputs`` are files and folders, named from ``folder``. A refusal changes nothing on disk.
    """
    outputs = list(outputs)
    check_folder(folder, outputs, inputs)
    held = hold(folder, outputs)
    try:
        yield
    finally:
        held.release()


def check_folder(
    folder: StrPath, outputs: Iterable[StrPath], inputs: Iterable[StrPath] = ()
) -> None:
    """Refuse ``outputs`` of ``folder`` that are, or hold, an input or a file of the user's."""
    settle(folder := Path(folder))
    paths, sources = [folder / output for output in outputs], _Inputs(inputs)
    advice = "Move it, or choose another folder for the results."
    sources.refuse_inside(folder, advice)
    for parent in {folder, *(parent for path in paths for parent in path.parents)}:
        if os.path.lexists(parent) and not parent.is_dir():
            raise RulecutError(f"{parent} is a file, and rulecut needs a folder there. {advice}")
    for output in paths:
        for path in _files(output):
            sources.refuse(path, advice)
            if not _is_ours(folder, path):
                raise RulecutError(f"{_not_ours(path)}, and this would replace it. {advice}")


def hold(folder: StrPath, outputs: Iterable[StrPath] = ()) -> BaseFileLock:
    """Lock a checked folder, and delete half-written ``outputs``. A kill frees the lock."""
    folder = Path(folder)
    (folder / RECEIPTS).mkdir(parents=True, exist_ok=True)
    lock = _locked(folder, "command")
    try:
        hold_for_parent(folder).release()
    except RulecutError:
        lock.release()
        raise
    settle(folder)
    for path in (folder / RECEIPTS).glob(".*.partial"):
        path.unlink()
    names: dict[Path, set[str]] = {}
    for path in (folder / output for output in outputs):
        names.setdefault(path.parent, set()).update((path.name, path.name[:PARTIAL_NAME_LENGTH]))
    for parent, own in names.items():
        for path in parent.glob(".*.partial"):
            if (match := _PARTIAL.fullmatch(path.name)) and match[1] in own:
                path.unlink()
    return lock


def hold_for_parent(folder: StrPath) -> BaseFileLock:
    """For a child of the command that holds the folder, so that it stays held if that is killed."""
    return _locked(Path(folder), "child")


def _locked(folder: Path, name: str) -> BaseFileLock:
    lock = FileLock(folder / RECEIPTS / f"{name}.lock", timeout=0, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        raise RulecutError(
            f"Another run is writing to {folder.resolve()}. Wait for it, or choose another folder."
        ) from None
    return lock


def ours(folder: StrPath, outputs: Iterable[StrPath]) -> list[Path]:
    """What rulecut wrote at or under ``outputs``, named from the folder."""
    folder = Path(folder)
    files = (path for output in outputs for path in _files(folder / output))
    return [path.relative_to(folder) for path in files if _is_ours(folder, path)]


def check_target(path: StrPath, inputs: Iterable[StrPath] = ()) -> None:
    """Refuse the name of a command's one output, unless it is free or holds an earlier one."""
    path, sources, advice = Path(path), _Inputs(inputs), "Choose another name."
    sources.refuse(path, advice)
    sources.refuse_inside(path.parent, advice)
    place = path.parent.resolve() / path.name
    for parent in (place, *place.parents):
        if parent.name in _RESERVED and _is_used(parent.parent):
            raise RulecutError(
                f"{path} lies among the files of a run, which would overwrite it. {advice}"
            )
    if path.is_dir():
        raise RulecutError(f"{path} is a folder. {advice}")
    if not os.path.lexists(path) or (path.is_file() and not path.stat().st_size):
        return
    if not (path.is_file() and is_single_output(path)):
        raise RulecutError(
            f"{path} exists, and is not an earlier output of this command. rulecut does not "
            "overwrite it: delete it, or choose another name."
        )
    if (digests := written_digests(path)) and sha256(path) not in digests:
        raise RulecutError(f"{_not_ours(path)}. Delete it, or choose another name.")


class _Inputs:
    """A command's inputs, recognised under any name that links give them."""

    def __init__(self, paths: Iterable[StrPath]) -> None:
        self.paths = {_identity(path): path for path in map(Path, paths) if path.exists()}

    def refuse(self, path: Path, advice: str) -> None:
        if path.exists() and (source := self.paths.get(_identity(path))):
            alias = "" if source.absolute() == path.absolute() else f", which is also {path}"
            raise RulecutError(f"That would overwrite the input {source}{alias}. {advice}")

    def refuse_inside(self, folder: Path, advice: str) -> None:
        """A file added to a folder of Parquet files would become part of that table."""
        for parent in (folder.resolve(), *folder.resolve().parents):
            source = self.paths.get(_identity(parent)) if parent.is_dir() else None
            if source and not _is_used(parent):
                raise RulecutError(f"That would write into the input {source}. {advice}")


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def _files(path: Path) -> Iterator[Path]:
    """All that would go with ``path``. Links inside it are not followed."""
    if path.is_dir():
        yield from (p for p in sorted(path.rglob("*")) if p.is_symlink() or not p.is_dir())
    elif os.path.lexists(path):
        yield path


def _is_used(folder: Path) -> bool:
    """Whether a run has held the folder. Release 0.1.0 left no receipts, and a module no lock."""
    if (folder / RECEIPTS).is_dir() or ((folder / _LOCK).exists() and (folder / "logs").is_dir()):
        return True
    scores = folder / "scores.parquet"
    return scores.is_file() and is_result(folder, scores, used=False)


def _is_ours(folder: Path, path: Path) -> bool:
    if not path.is_file():  # Only a link into a shared cache may lead nowhere.
        return path.suffix == ".parquet" and not path.exists()
    digests, used = written_digests(path), _is_used(folder)
    if digests and path != folder / _EDITABLE:
        return sha256(path) in digests or not path.stat().st_size
    return bool(
        _LITTER.fullmatch(path.name)
        or _OWN_PARTIAL.fullmatch(path.name)
        or (used and not path.stat().st_size)
        or is_result(folder, path, used=used)
    )


def _not_ours(path: Path) -> str:
    if written_digests(path):
        return f"{path} was changed after rulecut wrote it"
    return f"{path} is not rulecut's"
