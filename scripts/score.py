"""Score every method's labels of one data set."""

from rulecut.workflow.job import Job, run
from rulecut.pipeline.stages.score import score
from rulecut.workflow.exchange import load, load_named, save


def main(job: Job) -> None:
    labels, trees = load_named(job, "labels"), load_named(job, "trees")
    save(job, score(load(job, "space"), load(job, "axes"), labels, trees))


if __name__ == "__main__":
    run(main, globals()["snakemake"])
