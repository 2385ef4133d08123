"""Refit a method's trees on one shard of the bootstrap replicates."""

from rulecut.workflow.job import Job, run
from rulecut.pipeline.stages.bootstrap import bootstrap
from rulecut.workflow.exchange import load, save


def main(job: Job) -> None:
    table = load(job, "table") if job.input.table else None
    save(job, bootstrap(load(job, "space"), load(job, "trees"), table, **job.settings))


if __name__ == "__main__":
    run(main, globals()["snakemake"])
