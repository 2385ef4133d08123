"""Running the workflow as a user does, and looking at what it did."""

import json
import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

ROOT = Path(__file__).parents[1]
SMALL = {
    "datasets": ["shop"],
    "catalogue": {"shop": {"path": "shop.csv"}},
    "methods": ["divclus", "kmeans"],
    "clusters": {"min": 2, "max": 3},
    "stability": {"replicates": {"divclus": 6}},
    "agreement": {"permutations": 19, "max_draws": 400},
    "studies": [{"name": "six", "sizes": [3, 3]}],
    "neighbours": 10,
    "shards": 1,
}


def shop(seed=0, rows=90):
    """Three kinds of customer, with an id, numbers, a category and gaps."""
    rng = np.random.default_rng(seed)
    kind = np.arange(rows) % 3
    frame = pd.DataFrame(
        {
            "customer_id": [f"C{i:03}" for i in range(rows)],
            "age": np.rint(rng.normal(25 + 20 * kind, 3)),
            "spend": rng.normal(np.array([50, 400, 150])[kind], 20).round(2),
            "channel": np.array(["web", "store", "phone"])[(kind + (rng.random(rows) < 0.1)) % 3],
        }
    )
    frame.loc[7, "spend"] = np.nan
    return frame


class Project:
    """A working directory with a config, in which the workflow runs."""

    def __init__(self, folder, root=ROOT, **changes):
        self.folder, self.root = Path(folder), root
        self.config = SMALL | changes
        self.environment = {}
        self.folder.mkdir(parents=True, exist_ok=True)
        if not (self.folder / "shop.csv").exists():
            shop().to_csv(self.folder / "shop.csv", index=False)

    @property
    def results(self):
        return self.folder / self.config.get("results", "results")

    def start(self, *arguments, profile="local", **options):
        (self.folder / "own.yaml").write_text(json.dumps(self.config))
        command = [sys.executable, "-m", "snakemake", *map(str, arguments)]
        command += ["--snakefile", str(self.root / "Snakefile"), "--configfile", "own.yaml"]
        command += ["--profile", str(self.root / "workflow" / "profiles" / profile)]
        return subprocess.Popen(
            command,
            cwd=self.folder,
            env=os.environ | self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            **options,
        )

    def attempt(self, *arguments, **options):
        process = self.start(*arguments, **options)
        log, _ = process.communicate()
        return process.returncode, log

    def run(self, *arguments, **options):
        """The jobs that ran, or that a dry run lists."""
        status, log = self.attempt(*arguments, **options)
        assert status == 0, log
        return jobs(log)

    def refusal(self, *arguments, **options):
        """The one message of a run that fails."""
        status, log = self.attempt(*arguments, **options)
        messages = set(re.findall(r"^rulecut: error: (.*)", log, re.MULTILINE))
        assert status != 0 and len(messages) == 1 and "Traceback" not in log, log
        return messages.pop()


def jobs(log):
    """Each job as its rule, with its data set or study where it has one: ``encode shop``."""
    found = Counter()
    for rule, body in re.findall(
        r"^\s*(?:local)?rule (\w+):\n((?: +\w+:.*\n)+)", log, re.MULTILINE
    ):
        subject = re.search(r"wildcards: \w+=([^,\n]+)", body)
        found[f"{rule} {subject[1]}" if subject else rule] += 1
    return set(found) - {"all", "default"}


def of(subject, rules):
    return {f"{rule} {subject}" for rule in rules.split()}


def contents(results):
    """Every file's bytes, but for logs, timings, the record of the run, and hidden files."""
    skipped = ("logs", "benchmarks", "run.json", "config.yaml")
    files = (path.relative_to(results) for path in sorted(results.rglob("*")) if path.is_file())
    return {
        str(path): (results / path).read_bytes()
        for path in files
        if path.parts[0] not in skipped and not any(part[0] == "." for part in path.parts)
    }


def differences(results, expected, ignoring=()):
    """The files of ``expected`` that ``results`` lacks, or holds with other bytes."""
    found = contents(results)
    wanted = contents(expected)
    assert wanted
    return [
        name
        for name, content in wanted.items()
        if found.get(name) != content and not set(Path(name).parts) & set(ignoring)
    ]
