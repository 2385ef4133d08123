"""Compiled code is kept between processes, and never outlives its source."""

import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from operator import add
from pathlib import Path

import numba
import numpy as np
import pytest

import rulecut
from rulecut.cluster.baselines.kmeans_kernels import lloyd
from rulecut.cluster.grow.row_kernels import column_values, gap_at, partition
from rulecut.cluster.grow.search import precompile
from rulecut.cluster.grow.search.kernels import best_splits, mark_codes, route
from rulecut.cluster.grow.search.refine_kernels import refine
from rulecut.cluster.grow.search.run import search
from rulecut.cluster.grow.search.separate_kernels import separate
from rulecut.cluster.space.space import as_space
from rulecut.core.compute import partner
from rulecut.core.compute.cache import awaits_compiling
from rulecut.core.compute.simd import lane_sum, product_lanes
from rulecut.core.compute.threads import spread, thread_count

CALLEE = """
from rulecut.core.compute.compiler import inlined

@inlined
def step(x):
    return x + {step}
"""
CALLER = """
import callee
import numpy as np
from rulecut.core.compute.compiler import compiler

@compiler(callee.__file__)
def run(x):
    return callee.step(np.ones(x)[0])

print(run(3), sum(run.stats.cache_hits.values()))
"""
REAL = """
import numpy as np
from rulecut.cluster.space.kernels import count_levels

out = np.zeros(2)
count_levels(np.ones((3, 1), np.int16), np.zeros(1, int), np.ones(3), out)
print(out[1], sum(count_levels.stats.cache_hits.values()))
"""
DOUBLE = """
from rulecut.core.compute.compiler import kernel

@kernel
def double(x):
    return 2 * x
"""
LOADER = """
from doubling import double
from rulecut.core.compute.cache import only_load_kernels

only_load_kernels()
for x in 1, 1.5:
    try:
        print(double(x))
    except RuntimeError:
        print("refused")
"""
SLOW_SAVER = """
import os, pathlib, time
from doubling import double

def replace(source, target, replace=os.replace):
    pathlib.Path("saving{0}").touch()
    deadline = time.time() + 1.5
    while len(list(pathlib.Path().glob("saving*"))) < 2 and time.time() < deadline:
        time.sleep(0.01)
    replace(source, target)

os.replace = replace
pathlib.Path("ready{0}").touch()
while len(list(pathlib.Path().glob("ready*"))) < 2:
    time.sleep(0.01)
double({0})
"""

_shifted_dot = lane_sum(lambda a, b, shift: a * (b - shift))


@numba.njit
def shifted_dot(a, b):
    return _shifted_dot((a, b, 0.5))


@numba.njit
def second_lanes(out, table, z, levels):
    product_lanes(out, 1, table, 8, z, levels, 2, 0.5)


@pytest.fixture
def job(tmp_path):
    """Run code in a new process, with ``tmp_path`` first on its path and a home of its own."""
    env = {name: value for name, value in os.environ.items() if "CACHE" not in name}
    env |= {"HOME": str(tmp_path / "home"), "PYTHONDONTWRITEBYTECODE": "1"}

    def run(code):
        command = [sys.executable, "-c", code]
        return subprocess.check_output(command, cwd=tmp_path, env=env, text=True).split()

    return run


@pytest.fixture
def read_only_install(tmp_path):
    """A file stands where the cache's folder would go, which stops root too."""
    source, copy = Path(rulecut.__file__).parent, tmp_path / "rulecut"
    shutil.copytree(source, copy, ignore=shutil.ignore_patterns("__pycache__"))
    (copy / "cluster" / "space" / "__pycache__").touch()


@pytest.mark.slow
def test_a_second_process_loads_a_kernel_until_its_callee_changes(job, tmp_path):
    (tmp_path / "caller.py").write_text(CALLER)
    (tmp_path / "callee.py").write_text(CALLEE.format(step=1))
    assert job("import caller") == ["2.0", "0"]
    assert job("import caller") == ["2.0", "1"]
    (tmp_path / "callee.py").write_text(CALLEE.format(step=2))
    assert job("import caller") == ["3.0", "0"]


@pytest.mark.slow
def test_jobs_that_save_at_once_keep_their_own_code(job, tmp_path):
    """Each lingers in its save until the other has begun its own, if it can."""
    (tmp_path / "doubling.py").write_text(DOUBLE)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(job, [SLOW_SAVER.format(1), SLOW_SAVER.format(1.5)]))
    hits = "len(double.stats.cache_hits)"
    found = job(f"from doubling import double; print(double(1), double(1.5), {hits})")
    assert found == ["2", "3.0", "2"]


@pytest.mark.slow
def test_a_process_that_only_loads_kernels_has_those_that_another_compiled(job, tmp_path):
    (tmp_path / "doubling.py").write_text(DOUBLE)
    assert job(LOADER) == ["refused", "refused"]
    job("from doubling import double; double(1)")
    assert job(LOADER) == ["2", "refused"]


@pytest.mark.parametrize("size", [0, 3, 8, 21])
def test_a_lane_sum_adds_every_term_in_a_fixed_order(size):
    a, b = np.random.default_rng(size).normal(size=(2, size))
    terms, whole = a * (b - 0.5), size // 8 * 8
    lanes = sum(terms[:whole].reshape(-1, 8), np.zeros(8))
    while half := len(lanes) // 2:
        lanes = lanes[:half] + lanes[half:]
    assert shifted_dot(a, b) == reduce(add, terms[whole:], lanes[0])


@pytest.mark.parametrize(("numbers", "categories"), [(0, 2), (3, 0), (11, 4)])
def test_a_lane_product_adds_every_term_in_a_fixed_order(numbers, categories):
    rng, out = np.random.default_rng(numbers), np.zeros(10)
    table, z = rng.normal(size=(numbers + 301, 16)), rng.normal(size=(3, numbers))
    levels = rng.integers(300, size=(3, categories), dtype=np.int16)
    terms = [*(z[2, :, None] * table[:numbers]), *table[numbers + levels[2]]]
    second_lanes(out, table, z, levels)
    assert out.tolist() == [0, *reduce(add, terms, table[-1] + 0.5)[8:], 0]


@pytest.mark.slow
def test_a_read_only_install_caches_in_the_home_folder(job, tmp_path, read_only_install):
    assert job(REAL)[:2] == ["3.0", "0"]
    assert list((tmp_path / "home").rglob("*.nbc"))
    assert job(REAL) == ["3.0", "1"]


@pytest.mark.slow
def test_kernels_run_where_nothing_can_be_written(job, tmp_path, read_only_install):
    (tmp_path / "home").touch()
    assert job(REAL)[:2] == ["3.0", "0"]


@pytest.mark.parametrize("variable", ["OMP_NUM_THREADS", "NUMBA_NUM_THREADS"])
def test_the_threads_given_to_a_job_are_obeyed(monkeypatch, variable):
    monkeypatch.setenv(variable, "1")
    assert thread_count() == 1
    assert set(spread(lambda _: threading.get_ident(), range(9))) == {threading.get_ident()}


def test_compiling_ahead_makes_the_very_kernels_that_a_search_calls():
    search(as_space(np.random.default_rng(0).normal(size=(200, 3))), 6, effort=0.05)
    used = best_splits, mark_codes, refine, route, separate, column_values, gap_at, partition, lloyd
    before = [kernel.signatures for kernel in used]
    precompile.call_late_kernels()
    assert all(before)
    assert [kernel.signatures for kernel in used] == before
    assert not awaits_compiling(refine)


@pytest.mark.slow
def test_the_compiling_process_starts_only_when_needed_and_never_outlives_its_block(monkeypatch):
    started, start = [], subprocess.Popen
    monkeypatch.setattr(
        subprocess, "Popen", lambda *a, **k: started.append(start(*a, **k)) or started[-1]
    )
    monkeypatch.setattr(partner, "thread_count", lambda: 2)
    monkeypatch.setattr(precompile, "awaits_compiling", lambda _: False)
    with precompile.compiling_ahead():
        assert not started
    monkeypatch.setattr(precompile, "awaits_compiling", lambda _: True)
    with precompile.compiling_ahead():
        assert started[0].poll() is None
    assert started[0].returncode is not None
