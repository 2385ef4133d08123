import subprocess
import sys
from types import SimpleNamespace

import pytest
from driving import shop

from rulecut.cli import main


@pytest.fixture
def rulecut(capsys):
    """Call the command, and check that it succeeds or, with ``fails``, gives one message."""

    def call(*arguments, fails=False):
        status = main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        assert status == fails, err
        assert err.count("rulecut: error: ") == fails
        return SimpleNamespace(out=out, err=err)

    return call


@pytest.fixture(scope="session")
def segments(tmp_path_factory):
    """A run on a file as a French Excel saves it. Tests must leave it as it is."""
    folder = tmp_path_factory.mktemp("cli")
    table = folder / "Clients d'été {2024}.csv"
    text = "Clients\n\n" + shop().to_csv(index=False, sep=";", decimal=",")
    table.write_text(text, encoding="cp1252")
    command = [sys.executable, "-m", "rulecut", "run", table.name, "--out", "mes groupes"]
    command += ["--clusters", "2-4", "--methods", "divclus,search", "ward", "--replicates", "20"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    out = folder / "mes groupes"
    dataset = out / "datasets" / "Clients_d_été_2024"
    return SimpleNamespace(table=table, out=out, dataset=dataset, done=done)
