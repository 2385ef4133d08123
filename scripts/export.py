"""Write one data set's labels and rules as CSV and Excel."""

from pathlib import Path

from rulecut.workflow.job import Job
from rulecut.present.export.dataset import export_dataset


def main(job: Job) -> None:
    export_dataset(
        job.results, job.wildcards.dataset, job.settings["methods"], Path(job.output.export)
    )
