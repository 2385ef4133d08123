"""Stack the data sets' or the studies' files of each kind."""

from rulecut.workflow.job import Job
from rulecut.pipeline.stages.gather import gather
from rulecut.workflow.exchange import load_named, save


def main(job: Job) -> None:
    for kind in job.output.keys():  # noqa: SIM118 (Snakemake's outputs are a list with names)
        named = load_named(job, kind, job.settings["names"])
        save(job, gather(kind, named, details=job.settings["details"]))
