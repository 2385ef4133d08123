"""What a manager reads and takes away, against figures computed here from the rows."""

import io
import re
import sqlite3
from contextlib import closing
from itertools import permutations

import numpy as np
import openpyxl
import pandas as pd
import pytest
from PIL import Image
from present.pages import cells, choose, download, texts, wait_for
from present.shops import shop_table

from rulecut import explain, segment
from rulecut.present.page.drift import write_drift_page
from rulecut.tree.sql import DIALECTS

JARGON = r"(?i)inertia|jaccard|held.out|bootstrap|centroid|partition|\bK\b(?!-means)|\bnan\b"
BROKEN_WORDS = """() => {
    const texts = document.createTreeWalker(document.querySelector('main'), NodeFilter.SHOW_TEXT);
    const range = new Range(), broken = [];
    for (let text; (text = texts.nextNode()); ) {
        for (const word of text.data.matchAll(/YearlySpend|customer_id|visits/g)) {
            range.setStart(text, word.index);
            range.setEnd(text, word.index + word[0].length);
            const lines = new Set([...range.getClientRects()].map(box => box.top));
            if (lines.size > 1) broken.push(text.data);
        }
    }
    return broken;
}"""


def labels_of(shop, method, k):
    return pd.read_parquet(shop.data / "labels" / f"{method}.parquet")[f"k{k}"].to_numpy()


def churn_of(shop, labels):
    return (shop.table["Churn"] == "Yes").groupby(labels).mean()


def test_the_finding_comes_first_in_everyday_words(shop, visit):
    page = visit(shop.folder / "report.html", java_script_enabled=False)
    churn = churn_of(shop, shop.segments.labels)
    assert texts(page, "h1") == ["3 segments, and they are separate groups"]
    (outcome,) = texts(page, ".lede.outcome")
    assert f"from {churn.min():.0%} of the rows in segment {churn.idxmin()} " in outcome
    assert f"to {churn.max():.0%} in segment {churn.idxmax()} " in outcome
    assert texts(page, ".answers h2")[:2] == ["Are they natural groups?", "Why 3 segments?"]
    assert all(texts(page, ".answers p"))
    assert "chance" not in outcome
    assert not re.search(JARGON, page.inner_text("main").replace(page.inner_text(".sql"), ""))
    assert texts(page, ".card .rule") == shop.segments.rules()
    assert texts(page, ".card .trust") == ["stable"] * 3
    assert "visits in 11 rows (0.9%)" in page.inner_text(".missing")


@pytest.mark.parametrize(("method", "k"), [("search", 5), ("kmeans", 4), ("search", 2)])
def test_the_describing_column_leads_for_every_segment(shop, visit, method, k):
    page = visit(shop.folder / "report.html", address=f"#method={method}&k={k}")
    wait_for(page, method, k)
    labels = labels_of(shop, method, k)
    churn = [f"{share:.0%}" for share in churn_of(shop, labels)]
    first, *others = cells(page, ".picture tbody tr")
    assert first == ["Churn = Yes", f"{(shop.table['Churn'] == 'Yes').mean():.0%}", *churn]
    assert texts(page, ".card .outcome b") == churn
    spend = next(line[2:] for line in others if line[0] == "YearlySpend")
    means = shop.table["YearlySpend"].groupby(labels).mean()
    assert all(re.fullmatch(r"\d,\d{3}", text) for text in spend)
    assert [int(text.replace(",", "")) for text in spend] == pytest.approx(list(means), abs=5)
    shades = page.locator(".picture tr:has-text('YearlySpend') td:not(.all)").evaluate_all(
        "all => all.map(cell => Number(cell.className[1]))"
    )
    assert np.array_equal(np.array(shades) > 3, means > shop.table["YearlySpend"].mean())
    assert len(set(texts(page, ".card .name"))) == k


def test_the_cost_is_the_share_of_rows_placed_differently_from_k_means(shop, visit):
    page = visit(shop.folder / "report.html")
    choose(page, "search", 5)
    ours, theirs = labels_of(shop, "search", 5), labels_of(shop, "kmeans", 5)
    moved = min(np.mean(np.array(order)[ours] != theirs) for order in permutations(range(5)))
    (shown,) = re.findall(r"put ([\d.]+)% of the rows", page.inner_text(".answers"))
    assert moved > 0
    assert float(shown) == pytest.approx(100 * moved, abs=0.5)
    assert "5 was chosen by hand. The suggested number is 3" in page.inner_text(".answers")


def test_one_choice_drives_the_page_its_address_and_its_printout(shop, visit):
    page = visit(shop.folder / "report.html")
    choose(page, "kmeans", 4)
    assert page.url.endswith("#data=shop&method=kmeans&k=4")
    page.reload()
    wait_for(page, "kmeans", 4)
    assert [page.input_value(f"[name={name}]") for name in ("method", "k")] == ["kmeans", "4"]
    assert page.title().startswith("shop.csv: 4 segments")
    assert texts(page, "tr.chosen[data-k] th") == ["4", "4"]
    page.emulate_media(media="print")
    assert "method: k-means" in page.inner_text("main")
    assert page.locator(".card:visible").count() == 4
    assert page.locator(".rule, .sql, .selector:visible").count() == 0
    page.emulate_media(media="screen")
    for method in ("kmeans", "search"):
        page.go_back()
        wait_for(page, method, 3)
    assert texts(page, ".card .rule") == shop.segments.rules()


def test_back_and_reload_keep_the_readers_place(shop, visit):
    page = visit(shop.folder / "report.html")
    wait_for(page, "search", 3)
    page.click(".statistics > summary")
    page.evaluate("scrollBy(0, 600)")
    there = f"Math.abs(scrollY - {page.evaluate('scrollY')}) < 2"
    choose(page, "search", 5)
    page.evaluate("scrollTo(0, 0)")
    for step in (page.go_back, page.go_back, page.reload):
        step()
    wait_for(page, "search", 3)
    page.wait_for_function(f"{there} && document.querySelector('.statistics').open")


@pytest.mark.parametrize("address", ["#k=99&method=constructor&sql=toString&data=%", "#k=5"])
def test_an_address_that_the_page_lacks_gives_way_to_what_is_shown(shop, visit, address):
    page = visit(shop.folder / "report.html", address=address)
    page.wait_for_url("**#data=shop&method=search&k=5")
    assert page.locator(".card").count() == 5


def test_the_sql_of_the_chosen_segments_is_copied_in_each_dialect(shop, visit):
    page = visit(shop.folder / "report.html", permissions=["clipboard-read", "clipboard-write"])
    wait_for(page, "search", 3)
    for dialect in DIALECTS:
        page.select_option("[name=sql]", dialect)
        page.wait_for_url(f"**sql={dialect}")
        page.click("[data-do=copy]")
        page.wait_for_selector("[role=status]:text-is('Copied.')")
        assert page.evaluate("navigator.clipboard.readText()") == shop.segments.tree.to_query(
            "shop", dialect, id="customer_id"
        )
    assert "never run there" in page.inner_text(".caveat")
    choose(page, "search", 4)
    assert texts(page, "[name=sql] option") == ["Standard SQL"]
    with closing(sqlite3.connect(":memory:")) as database:
        shop.table.to_sql("shop", database)
        found = database.execute(page.text_content(".sql code")).fetchall()
    assert found == list(zip(shop.table["customer_id"], labels_of(shop, "search", 4), strict=True))


def test_the_downloads_are_of_the_chosen_segments(shop, visit):
    page = visit(shop.folder / "report.html")
    wait_for(page, "search", 3)
    for name in ("tree.png", "profile.png", "segments.png"):
        painted, filed = (
            np.array(Image.open(path).convert("RGB"))
            for path in (download(page, name).path(), shop.data / "figures" / name)
        )
        assert painted.shape == filed.shape
        assert 0.9 < (painted == filed).all(axis=2).mean() < 1  # Only the letters differ.
        assert (painted < 250).any(axis=2).mean() > (0.02 if name == "segments.png" else 0.1)

    choose(page, "kmeans", 5)
    saved = download(page, "segments.xlsx")
    assert saved.suggested_filename == "shop-kmeans-k5-segments.xlsx"
    header, *rows, _ = openpyxl.load_workbook(io.BytesIO(saved.path().read_bytes())).active.values
    churn = [row[header.index("Churn = Yes")] for row in rows]
    assert churn == pytest.approx(churn_of(shop, labels_of(shop, "kmeans", 5)).tolist())


@pytest.mark.parametrize("width", [320, 700])
def test_a_phone_breaks_no_name_and_needs_no_sideways_scrolling(shop, visit, width):
    page = visit(shop.folder / "report.html", width)
    choose(page, "search", 5)
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate(BROKEN_WORDS) == []
    tags = page.locator(".picture tbody tr:first-child [data-tag]").evaluate_all(
        "all => all.map(cell => getComputedStyle(cell, '::before').content)"
    )
    assert tags == [f'"{label}"' if width < 640 else "none" for label in range(5)]


def test_edited_segments_lead_with_their_names_as_text(edited, visit):
    page = visit(edited.folder / "report.html")
    wait_for(page, "edited", 3)
    assert texts(page, ".card .name")[:2] == ["=1+1", "<u>O'Neil</u>"]
    assert texts(page, ".card .rule") == edited.segments.rules()
    assert len(texts(page, ".branches .end")) == 4
    assert len(cells(page, ".edits tbody tr")) == 2
    assert "'<u>O''Neil</u>'" in page.text_content(".sql code")
    assert f"'{texts(page, '.card .name')[2]}'" in page.text_content(".sql code")
    assert page.locator("u").count() == 0
    choose(page, "search", 5)
    assert page.locator(".edits").count() == 0
    page.select_option("[name=method]", "edited")
    wait_for(page, "edited", 3)


def test_rules_for_given_labels_lead_with_their_match(shop, visit, tmp_path):
    table = shop.table.drop(columns="Churn")
    given = np.where(table["age"] + table["visits"].fillna(0) > 60, "warm", "cold")
    found = explain(table, given, max_rules=4)
    found.save(tmp_path)
    page = visit(tmp_path / "report.html")
    placed = found.labels
    right = placed == given
    assert f"labels of {right.mean():.0%} of the rows" in page.inner_text("h1")
    assert texts(page, ".card .name") == ["cold", "warm"]
    assert len(texts(page, ".card .rule, .card .clauses")) == 2
    shown = [float(text.strip(">%")) for text in texts(page, ".precision b")]
    assert shown == pytest.approx(list(100 * pd.Series(right).groupby(placed).mean()), abs=0.5)
    assert page.locator(".match .chosen").count() == 1
    assert page.locator(".outcome, .trust").count() == 0


def test_a_cut_of_one_cloud_is_called_one_and_noise_is_called_chance(visit, tmp_path):
    points = np.repeat(np.random.default_rng(0).normal(size=(150, 2)), 2, axis=0)
    table = pd.DataFrame(points + [[0, 0], [1e-3, 0]] * 150, columns=["a", "b"])
    table["coin"] = ["heads", "tails"] * 149 + ["heads"] * 2
    segment(table, k=2, clusters=(2, 2), describe=["coin"]).save(tmp_path)
    page = visit(tmp_path / "report.html")
    assert texts(page, "h1") == ["2 segments, but little here is worth segmenting"]
    assert "a convenient cut, not natural groups" in texts(page, ".answers p")[0]
    assert texts(page, ".answers p")[0].startswith("No.")
    assert re.search(
        "ranges from.*could be chance|in every segment", page.inner_text(".lede.outcome")
    )


def test_the_drift_page_gives_one_verdict_and_its_causes(edited, visit, tmp_path):
    fresh = shop_table(seed=1)
    write_drift_page(edited.segments.drift(fresh), tmp_path / "steady.html")
    assert texts(visit(tmp_path / "steady.html"), "h1") == ["The segments still fit"]

    cents = fresh.assign(YearlySpend=100 * fresh["YearlySpend"])
    write_drift_page(edited.segments.drift(cents), tmp_path / "drifted.html")
    page = visit(tmp_path / "drifted.html", 380)
    labels = edited.segments.predict(cents)
    assert texts(page, "h1") == ["The segments have drifted"]
    assert texts(page, ".card .rule") == edited.segments.rules()
    assert cells(page, ".shifts tbody tr")[0][:2] == ["YearlySpend in\xa0the\xa0rules", "changed"]
    sizes = [
        int(text.split()[0].replace(",", "")) for text in texts(page, ".outcome > :last-child")
    ]
    assert sizes == np.bincount(labels, minlength=3).tolist()
    assert f"{(labels != edited.segments.labels).sum():,} changed segment" in page.inner_text(
        "main"
    )
    assert texts(page, ".card .name")[:2] == ["=1+1", "<u>O'Neil</u>"]
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
