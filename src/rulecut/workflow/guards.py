"""What keeps a results folder right, and a user's files safe, where Snakemake alone would not."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from filelock import BaseFileLock

from rulecut.core.errors import RulecutError
from rulecut.core.files import RECEIPTS, ownership
from rulecut.core.files.signatures import parquet_footer
from rulecut.pipeline.home import CACHE_VARIABLE, LOCK_VARIABLE
from rulecut.workflow import internals
from rulecut.workflow.paths import Paths

_CLOCK_SLACK = 1.0


def shares_a_cache() -> bool:
    """Snakemake would warn of each rule that could use a cache, wherever there is none."""
    return CACHE_VARIABLE in os.environ


def hold(paths: Paths) -> BaseFileLock:
    """Lock the results folder, and keep the rules of edited segments from Snakemake's deleting."""
    if _is_claimed(paths):
        return ownership.hold_for_parent(paths.plan.results)
    held = ownership.hold(paths.plan.results, paths.replaceable())
    for spec in paths.plan.datasets.values():
        if any(paths.layout.dataset(spec.name, kind).exists() for kind in ("edits", "history")):
            from rulecut.pipeline.history import keep_history  # This loads pandas.

            keep_history(paths.layout, spec)
    return held


def check_outputs(workflow: Any, paths: Paths, outputs: Iterable[Any]) -> None:
    """Stop at a file of the user's, and rebuild those ``outputs`` that cannot be trusted.

    Snakemake keeps the settings behind each file in its working directory. It takes a file without
    such a record as up to date, and also one that was cut short or rewritten from elsewhere.
    """
    if not _is_claimed(paths):
        places = paths.plan.places().values()
        ownership.check_folder(paths.plan.results, paths.replaceable(), places)
    untrusted = []
    for name, file in zip(paths.outputs(), outputs, strict=False):
        recorded, stored = internals.written_at(workflow, file), internals.storage_object(file)
        if stored is None:
            trusted = _is_trusted(Path(file), recorded)
        else:
            trusted = _is_trusted_in_storage(stored, Path(name), paths.plan.results, recorded)
        untrusted += [] if trusted else [file]
    internals.force(workflow, untrusted)


def _is_claimed(paths: Paths) -> bool:
    return os.environ.get(LOCK_VARIABLE) == str(paths.plan.results.resolve())


def _is_trusted(path: Path, recorded: float | None) -> bool:
    if not path.exists():
        if path.is_symlink():  # Into a shared cache that is gone. Snakemake would stop at it.
            path.unlink()
        return True
    if path.suffix == ".parquet" and not parquet_footer(path):
        if path.is_symlink():
            raise RulecutError(
                f"{path.resolve()} in the shared cache is damaged. Delete it, and run again."
            )
        return False
    return recorded is not None and (
        path.is_dir() or path.lstat().st_mtime <= recorded + _CLOCK_SLACK
    )


def _is_trusted_in_storage(stored: Any, name: Path, results: Path, recorded: float | None) -> bool:
    """An object changes only by a new upload. A copy of such a one shows whose it is."""
    if not stored.exists() or (recorded and stored.mtime() <= recorded + _CLOCK_SLACK):
        return True
    copy, within = stored.local_path(), name.relative_to(results)
    folder = copy.parents[len(within.parts) - 1]
    (folder / RECEIPTS).mkdir(parents=True, exist_ok=True)
    copy.parent.mkdir(parents=True, exist_ok=True)
    stored.retrieve_object()
    try:
        ownership.check_folder(folder, [within])
    except RulecutError as error:
        raise RulecutError(str(error).replace(str(copy), stored.print_query)) from None
    finally:
        shutil.rmtree(copy) if copy.is_dir() else copy.unlink()
    return False
