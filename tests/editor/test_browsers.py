"""From a table to the slides in each browser, with the results of the commands."""

import shutil
from threading import Event
from urllib.parse import urlsplit

import pandas as pd
import pytest
from pptx import Presentation
from present.firefox import firefox, until

from rulecut import load_segments
from rulecut.cli import main
from rulecut.editor import views

pytestmark = pytest.mark.slow

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
MARKUP = '<img src=x onerror="console.log(1)">'


def slide_texts(path):
    shapes = (shape for slide in Presentation(path).slides for shape in slide.shapes)
    return [shape.text_frame.text for shape in shapes if shape.has_text_frame]


def test_chromium_goes_from_a_table_to_the_slides(opened, browser, table, tmp_path):
    faults = []
    rows = pd.read_csv(table).rename(columns={"left": MARKUP})
    rows.assign(channel=rows["channel"].replace("web", "</textarea><b>")).to_csv(table, index=False)
    with opened() as client, browser.new_context(viewport={"width": 1366, "height": 768}) as tabs:
        page = tabs.new_page()
        page.set_default_timeout(60_000)
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("request", lambda r: urlsplit(r.url).hostname == "127.0.0.1" or faults.append(r))

        def said(text):
            page.locator(".status", has_text=text).wait_for()

        def saved(selector):
            with page.expect_download() as download:
                page.click(selector)
            download.value.save_as(path := tmp_path / download.value.suggested_filename)
            return path

        page.goto(client.address)
        page.set_input_files("[type=file]", table)
        page.click("nav >> text=Columns")
        page.click("[data-tick='[]']")
        assert MARKUP in page.inner_text(".columns") and not page.locator("img").count()
        page.check("[name=columns][value=age]")
        page.click("text=Find segments")
        page.wait_for_selector(".tree")
        page.click("nav >> text=Candidates")
        page.click(".ladder button >> nth=0")
        said("2 segments")
        page.click("nav >> text=Segments")
        page.click(".answer >> nth=0")
        box = page.locator("[type=range]").bounding_box()
        page.mouse.move(box["x"] + box["width"] * 0.2, box["y"] + 8)
        page.mouse.down()
        page.mouse.move(box["x"] + box["width"] * 0.8, box["y"] + 8)
        at, promised = page.input_value("[name=at]"), page.inner_text("output.yes")
        page.mouse.up()
        said(f"age ≤ {at}")
        assert promised == f"{(rows['age'] <= float(at)).sum()} rows"
        assert promised in page.inner_text(".leaf.c0")
        page.click(".leaf.c0 .button")
        page.click(".splits button >> nth=0")
        said("Split segment 0")
        page.click(".merges button >> nth=0")
        said("Merged")
        page.keyboard.press("Control+z")
        said("Undid")
        page.fill(".leaf.c1 input", MARKUP)
        page.keyboard.press("Enter")
        said("Named")
        page.reload()
        assert page.input_value(".leaf.c1 input") == MARKUP
        page.click("text=Get the slides")
        slides, labels = saved(".files >> text=Slides"), saved(".files >> text=Labels")
        page.set_input_files("[type=file]", table)
        new_labels = saved("text=Their labels")
        assert "still fit" in page.inner_text(".checked") and faults == []

    out, own = tmp_path / "commands", tmp_path / "predicted.csv"
    assert main(["segment", str(table), "--basis", "age", "-k", "2", "--out", str(out)]) == 0
    old = str(load_segments(out).tree.splits[0].question.threshold)
    load_segments(out).move("age", old, at).split(0).rename({1: MARKUP}).save(out)
    assert main(["predict", str(out), str(table), "--out", str(own)]) == 0
    export = out / "datasets/shop/export"
    assert labels.read_bytes() == (export / "labels.csv").read_bytes()
    assert new_labels.read_bytes() == own.read_bytes()
    assert slide_texts(slides)[0] == slide_texts(export / "segments.pptx")[0]
    assert any(MARKUP in text for text in slide_texts(slides))


@pytest.mark.skipif(FIREFOX is None, reason="Firefox is not on the PATH")
def test_firefox_edits_by_keyboard(client, table, tmp_path):
    assert client.do("basis", columns=["age"]) and client.do("k", k=2)
    before = client.tree.sizes
    with firefox(FIREFOX, tmp_path) as page:

        def press(selector, keys):
            page.wait_for(f"!!document.querySelector('{selector}')")
            (element,) = page.call("FindElement", using="css selector", value=selector).values()
            page.call("ElementSendKeys", id=element, text=keys)

        def keys(text):
            both = [{"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp")]
            page.call("PerformActions", actions=[{"type": "key", "id": "keys", "actions": both}])

        def said(text):
            page.wait_for(f"document.querySelector('.status').textContent.includes('{text}')")

        enter, tab, end = "\ue007", "\ue004", "\ue010"
        page.call("Navigate", url=client.address)
        press(".answer", enter)
        page.wait_for("document.activeElement.id == 'panel'")
        keys(tab * 2 + end)
        said("Asked whether")
        at = page.evaluate("document.querySelector('[name=at]').value")
        assert before[0] < client.tree.sizes[0] == (pd.read_csv(table)["age"] <= float(at)).sum()
        page.call("Refresh")
        press("[href$=take]", enter)
        press("[href*=pptx]", enter)
        slides = tmp_path / "shop-segments.pptx"
        until(lambda: slides.exists() and slides.stat().st_size and not [*tmp_path.glob("*.part")])
    assert main(["segment", "--out", str(client.folder)]) == 0
    assert load_segments(client.folder).tree.sizes == client.tree.sizes
    assert slide_texts(slides) == slide_texts(client.folder / "datasets/shop/export/segments.pptx")


def test_a_long_name_is_shown_whole_and_a_slow_view_says_so(client, browser, monkeypatch):
    name, go_on = "High Administrative Duration, high Informational Duration", Event()
    monkeypatch.setattr(views, "best_splits", lambda run, label: go_on.wait(60) and [])
    assert client.do("rename", segment=0, name=name)
    with browser.new_context(viewport={"width": 1366, "height": 768}) as tabs:
        page = tabs.new_page()
        page.goto(client.address)
        shown = page.locator(".leaf.c0 .name b")
        assert shown.inner_text() == name and shown.evaluate("b => b.scrollWidth <= b.clientWidth")
        try:
            page.click(".leaf.c0 .button")
            page.locator(".status", has_text="Working").wait_for()
        finally:
            go_on.set()
        page.wait_for_selector("main:not([aria-busy]) .merges")
        assert "Working" not in page.inner_text(".status")
