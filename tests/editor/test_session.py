"""Steps, as the server takes them, against the commands and the library."""

import json
import re
import shutil
from html import unescape
from threading import Event

import numpy as np
import pandas as pd
import pytest
import yaml
from driving import ROOT, contents

from rulecut import load_segments, segment
from rulecut.api import saving
from rulecut.api.splitting import best_splits
from rulecut.cli import main
from rulecut.editor import opening, steps
from rulecut.editor.columns import listed_columns
from rulecut.editor.distributions import at_question, distribution
from rulecut.editor.views import TABS
from rulecut.tree.questions import Question

pytestmark = pytest.mark.slow


def config(folder):
    return yaml.safe_load((folder / "config.yaml").read_text(encoding="utf-8"))


def repeated(folder):
    """The segments that the command makes from nothing but the folder's config."""
    again = folder.with_name("again")
    shutil.rmtree(again, ignore_errors=True)
    assert main(["segment", "--config", str(folder / "config.yaml"), "--out", str(again)]) == 0
    return load_segments(again)


def on_age(client):
    """Two segments, parted by the one question on age."""
    assert client.do("basis", columns=["age"]) and client.do("k", k=2)
    assert client.tree.splits[0].question.column.name == "age"


def test_every_step_is_a_setting_that_the_command_repeats(client, table):
    assert client.do("role", column="left", role="describe")
    assert client.do("order", column="channel", levels="web\nphone\nstore\n")
    assert client.do("where", condition="spend > 30")
    on_age(client)
    assert client.do("ask", question=0, at="50")
    assert client.do("split", segment=0, column="channel", at="web")
    assert client.do("rename", segment=2, name="The rest")
    rows = pd.read_csv(table)
    wanted = np.select([~(rows.spend > 30), rows.age > 50, rows.channel == "web"], [-1, 1, 0], 2)
    assert client.session.complete()
    for found in (load_segments(client.folder), repeated(client.folder)):
        assert found.labels.tolist() == wanted.tolist() and found.names[2] == "The rest"
    assert all(client.view(tab=tab) for tab in TABS)


def test_a_target_and_a_candidate_are_repeated_too(client):
    assert client.do("candidate", rank=len(client.session.step.run["candidates"].data) - 1)
    assert repeated(client.folder).tree.rules() == client.tree.rules()
    assert client.do("target", column="left")
    assert repeated(client.folder).tree.rules() == client.tree.rules()
    assert "differences in left" in client.view(segment=0)
    for each in best_splits(client.session.step.run, 1):
        later, _ = steps.edit(client.session.step.run, each.edit)
        assert later.shown.sizes[1] == each.yes_rows and later.shown.sizes[-1] == each.no_rows
    assert client.do("target", column="") and not config(client.folder)["target"]


def test_levels_are_regrouped_and_a_bad_step_changes_nothing(client, table):
    assert client.do("basis", columns=["channel"]) and client.do("k", k=2)
    assert client.do("ask", question=0, at=["phone", "web"])
    assert client.tree.sizes[1] == (pd.read_csv(table)["channel"] == "store").sum()
    before = config(client.folder), client.session.version
    for do, arguments, reason in [
        ("ask", {"question": 0, "at": ["phone", "web", "store"]}, "without rows"),
        ("ask", {"question": 0, "at": []}, "At least one level"),
        ("ask", {"question": 7, "at": ["web"]}, "no question 7"),
        ("where", {"condition": "height > 2"}, "height"),
        ("kind", {"column": "channel", "kind": "numeric"}, "channel"),
        ("basis", {"columns": []}, "Tick"),
    ]:
        assert not client.do(do, **arguments) and reason in client.session.message
    assert (config(client.folder), client.session.version) == before


def test_the_sizes_and_gains_on_offer_are_those_that_the_edits_give(client, table):
    on_age(client)
    run, ages = client.session.step.run, pd.read_csv(table)["age"]
    *bars, last = at_question(run, 0).bars
    below = np.cumsum([bar.rows for bar in bars])
    assert below.tolist() == [(ages <= float(bar.at)).sum() for bar in bars]
    assert below[-1] + last.rows == len(ages)
    assert sum(bar.rows for bar in bars if bar.yes) == client.tree.sizes[0]
    assert client.do("basis", columns=["age", "spend", "channel"])
    run = client.session.step.run
    offered = best_splits(run, label := int(np.argmax(run.shown.sizes)))
    assert len({each.question.column.name for each in offered}) == 3
    for each in offered:
        tree = steps.edit(run, each.edit)[0].shown
        assert (tree.sizes[label], tree.sizes[-1]) == (each.yes_rows, each.no_rows)
        assert tree.explained_inertia - run.shown.explained_inertia == pytest.approx(each.gain)


def test_a_kill_before_the_results_are_written_loses_nothing(client, opened, monkeypatch):
    assert client.do("where", condition="age < 60")
    assert client.do("rename", segment=0, name="Old") and client.session.complete()
    with monkeypatch.context() as patch:
        patch.setattr(saving, "write", lambda *arguments, **options: None)
        assert client.do("where", condition="")
        assert client.do("basis", columns=["spend"])
        assert client.do("edit", edit={"split": 0}) and client.session.complete()
    shutil.copytree(client.folder, killed := client.folder.with_name("killed"))
    with opened(killed) as again:
        assert again.tree.rules() == client.tree.rules()
        assert again.do("go", position=0) and not config(killed)["edits"]
        assert again.tree.rules() == client.session.steps[-2].tree.rules()


def test_a_step_does_not_wait_for_an_older_report_nor_is_undone_by_it(client, monkeypatch):
    begun, go_on, write = Event(), Event(), saving.write

    def slowly(*arguments, **options):
        begun.set()
        go_on.wait()
        write(*arguments, **options)

    monkeypatch.setattr(saving, "write", slowly)
    try:
        assert client.do("rename", segment=0, name="First") and begun.wait(120)
        assert client.do("rename", segment=0, name="Second")
        assert len(config(client.folder)["edits"]) == 2 and "Measuring" in client.view()
        assert "catching up" in client.view(tab="take")
    finally:
        go_on.set()
    assert client.session.complete() and load_segments(client.folder).names[0] == "Second"
    assert len(config(client.folder)["edits"]) == 2 and "Measuring" not in client.view()
    assert "datasets/shop/export" in client.view(tab="take")


def test_newer_work_is_never_overwritten(client):
    seen = client.session.version
    assert client.do("rename", segment=0, name="First tab")
    assert not client.do("rename", version=seen, segment=0, name="Second tab")
    assert client.session.complete()
    assert main(["edit", str(client.folder), "--rename", "1=Command"]) == 0
    client.do("rename", segment=1, name="Page")
    assert client.tree.names[:2] == ("First tab", "Command")
    assert "changed outside" in client.session.message
    assert "Page" not in json.dumps(config(client.folder)["edits"])


def test_long_work_shows_progress_and_can_be_cancelled(client, monkeypatch):
    go_on, before = Event(), config(client.folder)

    def slowly(run):
        go_on.wait()
        return steps.k(run, 2)

    monkeypatch.setitem(steps.STEPS, "k", slowly)
    client.session.take(client.session.version, "k", {})
    assert "Cancel" in client.view()
    client.do("cancel")
    go_on.set()
    assert client.session.complete()
    assert config(client.folder) == before and len(client.session.steps) == 1


def test_looking_at_a_folder_changes_nothing_in_it(opened, tmp_path):
    folder = shutil.copytree(ROOT / "tests/golden/v2/segments", tmp_path / "old")
    before = contents(folder), config(folder)
    with opened(folder) as client:
        assert client.tree.rules() == load_segments(folder).tree.rules()
        assert all(client.view(tab=tab) for tab in TABS)
    assert (contents(folder), config(folder)) == before


def test_the_same_table_goes_on_in_its_folder(opened, table):
    with opened(table) as first:
        assert first.tree.rules() == segment(table).tree.rules()
        assert first.do("rename", segment=0, name="Kept")
    pd.read_csv(table)[:200].to_csv(table, index=False)
    with opened(table) as second:
        assert second.folder == first.folder
        assert (second.tree.names[0], second.tree.n_rows) == ("Kept", 200)


def test_segments_from_a_frame_get_a_folder(opened, table):
    found = segment(pd.read_csv(table), k=2, clusters=(2, 3))
    with opened(opening.from_run(found._run, print).folder.path) as client:
        assert client.do("k", k=3) and client.view(tab="columns")
    assert load_segments(client.folder).rules() == found.with_k(3).rules()
    assert repeated(client.folder).rules() == found.with_k(3).rules()


def test_a_study_is_edited_in_a_new_folder(opened, table):
    study, own = table.with_name("study"), ["--clusters", "2-3", "--methods", "divclus", "ward"]
    assert main(["run", str(ROOT / "data/protein.csv"), *own, "--out", str(study)]) == 0
    before = contents(study)
    with opened(study) as client:
        assert client.tree.rules() == load_segments(study).tree.rules()
        assert client.do("k", k=3) and client.do("rename", segment=0, name="Mine")
        assert client.session.complete() and all(client.view(tab=tab) for tab in TABS)
    assert load_segments(client.folder).names[0] == "Mine" and contents(study) == before


def test_work_on_a_dropped_file_is_offered_after_a_restart(opened, table):
    with opened() as first:
        assert "left off" not in first.view()
        assert first.send("upload/table", table.read_bytes(), name=table.name)[0] == 204
        first.session.wait()
        assert first.do("rename", segment=0, name="Kept")
    table.with_name("other-segments").mkdir()
    with opened() as second:
        assert "shop-segments" in second.view() and "other-segments" not in second.view()
        for name in ("other-segments", "..", str(first.folder)):
            assert (
                second.send("do", json.dumps({"do": "resume", "folder": name}).encode())[0] == 400
            )
        assert second.do("resume", folder="shop-segments")
        assert (second.folder, second.tree.names[0]) == (first.folder, "Kept")


def test_codes_are_listed_as_categories_and_their_reason_is_given_once(opened, table):
    rows = pd.read_csv(table)
    rows.assign(region=rows.index % 5 + 1, browser=rows.index % 7 + 1).to_csv(table, index=False)

    def kinds():
        return {each.column.name: each.kind for each in listed_columns(client.session.step.run)}

    with opened(table) as client:
        assert (kinds()["region"], kinds()["browser"]) == ("nominal", "nominal")
        assert client.view(tab="columns").count("read as codes") == 1
        assert client.do("kind", column="region", kind="numeric")
        assert (kinds()["region"], kinds()["browser"]) == ("numeric", "nominal")


def test_a_log_is_rolled_up_by_a_button_and_not_by_an_option(opened, table):
    rows = pd.read_csv(table)[["spend", "channel"]]
    dates = pd.Timestamp("2024-01-01") + pd.to_timedelta(rows.index, "D")
    customers = [f"C{n % 60}" for n in rows.index]
    rows.assign(customer_id=customers, order_date=dates).to_csv(table, index=False)
    with opened(table) as client:
        assert client.session.complete()
        html = client.view()
        (step,) = re.findall(r'data-do="([^"]+)">Segment the customers', html)
        assert "looks like a log" in html and "`per" not in html
        assert client.do(**json.loads(unescape(step))) and client.tree.n_rows == 60


def test_the_axis_does_not_put_a_long_tail_to_scale(client):
    on_age(client)
    question, even = Question(client.tree.splits[0].question.column), np.arange(1000.0)
    assert distribution(question, even).axis == ["0", "999"]
    tails = distribution(question, np.append(even, [-9000, -8000, 8000, 9000]))
    assert tails.axis == ["up to 50", "over 950"] and tails.ends == ["-9,000", "9,000"]
