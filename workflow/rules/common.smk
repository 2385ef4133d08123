"""The checked config, the paths, and the functions that the rules share."""

import re
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from rulecut.errors import RulecutError
from rulecut.flow import guards
from rulecut.flow.config import resolve
from rulecut.flow.job import ERROR_MARK
from rulecut.flow.plan import Plan
from rulecut.flow.resources import Resources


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
needs = Resources(plan)
settings = plan.config

DATASET = str(plan.results / "datasets" / "{dataset}")
STUDY = str(plan.results / "partitions" / "studies" / "{study}")
PARTITIONS = str(plan.results / "partitions")
LOGS = str(plan.results / "logs")
TIMES = str(plan.results / "benchmarks")
ENV = settings["conda_env"]
CACHE = workflow.workflow_settings.cache is not None
OUTPUTS = plan.outputs()


wildcard_constraints:
    dataset="|".join(map(re.escape, plan.datasets)) or "(?!)",
    study="|".join(map(re.escape, plan.studies)) or "(?!)",
    method="divclus|search",
    shard=r"\d+",


def result(name):
    return str(plan.results / name)


def labels_of_methods(wildcards):
    return [f"{plan.folder(wildcards.dataset)}/labels/{name}.parquet" for name in plan.methods]


def trees_of_methods(wildcards):
    return [f"{plan.folder(wildcards.dataset)}/trees/{name}.parquet" for name in plan.tree_methods]


def table_source(wildcards):
    """A user's file counts by its digest, never by its age."""
    check_existing_outputs()
    path = plan.own_file(wildcards.dataset)
    if path is None:
        return {"source": f"{plan.folder(wildcards.dataset)}/source"}
    if path.is_file():
        return {"source": ancient(str(path))}
    if not (workflow.execution_settings and workflow.execution_settings.keep_going):
        with one_message():
            raise RulecutError(f"catalogue.{wildcards.dataset}.path: there is no file {path}.")
    return {}


def study_labels(wildcards):
    check_existing_outputs()
    study = plan.studies[wildcards.study]
    if "sizes" in study:
        return []
    return [f"{plan.folder(study['dataset'])}/labels/{study['method']}.parquet"]


def of_datasets(name):
    def paths(wildcards):
        check_existing_outputs()
        return [f"{plan.folder(dataset)}/{name}" for dataset in plan.datasets]

    return paths


def of_studies(name):
    return [f"{plan.study_folder(study)}/{name}" for study in plan.studies]


@cache
def check_existing_outputs():
    """Every graph of jobs starts at an input function that calls this."""
    if workflow.is_main_process and workflow.dag is not None:
        with one_message():
            guards.rebuild_untrusted(workflow, OUTPUTS)


@cache
def hold_results_folder():
    with one_message():
        lock = guards.lock(plan.results)
    guards.remove_partial_files(plan.results)
    return lock
