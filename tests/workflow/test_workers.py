"""Which jobs share a process, and what becomes of one whose worker fails."""

import json
import os
from types import SimpleNamespace

import pytest

from rulecut.workflow.workers import Workers, start

SCRIPT = """
import os
from pathlib import Path
from rulecut.core.errors import RulecutError

def main(job):
    print("This is no answer.")
    Path(job.output[0]).write_text(str(os.getpid()))
    if job.settings["end"] == "refused":
        raise RulecutError("No.")
    if job.settings["end"] == "killed":
        os._exit(9)
"""


@pytest.fixture
def job(tmp_path):
    """Start a job as Snakemake's script does, and give its exit status and its process."""
    (tmp_path / "own.py").write_text(SCRIPT)
    (tmp_path / "logs").mkdir()
    offer = Workers().offer

    def run(end="well", threads=1, mem_mb=1200, **changes):
        settings = json.dumps({"code": "", "end": end})
        snakemake = SimpleNamespace(
            input=[],
            output=[tmp_path / "pid"],
            log=[tmp_path / "logs/own.log"],
            wildcards=[],
            params=SimpleNamespace(settings=settings, stage="own", script="own", module=""),
            threads=threads,
            resources=SimpleNamespace(mem_mb=mem_mb),
            config={"workers": offer | changes},
            scriptdir=str(tmp_path),
        )
        return start(snakemake), int((tmp_path / "pid").read_text())

    return run


def test_small_jobs_share_a_worker(job):
    status, worker = job()
    assert status == 0 and worker != os.getpid() and job() == (0, worker)


@pytest.mark.parametrize(
    "unlike", [{"threads": 2}, {"mem_mb": 2400}, {"python": "conda's"}, {"address": "gone"}]
)
def test_other_jobs_keep_their_own_process(job, unlike):
    assert job(**unlike) == (0, os.getpid())


@pytest.mark.parametrize("end", ["refused", "killed"])
def test_a_failure_ends_its_job_and_its_worker_and_no_other(job, end):
    (failed, first), (status, second) = job(end), job()
    assert (failed, status) == (1, 0) and first != second
