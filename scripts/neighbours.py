"""Draw the partitions near a study's own, and compare all their pairs."""

from rulecut.flow.job import Job, run
from rulecut import store
from rulecut.errors import collect_notices
from rulecut.stages.studies import neighbours_within


def main(job: Job) -> None:
    critical = store.read(job.input.critical_values, "critical_values").iloc[0]
    with collect_notices() as notices:
        partitions, statistics = neighbours_within(
            critical["sizes"].tolist(),
            int(critical["k"]),
            job.settings["size"],
            job.settings["seed"],
        )
    store.write(job.output.neighbours, "neighbours", partitions)
    store.write(job.output.index_statistics, "index_statistics", statistics, notices=notices)


if __name__ == "__main__":
    run(main, globals()["snakemake"])
