"""Draw one shard of a study's uniform random partitions."""

import pyarrow as pa

from rulecut.flow.job import Job, run
from rulecut import store
from rulecut.partitions.exact import is_enumerable
from rulecut.partitions.uniform import draw_transfers
from rulecut.stages.studies import shard_blocks, study_sizes


def main(job: Job) -> None:
    settings = job.settings
    sizes = study_sizes(settings["study"], job.input)
    blocks = shard_blocks(settings["shard"], settings["shards"], settings["max_draws"])
    if is_enumerable(sizes, max_tables=settings["max_tables"]):
        blocks = range(0)
    drawn = draw_transfers(sizes, blocks, random_state=settings["seed"])
    store.write(job.output.draws, "draws", pa.table({"transfer": drawn}))


if __name__ == "__main__":
    run(main, globals()["snakemake"])
