"""Put the published figures beside ours."""

from rulecut.workflow.job import Job
from rulecut.pipeline.home import workflow_root
from rulecut.pipeline.stages.published import published
from rulecut.workflow.exchange import inputs, save


def main(job: Job) -> None:
    datasets, data = job.settings["datasets"], workflow_root() / "data"
    save(job, published(**inputs(job), datasets=datasets, data=data))
