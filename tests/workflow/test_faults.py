"""Each fault ends with the right results, or with one message that says what to do."""

import os
import re
import resource
import signal
import time

import pandas as pd
import pytest
from driving import Project, contents, differences

STAGES = ("table", "encode", "divclus", "bootstrap", "study", "figures", "export", "report")


def test_a_kill_in_each_kind_of_stage(base, tmp_path):
    project, waiting = Project(tmp_path), set(STAGES)
    while waiting:
        process = project.start("--cores", 1, start_new_session=True)
        started = (re.match(r"localrule (\w+):", line) for line in process.stdout)
        stage = next(match[1] for match in started if match and match[1] in waiting)
        waiting.remove(stage)
        # A job opens its log as it begins to work.
        while not any(project.results.glob(f"logs/{stage}*/**/*.log")):
            if (project.results / "logs" / f"{stage}.log").exists():
                break
            assert process.poll() is None
            time.sleep(0.005)
        os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
    (project.results / "datasets/shop/.table.parquet.1.partial").write_bytes(b"PAR1")
    project.run()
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


@pytest.mark.parametrize("name", ["scores.parquet", "datasets/shop/labels/kmeans.parquet"])
def test_a_truncated_file_is_rebuilt(base, finished, name):
    path = finished.results / name
    before = path.stat()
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
