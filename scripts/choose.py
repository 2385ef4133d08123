"""Gather the bootstrap's shards, and suggest K."""

from rulecut.workflow.job import Job, run
from rulecut.pipeline.stages.choose import choose
from rulecut.workflow.exchange import load, load_named, save


def main(job: Job) -> None:
    shards, trees = list(load_named(job, "replicates").values()), load_named(job, "trees")
    save(job, choose(load(job, "evidence"), shards, trees, **job.settings))


if __name__ == "__main__":
    run(main, globals()["snakemake"])
