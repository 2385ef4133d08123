"""Draw one shard of a study's uniform random partitions."""

from rulecut.workflow.job import Job, run
from rulecut.pipeline.stages.draw import draw
from rulecut.workflow.exchange import load, save


def main(job: Job) -> None:
    save(job, draw(load(job, "labels") if job.input.labels else None, **job.settings))


if __name__ == "__main__":
    run(main, globals()["snakemake"])
