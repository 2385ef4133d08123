"""A seed gives the same trees on another kind of processor."""

import os
import platform
import subprocess
import sys

import numpy as np
import pytest

FITS = """
import warnings
import numpy as np, pandas as pd
from rulecut.cluster.explaining import explain_labels
from rulecut.cluster.grow.search.refit import refit
from rulecut.cluster.grow.search.run import search
from rulecut.cluster.space.space import as_space

warnings.simplefilter("ignore")
rng = np.random.default_rng(0)
tied = pd.DataFrame(rng.integers(3, size=(120, 12))).astype(str)
mixed = pd.DataFrame(rng.normal(size=(6_000, 9)).round(1)).assign(g=rng.integers(20, size=6_000))
mixed = mixed.mask(rng.random(mixed.shape) < 0.02).astype({"g": "category"})
for frame in tied, mixed:
    space = as_space(frame)
    trees = [*search(space, 9, effort=0.1).values(), refit(space, [5])[5]]
    trees.append(explain_labels(space.table, trees[8].labels(space.table), max_rules=3).tree)
    for tree in trees:
        print(ascii(tree.rules()), tree.explained_inertia.hex())
"""


@pytest.mark.slow
def test_the_search_is_the_same_to_the_bit_without_vector_instructions():
    found = np.show_config(mode="dicts")["SIMD Extensions"].get("found", [])
    plain = {"NUMBA_CPU_NAME": "generic", "NPY_DISABLE_CPU_FEATURES": " ".join(found)}
    plain["OPENBLAS_CORETYPE"] = "Nehalem" if platform.machine() == "x86_64" else "ARMV8"
    here, there = (
        subprocess.check_output([sys.executable, "-c", FITS], env=os.environ | env, text=True)
        for env in ({}, plain)
    )
    assert len(here.splitlines()) == 22
    assert here == there
