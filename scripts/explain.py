"""Find rules that give the labels which the table already has."""

from rulecut.workflow.job import Job, run
from rulecut.pipeline.stages.explain import explain
from rulecut.workflow.exchange import load, save


def main(job: Job) -> None:
    save(job, explain(load(job, "space"), load(job, "table"), **job.settings))


if __name__ == "__main__":
    run(main, globals()["snakemake"])
