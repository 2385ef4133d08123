"""Plain Snakemake keeps to the rule of `rulecut.core.files.ownership`, and watches the tables."""

import re

import pytest
from driving import Project, shop

from rulecut.core.files import RECEIPTS
from rulecut.core.files.ownership import check_folder
from rulecut.pipeline.config import resolve
from rulecut.workflow.paths import Paths
from rulecut.workflow.plan import Plan


def test_every_file_that_a_run_writes_is_checked_first_and_known_later(base):
    plan = Plan(resolve(base.config, base.root), base.root)
    checked = Paths(plan).replaceable()
    for path in base.results.rglob("[!.]*"):
        name = path.relative_to(base.results)
        if path.is_file() and name.parts[0] != RECEIPTS:
            assert str(name) in checked or str(name.parent) in checked
    check_folder(base.results, checked)


@pytest.mark.parametrize("flags", [["--forceall"], ["--delete-all-output"]])
def test_a_users_figure_stops_snakemake(finished, flags):
    own = finished.results / "datasets/shop/figures/for the talk.svg"
    own.write_text("mine")
    assert "figures/for the talk.svg is not rulecut's" in finished.refusal(*flags)
    assert own.read_text() == "mine" and (finished.results / "report.html").exists()


def test_the_input_is_no_output(tmp_path):
    shop().to_parquet(tmp_path / "scores.parquet")
    project = Project(tmp_path, results=".", catalogue={"shop": {"path": "scores.parquet"}})
    assert "overwrite the input scores.parquet" in project.refusal()
    assert not (tmp_path / "datasets").exists()


def test_a_table_that_changes_after_it_was_read(tmp_path):
    project = Project(tmp_path)
    process = project.start("results/datasets/shop/space.parquet", "--logger", "rulecut")
    assert any("shop: table done" in line for line in process.stdout)
    shop(seed=1).to_csv(tmp_path / "shop.csv", index=False)
    log, _ = process.communicate()
    assert process.returncode == 0 and "Report:" not in log
    assert re.search(r"^Note: shop.csv changed during the run", log, re.MULTILINE)
