"""Fetch a catalogued file, verified by its checksum."""

from rulecut.workflow.job import Job
from rulecut.pipeline.home import workflow_root
from rulecut.workflow.download import fetch


def main(job: Job) -> None:
    fetch(
        job.output.source,
        **job.settings,
        source=job.config["source"],
        retries=job.config["download_retries"],
        bundled=workflow_root() / "data",
    )
