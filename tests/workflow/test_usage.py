"""The ways in which Snakemake's users expect to drive a workflow."""

import json
import re
import shutil
import subprocess
import sys
import zipfile

import pandas as pd
import pytest
from driving import ROOT, Project, differences, jobs, of


def snakemake(folder, *arguments):
    command = [sys.executable, "-m", "snakemake", *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def test_lint_finds_nothing(tmp_path):
    assert "in a good condition" in snakemake(tmp_path, "-s", ROOT / "Snakefile", "--lint")


def test_the_pictured_graph_is_that_of_the_default_run(tmp_path):
    graph = snakemake(tmp_path, "-s", ROOT / "workflow/Snakefile", "--rulegraph")
    names = dict(re.findall(r'(\d+)\[label = "(\w+)"', graph))
    edges = {(names[a], names[b]) for a, b in re.findall(r"(\d+) -> (\d+)", graph)}
    picture = (ROOT / "docs/images/rulegraph.svg").read_text()
    drawn = set(re.findall(r"<title>(\w+)&#45;&gt;(\w+)</title>", picture))
    assert drawn <= edges and {rule for edge in drawn for rule in edge} == {*names.values()} - {
        "all"
    }


def test_a_single_target_with_config_on_the_command_line(tmp_path):
    target = "out/datasets/protein/labels/ward.parquet"
    arguments = ["-s", ROOT / "workflow/Snakefile", "--cores", "all"]
    log = snakemake(tmp_path, target, *arguments, "--config", "results=out", "clusters={max: 3}")
    assert jobs(log) == of("protein", "download table encode ward")
    assert list(pd.read_parquet(tmp_path / target)) == ["country", "k2", "k3"]


def test_a_mirror_folder(tmp_path):
    project = Project(tmp_path, datasets=["zoo"], source="mirror")
    (tmp_path / "mirror").mkdir()
    (tmp_path / "mirror/zoo.data").write_text("wrong bytes")
    target = "results/datasets/zoo/source"
    assert "checksum" in project.refusal(target)
    assert not (tmp_path / target).exists()
    shutil.copy(ROOT / "data/zoo.data", tmp_path / "mirror")
    assert project.run(target) == {"download zoo"}
    project.config["source"] = "bundled"
    assert project.run(target) == set()


def test_an_import_as_a_module_with_a_partial_config(base, tmp_path):
    given = Project(tmp_path).config | {"results": "clusters"}
    (tmp_path / "Snakefile").write_text(
        f"module rulecut:\n    snakefile: {str(ROOT / 'Snakefile')!r}\n    config: {given!r}\n\n"
        "use rule * from rulecut as rulecut_*\n\n"
        "rule mine:\n    input: rules.rulecut_all.input\n    default_target: True\n"
    )
    assert "rulecut_divclus shop" in jobs(snakemake(tmp_path, "--cores", 2))
    assert differences(tmp_path / "clusters", base.results) == []
    assert jobs(snakemake(tmp_path, "--cores", 2)) == set()


def test_snakemakes_own_report(finished):
    finished.run("--report", "workflow.zip")
    archive = zipfile.ZipFile(finished.folder / "workflow.zip")
    names = archive.namelist()
    assert sum(name.endswith("report.html") for name in names) == 2
    assert any(name.endswith(".svg") for name in names)
    page = archive.read("workflow/report.html").decode()
    captions = re.findall(r'"caption": "(.*?)(?<!\\)"', page)
    assert len(captions) == len(list(finished.results.rglob("*.svg"))) + 1 and all(captions)
    assert "lies behind the best one" in page and "with the critical value" in page


def test_a_plan_for_200_tables(tmp_path):
    catalogue = {f"t{i}": {"path": "shop.csv"} for i in range(200)}
    planned = Project(tmp_path, datasets=list(catalogue), catalogue=catalogue).run("--dry-run")
    assert {f"divclus {name}" for name in catalogue} < planned


def test_results_do_not_depend_on_shards_or_cores(tmp_path):
    changes = {
        "methods": ["divclus", "search"],
        "stability": {"replicates": {"divclus": 7, "search": 2}},
        "studies": [{"name": "thirty", "sizes": [10, 10, 10]}],
        "max_tables": 0,
    }
    targets = ["results/stability.parquet", "results/partitions/distribution.parquet"]
    one, three = (Project(tmp_path / str(n), shards=n, **changes) for n in (1, 3))
    one.run(*targets, "--cores", 1)
    three.run(*targets, "--cores", 2)
    assert len(list(three.results.glob("**/draws/*.parquet"))) == 3
    assert len(list(three.results.glob("datasets/shop/bootstrap/divclus-*"))) == 3
    assert differences(three.results, one.results, ignoring=("draws", "bootstrap")) == []
    assert set(pd.read_parquet(one.folder / targets[0])["method"]) == {"divclus", "search"}


def test_a_budget_caps_the_refits_whatever_the_shards(tmp_path):
    changes = {"stability": {"replicates": {"divclus": 30}, "budget": 1e-9}, "studies": []}
    one, project = (
        Project(tmp_path / str(n), shards=n, methods=["divclus"], **changes) for n in (1, 4)
    )
    one.run("results/stability.parquet")
    project.run("results/report.html")
    assert differences(project.results, one.results, ignoring=["bootstrap"]) == []
    assert set(pd.read_parquet(project.results / "stability.parquet")["replicates"]) == {10}
    assert "10 of the 30 refits" in (project.results / "report.html").read_text()


def test_the_generic_profile_submits_a_few_groups(base, tmp_path):
    pytest.importorskip("snakemake_executor_plugin_cluster_generic")
    project = Project(tmp_path / "à la queue")
    queue = tmp_path / "submit"
    queue.write_text(
        f'#!/bin/sh\necho "[$1, $2, $3]" >> "{tmp_path}/submitted"\n'
        f'sh "$4" >> "{tmp_path}/jobs.log" 2>&1 &\necho $!\n'
    )
    queue.chmod(0o755)
    submit = f"{queue} {{threads}} {{resources.mem_mb}} {{resources.runtime}}"
    polling = ["--seconds-between-status-checks", 1]
    project.run("--cluster-generic-submit-cmd", submit, *polling, profile="generic")
    asked = [json.loads(line) for line in (tmp_path / "submitted").read_text().splitlines()]
    assert len(asked) == 3
    assert all(1 <= cpus <= 2 and 0 < mb < 4000 and minutes > 0 for cpus, mb, minutes in asked)
    assert differences(project.results, base.results) == []
    assert project.run() == set()


def test_a_job_that_the_scheduler_ends_is_retried_with_more(base, tmp_path):
    pytest.importorskip("snakemake_executor_plugin_cluster_generic")
    project, queue = Project(tmp_path), tmp_path / "submit"
    queue.write_text(
        '#!/bin/sh\necho "$1" >> submitted\nsetsid sh "$2" >> jobs.log 2>&1 &\njob=$!\necho $job\n'
        "mkdir struck 2>> jobs.log || exit 0\n"
        "until [ -e results/logs/table/shop.log ]; do sleep 0.01; done\nkill -TERM -$job\n"
    )
    queue.chmod(0o755)
    target = "datasets/shop/space.parquet"
    submit = ["--cluster-generic-submit-cmd", f"{queue} {{resources.mem_mb}}"]
    polling = ["--seconds-between-status-checks", 1, "--latency-wait", 1]
    project.run(f"results/{target}", *submit, *polling, profile="generic")
    first, second = map(int, (tmp_path / "submitted").read_text().split())
    assert second == 2 * first
    assert (project.results / target).read_bytes() == (base.results / target).read_bytes()
