"""Score every method's labels of one data set."""

from rulecut.flow.job import Job, run
from rulecut import store
from rulecut.space.storage import load_space
from rulecut.stages.scores import score_table


def main(job: Job) -> None:
    scores = score_table(
        load_space(job.input.space).points(),
        store.details(job.input.axes, "axes")["shares"],
        job.named(job.input.labels),
        job.named(job.input.trees),
    )
    store.write(job.output.scores, "scores", scores)


if __name__ == "__main__":
    run(main, globals()["snakemake"])
