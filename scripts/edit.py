"""Replay the user's edits."""

from rulecut.workflow.job import Job, run
from rulecut.pipeline.stages.edit import edit
from rulecut.workflow.exchange import load, save


def main(job: Job) -> None:
    save(job, edit(load(job, "space"), load(job, "table"), load(job, "trees"), **job.settings))


if __name__ == "__main__":
    run(main, globals()["snakemake"])
