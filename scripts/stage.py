"""Run the function of the stage that a rule names, from its input files to its output files."""

from importlib import import_module

from rulecut.workflow.job import Job
from rulecut.workflow.exchange import inputs, save


def main(job: Job) -> None:
    function = getattr(import_module(job.module), job.module.rpartition(".")[2])
    save(job, function(**inputs(job), **job.settings))
