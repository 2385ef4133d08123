"""A page with several data sets, the papers' figures, and too much to hold."""

import shutil
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest
from present.pages import cells, choose, download, texts, unfold, wait_for
from present.runs import METHODS

from rulecut.present import page as report
from rulecut.present.page import explorer, write_report

REFERENCE = Path(__file__).parents[1] / "reference"


def numbers(row):
    return [float(cell.replace("−", "-").replace(",", "")) for cell in row]


def test_a_tiny_table_gets_sentences(tiny, visit):
    page = visit(tiny / "report.html")
    page.wait_for_selector("[data-shown]")
    unfold(page)
    assert "too small to suggest a number" in page.inner_text("article:visible .answers")
    assert "too small to measure stability" in page.text_content("article:visible .data")
    for method in ("divclus", "ward"):
        for k in (1, 2, 4, 7):
            choose(page, method, k)
            assert page.locator(".card:visible").count() == min(k, 4)
            assert not {"nan", "None", "NaN"} & set(page.inner_text("article:visible").split())
    assert "can be divided into only 4." in page.inner_text("article:visible .answers")
    assert "too few rows to tell" in page.inner_text("article:visible h1")


def test_the_selector_and_the_overview_choose_the_data_set(tiny, visit):
    page = visit(tiny / "report.html", 380)
    page.wait_for_selector("[data-shown]")
    page.select_option("[name=data]", "protein")
    page.wait_for_selector(".source:visible:has-text('protein.csv')")
    choose(page, "divclus", 5)
    unfold(page)
    assert "Ward, 5 clusters" in page.text_content("article:visible .dendrogram")
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    page.click("#overview a:text-is('tiny')")
    page.wait_for_selector(".source:visible:has-text('tiny.csv')")
    assert page.input_value("[name=data]") == "tiny"
    wait_for(page, "divclus", 5)
    assert abs(page.locator("#tables").bounding_box()["y"]) < 200

    page.go_back()
    wait_for(page, "divclus", 5)
    page.click("nav a:text-is('Published scores')")
    page.reload()
    wait_for(page, "divclus", 5)
    assert page.url.endswith("#data=protein&method=divclus&k=5")
    assert page.input_value("[name=data]") == "protein"


def test_a_study_opens_on_its_two_questions_and_their_answers(tiny, visit):
    page = visit(tiny / "report.html")
    answers = page.locator("#study .answers")
    assert answers.bounding_box()["y"] + answers.bounding_box()["height"] < 800
    cost, closeness = texts(page, "#study .answers p")
    scores = pd.read_parquet(tiny / "scores.parquet").query("k > 1")
    wide = scores.pivot(index=["dataset", "k"], columns="method", values="explained_inertia")
    lead = wide["divclus"] - wide["ward"]
    assert f"DIVCLUS-T {'gains' if lead.mean() > 0 else 'loses'} {abs(lead.mean()):.1f}," in cost
    assert f"these {len(lead)} cases" in cost and f"DIVCLUS-T in {(lead > -1e-3).sum()}." in cost
    assert "100 elements in 5 classes, up to 83 transfers" in closeness
    assert page.locator("figure:not(:has([data-do=save]))").count() == 0
    page.wait_for_selector("[data-shown]")
    saved = ElementTree.parse(download(page, "protein-explained-inertia").path())
    assert saved.getroot().tag == "{http://www.w3.org/2000/svg}svg"
    assert {"protein", "Published", "Ward"} <= {text.text for text in saved.iterfind(".//{*}text")}


def test_a_link_to_a_data_set_opens_it(tiny, visit):
    page = visit(tiny / "report.html", address="#data-protein")
    page.wait_for_selector("#data-protein[data-shown]")
    assert page.locator("article:visible").count() == 1


def test_published_scores_stand_beside_ours_with_the_reasons(tiny, visit):
    page = visit(tiny / "report.html", java_script_enabled=False)
    assert page.locator("article:visible").count() == 2
    assert texts(page, "#published h2") == ["protein"]
    published = pd.read_parquet(tiny / "published.parquet")
    expected = [
        [str(k), *(text for row in rows.itertuples() for text in _printed(row))]
        for k, rows in published.groupby("k")
    ]
    shown = cells(page, "#published tbody tr")
    assert [[cell.split()[-1] for cell in row] for row in shown] == expected
    assert texts(page, "#published li") == [reason for reason in published["reason"] if reason]
    assert len(texts(page, "#published li")) == len(texts(page, "#published sup")) == 2
    flare, pima = texts(page, "#published .absent")
    assert ("Flare" in flare, "Pima" in pima, "consent" in pima) == (True, True, True)


def _printed(row):
    return f"{row.published:.1f}", f"{row.explained_inertia:.2f}"


def test_the_studies_give_table_1_and_figure_1(tiny, visit):
    page = visit(tiny / "report.html")
    counts, least, greatest, *_ = cells(page, ".whole:has-text('Table 1') tbody tr")
    assert numbers(counts[1:]) == [20, 225, 1720, 9112, 31361, 54490, 17500, 1546]
    paper = pd.read_csv(REFERENCE / "index_extremes.csv").query("index == 'jaccard'")
    assert numbers(least[2:]) == pytest.approx(paper["min"].tolist(), abs=0.0051)
    assert numbers(greatest[2:]) == pytest.approx(paper["max"].tolist(), abs=0.0051)
    figures = page.locator("h3:has-text('Figure 1') ~ .pair svg").all_text_contents()
    assert ["Mean of each" in figures[0], "Standard deviation of" in figures[1]] == [True, True]
    assert "83" in texts(page, "#studies td b")


def test_a_page_may_hold_only_the_studies(tiny, visit, tmp_path):
    write_report(tiny, [], METHODS, tmp_path / "report.html")
    assert texts(visit(tmp_path / "report.html"), "h1") == ["Partition studies"]


def test_data_sets_past_the_room_keep_their_answer(hostile, visit, tmp_path, monkeypatch):
    shutil.copytree(hostile / "partitions", tmp_path / "partitions")
    for name in ("première", "second"):
        shutil.copytree(hostile / "datasets" / "hostile", tmp_path / "datasets" / name)
    monkeypatch.setattr(report, "_ROOM_FOR_DETAIL", 1)
    monkeypatch.setattr(explorer, "_ROOM", 600_000)
    write_report(tmp_path, ["première", "second"], METHODS, tmp_path / "report.html")
    page = visit(tmp_path / "report.html")
    page.wait_for_selector("[data-shown]")
    ks = texts(page, "[name=k] option")
    assert "6 (suggested)" in ks
    assert f"the selector holds {len(ks)} of the 14 numbers" in page.inner_text("article")
    choose(page, "ward", 2)

    page.select_option("[name=data]", "second")
    wait_for(page, "search", 6)
    unfold(page)
    assert page.locator(".card .rule:visible").count() == 6
    assert page.locator(".scores tbody tr:visible").count() == 14
    assert texts(page, "[name=k] option") == ["6"]
    assert "only its first segments and its scores" in page.inner_text("article:visible")
