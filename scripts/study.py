"""Find a study's distribution of transfers, critical values and index extremes."""

from rulecut.flow.job import Job, run
from rulecut import store
from rulecut.stages.studies import study_sizes, study_tables


def main(job: Job) -> None:
    settings = job.settings
    sizes = study_sizes(settings["study"], job.input.labels)
    tables = study_tables(sizes, settings["alpha"], job.input.draws, **settings["options"])
    for kind, table in tables.items():
        store.write(job.output[kind], kind, table)


if __name__ == "__main__":
    run(main, globals()["snakemake"])
