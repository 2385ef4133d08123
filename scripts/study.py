"""Find a study's distribution of transfers, critical values and index extremes."""

from rulecut.flow.job import Job, run
from rulecut import store
from rulecut.partitions.critical import critical_value
from rulecut.partitions.exact import index_extremes
from rulecut.stages.gather import empty
from rulecut.stages.studies import critical_table, study_sizes


def main(job: Job) -> None:
    settings = job.settings
    sizes = study_sizes(settings["study"], job.input.labels)
    drawn = [n for path in job.input.draws for n in store.read(path, "draws")["transfer"]]
    values = [
        critical_value(sizes, alpha=alpha, drawn=drawn, **settings["options"])
        for alpha in settings["alpha"]
    ]
    fullest = max(values, key=lambda value: value.draws)
    extremes = (
        index_extremes(sizes, max_tables=settings["options"]["max_tables"])
        if fullest.exact
        else empty("index_extremes")
    )
    store.write(job.output.critical_values, "critical_values", critical_table(values, sizes))
    store.write(job.output.distribution, "distribution", fullest.distribution())
    store.write(job.output.index_extremes, "index_extremes", extremes)


if __name__ == "__main__":
    run(main, globals()["snakemake"])
