"""Compare the methods' partitions with each other, with known classes and with chance."""

from rulecut.flow.job import Job, run
from rulecut import store
from rulecut.assess.agreement import moves
from rulecut.errors import collect_notices
from rulecut.stages.pairs import known_classes, pair_table
from rulecut.table.storage import load_ids, load_labels


def main(job: Job) -> None:
    labels = {method: load_labels(path) for method, path in job.named(job.input.labels).items()}
    classes, ids = known_classes(job.input.table), load_ids(job.input.table)
    with collect_notices() as notices:
        pairs = pair_table(labels, classes, **job.settings["options"])
        moving = moves(labels, classes=classes)
    for name, column in zip(moving.column_names, moving.columns, strict=True):
        ids = ids.append_column(name, column)
    store.write(job.output.agreement, "agreement", pairs)
    store.write(job.output.moves, "moves", ids, notices=notices)


if __name__ == "__main__":
    run(main, globals()["snakemake"])
