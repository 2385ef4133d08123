"""Between a job's files and its stage function. A rule names each file after its kind."""

from collections.abc import Sequence
from pathlib import Path

from rulecut.workflow.job import Job
from rulecut.pipeline import kinds
from rulecut.pipeline.kinds import Outputs, Stored


def load(job: Job, kind: str) -> Stored:
    return kinds.load(kind, job.input[kind])


def load_named(job: Job, kind: str, names: Sequence[str] = ()) -> dict[str, Stored]:
    """Several files of one kind, in order. Without ``names``, each has its own: a method's."""
    paths = job.input.get(kind, [])
    names = names or [Path(path).stem for path in paths]
    return {name: kinds.load(kind, path) for name, path in zip(names, paths, strict=True)}


def save(job: Job, outputs: Outputs) -> None:
    for kind, stored in outputs.items():
        kinds.save(kind, job.output[kind], stored)
