from pathlib import Path

import pandas as pd
import pytest


@pytest.fixture
def reference():
    return lambda name: pd.read_csv(Path(__file__).parents[1] / "reference" / f"{name}.csv")
