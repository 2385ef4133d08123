"""The manual's examples run, and print what it says. The library's page is a doctest."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from driving import ROOT, jobs

from rulecut.pipeline.config import resolve

PAGES = [ROOT / "README.md", ROOT / "data/README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.M | re.S)


def shell(script, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-ec", script], cwd=folder, env=os.environ | {"PATH": path}, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()


@pytest.mark.slow
def test_the_tutorial(tmp_path):
    (tmp_path / "docs").symlink_to(ROOT / "docs")
    examples = blocks("docs/tutorial.md", "console")
    assert examples
    for example in examples:
        lines = example.splitlines()
        printed = shell("\n".join(line[2:] for line in lines if line[:2] == "$ "), tmp_path)
        shown = "\n".join(line for line in lines if line[:2] != "$ ")
        assert doctest.OutputChecker().check_output(f"...{shown}...", printed, doctest.ELLIPSIS), (
            printed
        )


def test_the_configs():
    examples = [block for page in PAGES for block in blocks(page, "yaml")]
    examples = [block for block in examples if "{scales: " not in block]
    examples.append((ROOT / "workflow/configs/paper.yaml").read_text("utf-8"))
    assert len(examples) >= 3
    for example in examples:
        given = yaml.safe_load(example)
        assert resolve(given, ROOT)["datasets"][-1] == given.get("datasets", ["protein"])[-1]


@pytest.mark.slow
def test_the_module_import(tmp_path):
    (example,) = blocks("docs/running.md", "python")
    (tmp_path / "Snakefile").write_text(example)
    assert "rulecut_search zoo" in jobs(shell("snakemake --dry-run 2>&1", tmp_path))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8").lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


@pytest.mark.parametrize("page", ["docs/assessment.md", "docs/partitions.md"])
def test_python_examples_run(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    (example,) = blocks(page, "python")
    *_, last = example.strip().splitlines()
    names = {}
    exec(example, names)
    assert eval(last, names) is not None
