"""Run the function of the stage that a rule names, from its input files to its output files."""

from importlib import import_module

from rulecut.workflow.job import Job
from rulecut.core.notices import notify
from rulecut.workflow.exchange import inputs, save


def main(job: Job) -> None:
    function = getattr(import_module(job.module), job.module.rpartition(".")[2])
    outputs = function(**inputs(job), **job.settings)
    said = (text for stored in outputs.values() for text in stored.details.get("notices", ()))
    for text in dict.fromkeys(said):  # For the job's log.
        notify(text)
    save(job, outputs)
