"""Refit a method's trees on one shard of the bootstrap replicates."""

from rulecut.flow.job import Job, run
from rulecut import store
from rulecut.assess.budget import affordable
from rulecut.assess.stability import bootstrap
from rulecut.errors import collect_notices
from rulecut.space.storage import load_space
from rulecut.stages.fitted import trees_for


def main(job: Job) -> None:
    settings = job.settings
    with collect_notices() as notices:
        space, (first, stop) = load_space(job.input.space), settings["replicates"]
        count = affordable(
            space, settings["ks"][-1], settings["total"], settings["max_rows"], settings["budget"]
        )
        raw = bootstrap(
            space,
            trees_for(job.input.trees, settings["ks"]),
            range(first, min(stop, count)),
            method=settings["method"],
            max_rows=settings["max_rows"],
            random_state=settings["seed"],
            **settings["options"],
        )
    store.write(
        job.output.replicates, "replicates", raw, method=settings["method"], notices=notices
    )


if __name__ == "__main__":
    run(main, globals()["snakemake"])
