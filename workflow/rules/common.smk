# The checked config, the paths, and the functions that the rules share.

import re
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from snakemake.settings.types import DeploymentMethod

from rulecut.errors import ERROR_MARK, RulecutError
from rulecut.flow import guards
from rulecut.flow.config import resolve
from rulecut.flow.paths import Paths
from rulecut.flow.plan import Plan
from rulecut.methods import TREE_METHODS
from rulecut.flow.needs import Needs


@contextmanager
def one_message():
    """Snakemake would wrap an exception in lines that say nothing to the user."""
    try:
        yield
    except RulecutError as error:
        raise SystemExit(f"{ERROR_MARK}{error}") from None


# There is no `configfile:`, which a `module` import would skip: `resolve` reads the defaults.
ROOT = Path(workflow.current_basedir.get_path_or_uri(secret_free=True)).parents[1]
with one_message():
    plan = Plan(resolve(config, ROOT), ROOT)
paths = Paths(plan)
needs = Needs(paths)
settings = plan.config
# For `download`. As params, they would join the cache key of every later job.
config.update(source=settings["source"], download_retries=settings["download_retries"])

DATASET = paths.dataset("{dataset}")
STUDY = paths.study("{study}")
PARTITIONS = paths.result("partitions")
LOGS = paths.result("logs")
TIMES = paths.result("benchmarks")
CACHE = workflow.workflow_settings.cache is not None


wildcard_constraints:
    dataset="|".join(map(re.escape, plan.datasets)) or "(?!)",
    study="|".join(map(re.escape, plan.studies)) or "(?!)",
    method="|".join(TREE_METHODS),
    shard=r"\d+",


def environment(wildcards):
    """Snakemake would call conda for a named environment even where conda was not asked for."""
    asked = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
    return settings["conda_env"] if asked else None


def labels_of_methods(wildcards):
    return paths.by_method(wildcards.dataset, "labels", plan.methods)


def trees_of_methods(wildcards):
    return paths.by_method(wildcards.dataset, "trees", plan.tree_methods)


def table_source(wildcards):
    """A user's file counts by its digest, never by its age."""
    check_existing_outputs()
    path = plan.own_file(wildcards.dataset)
    if path is None:
        return {"source": paths.dataset(wildcards.dataset, "source")}
    if path.is_file():
        return {} if plan.undeclared_file(wildcards.dataset) else {"source": ancient(str(path))}
    if not (workflow.execution_settings and workflow.execution_settings.keep_going):
        with one_message():
            raise RulecutError(f"catalogue.{wildcards.dataset}.path: there is no file {path}.")
    return {}


def study_labels(wildcards):
    check_existing_outputs()
    study = plan.studies[wildcards.study]
    if "sizes" in study:
        return []
    return paths.by_method(study["dataset"], "labels", [study["method"]])


def of_datasets(name):
    def files(wildcards):
        check_existing_outputs()
        return [paths.dataset(dataset, name) for dataset in plan.datasets]

    return files


def of_studies(name):
    return [paths.study(study, name) for study in plan.studies]


@cache
def check_existing_outputs():
    """Every graph of jobs starts at an input function that calls this."""
    if workflow.is_main_process and workflow.dag is not None:
        with one_message():
            guards.rebuild_untrusted(workflow, paths.outputs())


@cache
def hold_results_folder():
    with one_message():
        return guards.take_over(plan.results)
