"""Between a job's files and its stage function. A rule names each file after its kind."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rulecut.workflow.job import Job
from rulecut.core.notices import notify
from rulecut.pipeline import kinds
from rulecut.pipeline.kinds import Outputs, Stored

_KINDS = {"start": "labels"}
"""Of the inputs that are not named after theirs."""


def inputs(job: Job) -> dict[str, Any]:
    """A stage's arguments. Several files of a kind are a dict, and none is no argument."""
    return {
        name: kinds.load(_KINDS.get(name, name), path)
        if isinstance(path, str)
        else load_named(job, name)
        for name, path in job.input.items()
        if path
    }


def load_named(job: Job, kind: str, names: Sequence[str] = ()) -> dict[str, Stored[Any]]:
    """Several files of one kind, in order. Without ``names``, each has its own: a method's."""
    paths = job.input.get(kind, [])
    names = names or [Path(path).stem for path in paths]
    return {name: kinds.load(kind, path) for name, path in zip(names, paths, strict=True)}


def save(job: Job, outputs: Outputs) -> None:
    for kind, stored in outputs.items():
        kinds.save(kind, job.output[kind], stored)
        for text in stored.details.get("notices", ()):  # For the job's log.
            notify(text)
