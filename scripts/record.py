"""Record what the results were made from."""

import json

from rulecut.workflow.job import Job, run
from rulecut.core.files import write_text


def main(job: Job) -> None:
    write_text(job.output.record, json.dumps(job.settings["record"], indent=2, ensure_ascii=False))


if __name__ == "__main__":
    run(main, globals()["snakemake"])
