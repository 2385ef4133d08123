"""Record what the results were made from."""

import json

from rulecut.workflow.job import Job
from rulecut.core.files import write_text
from rulecut.workflow.fingerprint import versions


def main(job: Job) -> None:
    record = job.settings["record"] | {"versions": versions()}  # In conda, they are the job's own.
    write_text(job.output.record, json.dumps(record, indent=2, ensure_ascii=False))
