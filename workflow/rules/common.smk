# The checked config, the paths, and the functions that the rules share.

import re
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from rulecut.core.errors import ERROR_MARK, RulecutError
from rulecut.workflow import guards, internals
from rulecut.pipeline.config import resolve
from rulecut.workflow.estimates import Estimates
from rulecut.workflow.paths import Paths
from rulecut.workflow.plan import Plan
from rulecut.workflow.workers import Workers
from rulecut.pipeline.home import workflow_root
from rulecut.cluster.methods import METHODS, selectable, with_rules
from rulecut.pipeline.graph import stages
from rulecut.pipeline.layout import PROFILES, STUDY_TABLES


@contextmanager
def one_message():
    """Snakemake would wrap an exception in lines that say nothing to the user."""
    try:
        yield
    except RulecutError as error:
        logger.error(f"{ERROR_MARK}{error}", extra=event("refusal", text=str(error)))
        raise SystemExit(1) from None


def event(kind, **fields):
    """What rulecut's logger plugin makes of a line of the log."""
    return {"rulecut": {"kind": kind, **fields}}


# There is no `configfile:`, which a `module` import would skip: `resolve` reads the defaults.
ROOT = Path(workflow.current_basedir.get_path_or_uri(secret_free=True)).parents[1]
ROOT = ROOT if ROOT.is_dir() else workflow_root()  # The Snakefile came from an address.
with one_message():
    plan = Plan(resolve(config, ROOT), ROOT)
paths = Paths(plan)
estimates = Estimates(paths)
# For `download`. As params, they would join the cache key of every later job.
config.update(source=plan.config["source"], download_retries=plan.config["download_retries"])
# Only the jobs that this process starts see its config. A submission loads this file anew.
with suppress(OSError):  # The temporary folder takes no socket.
    config["workers"] = Workers().offer
CACHE = guards.shares_a_cache()


wildcard_constraints:
    dataset="|".join(map(re.escape, plan.specs)) or "(?!)",
    study="|".join(map(re.escape, plan.studies)) or "(?!)",
    method="|".join(with_rules(METHODS)),
    shard=r"\d+",


def scripted(name, settings=lambda wildcards: {}, file=None, module=""):
    """A rule's params: its script in scripts/, and the settings that it gets."""

    def key(wildcards):
        with one_message():
            loaded = plan.loaded(wildcards.get("dataset"), name, module)
            return plan.key(file or name, settings(wildcards), *loaded)

    return {"stage": name, "script": file or name, "module": module, "settings": key}


def stage(name, settings=None):
    """The params of a rule whose function is in rulecut.pipeline.stages."""
    function = stages()[name].module if name in stages() else name
    return scripted(
        name, settings or declared(name), "stage", f"rulecut.pipeline.stages.{function}"
    )


def declared(name):
    """A job's settings, from the table of stages."""
    return lambda w: plan.job(w.dataset, name, part(w)).settings


def given(name, argument):
    """An input that depends on the settings, or that variants share, from the table of stages."""
    return lambda w: paths.inputs(w.dataset, name, argument, part(w))


def part(wildcards):
    return f"{wildcards.method}-{wildcards.shard}" if wildcards.get("method") else ""


def stacking(name, names, **details):
    return scripted(name, lambda w: {"names": list(names), "details": details}, "gather")


def environment(wildcards):
    """Snakemake would call conda for a named environment even where conda was not asked for."""
    own = plan.config["conda_env"] or str(ROOT / "workflow/envs/rulecut.yaml")
    return own if internals.uses_conda(workflow) else None


def no_input(wildcards):
    check_existing_outputs()
    return []


def table_source(wildcards):
    """A user's table counts by its digest, never by its age, and is never sought in a bucket."""
    check_existing_outputs()
    name = plan.table_of(wildcards.dataset)
    place = plan.datasets[name].place
    if place is None:
        return {"source": paths.dataset("source", name=name)}
    with one_message():
        if plan.digest(name) is None and not internals.keeps_going(workflow):
            raise RulecutError(f"catalogue.{name}.path: there is no file {place}.")
    return {"source": local(ancient(place))} if plan.is_declared(name) else {}


def study_labels(wildcards):
    check_existing_outputs()
    study = plan.studies[wildcards.study]
    return (
        [] if "sizes" in study else paths.dataset("labels", study["method"], name=study["dataset"])
    )


def of_datasets(kind):
    return lambda w: no_input(w) + [paths.dataset(kind, name=name) for name in plan.datasets]


def of_studies(kind):
    return lambda w: no_input(w) + [paths.study(kind, name=name) for name in plan.studies]


@cache
def check_existing_outputs():
    """Every graph of jobs starts at an input function that calls this."""
    if internals.is_planning(workflow):
        with one_message():
            guards.check_outputs(workflow, paths, rules.all.input)


@cache
def hold_results_folder():
    with one_message():
        return guards.hold(paths)


def announce_results(wildcards):
    where = {"folder": str(plan.results), "datasets": list(plan.datasets), "methods": plan.methods}
    where["comparison"] = bool(plan.variants)
    logger.info(f"The report is {paths.top('report')}.", extra=event("results", **where))
    return []


def note_changed_tables():
    with one_message():
        for place in plan.changed_tables():
            text = (
                f"{place} changed during the run, so the results describe it as it was. Run again."
            )
            logger.warning(f"Note: {text}", extra=event("notice", text=text))
