"""What Snakemake's documented interface does not offer. Its version is capped for this module.

`written_at` and `force` are what keep the cap at one minor version. Snakemake takes an output that
it has no record of, or that was cut short, as up to date, and a Snakefile has no documented way to
read that record or to ask for a job. If a release read `forcefiles` before the input functions run,
nothing would fail, and stale results would pass for fresh. To raise the cap, run tests/workflow.
"""

from collections.abc import Iterable
from typing import Any


def is_planning(workflow: Any) -> bool:
    """Whether this process is building the graph of a whole run, and is not one of its jobs."""
    return bool(workflow.is_main_process and workflow.dag is not None)


def keeps_going(workflow: Any) -> bool:
    return bool(workflow.execution_settings and workflow.execution_settings.keep_going)


def uses_conda(workflow: Any) -> bool:
    return any(str(method) == "conda" for method in workflow.deployment_settings.deployment_method)


def written_at(workflow: Any, file: Any) -> float | None:
    """When Snakemake saw a rule's output being written, if it did."""
    record = workflow.persistence.metadata(file)
    return record.endtime if record else None


def storage_object(file: Any) -> Any:
    """The storage plugin's object for a rule's file, or None for a local file."""
    return file.storage_object if file.is_storage else None


def force(workflow: Any, files: Iterable[Any]) -> None:
    """Run the jobs behind ``files``, as --forcerun would. Call it while `is_planning`."""
    workflow.dag.forcefiles.update(files)
