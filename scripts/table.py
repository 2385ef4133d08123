"""Read a file into typed columns."""

from rulecut.errors import RulecutError
from rulecut.files import sha256
from rulecut.flow.job import Job, run
from rulecut.read import read_table
from rulecut.stored import save_table


def main(job: Job) -> None:
    if not job.input:
        raise RulecutError(f"{job.wildcards.dataset}: there is no file {job.settings['file']}.")
    frame = read_table(job.input.source, **job.settings["recipe"])
    if (found := sha256(job.input.source)) != job.settings["sha256"]:
        raise RulecutError(
            f"{job.input.source} has the checksum {found}, not {job.settings['sha256']}. "
            "If it changed during the run, run again."
        )
    save_table(job.output.table, frame, job.settings["file"])


if __name__ == "__main__":
    run(main, globals()["snakemake"])
