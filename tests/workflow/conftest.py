import shutil

import pytest
from driving import Project


@pytest.fixture(scope="session")
def base(tmp_path_factory):
    """A finished run of the small config, on one core. Tests must leave it as it is."""
    project = Project(tmp_path_factory.mktemp("base"))
    project.jobs = project.run("--cores", 1)
    return project


@pytest.fixture
def finished(base, tmp_path):
    """A copy of that run, with Snakemake's records."""
    shutil.copytree(base.folder, tmp_path / "copy")
    return Project(tmp_path / "copy")
