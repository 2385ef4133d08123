"""What follows from the table of stages."""

import re

import pytest
from driving import ROOT, Project

from rulecut.pipeline.config import changed, resolve, spec_of
from rulecut.pipeline.graph import jobs, stages
from rulecut.pipeline.layout import Layout
from rulecut.pipeline.run import Run
from rulecut.pipeline.spec import Spec

SHOP = {"path": "shop.csv"}
EDITED = {"k": 3, "edits": [{"merge": [0, 1]}]}
CATALOGUE = {
    "plain": SHOP,
    "edited": SHOP | EDITED | {"prepare": True},
    "aimed": SHOP | {"target": "spend"},
    "given": SHOP | {"class_column": "channel", "explain": {}},
}
METHODS = ["divclus", "search", "ward", "ward_kmeans", "kmeans"]


@pytest.mark.slow
def test_the_rules_read_and_write_what_the_table_declares(tmp_path):
    project = Project(tmp_path, datasets=list(CATALOGUE), catalogue=CATALOGUE, methods=METHODS)
    status, log = project.attempt("--dry-run")
    assert status == 0, log
    planned = set()
    for rule, body in re.findall(
        r"^\s*(?:local)?rule (\w+):\n((?: +\w+:.*\n)+)", log, re.MULTILINE
    ):
        fields = dict(line.strip().split(": ", 1) for line in body.splitlines())
        files = (
            re.findall(r"results/[^,\s]+", fields.get(side, "")) for side in ("input", "output")
        )
        planned |= {(rule, *map(frozenset, files))} if rule in stages() else set()

    def paths(name, keys):
        return frozenset(Layout("results").dataset(name, *key).as_posix() for key in keys)

    config = resolve(project.config, ROOT)
    declared = {
        (job.stage.name, paths(name, job.needs), paths(name, job.outputs))
        for name in CATALOGUE
        for job in jobs(Spec.of(config, name, in_workflow=True))
    }
    assert planned == declared and {rule for rule, *_ in planned} == set(stages())


@pytest.mark.parametrize("entry", CATALOGUE.values())
def test_each_job_comes_after_those_that_it_needs(entry):
    made = set()
    for job in jobs(spec_of({"catalogue": {"t": entry}}, "t")):
        assert made.issuperset(job.needs) and made.isdisjoint(job.outputs)
        made.update(job.outputs)


@pytest.mark.parametrize(
    ("change", "outdated"),
    [
        ({"neighbours": 5}, ""),
        ({"show_rows": True}, "choose"),
        ({"kmeans": {"starts": 2}}, "kmeans score agreement profiles"),
        ({"quick_replicates": 5}, "bootstrap choose"),
    ],
)
def test_a_change_outdates_only_what_depends_on_it(change, outdated):
    spec = spec_of({"prepare": True, "methods": ["search", "kmeans"]}, "t")
    run = Run(spec, dict.fromkeys(Run(spec, {}).makers))
    later = run.under(changed(spec, **change))
    lacking = {job.stage.name for key, job in later.makers.items() if key not in later.made}
    assert lacking == set(outdated.split())
