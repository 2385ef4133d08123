"""Write the report."""

from pathlib import Path

from rulecut.workflow.job import Job, run
from rulecut.present.page import write_report


def main(job: Job) -> None:
    write_report(
        job.results, job.settings["datasets"], job.settings["methods"], Path(job.output.report)
    )


if __name__ == "__main__":
    run(main, globals()["snakemake"])
