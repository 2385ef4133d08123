"""Each fault ends with the right results, or with one message that says what to do."""

import os
import re
import signal

import pandas as pd
import pytest
from driving import Project, contents, differences

resource = pytest.importorskip("resource")

STRIKE = """
import os, signal, sys, traceback

def writer():
    files = [frame.filename.split(os.sep) for frame in traceback.extract_stack()]
    stores = ["space", "storage.py"], ["tree", "format.py"]
    own = [file[-2] for file in files if file[-2:] in stores]
    scripts = [file[-1][:-3] for file in files if file[-2:-1] == ["scripts"]]
    return (own or scripts or ["benchmark"])[-1]

def strike(event, arguments):
    if event == "os.rename" and str(arguments[0]).endswith(".partial"):
        if ".rulecut-written" in str(arguments[0]):
            return
        mark = os.path.join(os.path.dirname(__file__), writer() + ".struck")
        if not os.path.exists(mark):
            open(mark, "w").close()
            os.truncate(arguments[0], os.path.getsize(arguments[0]) // 2)
            os.killpg(0, signal.SIGKILL)

sys.addaudithook(strike)
"""
"""Kills the run the first time that each script, or a writer of trees or spaces, is halfway."""


def test_a_kill_while_each_kind_of_stage_writes(base, tmp_path):
    project, hooks = Project(tmp_path), tmp_path / "hooks"
    hooks.mkdir()
    (hooks / "sitecustomize.py").write_text(STRIKE)
    project.environment["PYTHONPATH"] = os.pathsep.join([str(hooks), str(project.root / "src")])
    for _ in base.jobs:
        status, log = project.attempt("--cores", 1, start_new_session=True)
        if status != -signal.SIGKILL:
            break
        assert list(project.results.rglob("*.partial"))
    assert status == 0, log
    scripts = "table stage gather figures export partition_figures report record benchmark"
    assert {mark.stem for mark in hooks.glob("*.struck")} == {*scripts.split(), "space", "tree"}
    assert differences(project.results, base.results) == []
    assert not list(project.results.rglob("*.partial"))


def test_a_disk_that_takes_no_more(base, finished):
    """A limit on the size of files fails a write just as a full disk does, and needs no root."""

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    report = finished.results / "report.html"
    size = report.stat().st_size - 1000
    report.unlink()
    message = finished.refusal(preexec_fn=limit)
    assert "report" in message and "Make room" in message
    assert not report.exists() and not list(finished.results.rglob("*.partial"))
    assert finished.run() == {"report", "record"}
    assert differences(finished.results, base.results) == []


def test_truncated_files_are_rebuilt(base, finished):
    for name in ("partitions/distribution.parquet", "datasets/shop/labels/kmeans.parquet"):
        before = (path := finished.results / name).stat()
        os.truncate(path, before.st_size // 2)
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "table shop" not in finished.run()
    assert differences(finished.results, base.results) == []


def test_two_runs_in_a_folder_with_spaces_and_accents(base, tmp_path):
    results = str(tmp_path / "résultats d'été $HOME (1)")
    first = Project(tmp_path / "dossier à moi", results=results)
    process = first.start("--cores", 1)
    assert any(line.startswith("localrule") for line in process.stdout)
    process.send_signal(signal.SIGSTOP)
    try:
        assert "Another run is writing" in Project(tmp_path / "second", results=results).refusal()
    finally:
        process.send_signal(signal.SIGCONT)
    log, _ = process.communicate()
    assert process.returncode == 0, log
    assert contents(first.results) == contents(base.results)


def test_keep_going_past_bad_tables(base, tmp_path):
    catalogue = {name: {"path": f"{name}.csv"} for name in ("ragged", "shop", "absent")}
    project = Project(tmp_path, datasets=list(catalogue), catalogue=catalogue, studies=[])
    (tmp_path / "ragged.csv").write_text("a,b\n1,2\n3,4\n5,6,7\n8,9\n")
    status, log = project.attempt("--keep-going")
    assert status != 0 and "Traceback" not in log
    assert re.search(r"error: .*ragged.csv.*[Ll]ine 4", log) and "no file absent.csv" in log
    assert differences(project.results / "datasets/shop", base.results / "datasets/shop") == []
    assert len(pd.read_parquet(project.results / "datasets/shop/scores.parquet")) == 4
