"""Run k-means from Ward's clusters."""

from rulecut.flow.job import Job, run
from rulecut import store
from rulecut.baselines.methods import Baselines
from rulecut.errors import collect_notices, notify
from rulecut.space.storage import load_space
from rulecut.table.storage import load_labels, save_labels


def main(job: Job) -> None:
    ward = load_labels(job.input.ward)
    approximate = store.details(job.input.ward, "labels")["approximate"]
    with collect_notices() as notices:
        if approximate:
            notify("Ward + k-means is approximate: it starts from an approximate Ward.")
        starts = {k: ward[f"k{k}"].to_numpy() for k in job.settings["ks"]}
        labels = Baselines(load_space(job.input.space)).from_labels(starts)
    save_labels(
        job.output.labels, job.input.table, labels, notices=notices, approximate=approximate
    )


if __name__ == "__main__":
    run(main, globals()["snakemake"])
