"""Stack the data sets' or the studies' files of each kind."""

from pathlib import Path

from rulecut.flow.job import Job, run
from rulecut import store
from rulecut.stages.gather import stacked


def main(job: Job) -> None:
    for kind, target in job.output.items():
        paths = {Path(path).parent.name: path for path in job.input.get(kind, [])}
        notices = {name: store.details(path, kind).get("notices") for name, path in paths.items()}
        details = {"notices": {name: texts for name, texts in notices.items() if texts}}
        store.write(target, kind, stacked(kind, paths), **details | job.settings["details"])


if __name__ == "__main__":
    run(main, globals()["snakemake"])
