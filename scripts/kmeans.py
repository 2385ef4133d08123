"""Keep the best of several k-means++ starts."""

from rulecut.flow.job import Job, run
from rulecut.baselines.methods import Baselines
from rulecut.errors import collect_notices
from rulecut.space.storage import load_space
from rulecut.table.storage import save_labels


def main(job: Job) -> None:
    settings = job.settings
    with collect_notices() as notices:
        baselines = Baselines(load_space(job.input.space))
        labels = baselines.from_starts(settings["ks"], settings["starts"], settings["seed"])
    save_labels(job.output.labels, job.input.table, labels, notices=notices, approximate=False)


if __name__ == "__main__":
    run(main, globals()["snakemake"])
