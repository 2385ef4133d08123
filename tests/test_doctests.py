"""The examples in the library's docstrings and in its manual."""

import doctest
import importlib
from pathlib import Path

import pandas as pd
import pytest

import rulecut

ROOT = Path(rulecut.__file__).parent
WITH_EXAMPLES = [
    ".".join(path.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(ROOT.rglob("*.py"))
    if ">>> " in path.read_text(encoding="utf-8")
]


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_examples(name):
    assert doctest.testmod(importlib.import_module(name), extraglobs={"pd": pd}).failed == 0


@pytest.mark.slow
def test_the_manual_of_the_library(monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[1])
    result = doctest.testfile("docs/library.md", module_relative=False, encoding="utf-8")
    assert result.attempted
    assert not result.failed
