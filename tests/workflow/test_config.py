import ast
import inspect
import re
import tomllib
from functools import cache

import numpy as np
import pytest
import yaml
from driving import ROOT, Project

import rulecut
from rulecut.cluster.methods import selectable
from rulecut.core.errors import RulecutError
from rulecut.core.limits import MAX_CLUSTERS
from rulecut.pipeline.config import resolve
from rulecut.pipeline.schema import config_schema
from rulecut.workflow.fingerprint import reached

DEFAULTS = yaml.safe_load((ROOT / "config.yaml").read_text())
SCHEMA = config_schema(yaml.safe_load((ROOT / "workflow/schemas/config.schema.yaml").read_text()))
OWN = {"path": "t.csv"}


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ({"dataset": ["zoo"]}, "unknown key 'dataset'. Did you mean 'datasets'"),
        ({"search": {"efort": 2}}, "unknown key 'efort' in search"),
        ({"catalogue": {"t": OWN | {"kind": {}}}}, "unknown key 'kind' in catalogue.t"),
        ({"datasets": ["glas"]}, "'glas' is not in the catalogue. Did you mean 'glass'"),
        ({"datasets": ["pima"]}, "catalogue.pima needs the `path`"),
        ({"datasets": ["zoo", "zoo"]}, "'zoo' twice"),
        ({"methods": ["wart"]}, "'wart' is unknown. Did you mean 'ward'"),
        ({"methods": []}, "methods must not be empty"),
        ({"clusters": {"min": 9, "max": 4}}, "min (9) is above max (4)"),
        ({"clusters": {"min": 0}}, "clusters.min: expected at least 1"),
        ({"clusters": {"max": 10**6}}, "clusters.max: expected at most"),
        ({"clusters": "2-15"}, "clusters: expected a mapping"),
        ({"seed": -1}, "seed"),
        ({"stability": {"replicates": {"divclus": 10**9}}}, "divclus: expected at most 10000"),
        ({"stability": {"replicates": {"ward": 5}}}, "unknown key 'ward'"),
        ({"k": 16}, "k (16) is outside clusters (2 to 15)"),
        ({"edits": [{"merge": [0, 1]}]}, "edits needs k"),
        ({"k": 3, "edits": ["merge 0,1"]}, "edits: expected an edit such as"),
        ({"k": 3, "edits": [{"merge": [0, 1]}], "methods": ["ward"]}, "a method that gives rules"),
        ({"column_weights": {"age": -1}}, "column_weights.age: expected at least 0"),
        ({"alpha": 5}, "alpha: expected below 1"),
        ({"min_cluster_size": 2.5}, "a whole number of rows, or a share"),
        ({"studies": [{"name": "s", "sizes": [3, 0]}]}, "studies.sizes"),
        ({"studies": [{"name": "s"}]}, "either `sizes`"),
        ({"studies": [{"name": "s", "dataset": "zoo", "method": "ward", "k": 40}]}, "the k 40"),
        ({"variants": {"a": {"scales": False}}}, "unknown key 'scales' in variants.a"),
        ({"variants": {"a": {}, "A": {}}}, "more than case"),
        ({"variants": {"../a": {}}}, "a name of at most"),
        ({"seeds": [1, 1]}, "seeds lists 1 twice"),
        ({"results": "out/{dataset}"}, "no braces"),
        ({"datasets": ["T", "t"], "catalogue": {"T": OWN, "t": OWN}}, "more than case"),
    ],
)
def test_a_fault_is_named(given, named):
    with pytest.raises(RulecutError, match=re.escape(named)):
        resolve(given, ROOT)


@pytest.mark.parametrize(
    "name", ["../up", "/top", "..", "a b", "a;b", "$(a)", "{a}", "-a", "a\n", ""]
)
def test_names_stay_in_their_folder_and_out_of_commands(name):
    for given in (
        {"datasets": [name], "catalogue": {name: OWN}},
        {"studies": [{"name": name, "sizes": [2, 2]}]},
    ):
        with pytest.raises(RulecutError, match="a name of at most"):
            resolve(given, ROOT)


def test_settings_layer_over_the_defaults():
    config = resolve({"clusters": {"max": "6"}, "datasets": "zoo", "studies": {"s": [2, 1]}}, ROOT)
    assert config["clusters"] == {"min": 2, "max": 6}
    assert config["datasets"] == ["zoo"]
    assert config["studies"] == [{"name": "s", "sizes": [2, 1]}]


def test_prepare_changes_defaults_and_not_the_users_settings():
    config = resolve({"prepare": "true", "clusters": {"min": 3}}, ROOT)
    assert config["clusters"] == {"min": 3, "max": 10}
    assert config["stability"]["replicates"]["divclus"] == 0


def test_numpy_numbers_become_plain_ones():
    config = resolve({"column_weights": {"a": np.float64(1.5)}, "seed": np.int64(2)}, ROOT)
    assert yaml.safe_dump([config["column_weights"], config["seed"]]) == "- a: 1.5\n- 2\n"


def test_an_own_copy_keeps_the_recipe_unless_told_not_to():
    entry = resolve({"catalogue": {"zoo": OWN}}, ROOT)["catalogue"]["zoo"]
    assert entry["names"] == DEFAULTS["catalogue"]["zoo"]["names"] and "sha256" not in entry
    fresh = OWN | {"inherit": False}
    assert resolve({"catalogue": {"zoo": fresh}}, ROOT)["catalogue"]["zoo"] == fresh


def test_the_schema_the_defaults_and_the_manual_agree():
    manual = (ROOT / "docs/running.md").read_text()

    def check(schema, defaults, prefix=""):
        assert schema["properties"].keys() == defaults.keys()
        for key, part in schema["properties"].items():
            if "properties" in part and defaults[key] is not None:
                check(part, defaults[key], f"{prefix}{key}.")
            else:
                assert f"`{prefix}{key}`" in manual

    check(SCHEMA, resolve({"prepare": True}, ROOT))
    assert resolve({}, ROOT) == DEFAULTS
    assert SCHEMA["properties"]["methods"]["items"]["enum"] == selectable()
    assert SCHEMA["properties"]["clusters"]["properties"]["max"]["maximum"] == MAX_CLUSTERS


def test_the_librarys_budgets_are_the_workflows():
    def default(function, name):
        return inspect.signature(function).parameters[name].default

    assert default(rulecut.ward, "max_rows") == DEFAULTS["ward"]["max_rows"]
    assert default(rulecut.kmeans, "n_init") == DEFAULTS["kmeans"]["starts"]
    assert default(rulecut.stability, "max_rows") == DEFAULTS["stability"]["max_rows"]
    assert default(rulecut.agreement, "permutations") == DEFAULTS["agreement"]["permutations"]
    for name in ("max_draws", "max_tables"):
        assert default(rulecut.critical_value, name) == DEFAULTS[name]


def test_a_fingerprint_follows_every_import_but_those_for_types():
    def modules(node):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
            for child in ast.iter_child_nodes(node):
                yield from modules(child)

    @cache
    def imported(path):
        names = [name.split(".") for name in modules(ast.parse(path.read_bytes()))]
        stems = {ROOT.joinpath("src", *name[: i + 1]) for name in names for i in range(len(name))}
        files = [file for stem in stems for file in (stem.with_suffix(".py"), stem / "__init__.py")]
        return {file for file in files if file.is_file()}

    for path in [*ROOT.glob("scripts/*.py"), *ROOT.glob("src/rulecut/**/*.py")]:
        expected = imported(path)
        while (wider := expected.union(*map(imported, expected))) != expected:
            expected = wider
        assert {file for file in reached(path) if file.suffix == ".py"} == expected, path


@pytest.mark.parametrize(
    ("script", "foreign"),
    [
        ("scripts/stage.py", ("data/read", "prepare", "assess", "present", "cli")),
        ("src/rulecut/pipeline/stages/fit.py", ("data/read", "cluster/grow", "cluster/baselines")),
        ("src/rulecut/pipeline/stages/score.py", ("data/read", "cluster/grow", "assess")),
        ("src/rulecut/pipeline/stages/study.py", ("data/read", "cluster/grow", "assess")),
        ("scripts/figures.py", ("data/read", "cluster/grow", "present/page", "present/export")),
    ],
)
def test_a_fingerprint_reaches_no_code_that_its_job_has_no_use_for(script, foreign):
    files = (path.relative_to(ROOT / "src/rulecut").as_posix() for path in reached(ROOT / script))
    assert [file for file in files if file.startswith(foreign)] == []


def test_the_conda_environment_has_what_the_jobs_require():
    def floors(lines):
        pairs = (re.match(r"([\w-]+)\S*? ?(>=[\d.]+|$)", line).groups() for line in lines)
        return {name.removesuffix("-base").replace("_", "-"): floor for name, floor in pairs}

    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    required = floors([f"python{project['requires-python']}", *project["dependencies"]])
    environment = yaml.safe_load((ROOT / "workflow/envs/rulecut.yaml").read_text())
    assert environment["channels"] == ["conda-forge"]
    from_outside = ("snakemake", "sqlglot", "starlette", "uvicorn")
    assert floors(environment["dependencies"]) == {
        name: floor for name, floor in required.items() if not name.startswith(from_outside)
    }


def test_no_stage_hides_an_import_behind_a_lazy_name():
    """The fingerprint of a rule's code could not follow it."""
    for path in [*ROOT.glob("scripts/*.py"), *ROOT.glob("src/**/*.py")]:
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.module == "rulecut":
                assert not {alias.name for alias in node.names} & set(rulecut.__all__), path


@pytest.mark.parametrize(
    ("changes", "named"),
    [({"colour": "red"}, "'colour'"), ({"catalogue": {"shop": {"path": "no.csv"}}}, "no.csv")],
)
def test_the_workflow_stops_before_any_job(tmp_path, changes, named):
    project = Project(tmp_path, **changes)
    assert named in project.refusal()
    assert not project.results.exists()
