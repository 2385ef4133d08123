"""What keeps a results folder right where Snakemake alone would not."""

import fcntl
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TextIO

from rulecut.errors import RulecutError

LOCK_VARIABLE = "RULECUT_LOCKED"
"""Names the folder whose lock the parent process holds."""
_CLOCK_SLACK = 1.0


def lock(folder: Path) -> TextIO:
    """Hold the folder while the returned file is open. The lock dies with its process."""
    folder.mkdir(parents=True, exist_ok=True)
    file = (folder / ".lock").open("w")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        raise RulecutError(
            f"Another run is writing to {folder.resolve()}. Wait for it, or choose another folder."
        ) from None
    return file


def take_over(folder: Path) -> TextIO | None:
    """Lock the folder, unless the parent has, and delete what killed jobs left half-written."""
    held = None if os.environ.get(LOCK_VARIABLE) == str(folder.resolve()) else lock(folder)
    nested = (folder / name for name in ("datasets", "partitions"))
    for place, pattern in [(folder, ".*.partial"), *((n, "**/.*.partial") for n in nested)]:
        for path in place.glob(pattern):
            path.unlink()
    return held


def untrusted(paths: Iterable[str], written_at: Callable[[str], float | None]) -> list[str]:
    """The existing outputs that are cut short, or that Snakemake did not see being written.

    It keeps the settings behind each file in its working directory, and takes a file without such
    a record, or one rewritten from another directory, as up to date.
    """
    found = []
    for name in paths:
        path = Path(name)
        if not path.exists():
            if path.is_symlink():  # Into a shared cache that is gone. Snakemake would stop at it.
                path.unlink()
            continue
        if path.suffix == ".parquet" and not _is_whole_parquet(path):
            if path.is_symlink():
                raise RulecutError(
                    f"{path.resolve()} in the shared cache is damaged. Delete it, and run again."
                )
            found.append(name)
        elif (recorded := written_at(name)) is None or (
            not path.is_dir() and path.lstat().st_mtime > recorded + _CLOCK_SLACK
        ):
            found.append(name)
    return found


def rebuild_untrusted(workflow: Any, paths: Iterable[str]) -> None:
    """Force the jobs behind `untrusted` files. Call it while the graph of jobs is being built."""
    from snakemake.io import IOFile

    def written_at(name: str) -> float | None:
        record = workflow.persistence.metadata(IOFile(name))
        return record.endtime if record else None

    workflow.dag.forcefiles.update(untrusted(paths, written_at))


def drop_benchmarks_of_cached_rules(workflow: Any) -> None:
    """Snakemake refuses a rule that has both, and its syntax cannot make a benchmark optional."""
    for rule in workflow.rules:
        if rule.cache and rule.cache.output:
            rule._benchmark = None


def _is_whole_parquet(path: Path) -> bool:
    with path.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(0, size - 4))
        return size > 12 and file.read() == b"PAR1"
