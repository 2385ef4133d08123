"""Run the README's commands, and `explain` and `open`, with no shell, as any system can."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import chdir, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import ProxyHandler, Request, build_opener

ROOT = Path(__file__).resolve().parents[1]
RULECUT = [sys.executable, "-m", "rulecut"]
MORE = [
    "explain docs/examples/customers.csv --labels Channel --out explained",
    "rules segments",
    "run docs/examples/customers.csv --out study --clusters 2-4 --methods divclus ward",
]
DRIFTED = 3


def run(command):
    print(f"$ rulecut {command}", flush=True)
    words = shlex.split(command, comments=True)
    status = subprocess.run([*RULECUT, *words]).returncode
    assert status == 0 or (words[0], status) == ("drift", DRIFTED), status


def open_and_finish(folder):
    print(f"$ rulecut open {folder}", flush=True)
    fetch = build_opener(ProxyHandler({})).open
    command = [*RULECUT, "open", folder, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as editor:
        try:
            address, token = editor.stdout.readline().strip().split("?")
            while (view := json.load(fetch(f"{address}view?{token}")))["busy"]:
                with suppress(subprocess.TimeoutExpired):
                    editor.wait(1)
            assert "customers.csv" in view["title"], view
            fetch(Request(f"{address}do?{token}", b'{"do": "finish"}'))
            assert editor.wait(120) == 0
        finally:
            editor.kill()


commands = re.findall(r"^rulecut (?!open)(.*)", (ROOT / "README.md").read_text("utf-8"), re.M)
assert commands
with TemporaryDirectory(prefix="rulecut é ") as work, chdir(work):
    shutil.copytree(ROOT / "docs/examples", "docs/examples")
    for command in [*commands, *MORE]:
        run(command)
    open_and_finish("segments")
    assert "≤" in Path("segments/report.html").read_text("utf-8")
