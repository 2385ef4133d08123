"""Fit one method for every K."""

from rulecut.workflow.job import Job, run
from rulecut.pipeline.stages.fit import fit
from rulecut.workflow.exchange import load, save


def main(job: Job) -> None:
    start = load(job, "labels") if job.input.labels else None
    save(job, fit(load(job, "space"), load(job, "ids"), start, **job.settings))


if __name__ == "__main__":
    run(main, globals()["snakemake"])
