"""Describe each cluster."""

from rulecut.flow.job import Job, run
from rulecut import store
from rulecut.assess.profiles import profiles
from rulecut.errors import collect_notices
from rulecut.space.storage import load_space
from rulecut.table.storage import load_labels, load_table


def main(job: Job) -> None:
    labels = {method: load_labels(path) for method, path in job.named(job.input.labels).items()}
    with collect_notices() as notices:
        found = profiles(load_table(job.input.table), labels, space=load_space(job.input.space))
    for kind, frame in found._asdict().items():
        store.write(job.output[kind], kind, frame, notices=notices)


if __name__ == "__main__":
    run(main, globals()["snakemake"])
