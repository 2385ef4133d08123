"""Draw the partitions near a study's own, and compare all their pairs."""

from rulecut.workflow.job import Job, run
from rulecut.pipeline.stages.neighbours import neighbours
from rulecut.workflow.exchange import load, save


def main(job: Job) -> None:
    save(job, neighbours(load(job, "critical_values"), **job.settings))


if __name__ == "__main__":
    run(main, globals()["snakemake"])
