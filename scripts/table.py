"""Read a table into typed columns."""

import os
import shutil

from rulecut.workflow.job import Job
from rulecut.core.files import replacing
from rulecut.pipeline.home import HANDOVER_VARIABLE
from rulecut.pipeline.places import handed_over


def main(job: Job) -> None:
    folder = os.environ.get(HANDOVER_VARIABLE)
    if folder and (ready := handed_over(job.settings, folder)).is_file():
        with replacing(job.output.table) as partial:
            shutil.copyfile(ready, partial)
        return
    from rulecut.pipeline.reading import checked_table
    from rulecut.workflow.exchange import save  # Only now is there a need for pandas.

    save(job, {"table": checked_table(job.input.get("source"), **job.settings)})
