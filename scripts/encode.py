"""Embed a typed table, and find its principal axes."""

from rulecut.flow.job import Job, run
from rulecut import store
from rulecut.errors import collect_notices
from rulecut.space import as_space
from rulecut.stages.axes import principal_map
from rulecut.stored import load_table
from rulecut.stored_space import save_space


def main(job: Job) -> None:
    with collect_notices() as notices:
        space = as_space(load_table(job.input.table), scale=job.settings["scale"])
    rows, details = principal_map(space)
    save_space(job.output.space, space, notices=notices)
    store.write(job.output.axes, "axes", rows, **details)


if __name__ == "__main__":
    run(main, globals()["snakemake"])
