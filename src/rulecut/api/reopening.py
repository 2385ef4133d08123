"""A folder's run, with what its user has since typed into its config."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from rulecut.core.errors import RulecutError
from rulecut.pipeline import loading, saved
from rulecut.pipeline.config import changed, merged, spec_of
from rulecut.pipeline.layout import Layout
from rulecut.pipeline.run import Run
from rulecut.pipeline.steering import spanning

STEERED = ("candidate", "basis", "k", "edits")
"""The settings that can change without reading the table again."""
_UNCOMPARED = ("results", "datasets", "studies", "catalogue", "show_rows", *STEERED)


def reopened(folder: Path, dataset: str | None = None) -> tuple[Run, Sequence[Mapping[str, Any]]]:
    """The run, and the edits that the config lists now. The caller applies those."""
    run, path = loading.load(folder, dataset), Layout(folder).top("config")
    if not run.tree_methods:
        raise RulecutError(f"The last run in {folder} had no method that gives rules.")
    if not path.is_file():
        raise RulecutError(
            f"{folder} was written by Snakemake itself. List the edits under `edits` in the config "
            "that you gave it, and run it again."
        )
    # What the config leaves out stays as it was made, whatever the defaults are now.
    made, given = run.spec.config(), saved.load(folder)
    lasting = {key: made[key] for key in made if key not in _UNCOMPARED}
    wanted = spec_of(merged(lasting, given), run.name)
    other = [key for key, value in wanted.config().items() if lasting.get(key, value) != value]
    if run.spec.path and (wanted.recipe, wanted.path) != (run.spec.recipe, run.spec.path):
        other.append("catalogue")
    if other:
        raise RulecutError(
            f"`{other[0]}` in {path} has changed since these segments were made. Bring them up to "
            f"date first: rulecut segment --out {folder}"
        )
    own = {key: getattr(wanted, key) for key in ("candidate", "basis", "show_rows")}
    if wanted.k is not None and wanted.k != run.spec.k:
        own |= spanning(run.spec, wanted.k) | {"edits": []}
    return run.under(changed(run.spec, **own)), wanted.edits
