"""Write the report."""

from pathlib import Path

from rulecut.workflow.job import Job
from rulecut.present.page import write_report


def main(job: Job) -> None:
    write_report(
        job.results, job.settings["datasets"], job.settings["methods"], Path(job.output.report)
    )
