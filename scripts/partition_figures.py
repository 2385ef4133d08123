"""Draw the studies' figures."""

from pathlib import Path

from rulecut.workflow.job import Job, run
from rulecut.present.figures import partition_figures


def main(job: Job) -> None:
    partition_figures(job.results, Path(job.output.figures))


if __name__ == "__main__":
    run(main, globals()["snakemake"])
