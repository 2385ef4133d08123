"""Put the published figures beside ours."""

from rulecut.flow.job import Job, run
from rulecut import store
from rulecut.flow.home import workflow_root
from rulecut.stages.published import beside_published


def main(job: Job) -> None:
    scores = store.read(job.input.scores, "scores")
    scores = scores[scores["dataset"].isin(job.settings["datasets"])]
    store.write(
        job.output.published, "published", beside_published(scores, workflow_root() / "data")
    )


if __name__ == "__main__":
    run(main, globals()["snakemake"])
