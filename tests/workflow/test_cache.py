"""A change reruns exactly the jobs that depend on it, and gives what a run from scratch gives."""

import hashlib
import json
import os
import shutil

import pandas as pd
import pytest
from driving import ROOT, Project, differences, of, shop

from rulecut import load_tree
from rulecut.core import store

ENDING = {"report", "record"}
OF_TABLES = {"scores", "assessments"} | ENDING
OF_STUDIES = {"studies", "partition_figures"} | ENDING
AFTER_LABELS = "score agreement profiles figures export"
AFTER_ENCODING = f"divclus kmeans bootstrap structure choose {AFTER_LABELS}"
WHOLE_TABLE = f"table encode {AFTER_ENCODING}"


def from_scratch(project, folder, *targets):
    fresh = Project(folder, project.root, **project.config)
    fresh.environment = project.environment
    for table in project.folder.glob("*.csv"):
        shutil.copy(table, folder)
    fresh.run(*targets)
    return fresh.results


def test_a_second_run_does_nothing(base, finished):
    assert (
        base.jobs
        == of("shop", WHOLE_TABLE) | of("six", "study neighbours") | OF_TABLES | OF_STUDIES
    )
    (finished.folder / "shop.csv").touch()
    assert finished.run() == set()


def test_changed_settings(base, finished, tmp_path):
    def planned(**change):
        finished.config = base.config | change
        changes.update(change)
        return finished.run("--dry-run")

    changes, studies = {}, of("six", "study neighbours") | OF_STUDIES
    added = of("shop", f"ward {AFTER_LABELS}") | OF_TABLES
    assert planned(methods=["divclus", "kmeans", "ward"]) == added
    assert planned(clusters={"min": 2, "max": 4}) == of("shop", AFTER_ENCODING) | OF_TABLES
    random = of("shop", f"kmeans bootstrap structure choose {AFTER_LABELS}")
    assert planned(seed=5) == random | studies | OF_TABLES
    assert (
        planned(alpha=[0.2]) == of("shop", "agreement figures export") | {"assessments"} | studies
    )

    finished.config = base.config | changes
    assert finished.run() == of("shop", f"ward {AFTER_ENCODING}") | studies | OF_TABLES
    assert differences(finished.results, from_scratch(finished, tmp_path / "fresh")) == []


def test_additions_and_removals(base, finished, tmp_path):
    shop(seed=1).to_csv(finished.folder / "outlet.csv", index=False)
    finished.config["datasets"] = ["shop", "outlet"]
    finished.config["catalogue"] = base.config["catalogue"] | {"outlet": {"path": "outlet.csv"}}
    added = of("outlet", WHOLE_TABLE) | OF_TABLES
    assert finished.run("--dry-run") == added

    fitted = {"name": "fitted", "dataset": "outlet", "method": "divclus", "k": 3}
    finished.config["studies"] = [*base.config["studies"], fitted]
    assert finished.run() == added | of("fitted", "draw study neighbours") | OF_STUDIES
    critical = pd.read_parquet(finished.results / "partitions/critical_values.parquet")
    labels = pd.read_parquet(finished.results / "datasets/outlet/labels/divclus.parquet")
    sizes = critical.set_index("study").loc["fitted", "sizes"].iloc[0]
    assert sorted(sizes) == sorted(labels["k3"].value_counts())

    finished.config |= {"datasets": ["outlet"], "methods": ["divclus"], "studies": [fitted]}
    assert finished.run() == of("outlet", AFTER_LABELS) | OF_TABLES | OF_STUDIES
    scores = pd.read_parquet(finished.results / "scores.parquet")
    assert set(scores["dataset"] + " " + scores["method"]) == {"outlet divclus"}
    assert "shop" not in (finished.results / "report.html").read_text()
    fresh = from_scratch(finished, tmp_path / "fresh")
    assert differences(finished.results, fresh) == []
    removed = ("shop", "six", "kmeans.parquet")
    assert differences(fresh, finished.results, ignoring=removed) == []


def test_a_file_replaced_by_an_older_one(finished, tmp_path):
    table = finished.folder / "shop.csv"
    shop(seed=2).to_csv(table, index=False)
    os.utime(table, (1e9, 1e9))
    assert finished.run() == of("shop", WHOLE_TABLE) | OF_TABLES
    assert differences(finished.results, from_scratch(finished, tmp_path / "fresh")) == []

    record = json.loads((finished.results / "run.json").read_text())
    assert record["inputs"] == {"shop": hashlib.sha256(table.read_bytes()).hexdigest()}
    assert record["config"]["clusters"] == {"min": 2, "max": 3}
    assert record["config"]["kmeans"]["starts"] > 0
    assert record["seed"] == 0
    assert record["versions"]["pandas"] == pd.__version__


def test_edited_rules_are_kept_on_changed_rows(finished):
    def questions(method):
        return load_tree(finished.results / f"datasets/shop/trees/{method}.parquet", k=3).rules(
            sizes=False
        )

    finished.config |= {"k": 3, "edits": [{"rename": {0: "Loyal"}}]}
    target = "results/datasets/shop/labels/edited.parquet"
    assert finished.run(target) == {"edit shop"}
    found, edited = questions("divclus"), questions("edited")

    rows = shop(seed=4, rows=60).eval("spend = spend + 200").eval("age = age + 12")
    rows.to_csv(finished.folder / "shop.csv", index=False)
    assert finished.run(target) == of("shop", "table encode divclus edit")
    assert questions("divclus") != found and questions("edited") == edited
    tree = load_tree(finished.results / "datasets/shop/trees/edited.parquet")
    assert pd.read_parquet(finished.folder / target)["k3"].tolist() == tree.predict(rows).tolist()
    assert "rules were kept" in (finished.results / "logs/edit/shop.log").read_text()


@pytest.fixture
def editable(finished, tmp_path):
    """The finished run, driven by a copy of the code."""
    finished.root = tmp_path / "code"
    for name in ("src", "scripts", "workflow", "data"):
        shutil.copytree(ROOT / name, finished.root / name)
    for name in ("Snakefile", "config.yaml"):
        shutil.copy2(ROOT / name, finished.root)
    finished.environment = {"PYTHONPATH": str(finished.root / "src")}
    return finished


def edit(path, old="", new="# edited\n"):
    before, text = path.stat(), path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1) if old else text + new)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_edited_code(base, editable):
    library = editable.root / "src" / "rulecut"
    edit(library / "cli" / "summary.py")
    assert editable.run("--dry-run") == set()

    edit(next((library / "present").rglob("*.css")), new="/* edited */\n")
    assert editable.run("--dry-run") == ENDING

    edit(library / "pipeline" / "stages" / "score.py", '"proven":', '"edited": True, "proven":')
    assert editable.run() == of("shop", "score figures export") | {"scores"} | ENDING
    assert pd.read_parquet(editable.results / "scores.parquet")["edited"].all()

    edit(library / "pipeline" / "stages" / "score.py", '"edited": True, ', "")
    editable.run()
    assert differences(editable.results, base.results) == ["report.html"]

    edit(library / "cluster" / "methods" / "kmeans.py")
    assert editable.run("--dry-run") == of("shop", f"kmeans {AFTER_LABELS}") | OF_TABLES

    edit(library / "data" / "read" / "__init__.py")
    assert editable.run("--dry-run") == of("shop", WHOLE_TABLE) | OF_TABLES


SIXTH = """
import numpy as np
from rulecut.cluster.methods.fit import Fit

def fit(space, ks, *, shift):
    return Fit(labels={k: (np.arange(90) + shift) % k for k in ks})
"""


def test_a_sixth_method_needs_only_its_declaration(editable):
    methods = editable.root / "src" / "rulecut" / "cluster" / "methods"
    (methods / "turns.py").write_text(SIXTH)
    declaration = (
        '"turns", "In turns", "It deals.", "rulecut.cluster.methods.turns", options=("shift",)'
    )
    edit(methods / "__init__.py", new=f"register(Method({declaration}))\n")
    editable.config |= {"methods": ["turns"], "turns": {"shift": 1}}
    assert "turns shop" in editable.run("results/scores.parquet")
    labels = pd.read_parquet(editable.results / "datasets/shop/labels/turns.parquet")
    assert labels["k3"].tolist() == [1, 2, 0] * 30
    scores = pd.read_parquet(editable.results / "scores.parquet").set_index(["method", "k"])
    assert scores.loc[("turns", 3), "explained_inertia"] > 70  # The shop's three kinds take turns.


def test_published_scores_of_another_table_of_that_name_are_not_shown(base, finished):
    stale = pd.read_parquet(finished.results / "scores.parquet").assign(published=1.0, reason="")
    store.write(finished.results / "published.parquet", "published", stale)
    assert finished.run() == {"published"} | ENDING
    assert pd.read_parquet(finished.results / "published.parquet").empty
    assert differences(finished.results, base.results) == []


def test_results_without_records_are_not_trusted(base, finished):
    shutil.rmtree(finished.folder / ".snakemake")
    assert finished.run("--dry-run") == base.jobs


def test_the_shared_cache(base, tmp_path):
    (tmp_path / "cache").mkdir()
    first, second = Project(tmp_path / "first"), Project(tmp_path / "second", results="elsewhere")
    other = Project(tmp_path / "other", studies=[{"name": "six", "sizes": [2, 2, 2]}])
    shop(seed=3).to_csv(other.folder / "shop.csv", index=False)
    cached = [f"results/datasets/shop/{kind}.parquet" for kind in ("agreement", "evidence")]
    cached.append("results/partitions/studies/six/neighbours.parquet")
    for project, targets in ((first, []), (second, []), (other, cached)):
        project.environment = {"SNAKEMAKE_OUTPUT_CACHE": str(tmp_path / "cache")}
        project.run(*targets, "--cache")
    assert differences(first.results, base.results) == []
    assert differences(second.results, base.results) == []

    def computed(project):
        logs = project.results.glob("logs/*/*.log")
        return {path.parent.name for path in logs if path.read_text()}

    costly = {"table", "encode", "divclus", "kmeans", "structure", "agreement", "study"}
    assert costly <= computed(first) and costly <= computed(other)
    assert not costly & computed(second)
    assert second.run("--cache") == set()
    assert differences(other.results, from_scratch(other, tmp_path / "fresh", *cached)) == []

    shutil.rmtree(tmp_path / "cache")
    assert second.run("--dry-run") == base.jobs
