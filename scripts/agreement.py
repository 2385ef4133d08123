"""Compare the methods' partitions with each other, with known classes and with chance."""

from rulecut.workflow.job import Job, run
from rulecut.pipeline.stages.agreement import agreement
from rulecut.workflow.exchange import load, load_named, save


def main(job: Job) -> None:
    save(job, agreement(load(job, "classes"), load_named(job, "labels"), **job.settings))


if __name__ == "__main__":
    run(main, globals()["snakemake"])
