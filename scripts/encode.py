"""Embed a typed table, and find its principal axes."""

from rulecut.flow.job import Job, run
from rulecut import store
from rulecut.errors import collect_notices
from rulecut.space.space import as_space
from rulecut.space.storage import save_space
from rulecut.stages.axes import principal_map
from rulecut.table.storage import load_table


def main(job: Job) -> None:
    with collect_notices() as notices:
        space = as_space(load_table(job.input.table), scale=job.settings["scale"])
    rows, details = principal_map(space)
    save_space(job.output.space, space, notices=notices)
    store.write(job.output.axes, "axes", rows, **details)


if __name__ == "__main__":
    run(main, globals()["snakemake"])
