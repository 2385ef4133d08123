"""Search for the best rule tree for each K."""

from rulecut.flow.job import Job, run
from rulecut.errors import collect_notices
from rulecut.grow.search.run import search
from rulecut.space.storage import load_space
from rulecut.stages.fitted import save_fit


def main(job: Job) -> None:
    space, ks = load_space(job.input.space), job.settings["ks"]
    with collect_notices() as notices:
        trees = search(space, ks[-1], seed=job.settings["seed"], **job.settings["options"])
    save_fit(trees, space.table, ks, notices, job.input.table, dict(job.output.items()))


if __name__ == "__main__":
    run(main, globals()["snakemake"])
