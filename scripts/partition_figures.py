"""Draw the studies' figures."""

from pathlib import Path

from rulecut.flow.job import Job, run
from rulecut.report.figures import partition_figures


def main(job: Job) -> None:
    out = Path(job.output.figures)
    partition_figures(out.parents[1], out)


if __name__ == "__main__":
    run(main, globals()["snakemake"])
