"""Draw the studies' figures."""

from pathlib import Path

from rulecut.workflow.job import Job
from rulecut.present.figures import partition_figures


def main(job: Job) -> None:
    partition_figures(job.results, Path(job.output.figures))
