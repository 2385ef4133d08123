"""Apply the user's edits, going on from the rules that they gave in the folder's last run."""

from rulecut.workflow.job import Job
from rulecut.pipeline import kinds
from rulecut.pipeline.history import kept_history
from rulecut.pipeline.layout import Layout
from rulecut.pipeline.stages.edit import edit
from rulecut.workflow.exchange import inputs, save


def main(job: Job) -> None:
    layout, name = Layout(job.results), job.wildcards.dataset
    outputs = edit(**inputs(job), history=kept_history(layout, name), **job.settings)
    save(job, outputs)
    kinds.save("edits", layout.dataset(name, "history"), outputs["edits"])
