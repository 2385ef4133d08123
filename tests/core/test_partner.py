"""A partner takes work off a command, and nothing depends on it."""

import os
import subprocess
import sys
import time
from functools import partial
from operator import call

import psutil
import pytest

from rulecut.core.compute import partner as partnering
from rulecut.core.compute.partner import Offer, has_partner, partner, shared
from rulecut.core.notices import collect_notices, notify


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(partnering, "thread_count", lambda: 2)


def its_pid():
    return Offer(call, os.getpid).result()


def test_it_does_what_it_is_offered_and_ends_with_its_block():
    with partner():
        pid = its_pid()
        with partner():
            assert its_pid() == pid != os.getpid()
        assert shared(abs, range(0, -50, -1)) == list(range(50))
    assert not has_partner()
    assert not psutil.pid_exists(pid)
    assert its_pid() == os.getpid()


def test_one_core_gets_none(monkeypatch):
    monkeypatch.setattr(partnering, "thread_count", lambda: 1)
    with partner():
        assert its_pid() == os.getpid()


def test_tasks_do_not_wait_for_a_partner_that_is_busy():
    with partner("json", "csv"):
        Offer(time.sleep, 600)
        assert shared(call, [os.getpid] * 3) == [os.getpid()] * 3


def test_errors_and_notices_arise_here_and_it_goes_on():
    with partner("no.such.module"), collect_notices() as notices:
        with pytest.raises(ValueError, match="five"):
            Offer(int, "five").result()
        Offer(notify, "Rows were left out.").result()
        assert its_pid() != os.getpid()
    assert notices == ["Rows were left out."]


def test_the_tasks_of_one_that_was_killed_are_done_here():
    with partner():
        psutil.Process(its_pid()).kill()
        assert [its_pid(), its_pid()] == [os.getpid()] * 2


def test_a_function_and_its_task_are_taken_as_they_were_when_offered():
    with partner():
        Offer(time.sleep, 0.2)
        offer = Offer(partial(max, held := [1]), task := [2])
        held[0] = task[0] = 9
        assert offer.result() == [2]


def test_a_task_that_changes_while_it_is_packed_is_done_here():
    class Restless:
        def __reduce__(self):
            task[len(task)] = None
            return int, ()

    task = {0: Restless(), 1: None}
    with partner():
        assert Offer(len, task).result() == len(task) > 2


def test_what_it_prints_is_no_answer(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("print('Bienvenue', end='')")
    monkeypatch.syspath_prepend(tmp_path)
    with partner():
        Offer(partial(os.write, 1), b"K\x07.").result()
        assert its_pid() not in (7, os.getpid())


def test_it_does_not_outlive_a_command_that_is_killed():
    script = """
import operator, os, sys
from rulecut.core.compute import partner as p
p.thread_count = lambda: 2
with p.partner():
    print(p.Offer(operator.call, os.getpid).result(), flush=True)
    sys.stdin.read()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as command:
        orphan = psutil.Process(int(command.stdout.readline()))
        command.kill()
    for _ in range(600):
        try:
            if orphan.status() == psutil.STATUS_ZOMBIE:
                return
        except psutil.NoSuchProcess:
            return
        time.sleep(0.05)
    pytest.fail("The partner is still running.")
