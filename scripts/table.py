"""Read a file into typed columns."""

from rulecut.flow.job import Job, run
from rulecut.errors import RulecutError
from rulecut.files import check_listed, sha256
from rulecut.read import read_table
from rulecut.table.storage import save_table


def main(job: Job) -> None:
    source = job.input.get("source", job.settings["undeclared"])
    if not source:
        raise RulecutError(f"{job.wildcards.dataset}: there is no file {job.settings['file']}.")
    check_listed(source, job.settings["listed"])
    frame = read_table(source, **job.settings["recipe"])
    if sha256(source) != job.settings["sha256"]:
        raise RulecutError(f"{source} changed during the run. Run again.")
    save_table(job.output.table, frame, job.settings["file"])


if __name__ == "__main__":
    run(main, globals()["snakemake"])
