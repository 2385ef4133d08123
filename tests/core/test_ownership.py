"""rulecut replaces or removes only what it wrote, and never an input."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from rulecut.core import store
from rulecut.core.errors import RulecutError
from rulecut.core.files import write_text
from rulecut.core.files.ownership import check_folder, check_target, claim, ours
from rulecut.present.export.formats import write_frame

OUTPUTS = ["scores.parquet", "report.html", "logs/report.log", "datasets/t/figures", "config.yaml"]
LABELS = pd.DataFrame({'the "id"': [1, 2], "cluster": [0, 1], "flag": ["", ""]})


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def fill(folder, inputs=()):
    with claim(folder, OUTPUTS, inputs):
        store.write(folder / "scores.parquet", "scores", LABELS)
        write_text(folder / "report.html", "a page")
        write_text(folder / "datasets/t/figures/new.png", "a picture")
        write_text(folder / "config.yaml", "# Settings of `rulecut run`.\nseed: 0\n")
    return folder


def refusal(folder, inputs=()):
    before = snapshot(folder)
    with pytest.raises(RulecutError) as error:
        fill(folder, inputs)
    assert snapshot(folder) == before
    return str(error.value)


def test_our_own_folder_is_filled_again_even_after_a_move(tmp_path):
    fill(fill(tmp_path / "out"))
    moved = shutil.copytree(tmp_path / "out", tmp_path / "moved", copy_function=shutil.copyfile)
    (moved / "config.yaml").write_text("# Settings of `rulecut run`.\nseed: 1\n")
    (moved / "datasets/t/figures/.DS_Store").write_text("x")
    os.truncate(moved / "scores.parquet", 100)
    assert len(store.read(fill(moved) / "scores.parquet", "scores")) == 2


@pytest.mark.parametrize("used", [False, True])
@pytest.mark.parametrize(
    "name",
    [
        *(name for name in OUTPUTS if "." in name),
        *(f"datasets/t/figures/{name}" for name in ("new.png", "map.svg", "a/b", ".a.partial")),
        "logs",
    ],
)
def test_a_users_file_stops_the_work(tmp_path, name, used):
    path = (fill(tmp_path) if used else tmp_path) / name
    path.parent.mkdir(parents=True, exist_ok=True)
    LABELS.to_parquet(path) if path.suffix == ".parquet" else path.write_text("mine: 1")
    assert str(path) in refusal(tmp_path)


def test_a_copy_of_our_figure_is_the_users(tmp_path):
    figures = fill(tmp_path) / "datasets/t/figures"
    shutil.copy(figures / "new.png", figures / "for-the-talk.png")
    assert "for-the-talk.png" in refusal(tmp_path)
    own = {path.name for path in ours(tmp_path, OUTPUTS)}
    assert own == {"scores.parquet", "report.html", "new.png", "config.yaml"}


NEEDS_RIGHTS = pytest.mark.skipif(os.name == "nt", reason="Windows lets few users make one")


@pytest.mark.parametrize("link", [None, os.link, pytest.param(os.symlink, marks=NEEDS_RIGHTS)])
@pytest.mark.parametrize("name", ["scores.parquet", "datasets/t/figures/new.png"])
def test_an_input_is_kept_though_we_wrote_it(tmp_path, name, link):
    source = fill(tmp_path / "out") / name
    if link:
        link(source, source := tmp_path / "alias")
    assert f"the input {source}" in refusal(tmp_path / "out", [source])


def test_nothing_is_written_into_a_table_that_is_a_folder(tmp_path):
    assert "into the input" in refusal(tmp_path / "a" / "b", [tmp_path])
    with pytest.raises(RulecutError, match="into the input"):
        check_target(tmp_path / "labels.parquet", [tmp_path])
    check_target(fill(tmp_path) / "labels.parquet", [tmp_path])


def test_only_our_own_half_written_files_are_swept(tmp_path):
    kept = [".thesis.partial", ".thesis.2024.partial", ".report.html.partial", ".lock"]
    for name in [*kept, ".report.html.123.partial"]:
        (tmp_path / name).write_text("x")
    fill(tmp_path)
    assert {path.name: path.read_text() for path in tmp_path.glob(".*[lk]")} == dict.fromkeys(
        kept, "x"
    )


RELEASED = {
    "config.yaml": "# Settings of `rulecut run`. Edit them, and run it again with --out",
    "report.html": '<!doctype html>\n<html lang="en">\n<title>t.csv: rulecut report</title>',
    "run.json": '{\n  "config": {\n    "agreement": {\n',
    "logs/snakemake.log": "Using profile /a/b for setting default command line arguments.",
    "logs/download/t.log": 'settings: {"code": "749b108fa9162731", "where": {}}',
    "benchmarks/report.tsv": "s\th:m:s\tmax_rss",
    "datasets/t/source": "1,2\n",
    "datasets/t/export/.snakemake_timestamp": "",
    "datasets/t/export/.labels.csv.4711.partial": '"row","div',
    "datasets/t/export/labels.csv": '"row","divclus_k2","divclus_k3"\n0,0,0\n',
    "datasets/t/export/rules.csv": '\ufeff"method","k","cluster","rows","rule","sql"\n',
    "datasets/t/export/README.txt": "labels.csv holds each row's id and its cluster",
    "datasets/t/figures/map.svg": '<?xml version="1.0"?>\n<!DOCTYPE svg PUBLIC>\n'
    '<svg xmlns:xlink="x" version="1.1">\n <defs>',
    ".lock": "",
}
"""How the files of release 0.1.0 begin. It kept no receipts."""


def test_a_folder_of_the_first_release_is_ours_but_for_what_the_user_added(tmp_path):
    for name, text in RELEASED.items():
        write_text(tmp_path / name, text)
    check_folder(tmp_path, [name.partition("/")[0] for name in RELEASED])
    figures = tmp_path / "datasets/t/figures"
    shutil.copy(figures / "map.svg", figures / "map copy.svg")
    assert "map copy.svg" in refusal(tmp_path)


def test_a_held_folder_is_refused(tmp_path):
    with claim(tmp_path, []):
        assert "Another run" in refusal(tmp_path)


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".parquet"])
def test_a_single_output_replaces_only_an_earlier_one(tmp_path, suffix):
    path = tmp_path / f"labels{suffix}"
    moves = pd.DataFrame({"id": [1], "from": [0], "to": [1]})
    for frame, kind in ((LABELS, "predictions"), (moves, "transfers")):
        write_frame(frame, path, kind)
        check_target(path)
    with pytest.raises(RulecutError, match="overwrite the input"):
        check_target(path, [path])
    saves = {".xlsx": LABELS.to_excel, ".parquet": LABELS.to_parquet}
    saves.get(suffix, LABELS.to_csv)(path, index=False)
    with pytest.raises(RulecutError, match=path.name):
        check_target(path)
    assert list(tmp_path.iterdir()) == [path]


def test_a_single_output_keeps_clear_of_a_runs_files(tmp_path):
    fill(tmp_path)
    for name in ("scores.parquet", "report.html", "datasets/t/figures/labels.csv", "datasets"):
        with pytest.raises(RulecutError, match=name.replace("/", ".")):
            check_target(tmp_path / name)


def test_many_threads_write_one_path(tmp_path):
    path, texts = fill(tmp_path) / "report.html", [str(i) * 10_000 for i in range(8)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda text: write_text(path, text), texts * 20))
    assert path.read_text() in texts
    assert not list(tmp_path.rglob("*.partial"))
