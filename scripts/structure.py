"""Measure the evidence for groups, against references without any."""

from rulecut.workflow.job import Job, run
from rulecut.pipeline.stages.structure import structure
from rulecut.workflow.exchange import load, save


def main(job: Job) -> None:
    save(job, structure(load(job, "space"), **job.settings))


if __name__ == "__main__":
    run(main, globals()["snakemake"])
