"""The page of one table, in Chromium."""

import numpy as np
import pandas as pd
import pytest
from present.pages import NAMES, cells, choose, texts, unfold
from present.runs import CATEGORY, HOSTILE, IDS, LONG, METHODS

from rulecut import load_tree
from rulecut.core import store
from rulecut.pipeline.result import Result
from rulecut.present.page import write_report


def read(results, file):
    return pd.read_parquet(results / "datasets" / results.name / f"{file}.parquet")


@pytest.fixture(scope="module")
def with_rows(hostile, tmp_path_factory):
    path = tmp_path_factory.mktemp("rows") / "report.html"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Result, "show_rows", True)
        write_report(hostile, ["hostile"], METHODS, path)
    return path


def test_the_page_needs_no_script(hostile, visit):
    page = visit(hostile / "report.html", java_script_enabled=False)
    data = hostile / "datasets" / "hostile"
    k = store.details(data / "choice.parquet", "choice")["k"]
    tree = load_tree(data / "trees" / "search.parquet", k=k)
    assert k == len(HOSTILE)
    assert texts(page, "article h1") == [f"{k} segments, and they are separate groups"]
    assert texts(page, ".card .rule") == tree.rules(sizes=False)
    assert texts(page, ".card .size .below") == [f"{size} rows" for size in tree.sizes]
    assert "'same'" in page.text_content(".warnings")
    assert len(cells(page, ".columns tbody tr")) == 6

    scores = read(hostile, "scores").set_index(["method", "k"])["explained_inertia"]
    assert texts(page, ".price td:last-child")[:5] == [f"{scores[m, k]:.1f}%" for m in METHODS]
    shown = [text.lstrip("✓ ") for text in texts(page, ".scores tbody td.edge:not(:last-child)")]
    assert shown == [f"{scores[m, each]:.1f}" for each in range(2, 16) for m in METHODS]
    assert page.locator(".card").count() == k
    assert not page.locator(".selector").is_visible()
    assert page.locator("#published, #studies").count() == 0


@pytest.mark.parametrize(("method", "k"), [("divclus", 15), ("search", 3), ("kmeans", 9)])
def test_the_selector_changes_the_whole_view(hostile, with_rows, visit, method, k):
    page = visit(with_rows)
    choose(page, method, k)
    unfold(page)
    labels = read(hostile, f"labels/{method}")[f"k{k}"]
    sizes = np.bincount(labels).tolist()
    assert [int(text.split()[0]) for text in texts(page, ".card .size .below")] == sizes
    drawn = page.locator(".map [stroke-linecap]").evaluate_all(
        "all => all.map(p => p.getAttribute('d'))"
    )
    assert [path.count("M") for path in drawn] == sorted(sizes, reverse=True)
    ward = np.bincount(read(hostile, "labels/ward")[f"k{k}"])
    leaves = [text for text in texts(page, ".dendrogram text") if text.endswith((" row", " rows"))]
    assert sorted(int(text.split()[0]) for text in leaves[-k:]) == sorted(ward)

    cluster = None
    for label, name, *_ in cells(page, ".typical tbody tr"):
        cluster = int(label) if label else cluster
        assert labels[IDS.index(name)] == cluster
    assert cluster == k - 1

    pairs = read(hostile, "agreement").query("k == @k")
    pairs = pairs[(pairs["method_a"] == method) | (pairs["method_b"] == method)]
    moving = texts(page, ".agreement > .scroll tbody td:nth-child(2)")
    assert moving == [str(count) for count in pairs["transfer"]]
    matched = [row[1:] for row in cells(page, ".agreement details[open] .matched tbody tr")]
    assert [[int(cell.replace("·", "0")) for cell in row] for row in matched] == [
        list(row) for row in pairs["matched_table"].iloc[0]
    ]
    assert "nearly any two clusterings pass" in page.inner_text(".agreement details[open] .matched")


def test_a_rule_tree_shows_its_questions_rules_and_stability(hostile, visit):
    page = visit(hostile / "report.html")
    choose(page, "divclus", 8)
    unfold(page)
    tree = load_tree(hostile / "datasets" / "hostile" / "trees" / "divclus.parquet", k=8)
    assert texts(page, ".card .rule") == tree.rules(sizes=False)
    drawn = texts(page, ".dendrogram text")
    assert sum(text[0] in "↑↓" for text in drawn) == 14
    at = [place for place, text in enumerate(drawn) if text.endswith((" row", " rows"))][:8]
    leaves = [(int(drawn[place - 1]), int(drawn[place].split()[0])) for place in at]
    assert sorted(leaves) == list(enumerate(tree.sizes))

    own = "k == 8 and method == 'divclus'"
    jaccard = read(hostile, "stability").query(own)["jaccard"]
    assert texts(page, ".jaccard") == [f"{j:.2f}" for j in jaccard]
    questions = read(hostile, "questions").query(own)["question"]
    assert texts(page, ".recurrence tbody th") == questions.tolist()


def test_every_verdict_is_measured_on_the_tree_shown(hostile, visit):
    page = visit(hostile / "report.html")
    stability = read(hostile, "stability").set_index(["method", "k"]).sort_index()["jaccard"]
    for method, k in (("search", 6), ("search", 15), ("divclus", 15)):
        choose(page, method, k)
        jaccard = stability[method, k].round(2)
        words = np.select([jaccard >= 0.75, jaccard >= 0.6], ["stable", "doubtful"], "unstable")
        assert texts(page, ".card .trust") == words.tolist()
        assert len(words) == k
    choose(page, "ward", 3)
    assert texts(page, ".card .trust") == ["not measured"] * 3


def test_the_legend_singles_out_a_cluster_on_the_map(hostile, visit):
    page = visit(hostile / "report.html")
    choose(page, "ward", 5)
    unfold(page)
    page.click(".legend button[value='3']")
    assert texts(page, ".map text[data-label]:not(.faint)") == ["3"]
    page.click(".legend button[value='3']")
    assert page.locator(".faint").count() == 0


def test_hostile_labels_stay_text(with_rows, visit):
    page = visit(with_rows)
    for method in METHODS:
        choose(page, method, 15)
        shown = "".join(page.locator("[data-part]").all_text_contents())
        for label in [*HOSTILE, CATEGORY, "<i>class</i>"]:
            assert label in shown
        assert page.locator("u, b:text-is('x'), i:text-is('class')").count() == 0
    assert page.locator("script").count() == 2


@pytest.mark.parametrize("width", [380, 700])
def test_a_narrow_window_does_not_overflow(hostile, visit, width):
    page = visit(hostile / "report.html", width)
    choose(page, "divclus", 15)
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert LONG in page.inner_text(".branches")
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_printed_page_cuts_off_no_table(hostile, visit):
    page = visit(hostile / "report.html", 688)  # A4 within its margins.
    choose(page, "divclus", 15)
    unfold(page)
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") <= 688
    assert not page.locator(".selector").is_visible()
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator(".columns table").is_visible()
    assert not page.locator(".sql").is_visible()


@pytest.mark.parametrize("methods", [["kmeans"], ["ward"], ["search"], ["ward_kmeans", "divclus"]])
def test_a_method_that_did_not_run_is_not_shown(hostile, visit, tmp_path, methods):
    write_report(hostile, ["hostile"], methods, tmp_path / "report.html")
    page = visit(tmp_path / "report.html")
    page.wait_for_selector("[data-shown]")
    offered = {text.removesuffix(" (no rules)") for text in texts(page, "[name=method] option")}
    assert offered == {NAMES[method] for method in methods}
    for method in methods:
        choose(page, method, 4)
        assert page.locator(".card").count() == 4
        others = {NAMES[other] for other in methods if other != method}
        shown = set(texts(page, ".agreement > .scroll tbody th"))
        assert shown == others | {"Known classes (<i>class</i>)"}


def test_the_page_is_the_same_on_every_run(hostile, tmp_path):
    write_report(hostile, ["hostile"], METHODS, tmp_path / "report.html")
    assert (tmp_path / "report.html").read_bytes() == (hostile / "report.html").read_bytes()
