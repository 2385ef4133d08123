"""Measure held-out explained inertia against references without clusters."""

from rulecut.flow.job import Job, run
from rulecut import store
from rulecut.assess.evidence import structure
from rulecut.errors import collect_notices
from rulecut.space.storage import load_space


def main(job: Job) -> None:
    with collect_notices() as notices:
        space = load_space(job.input.space)
        evidence = structure(space, job.settings["ks"], random_state=job.settings["seed"])
    store.write(job.output.evidence, "evidence", evidence, notices=notices)


if __name__ == "__main__":
    run(main, globals()["snakemake"])
