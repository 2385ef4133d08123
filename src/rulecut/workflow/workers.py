"""Processes that run one small job after another, so that the libraries load once for them all.

Loading the libraries and the kernels takes longer than most jobs on a small table. So a job that
Snakemake starts on its own machine hands itself to a worker, and waits. Any other job, and one that
needs threads or much memory, runs in its own process.
"""

import atexit
import gc
import os
import pickle
import subprocess
import sys
from contextlib import suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Connection, Listener
from threading import Thread
from typing import Any

_SMALL_MEGABYTES = 1_300
"""Little more than any job asks for. A retry asks for double, and so gets a process of its own."""


def start(snakemake: Any) -> int:
    """Run a script's job, here or in a worker, and give its exit status."""
    offer = snakemake.config.get("workers")
    small = snakemake.threads == 1 and snakemake.resources.mem_mb <= _SMALL_MEGABYTES
    if offer and small and offer["python"] == sys.executable:
        try:
            connection = Client(offer["address"], authkey=bytes.fromhex(offer["key"]))
        except OSError:
            pass
        else:
            with connection, suppress(EOFError, OSError, KeyboardInterrupt):
                connection.send((dict(os.environ), pickle.dumps((os.getcwd(), snakemake))))  # noqa: PTH109
                return connection.recv()
            return 1
    from rulecut.workflow.job import run

    status = run(snakemake)
    gc.freeze()  # Collecting garbage at exit would take as long as a small job.
    return status


class Workers:
    """They live in Snakemake's own process, start as they are needed, and end with it."""

    def __init__(self) -> None:
        key = os.urandom(32)
        self._listener = Listener(backlog=128, authkey=key)
        self._idle: list[subprocess.Popen[bytes]] = []
        self.offer = {"address": self._listener.address, "key": key.hex(), "python": sys.executable}
        """What `start` looks for in its config."""
        Thread(target=self._accept, daemon=True).start()
        atexit.register(self._dismiss)

    def _accept(self) -> None:
        while True:
            with suppress(EOFError, ConnectionError, AuthenticationError):
                Thread(target=self._relay, args=[self._listener.accept()], daemon=True).start()

    def _relay(self, connection: Connection) -> None:
        """A job whose worker is killed gets no answer, and fails as if it were killed itself."""
        with connection, suppress(EOFError, OSError):
            environment, job = connection.recv()
            worker = self._hire(environment)
            assert worker.stdin and worker.stdout
            pickle.dump(job, worker.stdin)
            worker.stdin.flush()
            if status := pickle.load(worker.stdout):
                worker.communicate()  # No job inherits what a failure left behind.
            else:
                self._idle.append(worker)
            connection.send(status)

    def _hire(self, environment: dict[str, str]) -> "subprocess.Popen[bytes]":
        with suppress(IndexError):
            while (worker := self._idle.pop()).poll() is not None:
                pass
            return worker
        command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
        return subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment)

    def _dismiss(self) -> None:
        for worker in self._idle:
            worker.communicate()


def _work() -> None:
    from rulecut.workflow.job import run

    answers = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)  # What a job prints is no answer.
    with suppress(EOFError, BrokenPipeError, KeyboardInterrupt):
        while True:
            folder, snakemake = pickle.loads(pickle.load(sys.stdin.buffer))
            os.chdir(folder)
            pickle.dump(run(snakemake), answers)
            gc.collect()
            gc.freeze()  # What is left is the libraries', and need not be looked through again.


if __name__ == "__main__":
    _work()
