"""Write the report."""

from pathlib import Path

from rulecut.flow.job import Job, run
from rulecut.report.page import write_report


def main(job: Job) -> None:
    page = Path(job.output.report)
    write_report(page.parent, job.settings["datasets"], job.settings["methods"], page)


if __name__ == "__main__":
    run(main, globals()["snakemake"])
