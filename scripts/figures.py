"""Draw one data set's figures."""

from pathlib import Path

from rulecut.flow.job import Job, run
from rulecut.report.figures import dataset_figures


def main(job: Job) -> None:
    out = Path(job.output.figures)
    dataset_figures(out.parents[2], job.wildcards.dataset, job.settings["methods"], out)


if __name__ == "__main__":
    run(main, globals()["snakemake"])
