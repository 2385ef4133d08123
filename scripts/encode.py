"""Prepare and embed a typed table, and find its principal axes."""

from rulecut.workflow.job import Job, run
from rulecut.pipeline.stages.encode import encode
from rulecut.workflow.exchange import load, save


def main(job: Job) -> None:
    save(job, encode(load(job, "table"), **job.settings))


if __name__ == "__main__":
    run(main, globals()["snakemake"])
