"""Find a study's distribution of transfers, critical values and index extremes."""

from rulecut.workflow.job import Job, run
from rulecut.pipeline.stages.study import study
from rulecut.workflow.exchange import load, load_named, save


def main(job: Job) -> None:
    labels = load(job, "labels") if job.input.labels else None
    save(job, study(list(load_named(job, "draws").values()), labels, **job.settings))


if __name__ == "__main__":
    run(main, globals()["snakemake"])
