"""The released flags, config keys and files. They may grow, and nothing here may be removed."""

import json
import re
from pathlib import Path

import pytest
import yaml
from driving import ROOT

from rulecut.cli import main
from rulecut.core import store
from rulecut.pipeline.config import resolve

GOLDEN = Path(__file__).parents[1] / "golden" / "v1"
FILE = "sheet separator encoding decimal header no-header skip-rows names dayfirst monthfirst"
FLAGS = {
    "run": f"{FILE} out name config clusters methods min-cluster-size no-scale effort max-depth "
    "replicates seed id no-id use ignore describe inertia-only rules-only class-column weight "
    "kind order bins missing cores profile cache keep-going verbose",
    "rules": "k method dataset format complete",
    "predict": f"{FILE} k method dataset out id",
    "compare": f"{FILE} k column column-a column-b id no-id out",
}
RESULTS = sorted((GOLDEN / "results").rglob("*.parquet"))


@pytest.mark.parametrize("command", FLAGS)
def test_flags(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    offered = re.findall(r"(?:^  |, )--?([\w-]+)", capsys.readouterr().out, re.MULTILINE)
    assert set(FLAGS[command].split()) <= set(offered)


def test_a_released_config_means_the_same():
    given = yaml.safe_load((GOLDEN / "config.yaml").read_text())
    config = resolve(given, ROOT)
    config["catalogue"] = {name: config["catalogue"][name] for name in given["catalogue"]}
    assert {key: config[key] for key in given} == given


@pytest.mark.parametrize("path", RESULTS, ids=lambda path: path.name)
def test_a_released_file_opens_whole(path):
    expected = json.loads(path.with_suffix(".json").read_text())
    found = store.read_arrow(path, expected["kind"]).to_pydict()
    assert json.dumps(found) == json.dumps(expected["columns"])


def test_a_released_folder_still_gives_its_labels(rulecut, tmp_path):
    results, out = GOLDEN / "results", tmp_path / "labels.csv"
    for method in ("divclus", "search"):
        rulecut("predict", results, GOLDEN / "shop.csv", "-k", 3, "--method", method, "--out", out)
        labels = results / f"datasets/shop/labels/{method}.parquet"
        assert "distance: 0 of 90" in rulecut("compare", labels, out, "-k", 3).out


def test_a_run_writes_every_released_path_and_column(segments):
    assert len(RESULTS) >= 11
    for path in RESULTS:
        name = path.relative_to(GOLDEN / "results").as_posix()
        expected = json.loads(path.with_suffix(".json").read_text())
        written = segments.out / name.replace("shop", segments.dataset.name)
        table = store.read_arrow(written, expected["kind"])
        promised = expected["columns"] if len(table) else list(expected["columns"])[:1]
        assert set(promised) <= set(table.column_names)
