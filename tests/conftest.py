import os
import shutil
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest
from present import runs

WHOLE_RUNS = {"cli", "workflow", "present", "sources"}
CHEAP = {"core", "data"}
QUICK_CASES = 2
LOOPBACK_ONLY = [
    "--disable-background-networking",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def pytest_collection_modifyitems(items):
    """Slow are whole runs, the real tables, and all but the first cases of a test that fits."""
    cases = Counter()
    for item in items:
        folder, test = item.path.parent.name, item.nodeid.partition("[")[0]
        cases[test] += 1
        if (
            folder in WHOLE_RUNS
            or "real_data" in getattr(item, "fixturenames", ())
            or (cases[test] > QUICK_CASES and folder not in CHEAP)
        ):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session", autouse=True)
def own_state(tmp_path_factory):
    """Receipts of single files go there, and not into the home folder."""
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))


@pytest.fixture
def saved(tmp_path):
    """Write text or bytes to a file, and give its path."""

    def save(content, name="table.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save


@pytest.fixture
def reference():
    """Figures that were computed apart from rulecut, by the name of their file."""
    return lambda name: pd.read_csv(Path(__file__).parent / "reference" / f"{name}.csv")


@pytest.fixture
def real_data():
    folder = os.environ.get("RULECUT_TEST_DATA")
    if not folder:
        pytest.skip("RULECUT_TEST_DATA is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def hostile(tmp_path_factory):
    return runs.hostile(tmp_path_factory.getbasetemp())


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    return runs.tiny(tmp_path_factory.getbasetemp())


@pytest.fixture(scope="session")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        pytest.skip("Chromium is not on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=LOOPBACK_ONLY)
