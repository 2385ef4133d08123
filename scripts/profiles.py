"""Describe each cluster."""

from rulecut.workflow.job import Job, run
from rulecut.pipeline.stages.profiles import profiles
from rulecut.workflow.exchange import load, load_named, save


def main(job: Job) -> None:
    table, preparation = load(job, "table"), load(job, "preparation")
    space, evidence = load(job, "space"), load(job, "evidence")
    labels, trees = load_named(job, "labels"), load_named(job, "trees")
    save(job, profiles(table, preparation, space, evidence, labels, trees))


if __name__ == "__main__":
    run(main, globals()["snakemake"])
