"""Draw one data set's figures."""

from pathlib import Path

from rulecut.workflow.job import Job
from rulecut.present.figures import dataset_figures


def main(job: Job) -> None:
    dataset_figures(
        job.results, job.wildcards.dataset, job.settings["methods"], Path(job.output.figures)
    )
