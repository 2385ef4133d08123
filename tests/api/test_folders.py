"""Edited segments are their user's, and a folder changes whole or not at all."""

import errno
import os
import shutil
import stat
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from api.shops import OPTIONS, by_sql, customers

from rulecut import RulecutError, compare, explain, load_segments, segment
from rulecut.cli import main
from rulecut.core.files.swapping import settle
from rulecut.pipeline.run import Run

TESTS = Path(__file__).parents[1]
RAW = TESTS / "raw"


def command(*words):
    return main(list(map(str, words)))


def seen(folder):
    """What a reader finds, in the results and in the files for people."""
    found = load_segments(folder)
    page, config = ((folder / name).read_text("utf-8") for name in ("report.html", "config.yaml"))
    return found.rules(), found.names, "Foremost" in page, "Foremost" in config


def contents(folder):
    paths = (path for path in folder.glob("[!.]*") for path in (path, *path.rglob("*")))
    return {p.relative_to(folder): zlib.crc32(p.read_bytes()) for p in paths if p.is_file()}


@pytest.fixture(scope="module")
def merged(found, tmp_path_factory):
    found.merge([0, 1]).save(folder := tmp_path_factory.mktemp("merged"))
    return folder


@pytest.fixture
def folder(merged, tmp_path):
    return shutil.copytree(merged, tmp_path / "out")


class Watch:
    """Calls ``strike`` before each change to the disk. An audit hook cannot be taken off again."""

    strike = None

    def __call__(self, event, arguments):
        writes = event == "open" and isinstance(arguments[2], int) and arguments[2] & os.O_CREAT
        if self.strike and (writes or event in ("os.rename", "os.remove", "os.rmdir", "os.mkdir")):
            strike, self.strike = self.strike, None
            try:
                strike(event, str(arguments[0]))
            finally:
                self.strike = strike


@pytest.fixture(scope="module")
def watch():
    sys.addaudithook(hook := Watch())
    return hook


@pytest.mark.slow
def test_a_kill_at_any_write_leaves_the_old_folder_or_the_new(folder, watch, tmp_path, monkeypatch):
    """A copy that is taken before a write is what a kill at that moment would leave."""
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    old, named, states = contents(folder), load_segments(folder).rename({1: "Foremost"}), []
    killed, last_old, first_new = (tmp_path / name for name in ("killed", "old", "new"))

    def kill(*_):
        shutil.copytree(folder, killed, copy_function=os.link, ignore=lambda *_: ["moving.lock"])
        if (decided := (killed / ".rulecut-decided").exists()) and not first_new.exists():
            shutil.copytree(killed, first_new)
        settle(killed)
        states.append(contents(killed))
        if not decided and states[-1] == old:
            shutil.rmtree(last_old, ignore_errors=True)
            killed.rename(last_old)
        shutil.rmtree(killed, ignore_errors=True)

    watch.strike = kill
    try:
        named.save(folder)
    finally:
        watch.strike = None
    new = contents(folder)
    assert len(states) > 80 and states == [old] * states.count(old) + [new] * states.count(new)
    assert seen(first_new)[1:] == (named.names, True, True) and seen(last_old)[2:] == (False, False)
    for copy in (last_old, first_new):
        assert command("edit", copy, "--undo") == 0
        assert not [path for path in copy.iterdir() if path.name.startswith(".rulecut-d")]


@pytest.mark.parametrize("fault", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left")])
@pytest.mark.parametrize("file", ["edited.parquet", "config.yaml", "report.html"])
def test_a_failed_save_changes_nothing(folder, watch, fault, file):
    def strike(event, path):
        if event == "open" and f".{file}." in path:
            raise fault

    old, watch.strike = seen(folder), strike
    try:
        assert command("edit", folder, "--rename", "1=Foremost") in (1, 130)
    finally:
        watch.strike = None
    assert seen(folder) == old and not (folder / ".rulecut-draft").exists()


def test_of_edits_at_once_none_is_lost_in_silence(folder):
    def rename(label):
        try:
            load_segments(folder).rename({label: f"Name {label}"}).save(folder)
        except RulecutError:
            return False
        return True

    with ThreadPoolExecutor(2) as pool:
        saved = list(pool.map(rename, range(2)))
    names = load_segments(folder).names
    assert any(saved) and [f"Name {label}" in names for label in range(2)] == saved


def test_a_command_does_not_overwrite_what_came_meanwhile(folder, monkeypatch, capsys):
    finished = Run.finished

    def interrupted(run, *progress):
        monkeypatch.setattr(Run, "finished", finished)
        assert command("edit", folder, "--rename", "0=First") == 0
        return finished(run, *progress)

    monkeypatch.setattr(Run, "finished", interrupted)
    assert command("edit", folder, "--rename", "1=Second") == 1
    assert "changed by someone else" in capsys.readouterr().err
    assert load_segments(folder).names[:2] == ["First", "Segment 1"]


def test_nothing_discards_edits_unasked(found, rows, folder, tmp_path, capsys):
    old = seen(folder)
    rows.to_csv(other := tmp_path / "other.csv", index=False)
    assert command("segment", other, "--out", folder) == 1
    assert command("explain", other, "--labels", "plan", "--out", folder) == 1
    assert command("edit", folder, "--candidate", 1) == 1
    assert capsys.readouterr().err.count("--reset") == 3
    for unrelated in (found, found.merge([1, 2]), found.with_k(5).merge([0, 1])):
        with pytest.raises(RulecutError, match="1 edit that these segments lack"):
            unrelated.save(folder)
    assert seen(folder) == old
    found.save(folder, discard_edits=True)
    assert load_segments(folder).k == 4


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
def test_a_private_result_stays_private(folder, rows, tmp_path):
    rows.to_csv(table := tmp_path / "rows.csv", index=False)
    command("predict", folder, table, "--out", labels := tmp_path / "labels.csv")
    paths = [labels, folder / "report.html", folder / "datasets/table/table.parquet"]
    for path in paths:
        path.chmod(0o600)
    assert command("edit", folder, "--rename", "1=Foremost") == 0
    assert command("predict", folder, table, "--out", labels) == 0
    assert [stat.S_IMODE(path.stat().st_mode) for path in paths] == [0o600] * 3


def test_notes_typed_into_labels_are_not_overwritten(folder, rows, tmp_path):
    rows.to_csv(table := tmp_path / "rows.csv", index=False)
    labels = tmp_path / "labels.csv"
    assert command("predict", folder, table, "--out", labels) == 0
    labels.write_text(noted := labels.read_text().replace(',""\n', ',"call back"\n', 1))
    assert command("predict", folder, table, "--out", labels) == 1
    assert "call back" in noted == labels.read_text()


@pytest.mark.slow
def test_a_name_stays_with_its_rule_on_other_rows(tmp_path):
    table, out = shutil.copy(RAW / "tiers-jan.csv", tmp_path / "tiers.csv"), tmp_path / "out"
    assert command("segment", table, "--out", out, "-k", 4) == 0
    named = load_segments(out).rename(dict(enumerate("ABCD")))
    before = named.split(0).round(5)
    before.save(out)
    shutil.copy(RAW / "tiers-feb.csv", table)
    for again in ([table], []):
        assert command("segment", *again, "--out", out) == 0
        after = load_segments(out)
        assert (after.names, after.rules()) == (before.names, before.rules())
        assert after.labels.tolist() == before.predict(table).tolist()
        assert after.table()["rows"].tolist() == np.bincount(after.labels, minlength=5).tolist()
    assert command("edit", out, "--undo", "--undo") == 0
    assert load_segments(out).rules() == named.rules()
    assert command("edit", out, "--reset") == 0
    assert load_segments(out).rules() == segment(table, k=4).rules()


@pytest.mark.slow
def test_kept_rules_follow_their_levels_and_not_their_codes(tmp_path):
    rows, table, out = customers()[0], tmp_path / "rows.csv", tmp_path / "out"
    rows.to_csv(table, index=False)
    before = segment(table, k=2, **OPTIONS).split(0, "plan", rows["plan"].max())
    before.save(out)
    rows.assign(plan=rows["plan"].replace(rows["plan"].min(), "zeta")).to_csv(table, index=False)
    assert command("segment", "--out", out) == 0
    after, new = load_segments(out), pd.read_csv(table)
    assert after.labels.tolist() == before.predict(new).tolist() == by_sql(after.to_sql(), new)
    assert after.predict(rows).tolist() == before.labels.tolist()
    assert after.split(1, "plan").k == 4


@pytest.mark.parametrize("version", ["v2", "v3"])
@pytest.mark.slow
def test_an_edited_folder_of_an_earlier_release_keeps_its_rules(version, tmp_path):
    out = shutil.copytree(TESTS / "golden" / version / "segments", tmp_path / "out")
    before = load_segments(out)
    assert command("segment", "--out", out, "--seed", 7, "--column-weight", "uses=0.1") == 0
    after = load_segments(out)
    assert (after.names, after.rules()) == (before.names, before.rules())
    assert after.labels.tolist() == before.labels.tolist()
    assert command("edit", out, "--undo") == 0
    assert load_segments(out).rules() == before.rules()


def test_a_rename_measures_nothing_again(found, monkeypatch):
    done, do = [], Run._do
    monkeypatch.setattr(Run, "_do", lambda run, job: done.append(job.stage.name) or do(run, job))
    named = found.rename({0: "Foremost"}).rename({1: "Next"})
    pd.testing.assert_frame_equal(*(each.table().drop(columns="name") for each in (named, found)))
    assert set(done) <= {"edit", "choose", "agreement"}


def test_the_config_holds_only_the_users_choices(folder):
    text = (folder / "config.yaml").read_text()
    assert "merge: [0, 1]" in text and "download_retries" not in text and "neighbours" not in text


def test_the_users_labels_come_back(tmp_path, capsys):
    raw, out = pd.read_csv(table := RAW / "numeric-labels.csv"), tmp_path / "out"
    name = raw.columns[-1]
    found = explain(table, name)
    assert found.predict(raw).tolist() == found.labels.tolist() == by_sql(found.to_sql(), raw)
    assert np.mean(found.labels == raw[name]) == found.fidelity > 0.9
    found.save(out)
    assert command("edit", out, "--merge", "1,2", "--rename", "3=Foremost") == 0
    edited = load_segments(out)
    assert edited.labels.tolist() == np.where(found.labels == 2, 1, found.labels).tolist()
    assert edited.names == ["1", "Foremost"] and set(edited.split(1).labels) == {1, 3, 4}
    with pytest.raises(RulecutError, match="no segment 0"):
        found.merge([0, 1])


def test_compare_takes_segments_and_folders(found, rows, folder, capsys):
    shuffled = segment(rows.sample(frac=1, random_state=0), k=4, **OPTIONS)
    assert compare(found, shuffled)["transfer"] == compare(found, found.labels)["transfer"] == 0
    moved = np.bincount(found.labels)[:2].min()
    assert compare(folder, shuffled)["transfer"] == moved
    assert command("compare", folder, folder) == 0
    assert "distance: 0 of 400" in capsys.readouterr().out
