"""With a second process or without one, a command writes the same folder."""

import os
import shutil
import subprocess
import sys
from pkgutil import resolve_name

import numpy as np
import pandas as pd
import pytest
from api.shops import customers

from rulecut import cli
from rulecut.cluster.grow.search import precompile
from rulecut.core.compute import partner as partnering


def files(folder):
    paths = (path for path in folder.rglob("*") if ".rulecut-written" not in path.parts)
    return {path.relative_to(folder): path.read_bytes() for path in paths if path.is_file()}


@pytest.fixture
def tables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    customers(1200)[0].to_csv("rows.csv", index=False)
    rng = np.random.default_rng(0)
    days = np.datetime64("2024-01-01") + rng.integers(365, size=900)
    log = {"buyer": rng.integers(80, size=900), "day": days, "spend": rng.gamma(2, 30, 900)}
    pd.DataFrame(log).round({"spend": 2}).to_csv("log.csv", index=False)
    return tmp_path


@pytest.mark.parametrize(
    "commands",
    [
        ["segment rows.csv --describe churn --out out", "edit out --merge 0,1 --rename 0=Core"],
        ["segment rows.csv --target churn --show-rows --out out"],
        ["segment log.csv --per buyer --method divclus --out out"],
        ["explain rows.csv --labels region --out out"],
    ],
    ids=["edited", "aimed", "log", "explained"],
)
def test_the_partner_can_do_every_task_and_the_folder_is_the_same(tables, monkeypatch, commands):
    for command in commands:
        assert cli.main(command.split()) == 0
    alone = files(tables / "out")
    shutil.rmtree("out")

    futures, offer = [], partnering._Partner.offer
    monkeypatch.setattr(partnering, "thread_count", lambda: 2)
    monkeypatch.setattr(partnering.Offer, "take_back", lambda _: None)
    monkeypatch.setattr(
        partnering._Partner, "offer", lambda *a: futures.append(offer(*a)) or futures[-1]
    )
    with partnering.partner():
        for command in commands:
            assert cli.main(command.split()) == 0
        assert futures and not any(future.exception() for future in futures)
    assert files(tables / "out") == alone


def test_the_program_gives_the_same_on_one_core_and_on_its_first_run(tables):
    def run(**environment):
        shutil.rmtree("out", ignore_errors=True)
        command = [sys.executable, "-m", "rulecut", "segment", "rows.csv", "--out", "out"]
        done = subprocess.run(command, env=os.environ | environment, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout, files(tables / "out")

    assert run(NUMBA_CACHE_DIR=str(tables / "kernels")) == run() == run(OMP_NUM_THREADS="1")


def test_all_that_a_partner_is_to_load_exists(monkeypatch):
    monkeypatch.setattr(precompile, "only_load_kernels", lambda: None)  # It cannot be undone.
    for name in {name for names in cli._PARTNERED.values() for name in names}:
        found = resolve_name(name)
        assert callable(found) == (":" in name)
        assert not callable(found) or found() is None
