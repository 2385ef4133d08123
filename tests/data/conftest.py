from pathlib import Path

import pytest

from rulecut.core.options import option_form


@pytest.fixture(autouse=True)
def _flags():
    """Messages are checked as the command line prints them."""
    with option_form("flag"):
        yield


@pytest.fixture
def raw():
    """The path of a table in tests/raw."""
    return lambda name: Path(__file__).parents[1] / "raw" / (name if "." in name else f"{name}.csv")
