"""A run at its start: a complete config, and the table that it names."""

from rulecut.pipeline.config import Config
from rulecut.pipeline.home import workflow_root
from rulecut.pipeline.run import Key, Run
from rulecut.workflow.plan import Plan
from rulecut.workflow.reading import checked_table


def started(config: Config) -> Run:
    plan, (name,) = Plan(config, workflow_root()), config["datasets"]
    table = checked_table(plan.place(name), **plan.table(name))
    return Run(config, {Key("table"): table}, plan.digest(name))
